//! A transform's dispatches.
//!
//! From natural to bit-reversed order, the stages go from the highest bit of a row's index down.
//! Those on bits that pick a buffer come first, in `crossings`, as decimation in frequency, and leave in each
//! buffer a plain transform of its own size. Passes of Cooley-Tukey butterflies do that one, with
//! one twiddle for each block, so nothing is multiplied between them.
//!
//! From bit-reversed to natural order, the same steps run backwards with the other butterflies.
//! Equal orders on both sides add a bit reversal.
//!
//! A circle FFT has the same passes with other twiddles. Its stages across buffers are more of the
//! same butterflies, so each buffer has a table of its own.

use std::ops::Range;

use crate::kernel::{Butterfly, Indexing, Joint, Pass, Scaling, Side};
use gpu_field_compute::{Dispatch, Recorder, parameters};
use gpu_field_templates::kernel::divisor;
use gpu_field_templates::spec::Flavour;

use crate::description::{Direction, Domain, Transform};
use crate::passes::{Strips, Tuning};
use crate::twiddles::{Tables, UNPREPARED_STAGES};
use gpu_field_runtime::algorithm::Description;
use gpu_field_runtime::algorithm::reverse;
use gpu_field_runtime::algorithm::{
    Block, FieldKernel, ForField, Partition, Region, Shape, Storage, work,
};
use gpu_field_runtime::{Order, Result};

parameters! {
    pub struct PassParameters {
        stride: [u32; 2],
        tiles: u32,
        lanes: u32,
        width: [u32; 2],
        first_tile: u32,
        tile_step: u32,
        block_bits: u32,
        column_len: u32,
        first_row: u32,
        row_stride: u32,
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: its lanes lie in a block of the storage's own partition, and the tables were built for that block's size.
unsafe impl FieldKernel for Pass {
    type Parameters = PassParameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(self.module(field.spec(), flavour)?)
    }

    fn label(&self, _: &str) -> String {
        let kind = if self.joint.is_some() { "Joint" } else { "Pass" };
        format!("{kind} of {} stages on tiles of 2^{}", self.tile.stage_bits, self.tile.bits)
    }
}

enum Phase {
    /// The stages on these bits of a row's index, which pick a buffer.
    Crossing(Range<u32>),
    /// The stages on these bits, which do not.
    Pass(Range<u32>),
}

/// What every dispatch of one transform shares.
pub(crate) struct Stages<'a> {
    pub transform: &'a Transform,
    pub direction: Direction,
    /// The coordinates in an element.
    pub dimension: usize,
    pub blocks: Vec<Block<'a>>,
    /// log2 of the transform's rows in one buffer.
    pub local_bits: u32,
    /// Whether the butterflies go from natural to bit-reversed order.
    pub is_descending: bool,
    pub tuning: Tuning,
    pub tables: Tables,
    strips: Strips,
}

/// Records a transform of the first 2^`transform.bits` rows of storage that has this shape.
pub(crate) fn record(
    recorder: &mut Recorder,
    transform: &Transform,
    direction: Direction,
    storage: &Storage,
    shape: Shape,
) -> Result<()> {
    let bits = transform.bits;
    if bits == 0 {
        return Partition::of(recorder.limits(), storage, shape).map(drop);
    }
    let stages = Stages::new(recorder, transform, direction, storage, shape)?;
    let (input, output) = transform.orders(direction);
    let crossings = stages.crossings(recorder.limits()).map(Phase::Crossing);
    let mut phases: Vec<Phase> =
        stages.passes().into_iter().map(Phase::Pass).chain(crossings).collect();
    if stages.is_descending {
        phases.reverse();
    }
    // The factors belong to the coefficients.
    let (scaled_phase, side) = if direction == Direction::Forward {
        (0, Side::Input)
    } else {
        (phases.len() - 1, Side::Output)
    };

    if input == output && input == Order::BitReversed {
        reverse::record(recorder, storage, shape, bits)?;
    }
    for (index, phase) in phases.iter().enumerate() {
        let scaling = stages
            .tables
            .factors
            .as_ref()
            .filter(|_| index == scaled_phase)
            .map(|table| Scaling { side, digits: table.digits });
        match phase {
            Phase::Crossing(bits) => stages.record_crossing(recorder, bits, scaling),
            Phase::Pass(bits) => {
                stages.record_pass(recorder, bits, scaling, Sweep::of(index), None)
            }
        }
    }
    if input == output && input == Order::Natural {
        reverse::record(recorder, storage, shape, bits)?;
    }
    Ok(())
}

/// The order of a pass's tiles. Each pass starts where the one before it ended, which is still in the cache.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sweep {
    Forwards,
    Backwards,
}

impl Sweep {
    pub fn of(pass: usize) -> Self {
        if pass.is_multiple_of(2) { Self::Forwards } else { Self::Backwards }
    }
}

