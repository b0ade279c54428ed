//! The addends of each column of a product or a square, before any carry.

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

/// `len` limbs of each operand, from these on, which are multiplied by Karatsuba's identity.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub x: usize,
    pub y: usize,
    pub len: usize,
}

impl Block {
    /// Its limbs that meet in a column, counted from its first.
    pub fn pairs(self, column: usize) -> impl Iterator<Item = [usize; 2]> {
        let own_column = column.checked_sub(self.x + self.y);
        own_column.into_iter().flat_map(move |column| pairs(column, self.len, self.len))
    }
}

/// x * y.
pub(super) struct Product {
    pub x: Vec<Word>,
    pub y: Vec<Word>,
    pub blocks: Vec<Block>,
    /// A bound on what the blocks add to a column.
    pub paired_max: u128,
}

impl Product {
    pub fn new(x: &[Word], y: &[Word]) -> Self {
        Self { x: x.to_vec(), y: y.to_vec(), blocks: Vec::new(), paired_max: 0 }
    }

    fn is_paired(&self, [i, j]: &[usize; 2]) -> bool {
        let has = |&Block { x, y, len }| (x..x + len).contains(i) && (y..y + len).contains(j);
        self.blocks.iter().any(has)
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

    /// The products, whose limbs may be paired.
    pub fn pairable(&mut self) -> &mut [Product] {
        match self {
            Self::Products(products) => products,
            Self::Square { .. } => &mut [],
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
