//! The one way that work is timed. `cuda/harness.cuh` does the same for the CUDA peers.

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

pub fn median(count: usize, sample: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut samples = std::iter::repeat_with(sample).take(count).collect::<Result<Vec<f64>>>()?;
    samples.sort_by(f64::total_cmp);
    Ok(samples[count / 2])
}
