//! The addends of each column of a product or a square, before any carry.

use std::ops::Range;

use crate::limb::{Builder, Word};
use crate::spec::Flavour;

/// x * y in the accumulator's width.
pub(super) fn limb_product(b: &mut Builder, x: Word, y: Word) -> Word {
    if b.flavour() == Flavour::Wide { b.mul_wide(x, y) } else { b.mul(x, y) }
}

/// The pairs of indices below these lengths that sum to `column`.
fn pairs(column: usize, left: usize, right: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..left.min(column + 1)).map(move |i| [i, column - i]).filter(move |&[_, j]| j < right)
}

/// x * y.
pub(super) struct Product {
    pub x: Vec<Word>,
    pub y: Vec<Word>,
    /// The limbs of each operand that are multiplied by Karatsuba's identity.
    pub paired: Range<usize>,
}

impl Product {
    pub fn new(x: &[Word], y: &[Word]) -> Self {
        Self { x: x.to_vec(), y: y.to_vec(), paired: 0..0 }
    }

    fn is_paired(&self, indices: &[usize; 2]) -> bool {
        indices.iter().all(|index| self.paired.contains(index))
    }

    /// The indices of the paired limbs that meet in a column.
    pub fn paired_in(&self, column: usize) -> impl Iterator<Item = [usize; 2]> {
        pairs(column, self.x.len(), self.y.len()).filter(|indices| self.is_paired(indices))
    }

    /// A column's other products.
    pub fn addends(&self, b: &mut Builder, column: usize) -> Vec<Word> {
        let others =
            pairs(column, self.x.len(), self.y.len()).filter(|indices| !self.is_paired(indices));
        others.map(|[i, j]| limb_product(b, self.x[i], self.y[j])).collect()
    }
}

/// A double-length integer, made a column at a time so that few values are live at once.
pub(super) enum Terms {
    /// The sum of these.
    Products(Vec<Product>),
    /// x * x * 2^`shift`, with each cross product once. The shift is 0 or 1.
    Square { x: Vec<Word>, shift: u32 },
}

impl Terms {
    /// The digits that it can have.
    pub fn columns(&self) -> usize {
        match self {
            Self::Products(products) => {
                products.iter().map(|product| product.x.len() + product.y.len()).max().unwrap_or(0)
            }
            Self::Square { x, .. } => 2 * x.len() + 1,
        }
    }

    /// The products whose limbs may be paired: a single one, or those of operands that are equally long.
    pub fn pairable(&mut self) -> &mut [Product] {
        let Self::Products(products) = self else { return &mut [] };
        if products.len() == 1 || products.iter().all(|product| product.x.len() == product.y.len())
        {
            products
        } else {
            &mut []
        }
    }

    /// What a column sums, but for paired limbs.
    pub fn addends(&self, b: &mut Builder, column: usize) -> Vec<Word> {
        match self {
            Self::Products(products) => {
                products.iter().flat_map(|product| product.addends(b, column)).collect()
            }
            Self::Square { x, shift } => {
                let addends =
                    pairs(column, x.len(), x.len()).filter(|[i, j]| i <= j).map(|[i, j]| {
                        let multiplier = b.u32(1 << (shift + u32::from(i != j)));
                        let multiple = b.mul(x[j], multiplier);
                        limb_product(b, x[i], multiple)
                    });
                addends.collect()
            }
        }
    }
}
