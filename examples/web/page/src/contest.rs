//! Times each job on the adapter and on the CPU, and compares their results.

use gpu_field::{Device, DynField, Result};
use wasm_bindgen::prelude::*;

use crate::report::{bar, comparison, heading, progress};
use crate::subject::{Job, Subject, Words};

/// A browser's clock may tick only once in a millisecond, so a short job is repeated for this long.
const MIN_MILLISECONDS: f64 = 100.0;
const STEPS_PER_JOB: u32 = 3;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

struct Timed {
    results: Words,
    milliseconds: f64,
}

pub async fn run(adapter: &Device, subject: &Subject, bits: u32) -> Result<()> {
    let Subject { field, rival, run } = subject;
    let (cpu, adicity) = (Device::cpu(), field.two_adicity());
    let jobs = [(Job::Product, "Product", bits), (Job::Ntt, "NTT", bits.min(adicity))];
    for (done, (job, name, job_bits)) in (0..).zip(jobs) {
        let step = |step, text: &str| {
            let steps = jobs.len() as u32 * STEPS_PER_JOB;
            progress(done * STEPS_PER_JOB + step, steps, &format!("{name}: {text}"));
        };
        let len = 1 << job_bits;
        let note = (job_bits < bits).then(|| {
            format!(
                "This field has no longer NTT: 2^{adicity} is the greatest power of two in p - 1."
            )
        });
        heading(&format!("{name} of 2^{job_bits} elements"), note);
        step(0, "preparing kernels");
        let [xs, ys] = [1, 2].map(|seed| random(field, len, seed));
        let on = |device| run(device, field, job, [&xs, &ys]);

        let mut found = None;
        if adapter.info().is_gpu() {
            on(adapter).await?;
            step(1, "timing the GPU");
            let Timed { results, milliseconds } = timed(|| on(adapter)).await?;
            bar("GPU", milliseconds);
            found = Some(results);
        }
        step(2, "timing the CPU");
        let expected = timed(|| on(&cpu)).await?;
        bar(rival, expected.milliseconds);
        if let Some(found) = found {
            let elements =
                |words| bytemuck::cast_slice::<u64, u32>(words).chunks(field.element_bytes() / 4);
            let pairs = elements(&found).zip(elements(&expected.results));
            comparison(pairs.filter(|(x, y)| x != y).count(), len);
        }
    }
    Ok(())
}

async fn timed<R: Future<Output = Result<Words>>>(run: impl Fn() -> R) -> Result<Timed> {
    let (start, mut runs) = (now(), 0.0);
    loop {
        let results = run().await?;
        runs += 1.0;
        if now() - start >= MIN_MILLISECONDS {
            return Ok(Timed { results, milliseconds: (now() - start) / runs });
        }
    }
}

/// An even count of uniform elements.
fn random(field: &DynField, len: usize, seed: u64) -> Words {
    let (mut rng, mut words) =
        (fastrand::Rng::with_seed(seed), vec![0; len * field.element_bytes() / 8]);
    let p = field.modulus().to_u32_digits();
    for element in
        bytemuck::cast_slice_mut::<u64, u32>(&mut words).chunks_mut(field.element_bytes() / 4)
    {
        let (element, top) = (&mut element[..p.len()], p.len() - 1);
        loop {
            element.fill_with(|| rng.u32(..));
            element[top] = rng.u32(..=p[top]);
            if element.iter().rev().lt(p.iter().rev()) {
                break;
            }
        }
    }
    words
}
