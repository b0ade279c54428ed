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

use std::ops::Range;

use crate::kernel::{Butterfly, Crossing, Indexing, Pass, Scaling, Side};
use gpu_field_compute::{Dispatch, Recorder, parameters};
use gpu_field_templates::kernel::{WORKGROUP_SIZE, divisor};
use gpu_field_templates::spec::Flavour;

use crate::circle_twiddles::Node;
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

parameters! {
    pub struct CrossingParameters {
        width: [u32; 2],
        len: u32,
        first_key: u32,
        key_step: u32,
        low_row: u32,
        high_row: u32,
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
        format!("Pass of {} stages on tiles of 2^{}", self.tile.stage_bits, self.tile.bits)
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: both blocks have `len` coordinates, and the tables have a digit for each bit of a row.
unsafe impl FieldKernel for Crossing {
    type Parameters = CrossingParameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(self.module(field.spec(), flavour)?)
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

/// What every dispatch of one transform shares.
struct Stages<'a> {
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

/// Records a transform of the first 2^`transform.bits` rows of storage that has this shape.
pub(crate) fn record(
    recorder: &mut Recorder,
    transform: &Transform,
    direction: Direction,
    storage: &Storage,
    shape: Shape,
) -> Result<()> {
    let (bits, dimension) =
        (transform.bits, storage.element_bytes() / (4 * transform.field.spec().words()));
    let partition = Partition::of(recorder.limits(), storage, shape)?;
    if bits == 0 {
        return Ok(());
    }

    let (input, output) = match direction {
        Direction::Forward => (transform.coefficients, transform.evaluations),
        Direction::Inverse => (transform.evaluations, transform.coefficients),
    };
    let local_bits = bits.min(partition.rows.ilog2());
    let is_descending = (input, output) != (Order::BitReversed, Order::Natural);
    // As the butterflies see them, apart from any reversal.
    let coefficient_order = match is_descending == (direction == Direction::Forward) {
        true => Order::Natural,
        false => Order::BitReversed,
    };
    let stages = Stages {
        transform,
        direction,
        dimension,
        blocks: partition
            .blocks(storage, &Region { rows: 0..1 << bits, columns: 0..shape.width })
            .collect(),
        local_bits,
        is_descending,
        tuning: Tuning::new(
            transform.field.spec(),
            recorder.limits(),
            local_bits,
            Strips::of(shape, dimension),
        ),
        tables: Tables::find(recorder, transform, direction, local_bits, coefficient_order)?,
    };

    let passes = stages
        .tuning
        .split(local_bits, Strips::of(shape, dimension).row_len)
        .into_iter()
        .filter(|bits| !bits.is_empty());
    let mut phases: Vec<Phase> =
        passes.map(Phase::Pass).chain((local_bits..bits).map(Phase::Crossing)).collect();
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
            Phase::Crossing(bit) => stages.record_crossing(recorder, *bit, scaling),
            // A pass starts where the one before it ended, which is still in the cache.
            Phase::Pass(bits) => stages.record_pass(recorder, bits, scaling, index % 2 == 1),
        }
    }
    if input == output && input == Order::Natural {
        reverse::record(recorder, storage, shape, bits)?;
    }
    Ok(())
}

impl Stages<'_> {
    fn bind_factors(&self, dispatch: &mut Dispatch, scaling: Option<Scaling>) {
        if let Some(factors) = scaling.and(self.tables.factors.as_ref()) {
            dispatch.bind("factors", &factors.buffer);
        }
    }

    fn record_crossing(&self, recorder: &mut Recorder, bit: u32, scaling: Option<Scaling>) {
        let Transform { field, bits, domain, .. } = self.transform;
        let is_circle = matches!(domain, Domain::Circle);
        let butterfly = if self.is_descending == is_circle {
            Butterfly::CooleyTukey
        } else {
            Butterfly::GentlemanSande
        };
        let digits = self.tables.crossing_twiddles.as_ref().map(|table| table.digits);
        let kernel = ForField(field.clone(), Crossing { butterfly, twiddles: digits, scaling });
        let (distance, level) = (1 << (bit - self.local_bits), bits - 1 - bit);
        for index in (0..self.blocks.len()).filter(|index| index & distance == 0) {
            let (low, high) = (&self.blocks[index], &self.blocks[index + distance]);
            let [low_row, high_row] = [low, high].map(|block| block.region.rows.start as u32);
            let width = Strips::of(low.shape, self.dimension).width() as u32;
            let len = width << self.local_bits;
            let [first_key, key_step] = if is_circle {
                [
                    Node { bits: *bits, level, index: low_row as usize >> (bit + 1) }
                        .twiddle(self.direction),
                    0,
                ]
            } else {
                [low_row << level, 1 << level]
            };
            let parameters = CrossingParameters {
                width: divisor(width),
                len,
                first_key,
                key_step,
                low_row,
                high_row,
            };
            let dispatch = recorder.dispatch(&kernel, &parameters, len.div_ceil(WORKGROUP_SIZE));
            dispatch.bind("lows", low.buffer).bind("highs", high.buffer);
            dispatch.work(work(
                field.spec(),
                2 * len as usize,
                digits.map_or(1, |digits| digits.count.into()),
            ));
            if let Some(twiddles) = &self.tables.crossing_twiddles {
                dispatch.bind("twiddles", &twiddles.buffer);
            }
            self.bind_factors(dispatch, scaling);
        }
    }

    fn record_pass(
        &self,
        recorder: &mut Recorder,
        stages: &Range<u32>,
        scaling: Option<Scaling>,
        is_backwards: bool,
    ) {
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
            let tiles = lanes.div_ceil(lanes_per_tile);
            let (first_tile, tile_step) = if is_backwards { (tiles - 1, u32::MAX) } else { (0, 1) };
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
            dispatch.work(work(field.spec(), len, tile.stage_bits.div_ceil(2).into()));
            if let Some(prepared) = &self.tables.prepared {
                dispatch.bind("prepared_twiddles", prepared);
            }
            self.bind_factors(dispatch, scaling);
        }
    }
}
