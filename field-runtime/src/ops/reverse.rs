//! The bit-reversal permutation of rows, in place.

use gpu_field_compute::{Recorder, parameters};
use gpu_field_templates::kernel::divisor;
use gpu_field_templates::kernel::movement::{Movement, Unit, tile_edge_bits};
use rayon::prelude::*;

use super::tasks::for_each_line;
use crate::data::{
    Block, Job, Partition, Region, Shape, Storage, record_movement, record_workgroups, reversed,
    spots,
};

use crate::field::plain;
use crate::{Column, DynColumn, Element, Error, Matrix, Result};

/// Smaller items than a memory sector go through workgroup memory.
const SECTOR_BYTES: usize = 32;
/// log2 of the edge of a tile of larger items, and of a tile on the host.
const EDGE_BITS: u32 = 4;

impl<T: Element> Column<T> {
    /// Moves each element to the index whose bits are its own in reverse. The length must be a
    /// power of two.
    pub fn bit_reverse(&mut self) -> Result<()> {
        bit_reverse(Shape::column(self.len()), &mut self.storage)
    }
}

impl<T: Element> Matrix<T> {
    /// [`Column::bit_reverse`] on every column, which permutes the rows.
    pub fn bit_reverse(&mut self) -> Result<()> {
        bit_reverse(self.shape, &mut self.elements.storage)
    }
}

impl DynColumn {
    /// See [`Column::bit_reverse`].
    pub fn bit_reverse(&mut self) -> Result<()> {
        bit_reverse(Shape::column(self.len()), &mut self.storage)
    }
}

/// Reverses the rows of storage that has this shape.
fn bit_reverse(shape: Shape, storage: &mut Storage) -> Result<()> {
    let _span = tracing::debug_span!("bit_reverse", %shape).entered();
    let bits = Error::check_power_of_two("the count of rows to reverse", shape.height)?;
    let strip_words = shape.height * shape.steps().row * storage.element_bytes() / 4;
    if strip_words == 0 {
        return Ok(());
    }
    let job = Job {
        name: "bit_reverse",
        inputs: &[],
        record: &|recorder, rows| record(recorder, &rows[0], shape, bits),
        host: &|_, rows| {
            for_each_line(rows[0].host_mut::<u32>(), strip_words, |_, strip| on_host(strip, bits))
        },
        spot_check: Some(&|sampler, rows| {
            // The first and last rows stay where they are.
            let places =
                spots(shape.height).map(|row| row ^ (1 % shape.height)).zip(spots(shape.width));
            sampler.moved(
                &rows[0],
                &rows[0],
                places.map(|(row, column)| {
                    [row, reversed(row, bits)].map(|row| shape.index(row, column))
                }),
            )
        }),
    };
    job.run(&(), storage)
}

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Swap {
        run: [u32; 2],
        threads: u32,
        offset: u32,
    }
}

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Reversal {
        item: [u32; 2],
        count: u32,
        bits: u32,
        edge_bits: u32,
        column_len: u32,
    }
}

/// Records the reversal of the first 2^`bits` rows of storage that has this shape.
///
/// A reversal swaps the bits of an index in pairs. Each pair with a bit that picks the buffer is a
/// step of its own, and one step in each buffer does the rest.
pub fn record(recorder: &mut Recorder, storage: &Storage, shape: Shape, bits: u32) -> Result<()> {
    let partition = Partition::of(recorder.limits(), storage, shape)?;
    Error::check_index(2usize.saturating_pow(bits) - 1, shape.height)?;
    let blocks: Vec<Block> = partition
        .blocks(storage, &Region { rows: 0..1 << bits, columns: 0..shape.width })
        .collect();
    let local_bits = bits.min(partition.rows.ilog2());
    let crossing_bits = (bits - local_bits).min(bits / 2);
    let row_bytes = shape.steps().row * storage.element_bytes();

    for low in 0..crossing_bits {
        let upper = 1 << (bits - 1 - low - local_bits);
        let (lower, run_bytes, offset_bytes, bytes) = match low.checked_sub(local_bits) {
            Some(bit) => (1 << bit, row_bytes << local_bits, 0, row_bytes << local_bits),
            None => (0, row_bytes << low, row_bytes << low, row_bytes << (local_bits - 1)),
        };
        let unit = Unit::dividing(run_bytes);
        let swap = Swap {
            run: divisor(unit.count(run_bytes)),
            threads: unit.count(bytes),
            offset: unit.count(offset_bytes),
        };
        for index in (0..blocks.len()).filter(|index| index & (upper | lower) == lower) {
            record_movement(recorder, Movement::SwapRuns(unit), &swap, swap.threads)
                .bind("lows", blocks[index].buffer)
                .bind("highs", blocks[index ^ upper ^ lower].buffer);
        }
    }
    let item_bits = local_bits.saturating_sub(crossing_bits);
    for block in blocks.iter().filter(|_| item_bits >= 2) {
        record_within(recorder, block, row_bytes, row_bytes << crossing_bits, item_bits);
    }
    Ok(())
}