impl<'a> Stages<'a> {
    /// For a transform of at least two rows.
    pub fn new(
        recorder: &mut Recorder,
        transform: &'a Transform,
        direction: Direction,
        storage: &'a Storage,
        shape: Shape,
    ) -> Result<Self> {
        let (bits, spec) = (transform.bits, transform.field.spec());
        let dimension = storage.element_bytes() / (4 * spec.words());
        let (partition, strips) =
            (Partition::of(recorder.limits(), storage, shape)?, Strips::of(shape, dimension));
        let local_bits = bits.min(partition.rows.ilog2());
        let is_descending = transform.orders(direction) != (Order::BitReversed, Order::Natural);
        // As the butterflies see them, apart from any reversal.
        let coefficient_order = match is_descending == (direction == Direction::Forward) {
            true => Order::Natural,
            false => Order::BitReversed,
        };
        Ok(Self {
            transform,
            direction,
            dimension,
            blocks: partition
                .blocks(storage, &Region { rows: 0..1 << bits, columns: 0..shape.width })
                .collect(),
            local_bits,
            is_descending,
            tuning: Tuning::new(spec, recorder.limits(), local_bits, strips),
            tables: Tables::find(recorder, transform, direction, local_bits, coefficient_order)?,
            strips,
        })
    }

    /// The bits of each pass, from the lowest up.
    pub fn passes(&self) -> Vec<Range<u32>> {
        let mut passes = self.tuning.split(self.local_bits, self.strips.row_len);
        passes.retain(|bits| !bits.is_empty());
        passes
    }

    pub fn bind_factors(&self, dispatch: &mut Dispatch, scaling: Option<Scaling>) {
        if let Some(factors) = scaling.and(self.tables.factors.as_ref()) {
            dispatch.bind("factors", &factors.buffer);
        }
    }

    /// With the stages of a `later` transform, this is their [`Joint`].
    pub fn record_pass(
        &self,
        recorder: &mut Recorder,
        stages: &Range<u32>,
        scaling: Option<Scaling>,
        sweep: Sweep,
        later: Option<&Stages>,
    ) {
        let (field, last) = (&self.transform.field, later.unwrap_or(self));
        let joint = later.map(|later| Joint { blowup_bits: later.local_bits - self.local_bits });
        let tuning = if joint.is_some() { self.tuning.for_joint() } else { self.tuning };
        let indexing = match self.transform.domain {
            Domain::Coset(_) if stages.end == self.local_bits => Indexing::SharedTop,
            Domain::Coset(_) => Indexing::Shared,
            Domain::Circle if stages.start == 0 => Indexing::HeapBottom,
            Domain::Circle => Indexing::Heap,
        };
        for (Block { buffer, region, shape }, twiddles) in
            self.blocks.iter().zip(last.tables.twiddles.iter().cycle())
        {
            let strips = Strips::of(*shape, self.dimension);
            let tile = tuning.tile(stages, self.local_bits, strips);
            let (len, width) = (strips.width() << self.local_bits, strips.row_len as u32);
            let lanes = (len >> tile.stage_bits) as u32;
            let lanes_per_tile = 1 << (tile.bits - tile.stage_bits);
            let pass = Pass {
                butterfly: if last.is_descending {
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
                joint,
            };
            let tiles = lanes.div_ceil(lanes_per_tile);
            let (first_tile, tile_step) =
                if sweep == Sweep::Backwards { (tiles - 1, u32::MAX) } else { (0, 1) };
            let parameters = PassParameters {
                stride: divisor(width << stages.start),
                tiles,
                lanes,
                width: divisor(width),
                first_tile,
                tile_step,
                block_bits: self.local_bits - stages.end,
                column_len: (strips.height * strips.row_len) as u32,
                first_row: region.rows.start as u32,
                row_stride: 1 << stages.start,
            };
            let dispatch = recorder.dispatch(&ForField(field.clone(), pass), &parameters, tiles);
            dispatch
                .bind("data", *buffer)
                .bind("twiddles", twiddles)
                .bind("twiddle_vectors", twiddles);
            let runs = joint.map_or(1, |joint| 1 + (1 << joint.blowup_bits));
            dispatch.work(work(field.spec(), runs * len, tile.stage_bits.div_ceil(2).into()));
            if let Some(prepared) = &last.tables.prepared {
                dispatch.bind("prepared_twiddles", prepared);
            }
            if joint.is_some() {
                let Tables { twiddles, prepared, .. } = &self.tables;
                dispatch
                    .bind("earlier_twiddles", &twiddles[0])
                    .bind("earlier_twiddle_vectors", &twiddles[0]);
                if let Some(prepared) = prepared {
                    dispatch.bind("prepared_earlier_twiddles", prepared);
                }
            }
            self.bind_factors(dispatch, scaling);
        }
    }
}
