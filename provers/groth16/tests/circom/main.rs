//! circom's files, through the command and the library. snarkjs makes the keys and judges the proofs.

mod command;
mod files;

use std::ops::Range;

/// Where each section's bytes lie, by its number.
fn sections(file: &[u8]) -> Vec<(u32, Range<usize>)> {
    let (mut next, number) =
        (12, |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap()));
    let section = |_| {
        let (id, start) = (number(next), next + 12);
        next = start + number(next + 4) as usize;
        (id, start..next)
    };
    (0..number(8)).map(section).collect()
}

fn section(file: &[u8], id: u32) -> Range<usize> {
    sections(file).into_iter().find(|section| section.0 == id).unwrap().1
}

/// The file with other bytes at one place.
fn patched(file: &[u8], at: usize, bytes: &[u8]) -> Vec<u8> {
    [&file[..at], bytes, &file[at + bytes.len()..]].concat()
}
