//! The statements that the two programs prove, and their command line.

pub mod mimc;
pub mod stark;

use std::error::Error;
use std::ops::RangeInclusive;
use std::time::Instant;

/// What the programs return.
pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SIZE_BITS: RangeInclusive<u32> = 4..=24;

/// The size whose logarithm is the program's argument.
pub fn size(default_bits: u32) -> Result<usize> {
    let bits =
        std::env::args().nth(1).map_or(Some(default_bits), |argument| argument.trim().parse().ok());
    let usage = || {
        format!("the argument is log2 of the size, in {SIZE_BITS:?}; the default is {default_bits}")
    };
    Ok(1 << bits.filter(|bits| SIZE_BITS.contains(bits)).ok_or_else(usage)?)
}

/// Proves four times and prints the times, since the first compiles kernels and builds tables.
pub fn timed<T>(label: &str, mut prove: impl FnMut() -> Result<T>) -> Result<T> {
    let mut run = || {
        let start = Instant::now();
        prove().map(|proof| (proof, start.elapsed()))
    };
    let (proof, first) = run()?;
    let mut later = [run()?.1, run()?.1, run()?.1];
    later.sort();
    println!("{label}: {:.3?} (the median of three, after a first of {first:.3?})", later[1]);
    Ok(proof)
}
