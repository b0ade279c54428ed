//! A job's input and its timing.

use std::io::Read;
use std::time::Instant;

use bytemuck::Pod;

pub type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

const WARM_UPS: usize = 2;
const SAMPLES: usize = 7;

pub struct Timed {
    pub result: Vec<u8>,
    pub seconds: f64,
}

/// The next `len` items of the input.
pub fn read<T: Pod>(len: usize) -> Result<Vec<T>> {
    let mut items = vec![T::zeroed(); len];
    std::io::stdin().read_exact(bytemuck::cast_slice_mut(&mut items))?;
    Ok(items)
}

/// Only `run` is timed: not the copy of its input, nor the encoding or dropping of its output.
pub fn time<I: Clone, O, T: Pod>(
    input: I,
    run: impl Fn(I) -> O,
    encode: impl Fn(O) -> Vec<T>,
) -> Timed {
    let sample = |_| {
        let (input, start) = (input.clone(), Instant::now());
        let _output = run(input);
        start.elapsed().as_secs_f64()
    };
    let mut samples = (0..WARM_UPS + SAMPLES).map(sample).collect::<Vec<_>>().split_off(WARM_UPS);
    samples.sort_by(f64::total_cmp);
    Timed {
        result: bytemuck::pod_collect_to_vec(&encode(run(input))),
        seconds: samples[SAMPLES / 2],
    }
}

/// As [`time`], for a job that is long and may fail: the median of three runs, after more of them for a second.
pub fn time_slow<I, O, E: Into<Box<dyn std::error::Error>>>(
    input: impl Fn() -> I,
    run: impl Fn(I) -> Result<O, E>,
    encode: impl Fn(O) -> Result<Vec<u8>>,
) -> Result<Timed> {
    let sample = || {
        let (input, start) = (input(), Instant::now());
        run(input).map(|output| (start.elapsed().as_secs_f64(), output)).map_err(Into::into)
    };
    let start = Instant::now();
    while start.elapsed().as_secs() < 1 {
        sample()?;
    }
    let mut samples = vec![sample()?, sample()?, sample()?];
    samples.sort_by(|left, right| left.0.total_cmp(&right.0));
    let (seconds, output) = samples.swap_remove(1);
    Ok(Timed { result: encode(output)?, seconds })
}
