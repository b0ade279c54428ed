//! The dispatches of the stages whose pairs lie in different buffers.

use std::ops::Range;

use gpu_field_compute::{Limits, Recorder, parameters};
use gpu_field_runtime::Result;
use gpu_field_runtime::algorithm::{Description, FieldKernel, ForField, flavour, work};
use gpu_field_templates::arith;
use gpu_field_templates::kernel::{WORKGROUP_SIZE, divisor};
use gpu_field_templates::spec::Flavour;

use crate::circle_twiddles::Node;
use crate::description::{Domain, Transform};
use crate::dispatches::Stages;
use crate::kernel::{Butterfly, Crossing, Scaling};
use crate::passes::{MAX_LIMB_PRODUCTS, Strips};

/// Four butterflies, and their three twiddles.
const TWO_STAGES_PRODUCTS: usize = 7;

parameters! {
    pub struct CrossingParameters {
        first_keys: [u32; 4],
        width: [u32; 2],
        len: u32,
        key_step: u32,
        first_row: u32,
        row_step: u32,
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: all of its blocks have `len` coordinates, and the tables have a digit for each bit of a row.
unsafe impl FieldKernel for Crossing {
    type Parameters = CrossingParameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(self.module(field.spec(), flavour)?)
    }

    fn label(&self, _: &str) -> String {
        format!("{} stages across buffers", self.stages)
    }
}

impl Stages<'_> {
    /// The bits of each crossing, from the lowest up. Each moves all of the data, so it takes two stages if its code stays short.
    pub fn crossings(&self, limits: &Limits) -> impl Iterator<Item = Range<u32>> {
        let limbs = arith::limbs(self.transform.field.spec(), flavour(limits));
        let most = if TWO_STAGES_PRODUCTS * limbs * limbs <= MAX_LIMB_PRODUCTS { 2 } else { 1 };
        let end = self.transform.bits;
        (self.local_bits..end).step_by(most as usize).map(move |bit| bit..end.min(bit + most))
    }

    pub fn record_crossing(
        &self,
        recorder: &mut Recorder,
        stages: &Range<u32>,
        scaling: Option<Scaling>,
    ) {
        let Transform { field, bits, domain, .. } = self.transform;
        let is_circle = matches!(domain, Domain::Circle);
        let butterfly = if self.is_descending == is_circle {
            Butterfly::CooleyTukey
        } else {
            Butterfly::GentlemanSande
        };
        let twiddles = self.tables.crossing_twiddles.as_ref().map(|table| table.digits);
        let crossing = Crossing { butterfly, stages: stages.len() as u32, twiddles, scaling };
        let (kernel, count) = (ForField(field.clone(), crossing), 1 << crossing.stages);
        let (distance, row_step) = (1 << (stages.start - self.local_bits), 1 << stages.start);
        for first in (0..self.blocks.len()).filter(|index| index / distance % count == 0) {
            let (block, mut first_keys) = (&self.blocks[first], [0; Crossing::BUFFERS.len()]);
            let first_row = block.region.rows.start as u32;
            for (own_bit, bit) in (0..).zip(stages.clone()) {
                for buffer in crossing.lower_buffers(own_bit) {
                    let (row, level) = (first_row + buffer as u32 * row_step, bits - 1 - bit);
                    let node = Node { bits: *bits, level, index: row as usize >> (bit + 1) };
                    first_keys[crossing.node(own_bit, buffer)] = if is_circle {
                        node.twiddle(self.direction)
                    } else {
                        (row % (1 << bit)) << level
                    };
                }
            }
            let width = Strips::of(block.shape, self.dimension).width() as u32;
            let len = width << self.local_bits;
            let parameters = CrossingParameters {
                first_keys,
                width: divisor(width),
                len,
                key_step: if is_circle { 0 } else { 1 << (bits - stages.end) },
                first_row,
                row_step,
            };
            let dispatch = recorder.dispatch(&kernel, &parameters, len.div_ceil(WORKGROUP_SIZE));
            let blocks = self.blocks[first..].iter().step_by(distance);
            for (&name, block) in Crossing::BUFFERS[..count].iter().zip(blocks) {
                dispatch.bind(name, block.buffer);
            }
            let products = crossing.stages + twiddles.map_or(0, |digits| digits.count);
            dispatch.work(work(field.spec(), count * len as usize, products.div_ceil(2).into()));
            if let Some(twiddles) = &self.tables.crossing_twiddles {
                dispatch.bind("twiddles", &twiddles.buffer);
            }
            self.bind_factors(dispatch, scaling);
        }
    }
}
