//! Fields of several words, in Montgomery form on limbs that are narrower than a word.
//!
//! A reduction of n limbs of w bits divides by 2^(n w), which is more than the stored form's
//! radix R. One operand is shifted left by the difference before each product.

use num_bigint::BigUint;

use super::columns::{self, Columns};
use super::radix::{Radix, padded};
use super::terms::{Product, Terms};
use super::{Arithmetic, Bound, Costs, Value, separate_products};
use crate::limb::{Binary, Builder, Range, Shape, Signature, Slot, Word};
use crate::spec::{FieldSpec, negated_inverse};

/// An operand of a sum is reduced when it passes this multiple of p.
const MAX_ADDEND: u32 = 128;
/// An operand of a product is reduced when the result would pass this multiple of p.
const MAX_PRODUCT: u32 = 16;
/// A loose value is below this multiple of p, which holds a point's x as its formula leaves it.
const MAX_LOOSE: u32 = 10;
/// A prepared factor has a multiple of itself for each of this many groups of the other's limbs. Their
/// products all fall in the lowest group's place, so a reduction needs only as many rounds as that has limbs.
const PREPARED_GROUPS: usize = 3;

pub(super) struct Montgomery {
    spec: FieldSpec,
    prefix: String,
    radix: Radix,
    /// The limbs that a reduction removes.
    rounds: usize,
    /// The bits that a reduction removes beyond R.
    shift: u32,
}

impl Montgomery {
    pub fn new(spec: &FieldSpec, limb_bits: u32, prefix: &str) -> Self {
        let rounds = spec.radix_bits().div_ceil(limb_bits);
        let shift = rounds * limb_bits - spec.radix_bits();
        let radix = Radix { bits: limb_bits };
        Self {
            spec: spec.clone(),
            prefix: prefix.to_owned(),
            radix,
            rounds: rounds as usize,
            shift,
        }
    }

    fn p(&self) -> &BigUint {
        self.spec.modulus()
    }

    /// The limbs of x * 2^`shift`, with no pending carries.
    fn shifted(&self, b: &mut Builder, x: &Value, shift: u32) -> Value {
        let max = &x.max << shift;
        let len = self.radix.len(&max);
        let limbs = match &x.stored {
            Some(words) => Radix::WORDS.convert(b, words, shift, self.radix, len),
            None => {
                let carried = self.radix.carried(b, x);
                self.radix.convert(b, &carried.limbs, shift, self.radix, len)
            }
        };
        self.radix.value(b, &limbs, max)
    }

    /// x - q * p, for a q that is at most 1 short of x / p.
    fn subtract_estimate(&self, b: &mut Builder, x: &Value) -> Value {
        // 15 leading bits of x times a 17-bit reciprocal of p fit a word.
        let x = self.radix.carried(b, x);
        let dropped = x.max.bits().saturating_sub(15);
        let precision = 16 + self.p().bits() - dropped;
        let leading = self.radix.bit_field(b, &x.limbs, dropped as i64, 15);
        let reciprocal = (BigUint::ONE << (dropped + precision)) / self.p();
        let reciprocal = Radix::WORDS.literals(b, &reciprocal, 1)[0];
        let scaled = b.mul(leading, reciprocal);
        let quotient = b.shift_right(scaled, precision as u32);
        // Each of the three truncations adds its own share to the remainder.
        let max = self.p() + (BigUint::ONE << dropped) + ((self.p() * leading.max()) >> precision);

        let len = self.radix.len(&max);
        let complement = (BigUint::ONE << (len * self.radix.bits as usize)) - self.p();
        let complement = self.radix.literals(b, &complement, len);
        let (mut columns, one) = (Columns::new(b, self.radix), b.u32(1));
        let digits = x.limbs.iter().zip(complement).map(|(&limb, digit)| {
            columns.add_product(b, limb, one);
            columns.add_product(b, quotient, digit);
            columns.next(b)
        });
        let digits: Vec<Word> = digits.collect();
        self.radix.value(b, &digits, max)
    }

    /// x, or x settled if it has grown too large to add to.
    fn addend(&self, b: &mut Builder, x: &Value) -> Value {
        if x.max > self.p() * MAX_ADDEND { self.settle(b, x) } else { x.clone() }
    }

    /// The bound on a reduction of a product of at most `product`.
    fn reduced_max(&self, product: BigUint) -> BigUint {
        let bits = self.rounds * self.radix.bits as usize;
        (product + (self.p() << bits) - self.p()) >> bits
    }

