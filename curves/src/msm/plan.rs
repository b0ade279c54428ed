//! Cuts an MSM into pieces of its points, and each of those into batches of rounds, which fit a GPU's buffers.

use gpu_field_compute::Limits;
use gpu_field_runtime::BigUint;

use super::windows::{Costs, Windows};
use crate::kernel::{Group, MAX_SLICE_BITS};
use crate::launch::floor_power;

/// An entry has 30 bits for its base.
pub(super) const MAX_INDEX: u64 = 1 << 30;
/// The digits that are sorted together, unless one round has more.
pub(super) const MAX_ENTRIES: usize = 1 << 27;
/// A batch's. Each workgroup of their scan sums the totals of all before it.
const MAX_BUCKETS: u64 = 1 << 22;
const MAX_BUCKET_BYTES: u64 = 1 << 30;
/// Enough threads for several waves on a large GPU, so that the last one leaves little of it idle.
const FULL_SLICES: usize = 1 << 18;
/// A shorter slice costs more to merge than it gains.
pub(super) const MIN_SLICE_BITS: u32 = 3;
/// A `Slice` in `sort.wgsl`.
pub(super) const SLICE_BYTES: u64 = 16;

const COSTS: Costs = Costs { digit: 12, bucket: 36, level: 600_000 };

fn sum_bytes(limits: &Limits, groups: &[&Group]) -> u64 {
    groups.iter().map(|group| group.sum_bytes(limits)).max().unwrap_or(1)
}

/// The buckets that one buffer may hold. As many slices' sums follow them.
fn max_buckets(limits: &Limits, groups: &[&Group]) -> u64 {
    ((limits.binding_bytes / 2).min(MAX_BUCKET_BYTES) / sum_bytes(limits, groups)).min(MAX_BUCKETS)
}

pub(super) fn windows(
    limits: &Limits,
    groups: &[&Group],
    order: &BigUint,
    len: usize,
    max_copies: u32,
) -> Windows {
    // A level's wait is worth that much only on a GPU that a job of this size could fill.
    let costs = Costs { level: COSTS.level.min(10 * len as u64), ..COSTS };
    Windows::cheapest(order, len, max_copies, max_buckets(limits, groups), costs)
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub windows: Windows,
    /// All of the points, or a power of two.
    pub piece_len: usize,
    pub batch_rounds: u32,
    /// The greatest of the groups'.
    pub sum_bytes: u64,
    /// The slices whose sums have room.
    max_slices: usize,
}

/// What a plan is made for.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub groups: &'a [&'a Group],
    pub order: &'a BigUint,
    pub len: usize,
    /// A piece lies in one buffer of each set of bases.
    pub buffer_len: usize,
    /// Those of the stored multiples.
    pub windows: Option<Windows>,
}

impl Plan {
    /// With at most so many digits in a batch, or else one point's for a round.
    pub fn new(
        limits: &Limits,
        Job { groups, order, len, buffer_len, windows: fixed }: Job,
        max_entries: usize,
    ) -> Self {
        let (max_buckets, copies) =
            (max_buckets(limits, groups), fixed.map_or(1, |windows| windows.copies) as u64);
        let max_entries =
            (max_entries as u64).min(limits.binding_bytes / 4).min(max_buckets << MAX_SLICE_BITS);
        let max_len = (max_entries / copies)
            .min(limits.binding_bytes / (4 * (order.bits().div_ceil(32) + 1)))
            .min(buffer_len as u64);
        let piece_len = if len as u64 <= max_len { len } else { floor_power(max_len) };
        let windows = fixed.unwrap_or_else(|| windows(limits, groups, order, piece_len, 1));
        let most_rounds = (max_entries / (copies * piece_len as u64))
            .min(max_buckets / windows.buckets() as u64)
            .clamp(1, windows.rounds.into()) as u32;
        let batch_rounds = windows.rounds.div_ceil(windows.rounds.div_ceil(most_rounds));
        Self {
            windows,
            piece_len,
            batch_rounds,
            sum_bytes: sum_bytes(limits, groups),
            max_slices: max_buckets.max(1) as usize,
        }
    }

    /// The most digits in a batch.
    pub fn entries(&self, len: usize, rounds: u32) -> usize {
        len * (rounds * self.windows.copies) as usize
    }

    /// The most slices that so many entries are cut into.
    pub fn slices(&self, entries: usize) -> usize {
        entries
            .div_ceil(1 << MIN_SLICE_BITS)
            .min(FULL_SLICES)
            .min(self.max_slices)
            .max(entries.div_ceil(1 << MAX_SLICE_BITS))
    }

    /// The sums that the host finishes, for each piece.
    pub fn planes(&self) -> usize {
        (self.windows.rounds * self.windows.bits) as usize
    }
}
