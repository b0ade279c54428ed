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
use std::sync::Arc;

use gpu_field_templates::kernel::transform::{
    Butterfly, Crossing, Digits, Indexing, Pass, PassParameters, Scaling, Side,
};
use gpu_field_templates::kernel::{WORKGROUP_SIZE, divisor};
use gpu_field_templates::spec::Flavour;
use num_bigint::BigUint;

use super::circle_twiddles::Node;
use super::passes::{Strips, Tuning};
use super::tables::{Powers, digits};
use super::{Coset, Direction, Domain, Transform};
use crate::data::{Block, Division, Region, Shape, Storage};
use crate::field::Description;
use crate::gpu::{Buffer, Gpu, Launch, Script, Shader, Step};
use crate::ops::reverse;
use crate::{Error, Order, Result};

/// The lowest stages do without companions, which then add only an eighth to the twiddles' table.
const UNPAIRED_STAGES: u32 = 3;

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

struct Table {
    buffer: Arc<Buffer>,
    digits: Digits,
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
    /// For the blocks in turn, from the top of a column.
    twiddles: Vec<Arc<Buffer>>,
    companions: Option<Table>,
    crossing_twiddles: Option<Table>,
    factors: Option<Table>,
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
        return Err(Error::HeightMismatch { size: 1 << bits, height: shape.height });
    }
    if bits == 0 {
        return Ok(());
    }

    let (input, output) = match direction {
        Direction::Forward => (transform.coefficients, transform.evaluations),
        Direction::Inverse => (transform.evaluations, transform.coefficients),
    };
    let local_bits = bits.min(division.rows.ilog2());
    let mut plan = Plan {
        transform,
        direction,
        dimension,
        blocks: division
            .blocks(storage, &Region { rows: 0..1 << bits, columns: 0..shape.width })
            .collect(),
        local_bits,
        is_descending: (input, output) != (Order::BitReversed, Order::Natural),
        tuning: Tuning::new(transform.field.spec(), gpu.limits()),
        twiddles: Vec::new(),
        companions: None,
        crossing_twiddles: None,
        factors: None,
    };
    plan.find_tables(gpu)?;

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
    fn find_tables(&mut self, gpu: &Gpu) -> Result<()> {
        let (Transform { field, bits, domain, .. }, direction) = (self.transform, self.direction);
        let powers = |base: &BigUint, index_bits, order, digits| Powers {
            field: field.clone(),
            base: base.clone(),
            direction,
            squarings: 0,
            halvings: 0,
            index_bits,
            order,
            digits,
        };
        let table = |powers: Powers| {
            powers.table(gpu).map(|buffer| Some(Table { buffer, digits: powers.digits }))
        };

        let shift = match domain {
            Domain::Coset(Coset { root, shift }) => {
                let first = |block_bits| Powers {
                    squarings: bits - 1 - block_bits,
                    ..powers(
                        root,
                        block_bits,
                        Order::BitReversed,
                        Digits { count: 1, bits: block_bits },
                    )
                };
                if let Some(block_bits) = self.local_bits.checked_sub(1) {
                    self.twiddles.push(first(block_bits).table(gpu)?);
                }
                if let Some(halvings) = self.tuning.companion_halvings
                    && let Some(block_bits) = self.local_bits.checked_sub(1 + UNPAIRED_STAGES)
                {
                    self.companions = table(Powers { halvings, ..first(block_bits) })?;
                }
                if self.local_bits < *bits {
                    self.crossing_twiddles = table(powers(
                        root,
                        bits - 1,
                        Order::Natural,
                        digits(gpu, field, bits - 1)?,
                    ))?;
                }
                shift
            }
            Domain::Circle => {
                let level = bits - self.local_bits;
                for index in (0..1 << level).filter(|_| self.local_bits > 0) {
                    self.twiddles
                        .push(Node { bits: *bits, level, index }.table(gpu, field, direction)?);
                }
                &BigUint::ONE
            }
        };
        let index_bits = if *shift == BigUint::ONE { 0 } else { *bits };
        let halvings = if direction == Direction::Inverse { *bits } else { 0 };
        // With no pass there may be no other table for a crossing to bind.
        if index_bits > 0 || halvings > 0 || self.twiddles.is_empty() {
            let order = if self.is_descending == (direction == Direction::Forward) {
                Order::Natural
            } else {
                Order::BitReversed
            };
            self.factors = table(Powers {
                halvings,
                ..powers(shift, index_bits, order, digits(gpu, field, index_bits)?)
            })?;
        }
        Ok(())
    }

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
        let digits = self.crossing_twiddles.as_ref().map(|table| table.digits);
        let kernel = Kernel(field.clone(), Crossing { butterfly, twiddles: digits, scaling });
        let stand_in =
            self.factors.as_ref().map_or_else(|| &self.twiddles[0], |table| &table.buffer);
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
                reads: vec![bound(&self.crossing_twiddles, stand_in), stand_in],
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
            self.blocks.iter().zip(self.twiddles.iter().cycle())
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
                unpaired_stages: match self.companions {
                    Some(_) => UNPAIRED_STAGES.saturating_sub(stages.start),
                    None => tile.stage_bits,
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
                    bound(&self.companions, twiddles),
                    bound(&self.factors, twiddles),
                ],
                workgroups: parameters.tiles,
                work: Launch::work(field.spec(), len, tile.stage_bits.div_ceil(2).into()),
            };
            script.push(&Kernel(field.clone(), pass), step)?;
        }
        Ok(())
    }
}
