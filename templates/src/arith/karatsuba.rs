//! Karatsuba's identity on each pair of limbs, which nearly halves the count of wide products:
//! x_i y_j + x_j y_i = (x_i - x_j)(y_j - y_i) + x_i y_i + x_j y_j.
//!
//! A column thus needs the *diagonal* x_i y_i of each limb that it has. Those limbs are consecutive,
//! so that is a difference of two running sums, which all columns share.

use std::ops::Range;

use super::terms::Product;
use crate::limb::{Binary, Builder, Width, Word};
use crate::spec::Flavour;

/// With fewer limbs, the additions cost more than the products that they save.
const MIN_LIMBS: usize = 6;
/// A whole column is one addend, which must leave the accumulator room for a digit.
pub(super) const MAX_COLUMN: u128 = (u64::MAX << 32) as u128;

pub(super) fn largest(limbs: &[Word]) -> u64 {
    limbs.iter().map(|limb| limb.max()).max().unwrap_or(0)
}

/// Pairs these limbs, if that pays, where those of x are at most `x_max`.
/// Returns a bound on the sum of their products in a column, or zero.
pub(super) fn pair(b: &Builder, product: &mut Product, limbs: Range<usize>, x_max: u64) -> u128 {
    let y = &product.y[limbs.clone()];
    let column_max = y.iter().map(|limb| u128::from(limb.max()) * u128::from(x_max)).sum();
    // A sparse modulus leaves few products to save.
    let products = y.iter().filter(|limb| limb.max() > 1).count();
    let pays = b.flavour() == Flavour::Wide && products >= MIN_LIMBS.max(3 * y.len() / 4);
    let fits = column_max < MAX_COLUMN && x_max.max(largest(y)) <= i32::MAX as u64;
    if pays && fits {
        product.paired = limbs;
        column_max
    } else {
        0
    }
}

/// The sum of the paired limbs' products in a column. Sums on the way may wrap, but it ends as the
/// plain sum, and so has that bound.
pub(super) fn column(b: &mut Builder, products: &[&Product], column: usize) -> Word {
    let mut meetings = Vec::new();
    for product in products {
        meetings.extend(product.paired_in(column).map(|indices| (product, indices)));
    }
    if meetings.is_empty() {
        return b.constant(Width::U64, 0);
    }
    let entered = diagonals(b, products, |limb, paired| limb + paired.start <= column);
    let left = diagonals(b, products, |limb, paired| limb + paired.end <= column);
    let (mut sum, mut max) = (b.wrapping(Binary::Sub, entered, left), 0);
    for (Product { x, y, .. }, [i, j]) in meetings {
        max += x[i].max() * y[j].max();
        if i < j {
            let (xs, ys) = (b.signed_difference(x[i], x[j]), b.signed_difference(y[j], y[i]));
            let cross = b.wrapping(Binary::Mul, xs, ys);
            sum = b.wrapping(Binary::Add, sum, cross);
        }
    }
    b.at_most(sum, max)
}

/// Limb after limb, so that the builder finds each sum's start in an earlier one.
fn diagonals(
    b: &mut Builder,
    products: &[&Product],
    is_wanted: impl Fn(usize, &Range<usize>) -> bool,
) -> Word {
    let mut sum = b.constant(Width::U64, 0);
    for limb in 0..products.iter().map(|product| product.paired.end).max().unwrap_or(0) {
        for Product { x, y, paired } in products {
            if paired.contains(&limb) && is_wanted(limb, paired) {
                let diagonal = b.mul_wide(x[limb], y[limb]);
                sum = b.wrapping(Binary::Add, sum, diagonal);
            }
        }
    }
    sum
}
