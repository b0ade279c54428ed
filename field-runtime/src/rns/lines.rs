//! Items as *lines*: one line for each channel or word, which has that part of every item.

use std::ops::Range;

use gpu_field_compute::{Buffer, BufferRange, Gpu};
use rayon::prelude::*;

use super::basis::{RnsBasis, TILE};
use super::residue::Residue;
use crate::data::per_binding;
use crate::field::plain;
use crate::{Error, Result};

/// A line's length is a multiple of this, so that it is a whole number of vectors.
pub(super) const ALIGNMENT: usize = 4;
/// The residues that are worth a task.
const TASK_LEN: usize = 1 << 14;
/// The words whose clearing is worth a task.
const CLEARED_WORDS: usize = 1 << 16;
/// What the residues of one batch of a conversion may take.
const BATCH_BYTES: usize = 64 << 20;

/// `total` in runs of `each`.
pub(super) fn runs(
    total: Range<usize>,
    each: usize,
) -> impl DoubleEndedIterator<Item = Range<usize>> + ExactSizeIterator {
    total.clone().step_by(each).map(move |start| start..total.end.min(start + each))
}

/// The fewest items that are worth a task, if each has so many parts.
pub(super) fn task_items(parts: usize) -> usize {
    TASK_LEN.div_ceil(parts)
}

/// Fills the first `items` places of each line with the parts that `parts_of` gives for each, and
/// the rest with zeros.
pub(super) fn scatter<T: Residue, I: Iterator<Item = T>>(
    lines: &mut [T],
    line_len: usize,
    items: usize,
    parts_of: impl Fn(usize) -> I + Sync,
) {
    if items == 0 {
        return;
    }
    let each = task_items(lines.len() / line_len);
    let mut tasks: Vec<Vec<&mut [T]>> = runs(0..items, each).map(|_| Vec::new()).collect();
    for line in lines.chunks_mut(line_len) {
        line[items..].fill(T::default());
        tasks.iter_mut().zip(line[..items].chunks_mut(each)).for_each(|(task, run)| task.push(run));
    }
    // As `dyn`, so that rayon's code is compiled once for all callers.
    let fill: &(dyn Fn(_) + Sync) = &|(task, mut runs): (usize, Vec<&mut [T]>)| {
        for place in 0..runs[0].len() {
            runs.iter_mut()
                .zip(parts_of(task * each + place))
                .for_each(|(run, part)| run[place] = part);
        }
    };
    tasks.into_par_iter().enumerate().for_each(fill);
}

/// One item's parts.
pub(super) fn gather<T: Copy>(
    lines: &[T],
    line_len: usize,
    item: usize,
) -> impl Iterator<Item = T> {
    lines[item..].iter().step_by(line_len).copied()
}

/// The items that a conversion takes at a time, for which a [`Tile`] fits a binding.
pub(super) fn batch_len(gpu: &Gpu, basis: &RnsBasis) -> Result<usize> {
    let (channels, bytes) = (basis.moduli().len(), basis.residue_bytes());
    // An integer with its sign can have one word more than it has residues.
    let fitting = per_binding(gpu.limits(), "an item's tile", TILE.min(channels + 1) * bytes)?;
    Ok(fitting.min(BATCH_BYTES / (channels * bytes)) / ALIGNMENT * ALIGNMENT)
}

/// Up to [`TILE`] lines of a batch, in a buffer of their own.
pub(super) struct Tile {
    pub buffer: Buffer,
    /// Their numbers.
    pub lines: Range<usize>,
    line_bytes: usize,
}

impl Tile {
    /// The tiles for so many lines, with unspecified values.
    pub fn allocate(gpu: &Gpu, lines: usize, line_bytes: usize) -> Result<Vec<Self>> {
        let sizes: Vec<u64> =
            runs(0..lines, TILE).map(|lines| (lines.len() * line_bytes) as u64).collect();
        let buffers = gpu.allocate_all(&sizes)?.into_iter().zip(runs(0..lines, TILE));
        Ok(buffers.map(|(buffer, lines)| Self { buffer, lines, line_bytes }).collect())
    }

    /// Its first `count` lines.
    pub fn first(&self, count: usize) -> BufferRange {
        self.buffer.range(0..(count * self.line_bytes) as u64)
    }

    pub fn ranges(tiles: &[Self]) -> Vec<BufferRange> {
        tiles.iter().map(|tile| tile.first(tile.lines.len())).collect()
    }
}

/// The host's memory for the lines of one batch after another.
#[derive(Default)]
pub(super) struct Stage(Vec<u64>);

impl Stage {
    /// `len` places, with unspecified values.
    pub fn lines<R: Residue>(&mut self, len: usize) -> Result<&mut [R]> {
        self.reserve(len * size_of::<R>())?;
        Ok(plain::view_mut(&mut self.0, len))
    }

    fn reserve(&mut self, bytes: usize) -> Result<()> {
        let words = bytes.div_ceil(size_of::<u64>());
        if self.0.len() < words {
            self.0 = Vec::new();
            let refused = |_| Error::OutOfMemory { requested: bytes as u64 };
            self.0.try_reserve_exact(words).map_err(refused)?;
            // The allocator would clear reused memory on one thread, for longer than all threads take to fill it.
            self.0.par_extend(rayon::iter::repeat_n(0, words).with_min_len(CLEARED_WORDS));
        }
        Ok(())
    }
}
