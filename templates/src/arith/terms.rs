//! The addends of each column of a product or a square, before any carry.

use super::columns::{Terms, limb_product};
use crate::limb::{Binary, Builder, Width, Word};
use crate::spec::Flavour;

/// From this many limbs, saving wide products is worth the additions that it costs.
const MIN_KARATSUBA_LIMBS: usize = 12;

/// The pairs of indices below these lengths that sum to `column`.
fn pairs(column: usize, left: usize, right: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..left.min(column + 1)).map(move |i| [i, column - i]).filter(move |&[_, j]| j < right)
}

/// x * y.
pub(super) struct Product {
    x: Vec<Word>,
    y: Vec<Word>,
    /// The low limbs of each operand that go through [`Self::karatsuba`].
    paired: usize,
    /// Minus the sum of x_i y_i over the paired limbs that meet in the latest column.
    correction: Word,
}

impl Product {
    pub fn new(b: &mut Builder, x: &[Word], y: &[Word]) -> Self {
        let len = x.len().min(y.len());
        let largest =
            |limbs: &[Word]| limbs.iter().map(|limb| u128::from(limb.max())).max().unwrap_or(0);
        // A whole column is then one addend, which must leave the accumulator room for a digit.
        let fits =
            len as u128 * largest(x) * largest(y) < (u64::MAX << 32).into() && largest(x) < 1 << 31;
        let is_worthwhile = b.flavour() == Flavour::Wide && len >= MIN_KARATSUBA_LIMBS && fits;
        Self {
            x: x.to_vec(),
            y: y.to_vec(),
            paired: if is_worthwhile { len } else { 0 },
            correction: b.constant(Width::U64, 0),
        }
    }

    /// Karatsuba's identity on each pair of limbs, which nearly halves the count of products:
    /// x_i y_j + x_j y_i = (x_i + x_j)(y_i + y_j) - x_i y_i - x_j y_j.
    ///
    /// Sums on the way may wrap. The column ends as the plain product's, and so has its bound.
    fn karatsuba(&mut self, b: &mut Builder, column: usize) -> Word {
        let (x, y) = (&self.x, &self.y);
        let (update, limb) = column
            .checked_sub(self.paired)
            .map_or((Binary::Sub, column), |leaving| (Binary::Add, leaving));
        let diagonal = b.mul_wide(x[limb], y[limb]);
        self.correction = b.wrapping(update, self.correction, diagonal);
        let (mut sum, mut max) = (self.correction, 0);
        for [i, j] in pairs(column, self.paired, self.paired) {
            max += x[i].max() * y[j].max();
            let addend = if i == j {
                let diagonal = b.mul_wide(x[i], y[i]);
                b.add(diagonal, diagonal)
            } else if i < j {
                let (xs, ys) = (b.add(x[i], x[j]), b.add(y[i], y[j]));
                b.mul_wide(xs, ys)
            } else {
                continue;
            };
            sum = b.wrapping(Binary::Add, sum, addend);
        }
        b.at_most(sum, max)
    }
}

impl Terms for Product {
    fn columns(&self) -> usize {
        self.x.len() + self.y.len()
    }

    fn addends(&mut self, b: &mut Builder, column: usize) -> Vec<Word> {
        let paired = (column + 1 < 2 * self.paired).then(|| self.karatsuba(b, column));
        let others =
            pairs(column, self.x.len(), self.y.len()).filter(|&[i, j]| i.max(j) >= self.paired);
        paired
            .into_iter()
            .chain(others.map(|[i, j]| limb_product(b, self.x[i], self.y[j])))
            .collect()
    }
}

/// x * x * 2^`shift`, with each cross product once.
pub(super) struct Square {
    pub x: Vec<Word>,
    /// 0 or 1.
    pub shift: u32,
}

impl Terms for Square {
    fn columns(&self) -> usize {
        2 * self.x.len() + 1
    }

    fn addends(&mut self, b: &mut Builder, column: usize) -> Vec<Word> {
        let addends =
            pairs(column, self.x.len(), self.x.len()).filter(|[i, j]| i <= j).map(|[i, j]| {
                let multiplier = b.u32(1 << (self.shift + u32::from(i != j)));
                let multiple = b.mul(self.x[j], multiplier);
                limb_product(b, self.x[i], multiple)
            });
        addends.collect()
    }
}

/// The sum of two products.
impl Terms for [Product; 2] {
    fn columns(&self) -> usize {
        self[0].columns().max(self[1].columns())
    }

    fn addends(&mut self, b: &mut Builder, column: usize) -> Vec<Word> {
        self.iter_mut().flat_map(|product| product.addends(b, column)).collect()
    }
}
