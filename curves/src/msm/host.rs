//! Pippenger's method on the CPU back end.

use gpu_field_runtime::BigUint;
use rayon::prelude::*;

use super::windows::{Costs, Windows};
use crate::point::{Integers, Point, negated, order, window};
use crate::xyzz::Xyzz;

const COSTS: Costs = Costs { digit: 10, bucket: 28, level: 0 };
/// More fall out of a core's cache.
const MAX_BUCKETS: u64 = 1 << 15;

/// A task is one window of a run of the points, and there are enough for every core.
fn run_len(order: &BigUint, len: usize) -> usize {
    let runs = (2 * rayon::current_num_threads()).div_ceil((order.bits() as usize).div_ceil(16));
    len.div_ceil(runs).max(1)
}

pub(super) fn windows(order: &BigUint, len: usize) -> Windows {
    Windows::cheapest(order, run_len(order, len), 1, MAX_BUCKETS, COSTS)
}

/// There is a base for each scalar.
pub(super) fn msm<C: Point>(bases: &[C], scalars: &[C::Multiplier]) -> C {
    let order = order::<C>();
    let (run_len, windows) = (run_len(&order, scalars.len()), windows(&order, scalars.len()));
    let (len, offset, converter) =
        ((windows.count * windows.bits).div_ceil(32) as usize, windows.offset(), Integers::new());
    let mut integers = vec![0; len * scalars.len()];
    integers.par_chunks_mut(len).zip(scalars).for_each(|(words, &scalar)| {
        let integer = BigUint::new(converter.words(scalar)) + &offset;
        words.iter_mut().zip(integer.iter_u32_digits()).for_each(|(word, digit)| *word = digit);
    });

    let window_sum = |index: u32| {
        let run_sum = |(bases, integers): (&[C], &[u32])| {
            let mut buckets = vec![Xyzz::identity(); windows.buckets()];
            for (&base, words) in bases.iter().zip(integers.chunks(len)) {
                let digit = i64::from(window(words, index * windows.bits, windows.bits))
                    - windows.buckets() as i64;
                if let Some(bucket) = (digit.unsigned_abs() as usize).checked_sub(1) {
                    buckets[bucket] =
                        buckets[bucket].add_affine(if digit < 0 { negated(base) } else { base });
                }
            }
            let running = buckets.into_iter().rev().scan(Xyzz::identity(), |sum, bucket| {
                *sum = sum.add(bucket);
                Some(*sum)
            });
            running.fold(Xyzz::identity(), Xyzz::add)
        };
        bases
            .par_chunks(run_len)
            .zip(integers.par_chunks(run_len * len))
            .map(run_sum)
            .reduce(Xyzz::identity, Xyzz::add)
    };
    joined((0..windows.count).into_par_iter().map(window_sum).collect(), windows).to_affine()
}

/// The last step of a GPU's MSM. Each piece of the points gives, for each round, the sum of its buckets, and then for
/// each bit of a bucket's number the sum of those that have it.
pub(super) fn finish<C: Point>(windows: Windows, planes: &[[C::Coordinate; 4]]) -> Xyzz<C> {
    let (bits, piece_len) = (windows.bits as usize, (windows.rounds * windows.bits) as usize);
    let plane = |index: usize| {
        planes[index..]
            .iter()
            .step_by(piece_len)
            .map(|&sum| Xyzz::new(sum))
            .fold(Xyzz::identity(), Xyzz::add)
    };
    let round_sum = |round: usize| {
        let horner = |total: Xyzz<C>, bit| total.double().add(plane(round * bits + bit));
        (1..bits).rfold(Xyzz::identity(), horner).add(plane(round * bits))
    };
    joined((0..windows.rounds as usize).into_par_iter().map(round_sum).collect(), windows)
}

/// The sum of consecutive windows' sums, each in its place.
fn joined<C: Point>(sums: Vec<Xyzz<C>>, windows: Windows) -> Xyzz<C> {
    let shifted = |total| (0..windows.bits).fold(total, |total: Xyzz<C>, _| total.double());
    sums.into_iter().rev().reduce(|total, sum| shifted(total).add(sum)).unwrap_or(Xyzz::identity())
}