    fn is_too_large(&self, x: &Value, y: &Value) -> bool {
        self.reduced_max((&x.max * &y.max) << self.shift) > self.p() * MAX_PRODUCT
    }

    /// The largest limb of a left operand for which no column of a product needs an early carry.
    fn loose_limb_max(&self, b: &Builder) -> u64 {
        let room = columns::capacity(self.radix.bits, b.flavour()) / self.rounds as u64;
        let looseness = room.saturating_sub(1).clamp(1, 4);
        looseness * (self.radix.mask() + 1) - 1
    }

    /// Calls a function that reduces, by `rounds` limbs, what `terms` makes of its operands.
    fn call_reduction(
        &self,
        b: &mut Builder,
        name: &str,
        summary: &str,
        rounds: usize,
        operands: &[Operand],
        terms: impl FnOnce(&[Vec<Word>]) -> Terms,
    ) -> Vec<Word> {
        let bits = self.radix.bits;
        let lens: Vec<String> = operands.iter().map(|x| x.limbs.len().to_string()).collect();
        let signature = Signature {
            name: format!("{}_{name}_{}", self.prefix, lens.join("x")),
            summary: format!(
                "{summary} / 2^{} modulo p, on {bits}-bit limbs.",
                rounds as u32 * bits
            ),
            parameters: operands.iter().map(Operand::slot).collect(),
            result: Shape::Array,
        };
        let function = b.function(signature, |b, operands| {
            let terms = terms(&operands);
            let p = self.radix.digits(self.p(), self.radix.len(self.p()));
            let mut digits = columns::reduce(b, self.radix, terms, &p, rounds);
            digits.truncate(
                digits.iter().rposition(|digit| digit.max() > 0).map_or(1, |top| top + 1),
            );
            digits
        });
        b.call(function, &operands.iter().map(|x| &x.limbs[..]).collect::<Vec<_>>())
    }

    /// The left operand of a product, which may keep a few pending carries.
    fn left_operand(&self, b: &mut Builder, x: &Value) -> Operand {
        let limb_max = self.loose_limb_max(b);
        let is_loose = x.limbs.iter().all(|limb| limb.max() <= limb_max);
        let x = if is_loose { x.clone() } else { self.radix.carried(b, x) };
        Operand { limb_max, ..self.tight(b, "x", &x) }
    }

    /// An operand with no pending carries. Short ones, such as constants, are padded, so that they
    /// share the function of full ones.
    fn tight(&self, b: &mut Builder, name: &'static str, x: &Value) -> Operand {
        let limbs = padded(b, &x.limbs, self.radix.len(self.p()));
        Operand { name, limbs, limb_max: self.radix.mask() }
    }

    /// x * y / radix^rounds, where y has no pending carries.
    fn product(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        // Where p has no spare bit, a resting y has one limb more than a reduced one. Both share a function.
        let limbs = padded(b, &y.limbs, self.radix.len(&(self.resting().max << self.shift)));
        let operands =
            [self.left_operand(b, x), Operand { name: "y", limbs, limb_max: self.radix.mask() }];
        let terms = |limbs: &[Vec<Word>]| Terms::Products(vec![Product::new(&limbs[0], &limbs[1])]);
        let digits = self.call_reduction(b, "product", "x * y", self.rounds, &operands, terms);
        self.radix.value(b, &digits, self.reduced_max(&x.max * &y.max))
    }

    /// The limbs in each of the [`PREPARED_GROUPS`].
    fn group_len(&self) -> usize {
        self.resting().limbs.len().div_ceil(PREPARED_GROUPS)
    }

    /// The last group may be short, and a small field has fewer.
    fn groups(&self) -> usize {
        self.resting().limbs.len().div_ceil(self.group_len())
    }
}

/// An argument of a reducing function, with the bound that its parameter declares.
struct Operand {
    name: &'static str,
    limbs: Vec<Word>,
    limb_max: u64,
}

impl Operand {
    fn slot(&self) -> Slot {
        Slot::new(self.name, Shape::Array, vec![Range::up_to(self.limb_max); self.limbs.len()])
    }
}

impl Arithmetic for Montgomery {
    fn spec(&self) -> &FieldSpec {
        &self.spec
    }

    fn costs(&self) -> Costs {
        Costs { additions_per_product: 2 * self.rounds as u64, sums_products_lazily: false }
    }

