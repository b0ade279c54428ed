//! Unsigned integers as limbs of a fixed width: carries, sums and changes of radix.

use num_bigint::BigUint;

use super::Value;
use crate::limb::{Binary, Builder, Range, Word};

/// `limbs`, with zeros appended up to `len`.
pub(super) fn padded(b: &mut Builder, limbs: &[Word], len: usize) -> Vec<Word> {
    let mut limbs = limbs.to_vec();
    limbs.resize(len.max(limbs.len()), b.u32(0));
    limbs
}

/// The base 2^`bits`.
#[derive(Clone, Copy)]
pub(super) struct Radix {
    pub bits: u32,
}

impl Radix {
    /// The radix of stored elements.
    pub const WORDS: Self = Self { bits: 32 };

    pub fn mask(self) -> u64 {
        (1 << self.bits) - 1
    }

    /// The limbs that an integer of at most `max` needs.
    pub fn len(self, max: &BigUint) -> usize {
        max.bits().div_ceil(self.bits.into()).max(1) as usize
    }

    /// x >> (index * bits), saturated.
    fn above(self, x: &BigUint, index: usize) -> u64 {
        u64::try_from(x >> (index * self.bits as usize)).unwrap_or(u64::MAX)
    }

    /// Those of the digits of an integer of at most `max`.
    pub fn ranges(self, max: &BigUint) -> Vec<Range> {
        let range = |index| Range::up_to(self.above(max, index).min(self.mask()));
        (0..self.len(max)).map(range).collect()
    }

    /// The lowest `len` digits of x.
    pub fn digits(self, x: &BigUint, len: usize) -> Vec<u32> {
        let digit = |index: usize| {
            (x >> (index * self.bits as usize)).iter_u32_digits().next().unwrap_or(0)
        };
        (0..len).map(|index| digit(index) & self.mask() as u32).collect()
    }

    pub fn literals(self, b: &mut Builder, x: &BigUint, len: usize) -> Vec<Word> {
        self.digits(x, len).into_iter().map(|digit| b.u32(digit)).collect()
    }

    /// The greatest integer that the limbs' own ranges allow.
    pub fn span(self, limbs: &[Word]) -> BigUint {
        limbs.iter().rev().fold(BigUint::ZERO, |sum, limb| (sum << self.bits) + limb.max())
    }

    /// The value of limbs that are known to sum to at most `max`. No limb is negative, so that
    /// bounds each of them too.
    pub fn value(self, b: &mut Builder, limbs: &[Word], max: BigUint) -> Value {
        let max = max.min(self.span(limbs));
        let mut limbs: Vec<Word> = limbs
            .iter()
            .enumerate()
            .map(|(index, &limb)| b.at_most(limb, self.above(&max, index)))
            .collect();
        limbs.truncate(self.len(&max));
        Value::new(limbs, max)
    }

    /// The same integer with no pending carries.
    pub fn carried(self, b: &mut Builder, x: &Value) -> Value {
        if x.limbs.iter().all(|limb| limb.max() <= self.mask()) {
            return x.clone();
        }
        let mut limbs = padded(b, &x.limbs, self.len(&x.max));
        let mut carry = b.u32(0);
        for (index, limb) in limbs.iter_mut().enumerate() {
            let sum = b.add(*limb, carry);
            let sum = b.at_most(sum, self.above(&x.max, index));
            (*limb, carry) = (b.low_bits(sum, self.bits), b.shift_right(sum, self.bits));
        }
        self.value(b, &limbs, x.max.clone())
    }

    /// Whether limbs of these sizes can be added, with room left for a carry.
    pub fn has_room(self, x: &Value, other_limb_max: u64) -> bool {
        let ceiling = u64::from(u32::MAX - (u32::MAX >> self.bits));
        x.limbs.iter().all(|limb| limb.max() + other_limb_max <= ceiling)
    }

    /// x + y, limb by limb.
    pub fn add(self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        let (left, right) =
            (padded(b, &x.limbs, y.limbs.len()), padded(b, &y.limbs, x.limbs.len()));
        let sums: Vec<Word> = left.into_iter().zip(right).map(|(x, y)| b.add(x, y)).collect();
        self.value(b, &sums, &x.max + &y.max)
    }

    /// k * p - x for the least k that leaves no limb negative.
    pub fn negated(self, b: &mut Builder, x: &Value, p: &BigUint) -> Value {
        let floor = self.span(&x.limbs);
        let multiple = (&floor + p - 1u32) / p * p;
        let len = self.len(&multiple).max(x.limbs.len());
        let slack = self.digits(&(&multiple - floor), len);
        let limbs = padded(b, &x.limbs, len).into_iter().zip(slack).map(|(limb, slack)| {
            let minuend = b.constant(limb.width(), limb.max() + u64::from(slack));
            b.sub(minuend, limb)
        });
        let limbs: Vec<Word> = limbs.collect();
        self.value(b, &limbs, multiple)
    }

    /// x - m if x >= m, else x. The result has no pending carries.
    pub fn subtract_if_reached(self, b: &mut Builder, x: &Value, m: &BigUint) -> Value {
        let x = self.carried(b, x);
        if x.max < *m {
            return x;
        }
        // Adding the complement of m carries out of the top limb exactly when x >= m.
        let len = x.limbs.len();
        let complement = self.literals(b, &((BigUint::ONE << (len * self.bits as usize)) - m), len);
        let zero = b.u32(0);
        let mut carry = zero;
        let mut difference = Vec::new();
        for (&limb, digit) in x.limbs.iter().zip(complement) {
            let sum = b.add(limb, digit);
            let sum = b.add(sum, carry);
            difference.push(b.low_bits(sum, self.bits));
            carry = b.shift_right(sum, self.bits);
        }
        let reached = b.wrapping(Binary::Less, zero, carry);
        let limbs: Vec<Word> =
            difference.into_iter().zip(&x.limbs).map(|(d, &x)| b.select(reached, d, x)).collect();
        self.value(b, &limbs, (&x.max - m).max(m - 1u32))
    }

    /// Bits `start..start + count` of the integer whose digits are `limbs`, for up to 32 bits.
    /// Bits below zero are zero.
    pub fn bit_field(self, b: &mut Builder, limbs: &[Word], start: i64, count: u32) -> Word {
        let mut field = b.u32(0);
        for (index, &limb) in limbs.iter().enumerate() {
            let offset = index as i64 * i64::from(self.bits) - start;
            let piece = match offset {
                _ if offset >= count.into() || -offset >= self.bits.into() => continue,
                ..0 => b.shift_right(limb, -offset as u32),
                _ => b.shift_left(limb, offset as u32),
            };
            field = b.wrapping(Binary::Or, field, piece);
        }
        b.low_bits(field, count)
    }

    /// `len` digits, in the radix `target`, of 2^`shift` times the integer whose digits are `limbs`.
    pub fn convert(
        self,
        b: &mut Builder,
        limbs: &[Word],
        shift: u32,
        target: Self,
        len: usize,
    ) -> Vec<Word> {
        let start = |index: usize| index as i64 * i64::from(target.bits) - i64::from(shift);
        (0..len).map(|index| self.bit_field(b, limbs, start(index), target.bits)).collect()
    }
}
