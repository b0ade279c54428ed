//! Karatsuba's identity on each pair of limbs, which nearly halves the count of products:
//! x_i y_j + x_j y_i = (x_i - x_j)(y_j - y_i) + x_i y_i + x_j y_j.
//!
//! A column thus needs the *diagonal* x_i y_i of each limb that it has. Those limbs are consecutive,
//! so that is a difference of two running sums, which all columns share.

use super::columns::accumulator_width;
use super::radix::Radix;
use super::terms::{Block, Product, limb_product};
use crate::limb::{Binary, Builder, Word};
use crate::spec::Flavour;

/// With fewer limbs, the additions cost more than the products that they save.
const MIN_LIMBS: usize = 6;
/// The same for blocks side by side, which share the differences of x.
const MIN_SHARED_LIMBS: usize = 3;

/// A whole column is one addend, which must leave the accumulator room for a digit.
pub(super) fn max_column(b: &Builder, radix: Radix) -> u128 {
    (accumulator_width(b.flavour()).max() - radix.mask()).into()
}

fn largest(limbs: &[Word]) -> u64 {
    limbs.iter().map(|limb| limb.max()).max().unwrap_or(0)
}

/// Pairs the limbs of two operands, as far as that pays.
pub(super) fn pair_operands(b: &Builder, radix: Radix, product: &mut Product) {
    let (x_max, len) = (largest(&product.x), product.x.len().min(product.y.len()));
    if product.y.len() >= 2 * len {
        pair_side_by_side(b, radix, product, x_max, Block { x: 0, y: 0, len });
    } else if b.flavour() == Flavour::Wide {
        // A product of 32 bits costs less than the two differences that would replace it.
        pair(b, radix, product, x_max, Block { x: 0, y: 0, len }, MIN_LIMBS);
    }
}

/// Pairs the limbs of m * p. One of m is known only at the end of the column in which it meets p's lowest.
pub(super) fn pair_multiple(b: &Builder, radix: Radix, multiple: &mut Product, rounds: usize) {
    let len = multiple.y.len();
    if len >= 2 * rounds {
        pair_side_by_side(b, radix, multiple, radix.mask(), Block { x: 0, y: 1, len: rounds });
    } else {
        let block = Block { x: 1, y: 1, len: rounds.min(len) - 1 };
        pair(b, radix, multiple, radix.mask(), block, MIN_LIMBS);
    }
}

/// Repeats a block along y.
fn pair_side_by_side(b: &Builder, radix: Radix, product: &mut Product, x_max: u64, first: Block) {
    for y in (first.y..product.y.len()).step_by(first.len) {
        let block = Block { y, len: first.len.min(product.y.len() - y), ..first };
        pair(b, radix, product, x_max, block, MIN_SHARED_LIMBS);
    }
}

/// Takes a block if it pays and fits, where the limbs of x are at most `x_max`.
fn pair(
    b: &Builder,
    radix: Radix,
    product: &mut Product,
    x_max: u64,
    block: Block,
    min_limbs: usize,
) {
    let y = &product.y[block.y..][..block.len];
    let y_sum: u128 = match product.blocks[..] {
        [] => y.iter().map(|limb| u128::from(limb.max())).sum(),
        // Side by side, a column has at most one product for each limb of x.
        [first, ..] => first.len as u128 * u128::from(largest(&product.y)),
    };
    let column_max = y_sum * u128::from(x_max);
    // A sparse modulus leaves few products to save.
    let pays = y.iter().filter(|limb| limb.max() > 1).count() >= min_limbs.max(3 * y.len() / 4);
    if pays && column_max <= max_column(b, radix) && x_max.max(largest(y)) <= i32::MAX as u64 {
        product.blocks.push(block);
        product.paired_max = column_max;
    }
}

/// The sum of the paired limbs' products in a column. Sums on the way may wrap, but it ends as the
/// plain sum, and so has that bound.
pub(super) fn column(b: &mut Builder, products: &[&Product], column: usize) -> Word {
    let mut meetings = Vec::new();
    for Product { x, y, blocks, .. } in products {
        for block in blocks {
            meetings.extend(block.pairs(column).map(|pair| (&x[block.x..], &y[block.y..], pair)));
        }
    }
    if meetings.is_empty() {
        return b.constant(accumulator_width(b.flavour()), 0);
    }
    let entered = diagonals(b, products, |diagonal| diagonal.first_column <= column);
    let left = diagonals(b, products, |diagonal| diagonal.end_column <= column);
    let (mut sum, mut max) = (b.wrapping(Binary::Sub, entered, left), 0);
    for (x, y, [i, j]) in meetings {
        max += x[i].max() * y[j].max();
        if i < j {
            let (xs, ys) = (difference(b, x[i], x[j]), difference(b, y[j], y[i]));
            let cross = b.wrapping(Binary::Mul, xs, ys);
            sum = b.wrapping(Binary::Add, sum, cross);
        }
    }
    b.at_most(sum, max)
}

/// x - y in the accumulator's width, in two's complement.
fn difference(b: &mut Builder, x: Word, y: Word) -> Word {
    match b.flavour() {
        Flavour::Wide => b.signed_difference(x, y),
        Flavour::Portable => b.wrapping(Binary::Sub, x, y),
    }
}

/// x_i y_i, and the columns that need it.
struct Diagonal<'a> {
    product: &'a Product,
    x: usize,
    y: usize,
    first_column: usize,
    end_column: usize,
}

/// In one order, so that the builder finds each sum's start in an earlier one.
fn diagonals(
    b: &mut Builder,
    products: &[&Product],
    is_wanted: impl Fn(&Diagonal) -> bool,
) -> Word {
    let mut diagonals = Vec::new();
    for product in products {
        for &Block { x, y, len } in &product.blocks {
            diagonals.extend((0..len).map(|limb| {
                let first_column = x + y + limb;
                Diagonal {
                    product,
                    x: x + limb,
                    y: y + limb,
                    first_column,
                    end_column: first_column + len,
                }
            }));
        }
    }
    diagonals.retain(is_wanted);
    diagonals.sort_by_key(|diagonal| (diagonal.end_column, diagonal.first_column));
    let mut sum = b.constant(accumulator_width(b.flavour()), 0);
    for Diagonal { product, x, y, .. } in diagonals {
        let diagonal = limb_product(b, product.x[x], product.y[y]);
        sum = b.wrapping(Binary::Add, sum, diagonal);
    }
    sum
}
