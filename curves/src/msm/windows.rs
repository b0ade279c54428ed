//! How a scalar is cut into signed digits, and which of those share buckets.

use gpu_field_runtime::BigUint;

/// More buckets than these fall out of the largest caches while they are counted.
const MAX_WINDOW_BITS: u32 = 22;

/// A scalar plus [`Windows::offset`] has `count` windows of `bits` bits. Its digits are those less half their range.
///
/// With `copies` of the bases, each 2^(`bits` * `rounds`) times the one before, a *round* takes one window for each
/// copy into one set of buckets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the struct describes its fields")]
pub struct Windows {
    pub bits: u32,
    pub count: u32,
    pub copies: u32,
    pub rounds: u32,
}

/// What a back end's steps cost, in tenths of the addition of a base to a bucket.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Costs {
    /// With its share of the sort.
    pub digit: u64,
    pub bucket: u64,
    /// The wait for one level of the buckets' reduction.
    pub level: u64,
}

impl Windows {
    /// For scalars below `order`, and at most so many copies.
    pub fn new(order: &BigUint, bits: u32, max_copies: u32) -> Self {
        let with_count = |count: u32| {
            let rounds = count.div_ceil(max_copies);
            Self { bits, count, copies: count.div_ceil(rounds), rounds }
        };
        let least = with_count((order.bits() as u32).div_ceil(bits));
        let fits = |windows: &Self| {
            (order - 1u32 + windows.offset()).bits() <= u64::from(windows.count * bits)
        };
        if fits(&least) {
            least
        } else {
            (least.count + 1..).map(with_count).find(fits).unwrap_or(least)
        }
    }

    /// The cheapest for so many points, with at most so many buckets in a round.
    pub(crate) fn cheapest(
        order: &BigUint,
        len: usize,
        max_copies: u32,
        max_buckets: u64,
        costs: Costs,
    ) -> Self {
        let cost = |&bits: &u32| {
            let count = (order.bits() + 1).div_ceil(bits.into());
            let buckets = count.div_ceil(max_copies.into()) << (bits - 1);
            costs.digit * count * len as u64
                + costs.bucket * buckets
                + costs.level * u64::from(bits)
        };
        let widths = (3..=MAX_WINDOW_BITS).take_while(|bits| 1 << (bits - 1) <= max_buckets);
        let bits = widths.min_by_key(cost).unwrap_or(2);
        Self::new(order, bits, max_copies)
    }

    /// Half of each window's range.
    pub fn offset(self) -> BigUint {
        let mut offset = BigUint::ZERO;
        (1..=self.count).for_each(|window| offset.set_bit((window * self.bits - 1).into(), true));
        offset
    }

    /// Those of one round. The first is for the digits 1 and -1.
    pub fn buckets(self) -> usize {
        1 << (self.bits - 1)
    }
}