    fn unpack(&self, b: &mut Builder, words: &[Word], max: BigUint) -> Value {
        let words = Radix::WORDS.value(b, words, max.clone()).limbs;
        let limbs = Radix::WORDS.convert(b, &words, 0, self.radix, self.radix.len(&max));
        Value { stored: Some(words), ..self.radix.value(b, &limbs, max) }
    }

    fn store(&self, b: &mut Builder, x: &Value) -> Vec<Word> {
        if let Some(words) = &x.stored {
            return padded(b, words, self.spec.words());
        }
        let settled = self.settle(b, x);
        let reduced = self.radix.subtract_if_reached(b, &settled, self.p());
        self.radix.convert(b, &reduced.limbs, 0, Radix::WORDS, self.spec.words())
    }

    fn resting(&self) -> Bound {
        let max = self.p() * 2u32 - 1u32;
        Bound::new(self.radix.ranges(&max), max)
    }

    fn settle(&self, b: &mut Builder, x: &Value) -> Value {
        let x = if x.max >= self.p() * 4u32 { self.subtract_estimate(b, x) } else { x.clone() };
        self.radix.subtract_if_reached(b, &x, &(self.p() * 2u32))
    }

    fn add(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        let largest_limb =
            |value: &Value| value.limbs.iter().map(|limb| limb.max()).max().unwrap_or(0);
        let mut operands = [self.addend(b, x), self.addend(b, y)];
        loop {
            operands.sort_by_key(largest_limb);
            let [tighter, looser] = &mut operands;
            if self.radix.has_room(looser, largest_limb(tighter)) {
                return self.radix.add(b, looser, tighter);
            }
            *looser = self.radix.carried(b, looser);
        }
    }

    fn sub(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        let y = self.addend(b, y);
        let y =
            if self.radix.has_room(&y, self.radix.mask()) { y } else { self.radix.carried(b, &y) };
        let negated = self.radix.negated(b, &y, self.p());
        self.add(b, x, &negated)
    }

    fn mul(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        let (larger, smaller) = if x.max < y.max { (y, x) } else { (x, y) };
        if self.is_too_large(larger, smaller) {
            let settled = self.settle(b, larger);
            return self.mul(b, &settled, smaller);
        }
        let factor = self.shifted(b, smaller, self.shift);
        self.product(b, larger, &factor)
    }

    fn sum_of_products(&self, b: &mut Builder, pairs: &[[Value; 2]]) -> Value {
        let max = self
            .reduced_max(pairs.iter().map(|[x, y]| &x.max * &y.max).sum::<BigUint>() << self.shift);
        if pairs.len() == 1 || max > self.p() * MAX_PRODUCT {
            return separate_products(self, b, pairs);
        }
        let factors: Vec<[Value; 2]> = pairs
            .iter()
            .map(|[x, y]| [self.radix.carried(b, x), self.shifted(b, y, self.shift)])
            .collect();
        let len = factors
            .iter()
            .flatten()
            .map(|x| x.limbs.len())
            .fold(self.radix.len(self.p()), usize::max);
        let operands = [("x", 0), ("y", 1)].map(|(name, side)| Operand {
            name,
            limbs: factors.iter().flat_map(|pair| padded(b, &pair[side].limbs, len)).collect(),
            limb_max: self.radix.mask(),
        });
        let terms = |limbs: &[Vec<Word>]| {
            Terms::Products(
                limbs[0]
                    .chunks(len)
                    .zip(limbs[1].chunks(len))
                    .map(|(x, y)| Product::new(x, y))
                    .collect(),
            )
        };
        let digits = self.call_reduction(
            b,
            &format!("sum{}", pairs.len()),
            "(each part of x * that of y)",
            self.rounds,
            &operands,
            terms,
        );
        self.radix.value(b, &digits, max)
    }

    fn loose(&self) -> Bound {
        let (resting, max) = (self.resting(), self.p() * MAX_LOOSE - 1u32);
        let is_free = self.radix.len(&max) == resting.limbs.len()
            && self.reduced_max(max.pow(2) << self.shift) <= resting.max;
        if is_free { Bound::new(self.radix.ranges(&max), max) } else { resting }
    }

    fn settle_loosely(&self, b: &mut Builder, x: &Value) -> Value {
        if x.max <= self.loose().max { self.radix.carried(b, x) } else { self.settle(b, x) }
    }

