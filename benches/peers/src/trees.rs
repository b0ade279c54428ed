//! Merkle trees from the byte hashes' own crates.

use rayon::prelude::*;

use crate::job::{Result, Timed, read, time};

/// The input is the rows' bytes, and the result is the root.
pub fn root(
    hash: impl Fn(&[u8]) -> [u8; 32] + Sync,
    height: usize,
    row_bytes: usize,
) -> Result<Timed> {
    let rows: Vec<u8> = read(height * row_bytes)?;
    let run = |()| {
        let leaves: Vec<[u8; 32]> = rows.par_chunks(row_bytes).map(&hash).collect();
        let above = |level: &Vec<[u8; 32]>| {
            (level.len() > 1)
                .then(|| level.as_flattened().par_chunks(64).with_min_len(256).map(&hash).collect())
        };
        std::iter::successors(Some(leaves), above).collect::<Vec<_>>()
    };
    Ok(time((), run, |levels| levels.last().cloned().unwrap_or_default()))
}
