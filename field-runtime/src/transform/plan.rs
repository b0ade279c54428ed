//! A transform's dispatches.
//!
//! From natural to bit-reversed order, the stages go from the highest bit of a row's index down.
//! Those on bits that pick a buffer come first, as decimation in frequency, and leave in each
//! buffer a plain transform of its own size. Passes of Cooley-Tukey butterflies do that one, with
//! one twiddle for each block, so nothing is multiplied between them.
//!
//! From bit-reversed to natural order, the same steps run backwards with the other butterflies.
//! Equal orders on both sides add a bit reversal.
//!
//! A circle FFT has the same passes with other twiddles. Its stages across buffers are more of the
//! same butterflies, so each buffer has a table of its own.

use std::borrow::Cow;
use std::ops::Range;

use gpu_field_templates::kernel::transform::{
    Butterfly, Crossing, Indexing, Pass, PassParameters, Scaling, Side,
};
use gpu_field_templates::kernel::{WORKGROUP_SIZE, divisor};
use gpu_field_templates::spec::Flavour;

use super::circle_twiddles::Node;
use super::passes::{Strips, Tuning};
use super::twiddles::{Table, Tables, UNPREPARED_STAGES};
use super::{Direction, Domain, Transform};
use crate::data::{Block, Division, Region, Shape, Storage};
use crate::field::Description;
use crate::gpu::{Buffer, Gpu, Launch, Script, Shader, Step};
use crate::ops::reverse;
use crate::{Error, Order, Result};

/// A transform's kernel for one field.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Kernel<K>(Description, K);

impl Shader for Kernel<Pass> {
    fn source(&self, flavour: Flavour) -> Result<Cow<'static, str>> {
        Ok(self.1.module(self.0.spec(), flavour)?.into())
    }

    fn label(&self, _: &str) -> String {
        format!("Pass of {} stages on tiles of 2^{}", self.1.tile.stage_bits, self.1.tile.bits)
    }
}

impl Shader for Kernel<Crossing> {
    fn source(&self, flavour: Flavour) -> Result<Cow<'static, str>> {
        Ok(self.1.module(self.0.spec(), flavour)?.into())
    }

    fn label(&self, _: &str) -> String {
        "Stage across buffers".to_owned()
    }
}

enum Phase {
    /// The stage on this bit of a row's index.
    Crossing(u32),
    /// The stages on these bits.
    Pass(Range<u32>),
}

/// A kernel still binds something in the place of a table that it does not read.
fn bound<'a>(table: &'a Option<Table>, stand_in: &'a Buffer) -> &'a Buffer {
    table.as_ref().map_or(stand_in, |table| &table.buffer)
}

/// What every dispatch of one transform shares.
struct Plan<'a> {
    transform: &'a Transform,
    direction: Direction,
    /// The coordinates in an element.
    dimension: usize,
    blocks: Vec<Block<'a>>,
    /// log2 of the transform's rows in one buffer.
    local_bits: u32,
    /// Whether the butterflies go from natural to bit-reversed order.
    is_descending: bool,
    tuning: Tuning,
    tables: Tables,
}

/// Queues a transform of the first 2^`transform.bits` rows of storage that has this shape.
pub(super) fn plan(
    gpu: &Gpu,
    transform: &Transform,
    direction: Direction,
    storage: &Storage,
    shape: Shape,
) -> Result<()> {
    let (bits, dimension) =
        (transform.bits, storage.element_bytes() / (4 * transform.field.spec().words()));
    // The kernels run unchecked, so the buffers must be the ones that the shape describes.
    let division = Division::new(gpu, shape, storage.element_bytes())?;
    if !storage.chunks().iter().map(|chunk| chunk.len).eq(division.chunk_lens()) {
        return Err(Error::HeightMismatch { expected: 1 << bits, found: shape.height });
    }
    if bits == 0 {
        return Ok(());
    }

    let (input, output) = match direction {
        Direction::Forward => (transform.coefficients, transform.evaluations),
        Direction::Inverse => (transform.evaluations, transform.coefficients),
    };
    let local_bits = bits.min(division.rows.ilog2());
    let is_descending = (input, output) != (Order::BitReversed, Order::Natural);
    // As the butterflies see them, apart from any reversal.
    let coefficient_order = match is_descending == (direction == Direction::Forward) {
        true => Order::Natural,
        false => Order::BitReversed,
    };
    let plan = Plan {
        transform,
        direction,
        dimension,
        blocks: division
            .blocks(storage, &Region { rows: 0..1 << bits, columns: 0..shape.width })
            .collect(),
        local_bits,
        is_descending,
        tuning: Tuning::new(
            transform.field.spec(),
            gpu.limits(),
            local_bits,
            Strips::of(shape, dimension),
        ),
        tables: Tables::find(gpu, transform, direction, local_bits, coefficient_order)?,
    };

    let passes = plan
        .tuning
        .split(local_bits, Strips::of(shape, dimension).row_len)
        .into_iter()
        .filter(|stages| !stages.is_empty());
    let mut phases: Vec<Phase> =
        passes.map(Phase::Pass).chain((local_bits..bits).map(Phase::Crossing)).collect();
    if plan.is_descending {
        phases.reverse();
    }
    // The factors belong to the coefficients.
    let (scaled_phase, side) = if direction == Direction::Forward {
        (0, Side::Input)
    } else {
        (phases.len() - 1, Side::Output)
    };

    let mut script = Script::new(gpu);
    if input == output && input == Order::BitReversed {
        reverse::plan(&mut script, storage, shape, bits)?;
    }
    for (index, phase) in phases.iter().enumerate() {
        let scaling = plan
            .tables
            .factors
            .as_ref()
            .filter(|_| index == scaled_phase)
            .map(|table| Scaling { side, digits: table.digits });
        match phase {
            Phase::Crossing(bit) => plan.push_crossing(&mut script, *bit, scaling)?,
            // A pass starts where the one before it ended, which is still in the cache.
            Phase::Pass(stages) => plan.push_pass(&mut script, stages, scaling, index % 2 == 1)?,
        }
    }
    if input == output && input == Order::Natural {
        reverse::plan(&mut script, storage, shape, bits)?;
    }
    script.run()
}

