//! Product scanning: limb products are summed column by column in one accumulator.

use super::karatsuba;
use super::radix::Radix;
use super::terms::{Product, Terms, limb_product};
use crate::limb::{Binary, Builder, Width, Word};
use crate::spec::{Flavour, negated_inverse};

pub(super) fn accumulator_width(flavour: Flavour) -> Width {
    match flavour {
        Flavour::Wide => Width::U64,
        Flavour::Portable => Width::U32,
    }
}

/// How many products of two full limbs an accumulator holds.
pub(super) fn capacity(limb_bits: u32, flavour: Flavour) -> u64 {
    accumulator_width(flavour).max() >> (2 * limb_bits)
}

/// The limb width with the cheapest product: wider limbs need fewer products but more carries.
pub(super) fn best_limb_bits(radix_bits: u32, flavour: Flavour) -> u32 {
    // In instructions on a 32-bit ALU.
    let (candidates, product_cost, carry_cost) = match flavour {
        Flavour::Wide => (26..=30, 2, 6),
        Flavour::Portable => (12..=15, 1, 3),
    };
    let cost = |&limb_bits: &u32| {
        let limbs = u64::from(radix_bits.div_ceil(limb_bits));
        // A column of k limbs has k products of the operands, and k of about half the size with p.
        let splits: u64 = (1..=limbs).map(|k| 2 * (3 * k / 2 / capacity(limb_bits, flavour))).sum();
        2 * limbs * limbs * product_cost + (2 * limbs + splits) * carry_cost
    };
    candidates.clone().min_by_key(cost).unwrap_or(*candidates.start())
}

/// The sum of the current column, with what was carried into it.
pub(super) struct Columns {
    radix: Radix,
    sum: Word,
    /// Carries that were split off early, because the sum had no room left.
    spilled: Word,
}

impl Columns {
    pub fn new(b: &mut Builder, radix: Radix) -> Self {
        let zero = b.constant(accumulator_width(b.flavour()), 0);
        Self { radix, sum: zero, spilled: zero }
    }

    pub fn add_product(&mut self, b: &mut Builder, x: Word, y: Word) {
        let product = limb_product(b, x, y);
        self.add(b, product);
    }

    /// Adds a word of the accumulator's width.
    pub fn add(&mut self, b: &mut Builder, addend: Word) {
        if addend.max() > self.sum.width().max() - self.sum.max() {
            let carry = b.shift_right(self.sum, self.radix.bits);
            self.spilled = b.add(self.spilled, carry);
            self.sum = b.low_bits(self.sum, self.radix.bits);
        }
        self.sum = b.add(self.sum, addend);
    }

    /// Ends the column and returns its digit.
    pub fn next(&mut self, b: &mut Builder) -> Word {
        let low = b.low(self.sum);
        let digit = b.low_bits(low, self.radix.bits);
        let carry = b.shift_right(self.sum, self.radix.bits);
        self.sum = b.add(carry, self.spilled);
        self.spilled = b.constant(self.sum.width(), 0);
        digit
    }
}

/// Montgomery's reduction: the digits of (t + m * p) / radix^`rounds`, where `terms` are the
/// columns of t, and m < radix^`rounds` makes the division exact.
pub(super) fn reduce(
    b: &mut Builder,
    radix: Radix,
    mut terms: Terms,
    p: &[u32],
    rounds: usize,
) -> Vec<Word> {
    let n0 = negated_inverse(p[0].into()) & radix.mask();
    let p: Vec<Word> = p.iter().map(|&digit| b.u32(digit)).collect();
    let mut multiple = Product::new(&[], &p);
    karatsuba::pair_multiple(b, radix, &mut multiple, rounds);
    terms.pairable().iter_mut().for_each(|product| karatsuba::pair_operands(b, radix, product));

    let mut columns = Columns::new(b, radix);
    let mut digits = Vec::new();
    for column in 0..=terms.columns().max(rounds + p.len()) {
        let products: Vec<&Product> = terms.pairable().iter().chain([&multiple]).collect();
        // Where they fit one sum, they share their diagonals' additions.
        let paired_max: u128 = products.iter().map(|product| product.paired_max).sum();
        let fits = paired_max <= karatsuba::max_column(b, radix);
        for group in products.chunks(if fits { products.len() } else { 1 }) {
            let paired = karatsuba::column(b, group, column);
            columns.add(b, paired);
        }
        for addend in [terms.addends(b, column), multiple.addends(b, column)].concat() {
            columns.add(b, addend);
        }
        if column < rounds {
            let low = b.low(columns.sum);
            let quotient = b.wrapping_with(Binary::Mul, low, n0);
            multiple.x.push(b.low_bits(quotient, radix.bits));
            columns.add_product(b, multiple.x[column], p[0]);
            let cancelled = columns.next(b);
            b.at_most(cancelled, 0);
        } else {
            digits.push(columns.next(b));
        }
    }
    digits
}
