//! The CPU back end's operations on points.

use rayon::prelude::*;

use super::dispatches::table_window_bits;
use crate::point::{Integers, Point, identity, may_have_cofactor, negated, order};
use crate::xyzz::{Xyzz, has_order};

/// The points that share an inverse.
const RUN_LEN: usize = 256;
const MAX_TABLE_BYTES: u64 = 16 << 20;

fn fill<C: Point>(results: &mut [C], sum: impl Fn(usize) -> Xyzz<C> + Sync) {
    results.par_chunks_mut(RUN_LEN).enumerate().for_each(|(run, results)| {
        Xyzz::all_to_affine(
            &(run * RUN_LEN..).take(results.len()).map(&sum).collect::<Vec<_>>(),
            results,
        );
    });
}

pub(super) fn add<C: Point>(left: &[C], right: &[C], is_negated: bool, results: &mut [C]) {
    fill(results, |i| {
        Xyzz::from(left[i]).add_affine(if is_negated { negated(right[i]) } else { right[i] })
    });
}

pub(super) fn neg<C: Point>(points: &[C], results: &mut [C]) {
    results
        .par_iter_mut()
        .zip(points)
        .with_min_len(RUN_LEN)
        .for_each(|(result, &point)| *result = negated(point));
}

pub(super) fn mul<C: Point>(points: &[C], scalars: &[C::Multiplier], results: &mut [C]) {
    let integers = Integers::new();
    fill(results, |i| Xyzz::multiple(points[i], &integers.words(scalars[i])));
}

pub(super) fn multiples<C: Point>(base: C, scalars: &[C::Multiplier], results: &mut [C]) {
    let (bits, integers) = (order::<C>().bits() as u32, Integers::new());
    let width = table_window_bits(scalars.len(), bits, MAX_TABLE_BYTES / size_of::<C>() as u64)
        .unwrap_or(1);
    let units = std::iter::successors(Some(Xyzz::from(base)), |&unit| {
        Some((0..width).fold(unit, |unit, _| unit.double()))
    });
    let units: Vec<_> = units.take(bits.div_ceil(width) as usize).collect();
    let mut table = vec![identity(); units.len() << width];
    table.par_chunks_mut(1 << width).zip(units).for_each(|(row, unit)| {
        let sums = std::iter::successors(Some(Xyzz::identity()), |sum| Some(sum.add(unit)));
        Xyzz::all_to_affine(&sums.take(row.len()).collect::<Vec<_>>(), row);
    });
    fill(results, |i| {
        let words = integers.words(scalars[i]);
        let terms = table
            .chunks(1 << width)
            .zip(0..)
            .map(|(row, window)| row[crate::point::window(&words, window * width, width) as usize]);
        terms.fold(Xyzz::identity(), Xyzz::add_affine)
    });
}

pub(super) fn sum<C: Point>(points: &[C]) -> C {
    let partial = |run: &[C]| run.iter().copied().fold(Xyzz::identity(), Xyzz::add_affine);
    points.par_chunks(RUN_LEN).map(partial).reduce(Xyzz::identity, Xyzz::add).to_affine()
}

pub(crate) fn first_off_curve<C: Point>(points: &[C]) -> Option<usize> {
    points.par_iter().position_first(|&point| !Xyzz::from(point).is_on_curve())
}

pub(super) fn check<C: Point>(points: &[C], distances: &mut [u32]) {
    let outside = may_have_cofactor::<C>()
        .then(|| points.par_iter().position_first(|&point| !has_order(point)))
        .flatten();
    distances.copy_from_slice(
        &[first_off_curve(points), outside]
            .map(|index| index.map_or(0, |index| (points.len() - index) as u32)),
    );
}
