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

/// For a job of seconds, which needs no warming: the median of three runs.
pub fn time_slow(run: impl Fn() -> Result<Vec<u8>>) -> Result<Timed> {
    let sample = |_| {
        let start = Instant::now();
        Ok(Timed { result: run()?, seconds: start.elapsed().as_secs_f64() })
    };
    let mut samples = (0..3).map(sample).collect::<Result<Vec<_>>>()?;
    samples.sort_by(|left, right| left.seconds.total_cmp(&right.seconds));
    Ok(samples.swap_remove(1))
}
