//! Arithmetic modulo a number that a kernel gets as data, which may be even or composite.
//!
//! Integers are `u32` words, lowest first. A modulus m has n words, and B is 2^(32 n).

use super::word::mul_add;
use crate::limb::{Binary, Builder, Word};

/// A modulus from 2 to B - 1.
#[derive(Clone, Copy)]
pub struct Barrett<'a> {
    /// m.
    pub modulus: &'a [Word],
    /// (B^2 - 1) / m, in 2n words.
    pub reciprocal: &'a [Word],
}

/// x * y + z, in as many words as x and y have together. z is as long as x.
pub fn product_plus(b: &mut Builder, x: &[Word], y: &[Word], z: &[Word]) -> Vec<Word> {
    let mut sum = z.to_vec();
    for (shift, &y) in y.iter().enumerate() {
        let mut carry = b.u32(0);
        for (word, &x) in sum[shift..].iter_mut().zip(x) {
            let column = mul_add(b, x, y, &[*word, carry]);
            (*word, carry) = (b.low(column), b.high(column));
        }
        sum.push(carry);
    }
    sum
}

fn product(b: &mut Builder, x: &[Word], y: &[Word]) -> Vec<Word> {
    let zero = vec![b.u32(0); x.len()];
    product_plus(b, x, y, &zero)
}

/// x + y + `carry`, with the carry out as one more word.
fn sum(b: &mut Builder, x: &[Word], y: &[Word], carry: u32) -> Vec<Word> {
    let (mut words, mut carry) = (Vec::new(), b.u32(carry));
    for (&x, &y) in x.iter().zip(y) {
        let [x, y, lower] = [x, y, carry].map(|word| b.widen(word));
        let column = b.add(x, y);
        let column = b.add(column, lower);
        words.push(b.low(column));
        carry = b.high(column);
    }
    [words, vec![carry]].concat()
}

/// x - y, with one more word that is 1 unless it borrowed.
fn difference(b: &mut Builder, x: &[Word], y: &[Word]) -> Vec<Word> {
    let flipped: Vec<Word> =
        y.iter().map(|&y| b.wrapping_with(Binary::Xor, y, u32::MAX.into())).collect();
    sum(b, x, &flipped, 1)
}

impl Barrett<'_> {
    /// x + y, for x < m and y <= m.
    pub fn add(self, b: &mut Builder, x: &[Word], y: &[Word]) -> Vec<Word> {
        let sum = sum(b, x, y, 0);
        self.subtract_if_reached(b, &sum)
    }

    /// x - y, for both below m.
    pub fn sub(self, b: &mut Builder, x: &[Word], y: &[Word]) -> Vec<Word> {
        let complement = difference(b, self.modulus, y);
        self.add(b, x, &complement[..x.len()])
    }

    /// x * y + z, for x < m and any y and z of n words.
    pub fn mul_add(self, b: &mut Builder, x: &[Word], y: &[Word], z: &[Word]) -> Vec<Word> {
        // The dividend is below m B, so the quotient has n words, and its estimate is at most 1 short.
        let (dividend, n) = (product_plus(b, x, y, z), x.len());
        let scaled = product(b, &dividend, self.reciprocal);
        let multiple = product(b, &scaled[2 * n..3 * n], self.modulus);
        let remainder = difference(b, &dividend[..=n], &multiple[..=n]);
        self.subtract_if_reached(b, &remainder[..=n])
    }

    /// For x < 2m, in n + 1 words.
    fn subtract_if_reached(self, b: &mut Builder, x: &[Word]) -> Vec<Word> {
        let (n, zero) = (self.modulus.len(), b.u32(0));
        let reduced = difference(b, &x[..n], self.modulus);
        let excess = b.wrapping(Binary::Or, x[n], reduced[n]);
        let is_reached = b.wrapping(Binary::Less, zero, excess);
        (0..n).map(|word| b.select(is_reached, reduced[word], x[word])).collect()
    }
}
