//! Divides the stages within a buffer among passes, and shapes each pass's tile.

use std::ops::Range;

use gpu_field_templates::arith;
use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::kernel::transform::Tile;
use gpu_field_templates::spec::FieldSpec;

use crate::data::Shape;
use crate::gpu::Limits;

/// The limb products in one thread's code, past which a driver takes too long to compile it.
const MAX_LIMB_PRODUCTS: usize = 6000;

/// A buffer as a transform sees it: runs of memory that each hold rows of coordinates.
#[derive(Clone, Copy)]
pub(super) struct Strips {
    pub count: usize,
    pub height: usize,
    pub row_len: usize,
}

impl Strips {
    /// Those of a matrix whose elements have `dimension` coordinates.
    pub fn of(shape: Shape, dimension: usize) -> Self {
        Self { count: shape.strips(), height: shape.height, row_len: shape.steps().row * dimension }
    }

    /// The coordinates in one row of all strips.
    pub fn width(self) -> usize {
        self.count * self.row_len
    }
}

/// The tiles that suit a field on a device. All sizes are logs of counts of elements.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    /// A pass of few stages takes the smaller tile, whose threads wait less for one another.
    min_tile_bits: u32,
    max_tile_bits: u32,
    register_bits: u32,
    /// The shortest run of memory that a strided pass should touch.
    run_bits: u32,
    /// For a pass over contiguous elements.
    packet_bits: u32,
    max_stages: u32,
    pub companion_halvings: Option<u32>,
}

impl Tuning {
    /// The sizes were chosen on an H100.
    pub fn new(spec: &FieldSpec, limits: Limits) -> Self {
        let [min_tile_bits, max_tile_bits, register_bits, run_bits, packet_bits] =
            match spec.words() {
                1 => [11, 12, 4, 4, 2],
                2 => [9, 10, 2, 2, 0],
                4 => [9, 9, 2, 1, 0],
                _ => [8, 8, 1, 0, 0],
            };
        let field = arith::for_field(spec, limits.flavour, "");
        let limbs = field.resting().limbs.len();
        let fits = |&bits: &u32| 4 * limbs as u32 * Tile::slots(bits) <= limits.workgroup_bytes;
        Self {
            min_tile_bits,
            max_tile_bits: (1..=max_tile_bits).rev().find(fits).unwrap_or(1),
            register_bits,
            run_bits,
            packet_bits,
            max_stages: (MAX_LIMB_PRODUCTS / ((limbs * limbs) << register_bits)).max(1) as u32,
            companion_halvings: field.companion_halvings(),
        }
    }

    /// The bits of a row's index that each pass works on, from the lowest up.
    pub fn split(self, bits: u32, row_len: usize) -> Vec<Range<u32>> {
        let room =
            |run_bits: u32| self.max_tile_bits.saturating_sub(run_bits).clamp(1, self.max_stages);
        // The lowest pass has whole rows side by side, and needs no more lanes to make a run.
        let (lowest, others) =
            (room(self.run_bits.min(row_len.next_power_of_two().ilog2())), room(self.run_bits));
        let count = 1 + bits.saturating_sub(lowest).div_ceil(others);
        let mut top = bits;
        let mut passes: Vec<Range<u32>> = (1..=count)
            .rev()
            .map(|left| {
                // The passes' tiles come out about equal.
                let share = (top.saturating_sub(lowest - others) / left).clamp(1, others);
                let stages = if left == 1 { top } else { share };
                top -= stages;
                top..top + stages
            })
            .collect();
        passes.reverse();
        passes
    }

    /// The tile for a pass over the first 2^`bits` rows of some strips.
    pub fn tile(self, stages: &Range<u32>, bits: u32, strips: Strips) -> Tile {
        let stage_bits = stages.end - stages.start;
        let stride = strips.row_len << stages.start;
        let stride_bits = stride.next_power_of_two().ilog2();
        // The highest pass has the longest stride, and gains from a longer run.
        let wanted_run_bits = (self.run_bits + u32::from(stages.end == bits)).min(stride_bits);
        let tile_bits = (stage_bits + wanted_run_bits)
            .max(self.min_tile_bits)
            .min(self.max_tile_bits)
            .min(bits + strips.width().next_power_of_two().ilog2());
        let register_bits =
            self.register_bits.min(tile_bits).max(tile_bits.saturating_sub(WORKGROUP_SIZE.ilog2()));
        let adjacent_bits = stride_bits.min(tile_bits - stage_bits);

        let has_packets = stride == 1
            && stage_bits >= self.packet_bits
            && register_bits > self.packet_bits
            && (strips.count == 1 || strips.height.is_multiple_of(1 << self.packet_bits));
        let packet_bits = if has_packets { self.packet_bits } else { 0 };
        let run_bits = if stride == 1 { self.run_bits } else { self.run_bits.min(adjacent_bits) };
        Tile { bits: tile_bits, stage_bits, adjacent_bits, register_bits, packet_bits, run_bits }
    }
}