    /// If x is k * p, then its lowest limb gives k.
    fn may_be_zero(&self, b: &mut Builder, x: &Value) -> Word {
        let inverse = negated_inverse(self.radix.digits(self.p(), 1)[0].into()).wrapping_neg()
            & self.radix.mask();
        let product = b.wrapping_with(Binary::Mul, x.limbs[0], inverse);
        let multiple = b.low_bits(product, self.radix.bits);
        b.wrapping_with(
            Binary::Less,
            multiple,
            u32::try_from(&x.max / self.p() + 1u32).unwrap_or(u32::MAX).into(),
        )
    }

    fn prescale(&self) -> BigUint {
        BigUint::ONE << self.shift
    }

    fn mul_prescaled(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        let is_too_large = self.reduced_max(&x.max * &y.max) > self.p() * MAX_PRODUCT;
        let x = if is_too_large { self.settle(b, x) } else { self.compact(b, x) };
        let y = self.shifted(b, y, 0);
        self.product(b, &x, &y)
    }

    fn prepared(&self) -> Option<Bound> {
        let (coordinates, max) = (self.groups(), self.p() - 1u32);
        Some(Bound { limbs: self.radix.ranges(&max).repeat(coordinates), max, coordinates })
    }

    fn prepare(&self, b: &mut Builder, y: &Value) -> Value {
        let multiples = (1..=self.groups()).map(|group| {
            // The group's place, times what the reduction divides by.
            let bits = group * self.group_len() * self.radix.bits as usize;
            let weight = (BigUint::ONE << bits) % self.p();
            let words = Radix::WORDS.literals(b, &weight, self.spec.words());
            let weight = self.unpack(b, &words, weight);
            let multiple = self.mul_prescaled(b, y, &weight);
            let settled = self.settle(b, &multiple);
            self.radix.subtract_if_reached(b, &settled, self.p())
        });
        Value::joined(multiples.collect())
    }

    fn mul_prepared(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        let (len, mut x) = (self.group_len(), self.compact(b, x));
        if x.limbs.iter().any(|limb| limb.max() > self.loose_limb_max(b)) {
            let carried = self.radix.carried(b, &x);
            x = self.compact(b, &carried);
        }
        let multiples = y.coordinates(b, self.groups());
        let limbs = multiples.iter().flat_map(|y| self.tight(b, "y", y).limbs).collect();
        let operands =
            [self.left_operand(b, &x), Operand { name: "y", limbs, limb_max: self.radix.mask() }];
        let terms = |limbs: &[Vec<Word>]| {
            let pairs = limbs[0].chunks(len).zip(limbs[1].chunks(self.radix.len(self.p())));
            Terms::Products(pairs.map(|(group, multiple)| Product::new(group, multiple)).collect())
        };
        let summary = "(each group of x's limbs * its own part of y)";
        let digits = self.call_reduction(b, "prepared", summary, len, &operands, terms);
        let groups_max: BigUint = x.limbs.chunks(len).map(|group| self.radix.span(group)).sum();
        let max = ((groups_max * self.p()) >> (len * self.radix.bits as usize)) + self.p();
        self.radix.value(b, &digits, max)
    }

    fn square(&self, b: &mut Builder, x: &Value) -> Value {
        let x = if self.is_too_large(x, x) { self.settle(b, x) } else { x.clone() };
        // Both operands are x, so each takes half of the shift, and the terms take an odd bit.
        let (half, odd) = (self.shift / 2, self.shift % 2);
        let root = self.shifted(b, &x, half);
        let operands = [Operand { name: "x", limbs: root.limbs, limb_max: self.radix.mask() }];
        let summary = if odd == 1 { "2 * x * x" } else { "x * x" };
        let terms = |limbs: &[Vec<Word>]| Terms::Square { x: limbs[0].clone(), shift: odd };
        let digits = self.call_reduction(b, "squaring", summary, self.rounds, &operands, terms);
        self.radix.value(b, &digits, self.reduced_max(x.max.pow(2) << self.shift))
    }

    fn reduce_u32(&self, b: &mut Builder, x: Word) -> Value {
        let max = BigUint::from(u32::MAX);
        let limbs = Radix::WORDS.convert(b, &[x], 0, self.radix, self.radix.len(&max));
        let x = self.radix.value(b, &limbs, max);
        let factor = self.constant(b, &(BigUint::ONE << (self.spec.radix_bits() + self.shift)));
        self.product(b, &x, &factor)
    }
}