impl Plan<'_> {
    fn push_crossing<'a>(
        &'a self,
        script: &mut Script<'a>,
        bit: u32,
        scaling: Option<Scaling>,
    ) -> Result<()> {
        let Transform { field, bits, domain, .. } = self.transform;
        let is_circle = matches!(domain, Domain::Circle);
        let butterfly = if self.is_descending == is_circle {
            Butterfly::CooleyTukey
        } else {
            Butterfly::GentlemanSande
        };
        let digits = self.tables.crossing_twiddles.as_ref().map(|table| table.digits);
        let kernel = Kernel(field.clone(), Crossing { butterfly, twiddles: digits, scaling });
        let stand_in = self
            .tables
            .factors
            .as_ref()
            .map_or_else(|| &self.tables.twiddles[0], |table| &table.buffer);
        let (distance, level) = (1 << (bit - self.local_bits), bits - 1 - bit);
        for index in (0..self.blocks.len()).filter(|index| index & distance == 0) {
            let (low, high) = (&self.blocks[index], &self.blocks[index + distance]);
            let [low_row, high_row] = [low, high].map(|block| block.region.rows.start as u32);
            let width = Strips::of(low.shape, self.dimension).width() as u32;
            let len = width << self.local_bits;
            let keys = if is_circle {
                [
                    Node { bits: *bits, level, index: low_row as usize >> (bit + 1) }
                        .twiddle(self.direction),
                    0,
                ]
            } else {
                [low_row << level, 1 << level]
            };
            let step = Step {
                parameters: [&divisor(width)[..], &[len], &keys, &[low_row, high_row]].concat(),
                writes: vec![low.buffer, high.buffer],
                reads: vec![bound(&self.tables.crossing_twiddles, stand_in), stand_in],
                workgroups: len.div_ceil(WORKGROUP_SIZE),
                work: Launch::work(
                    field.spec(),
                    2 * len as usize,
                    digits.map_or(1, |digits| digits.count.into()),
                ),
            };
            script.push(&kernel, step)?;
        }
        Ok(())
    }

    fn push_pass<'a>(
        &'a self,
        script: &mut Script<'a>,
        stages: &Range<u32>,
        scaling: Option<Scaling>,
        is_backwards: bool,
    ) -> Result<()> {
        let field = &self.transform.field;
        let indexing = match self.transform.domain {
            Domain::Coset(_) if stages.end == self.local_bits => Indexing::SharedTop,
            Domain::Coset(_) => Indexing::Shared,
            Domain::Circle if stages.start == 0 => Indexing::HeapBottom,
            Domain::Circle => Indexing::Heap,
        };
        for (Block { buffer, region, shape }, twiddles) in
            self.blocks.iter().zip(self.tables.twiddles.iter().cycle())
        {
            let strips = Strips::of(*shape, self.dimension);
            let tile = self.tuning.tile(stages, self.local_bits, strips);
            let (len, width) = (strips.width() << self.local_bits, strips.row_len as u32);
            let lanes = (len >> tile.stage_bits) as u32;
            let lanes_per_tile = 1 << (tile.bits - tile.stage_bits);
            let pass = Pass {
                butterfly: if self.is_descending {
                    Butterfly::CooleyTukey
                } else {
                    Butterfly::GentlemanSande
                },
                tile,
                indexing,
                is_contiguous: width << stages.start == 1,
                unprepared_stages: match self.tables.prepared {
                    Some(_) => UNPREPARED_STAGES.saturating_sub(stages.start),
                    None => tile.stage_bits,
                },
                derived_stages: match indexing {
                    Indexing::Shared if stages.start == 0 => self.tuning.derived_stages,
                    _ => 0,
                },
                is_regular: width.is_power_of_two() && lanes.is_multiple_of(lanes_per_tile),
                scaling,
            };
            let parameters = PassParameters {
                lanes,
                tiles: lanes.div_ceil(lanes_per_tile),
                is_backwards,
                width,
                row_stride: 1 << stages.start,
                block_bits: self.local_bits - stages.end,
                column_len: (strips.height * strips.row_len) as u32,
                first_row: region.rows.start as u32,
            };
            let step = Step {
                parameters: parameters.words().into(),
                writes: vec![buffer],
                reads: vec![
                    twiddles,
                    twiddles,
                    self.tables.prepared.as_ref().unwrap_or(twiddles),
                    bound(&self.tables.factors, twiddles),
                ],
                workgroups: parameters.tiles,
                work: Launch::work(field.spec(), len, tile.stage_bits.div_ceil(2).into()),
            };
            script.push(&Kernel(field.clone(), pass), step)?;
        }
        Ok(())
    }
}
