//! How work is timed. `cuda/harness.cuh` and `peers/src/job.rs` do the same for the peers.

use std::time::Instant;

use gpu_field::Device;

use crate::Result;

/// A card slows down after an idle moment, such as a shader's compilation.
const WARM_UP_SECONDS: f64 = 0.6;
const BATCH_SECONDS: f64 = 0.05;
const SAMPLES: usize = 7;

/// The seconds of one `run`, as the median of batches that are queued together and awaited once.
pub fn seconds<T>(device: &Device, mut run: impl FnMut() -> gpu_field::Result<T>) -> Result<f64> {
    let mut batch = |runs: u32| -> Result<f64> {
        let start = Instant::now();
        for _ in 0..runs {
            std::hint::black_box(run()?);
        }
        device.wait()?;
        Ok(start.elapsed().as_secs_f64())
    };
    batch(1)?;
    let (mut runs, mut warmed, mut last) = (1, 0.0, 0.0);
    while warmed < WARM_UP_SECONDS || last < BATCH_SECONDS {
        last = batch(runs)?;
        warmed += last;
        runs *= if last < BATCH_SECONDS { 2 } else { 1 };
    }
    median(SAMPLES, || Ok(batch(runs)? / f64::from(runs)))
}

/// The median seconds of a call that waits for its own result. Making its input and dropping its
/// output are not timed.
pub fn call_seconds<I, T>(
    input: impl Fn() -> I,
    run: impl Fn(I) -> gpu_field::Result<T>,
) -> Result<f64> {
    let sample = || {
        let (input, start) = (input(), Instant::now());
        let _output = std::hint::black_box(run(input)?);
        Ok(start.elapsed().as_secs_f64())
    };
    let (start, mut count) = (Instant::now(), 0);
    while start.elapsed().as_secs_f64() < WARM_UP_SECONDS {
        sample()?;
        count += 1;
    }
    median(SAMPLES.max(count / 4), sample)
}

pub fn median(count: usize, sample: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut samples = std::iter::repeat_with(sample).take(count).collect::<Result<Vec<f64>>>()?;
    samples.sort_by(f64::total_cmp);
    Ok(samples[count / 2])
}
