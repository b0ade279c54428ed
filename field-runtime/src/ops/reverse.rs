//! The bit-reversal permutation of rows, in place.

use gpu_field_templates::kernel::divisor;
use gpu_field_templates::kernel::movement::{Movement, Unit, tile_edge_bits};
use rayon::prelude::*;

use crate::data::{Block, Division, Job, Region, Shape, Storage, movement_step, reversed};
use crate::gpu::{Script, Step};

use crate::{Column, Element, Error, Matrix, Result};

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

/// Reverses the rows of storage that has this shape.
pub(crate) fn bit_reverse(shape: Shape, storage: &mut Storage) -> Result<()> {
    let _span = tracing::debug_span!("bit_reverse", %shape).entered();
    let bits = Error::check_power_of_two("the count of rows to reverse", shape.height)?;
    let strip_words = shape.height * shape.steps().row * storage.element_bytes() / 4;
    if strip_words == 0 {
        return Ok(());
    }
    let job = Job {
        name: "bit_reverse",
        inputs: &[],
        plan: &|gpu, rows| {
            let mut script = Script::new(gpu);
            plan(&mut script, &rows[0], shape, bits)?;
            script.run()
        },
        host: &|_, rows| {
            let strips = rows[0].host_words_mut().par_chunks_mut(strip_words);
            strips.for_each(|strip| on_host(strip, bits))
        },
    };
    job.run(&(), storage)
}

/// Adds the reversal of the first 2^`bits` rows.
///
/// A reversal swaps the bits of an index in pairs. Each pair with a bit that picks the buffer is a
/// step of its own, and one step in each buffer does the rest.
pub(crate) fn plan<'a>(
    script: &mut Script<'a>,
    storage: &'a Storage,
    shape: Shape,
    bits: u32,
) -> Result<()> {
    let division = Division::new(script.gpu, shape, storage.element_bytes())?;
    let blocks: Vec<Block> =
        division.blocks(storage, &Region { rows: 0..1 << bits, columns: 0..shape.width }).collect();
    let local_bits = bits.min(division.rows.ilog2());
    let crossing_bits = (bits - local_bits).min(bits / 2);
    let row_bytes = shape.steps().row * storage.element_bytes();

    for low in 0..crossing_bits {
        let upper = 1 << (bits - 1 - low - local_bits);
        let (lower, run_bytes, offset_bytes, bytes) = match low.checked_sub(local_bits) {
            Some(bit) => (1 << bit, row_bytes << local_bits, 0, row_bytes << local_bits),
            None => (0, row_bytes << low, row_bytes << low, row_bytes << (local_bits - 1)),
        };
        let unit = Unit::dividing(run_bytes);
        let parameters =
            [divisor(unit.count(run_bytes)), [unit.count(bytes), unit.count(offset_bytes)]]
                .concat();
        for index in (0..blocks.len()).filter(|index| index & (upper | lower) == lower) {
            let pair = vec![blocks[index].buffer, blocks[index ^ upper ^ lower].buffer];
            script.push(
                &Movement::SwapRuns(unit),
                movement_step(parameters.clone(), pair, Vec::new(), unit.count(bytes)),
            )?;
        }
    }
    let item_bits = local_bits.saturating_sub(crossing_bits);
    if item_bits < 2 {
        return Ok(());
    }
    blocks.iter().try_for_each(|block| {
        plan_within(script, block, row_bytes, row_bytes << crossing_bits, item_bits)
    })
}

/// Adds the reversal of the first 2^`bits` items in each of a block's strips.
fn plan_within<'a>(
    script: &mut Script<'a>,
    block: &Block<'a>,
    row_bytes: usize,
    item_bytes: usize,
    bits: u32,
) -> Result<()> {
    let (items, strip_bytes) =
        ((block.shape.strips() as u32) << bits, block.shape.height * row_bytes);
    let item_words = Unit::Word.count(item_bytes);
    let step = |unit: Unit, count, edge_bits| {
        let parameters = [
            &divisor(unit.count(item_bytes))[..],
            &[count, bits, edge_bits, unit.count(strip_bytes)],
        ]
        .concat();
        movement_step(parameters, vec![block.buffer], Vec::new(), items * unit.count(item_bytes))
    };
    let edge_bits = tile_edge_bits(item_words);
    if item_bytes < SECTOR_BYTES && bits >= 2 * edge_bits {
        let tiles = items >> (2 * edge_bits);
        return script.push(
            &Movement::ReverseTiled { item_words },
            Step { workgroups: tiles, ..step(Unit::Word, tiles, edge_bits) },
        );
    }
    let unit = Unit::dividing(item_bytes);
    script.push(
        &Movement::ReverseDirect(unit),
        step(unit, items * unit.count(item_bytes), EDGE_BITS.min(bits / 2)),
    )
}

/// Reverses the 2^`bits` rows that `strip` consists of.
///
/// As on a GPU, the rows whose indices share their middle bits form a tile, which swaps with one
/// other. That keeps a task's rows in the cache, and apart from every other task's.
pub(crate) fn on_host(strip: &mut [u32], bits: u32) {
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
