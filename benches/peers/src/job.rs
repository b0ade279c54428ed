//! A job's input and its timing.

use std::io::Read;
use std::time::Instant;

use bytemuck::Pod;

pub type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

const WARM_UPS: usize = 2;
const SAMPLES: usize = 7;
/// A slow job is repeated for this long, and at least once.
const REPEAT_SECONDS: f64 = 1.5;
/// One that takes longer runs only once.
const SINGLE_RUN_SECONDS: f64 = 6.0;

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

/// As [`time`], for a job that is long and may fail. It gives the fastest run.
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
    let (mut seconds, output) = sample()?;
    let mut is_wanted = seconds < SINGLE_RUN_SECONDS;
    while is_wanted {
        seconds = seconds.min(sample()?.0);
        is_wanted = start.elapsed().as_secs_f64() < REPEAT_SECONDS;
    }
    Ok(Timed { result: encode(output)?, seconds })
}