/// Records the reversal of the first 2^`bits` items in each of a block's strips.
fn record_within(
    recorder: &mut Recorder,
    block: &Block,
    row_bytes: usize,
    item_bytes: usize,
    bits: u32,
) {
    let (items, strip_bytes) =
        ((block.shape.strips() as u32) << bits, block.shape.height * row_bytes);
    let item_words = Unit::Word.count(item_bytes);
    let parameters = |unit: Unit, count, edge_bits| Reversal {
        item: divisor(unit.count(item_bytes)),
        count,
        bits,
        edge_bits,
        column_len: unit.count(strip_bytes),
    };
    let edge_bits = tile_edge_bits(item_words);
    let dispatch = if item_bytes < SECTOR_BYTES && bits >= 2 * edge_bits {
        let tiles = items >> (2 * edge_bits);
        record_workgroups(
            recorder,
            Movement::ReverseTiled { item_words },
            &parameters(Unit::Word, tiles, edge_bits),
            tiles,
        )
        .work(64 * u64::from(items * item_words))
    } else {
        let unit = Unit::dividing(item_bytes);
        let threads = items * unit.count(item_bytes);
        record_movement(
            recorder,
            Movement::ReverseDirect(unit),
            &parameters(unit, threads, EDGE_BITS.min(bits / 2)),
            threads,
        )
    };
    dispatch.bind("data", block.buffer);
}

/// Reverses the 2^`bits` rows that `strip` consists of.
///
/// As on a GPU, the rows whose indices share their middle bits form a tile, which swaps with one
/// other. That keeps a task's rows in the cache, and apart from every other task's.
pub fn on_host<T: Element>(strip: &mut [T], bits: u32) {
    assert!(strip.len().is_multiple_of(1 << bits), "rows are whole elements");
    on_words(plain::cast_mut(strip), bits);
}

/// Rayon's code is large, so it is compiled once for all types.
fn on_words(strip: &mut [u32], bits: u32) {
    let width = strip.len() >> bits;
    let edge_bits = EDGE_BITS.min(bits / 2);
    let middle_bits = bits - 2 * edge_bits;
    // Each task has the runs of a tile and of its partner, by the high bits of their indices.
    let mut tasks: Vec<[Vec<&mut [u32]>; 2]> =
        (0..1 << middle_bits).map(|_| Default::default()).collect();
    for (index, run) in strip.chunks_mut(width << edge_bits).enumerate() {
        let middle = index % (1 << middle_bits);
        let partner = reversed(middle, middle_bits);
        tasks[middle.min(partner)][usize::from(middle > partner)].push(run);
    }
    tasks.into_par_iter().with_min_len(8).for_each(|[mut tile, mut partner]| {
        let (row, edge) = (|index: usize| index * width..(index + 1) * width, tile.len());
        for (high, low) in (0..edge).flat_map(|high| (0..edge).map(move |low| (high, low))) {
            let (other_high, other_low) = (reversed(low, edge_bits), reversed(high, edge_bits));
            if let Some(other) = partner.get_mut(other_high) {
                tile[high][row(low)].swap_with_slice(&mut other[row(other_low)]);
            } else if high < other_high {
                let (before, after) = tile.split_at_mut(other_high);
                before[high][row(low)].swap_with_slice(&mut after[0][row(other_low)]);
            }
        }
    });
}
