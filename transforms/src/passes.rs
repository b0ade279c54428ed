//! Divides the stages within a buffer among passes, and shapes each pass's tile.

use std::ops::Range;

use crate::kernel::Tile;
use gpu_field_compute::Limits;
use gpu_field_templates::arith;
use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::spec::FieldSpec;

use gpu_field_runtime::algorithm::{Shape, flavour};

/// The limb products in one thread's code, past which a driver takes too long to compile it.
pub(crate) const MAX_LIMB_PRODUCTS: usize = 6000;

/// A buffer as a transform sees it: runs of memory that each hold rows of coordinates.
#[derive(Clone, Copy, Debug)]
pub struct Strips {
    /// The count of runs.
    pub count: usize,
    /// The rows in each.
    pub height: usize,
    /// The coordinates in one of its rows.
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

    /// Whether each starts at a multiple of this many coordinates.
    fn start_on(self, len: usize) -> bool {
        self.count == 1 || (self.height * self.row_len).is_multiple_of(len)
    }
}

/// How a thread holds and moves its elements: see [`Tile`].
#[derive(Clone, Copy, Debug)]
struct ThreadShape {
    register_bits: u32,
    packet_bits: u32,
}

/// The tiles that suit a field on a device. All sizes are logs of counts of elements.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// A pass of few stages takes the smaller tile, whose threads wait less for one another.
    min_tile_bits: u32,
    /// What is in workgroup memory at once. A strided pass's tile may have that for each lane of a packet.
    max_shared_bits: u32,
    contiguous: ThreadShape,
    strided: ThreadShape,
    /// A joint holds the coefficients beside one coset's values, so its threads take fewer.
    joint: ThreadShape,
    /// The shortest run of memory that a strided pass should touch.
    run_bits: u32,
    /// The run that it takes where the tile has room.
    wanted_run_bits: u32,
    max_stages: u32,
    /// See [`Pass::derived_stages`](crate::kernel::Pass::derived_stages).
    pub derived_stages: u32,
}

const fn thread_shape(register_bits: u32, packet_bits: u32) -> ThreadShape {
    ThreadShape { register_bits, packet_bits }
}

const ONE_WORD: Tuning = Tuning {
    min_tile_bits: 11,
    max_shared_bits: 12,
    contiguous: thread_shape(4, 2),
    strided: thread_shape(4, 0),
    joint: thread_shape(4, 0),
    run_bits: 4,
    wanted_run_bits: 4,
    max_stages: u32::MAX,
    derived_stages: 3,
};
const ONE_WORD_LARGE: Tuning = Tuning {
    min_tile_bits: 10,
    contiguous: thread_shape(4, 1),
    strided: thread_shape(5, 2),
    wanted_run_bits: 6,
    ..ONE_WORD
};
const MANY_WORDS: Tuning = Tuning {
    min_tile_bits: 7,
    max_shared_bits: 8,
    contiguous: thread_shape(1, 0),
    strided: thread_shape(1, 0),
    joint: thread_shape(1, 0),
    run_bits: 1,
    wanted_run_bits: 1,
    max_stages: u32::MAX,
    derived_stages: 0,
};
const FOUR_WORDS: Tuning = Tuning {
    min_tile_bits: 9,
    max_shared_bits: 9,
    contiguous: thread_shape(2, 0),
    strided: thread_shape(2, 0),
    joint: thread_shape(2, 0),
    ..MANY_WORDS
};
const TWO_WORDS: Tuning =
    Tuning { max_shared_bits: 10, run_bits: 2, wanted_run_bits: 2, ..FOUR_WORDS };

const TWO_WORDS_LARGE: Tuning =
    Tuning { strided: thread_shape(3, 1), wanted_run_bits: 3, ..TWO_WORDS };

impl Tuning {
    /// For the first 2^`bits` rows of some strips. The sizes were chosen on an H100.
    pub fn new(spec: &FieldSpec, limits: &Limits, bits: u32, strips: Strips) -> Self {
        let has_vectors =
            (strips.row_len == 1 || strips.row_len.is_multiple_of(4)) && strips.start_on(4);
        let is_large = has_vectors && strips.width() << bits >= limits.card.large_tile_len;
        let mut tuning = match spec.words() {
            1 if is_large => ONE_WORD_LARGE,
            1 => ONE_WORD,
            2 if is_large => TWO_WORDS_LARGE,
            2 => TWO_WORDS,
            4 => FOUR_WORDS,
            _ => MANY_WORDS,
        };
        let limbs = arith::limbs(spec, flavour(limits));
        while 4 * limbs as u32 * Tile::slots(tuning.max_shared_bits) > limits.workgroup_bytes {
            tuning.max_shared_bits -= 1;
        }
        let products_per_stage = (limbs * limbs) << tuning.strided.register_bits;
        tuning.max_stages = (MAX_LIMB_PRODUCTS / products_per_stage).max(1) as u32;
        if (2 * spec.words() as u64) << bits <= limits.card.cached_table_bytes || strips.row_len > 1
        {
            tuning.derived_stages = 0;
        }
        tuning
    }

    pub(crate) fn for_joint(self) -> Self {
        Self { strided: self.joint, wanted_run_bits: self.run_bits, ..self }
    }

    /// Whether a joint on these bits has half a run in its tile. With less, separate passes are faster.
    pub(crate) fn fits_joint(self, stages: &Range<u32>) -> bool {
        stages.len() as u32 + self.run_bits <= self.max_shared_bits + 1
    }

    /// The bits of a row's index that each pass works on, from the lowest up.
    pub fn split(self, bits: u32, row_len: usize) -> Vec<Range<u32>> {
        let room = |run_bits: u32| {
            let tile_bits = self.max_shared_bits + self.strided.packet_bits.min(run_bits);
            tile_bits.saturating_sub(run_bits).clamp(1, self.max_stages)
        };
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
        let ThreadShape { register_bits, packet_bits } =
            if stride == 1 { self.contiguous } else { self.strided };
        let has_packets = strips.start_on(1 << packet_bits)
            && if stride == 1 {
                stage_bits > packet_bits
            } else {
                stride.is_multiple_of(1 << packet_bits)
            };
        let packet_bits = if has_packets { packet_bits } else { 0 };

        // The highest pass has the longest stride, and gains from a longer run.
        let wanted_run_bits =
            self.wanted_run_bits.max(self.run_bits + u32::from(stages.end == bits));
        let tile_bits = (stage_bits + wanted_run_bits.min(stride_bits))
            .max(self.min_tile_bits)
            .min(self.max_shared_bits + packet_bits.min(stride_bits))
            .min(bits + strips.width().next_power_of_two().ilog2());
        let register_bits =
            register_bits.min(tile_bits).max(tile_bits.saturating_sub(WORKGROUP_SIZE.ilog2()));
        let adjacent_bits = stride_bits.min(tile_bits - stage_bits);
        let is_one_run = stride == 1 || (packet_bits > 0 && adjacent_bits == stride_bits);
        let run_bits = if is_one_run { self.run_bits } else { self.run_bits.min(adjacent_bits) };
        Tile { bits: tile_bits, stage_bits, adjacent_bits, register_bits, packet_bits, run_bits }
    }
}
