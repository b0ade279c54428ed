//! Hashes, trees and grinding, against Plonky3, stwo and the byte hashes' own crates.

mod bytes;
mod fri;
mod poseidon2;
mod trees;

use gpu_field::prelude::*;

use crate::support::{CPU, PORTABLE_SPLIT, WIDE_SPLIT, all_devices, is_thorough};

/// Between them the GPUs have both flavours, checked indices, small bindings and the self-tests.
fn devices() -> Vec<&'static Device> {
    if is_thorough() { all_devices().into() } else { vec![&CPU, &WIDE_SPLIT, &PORTABLE_SPLIT] }
}

const LAYOUTS: [Layout; 2] = [Layout::RowMajor, Layout::ColumnMajor];

/// From cells in rows.
fn upload<T: Element>(device: &Device, cells: &[T], width: usize, layout: Layout) -> Matrix<T> {
    let columns: Vec<T> =
        (0..width).flat_map(|column| cells.iter().skip(column).step_by(width)).copied().collect();
    device
        .upload_matrix(if layout == Layout::RowMajor { cells } else { &columns }, width, layout)
        .unwrap()
}

fn words(len: usize, seed: u64) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| rng.u32(..)).collect()
}
