//! Fields whose elements are one `u32` or one `u64`: one-word Montgomery, Mersenne31 and Goldilocks.
//!
//! A value is always below 2p, so one conditional subtraction reduces it.

use num_bigint::BigUint;

use super::word::mul_add;
use super::{Arithmetic, Bound, Costs, Value, goldilocks};
use crate::limb::{Binary, Builder, Range, Width, Word};
use crate::spec::{FieldSpec, Flavour, StoredForm, negated_inverse};

#[derive(Clone, Copy)]
enum Reduction {
    Montgomery,
    Mersenne31,
    Goldilocks,
}

pub(super) struct Scalar {
    spec: FieldSpec,
    p: u64,
    width: Width,
    reduction: Reduction,
}

fn low_u64(x: &BigUint) -> u64 {
    x.iter_u64_digits().next().unwrap_or(0)
}

impl Scalar {
    pub fn new(spec: &FieldSpec) -> Self {
        let (reduction, width) = match (spec.form(), spec.words()) {
            (StoredForm::Canonical, 1) => (Reduction::Mersenne31, Width::U32),
            (StoredForm::Canonical, _) => (Reduction::Goldilocks, Width::U64),
            _ => (Reduction::Montgomery, Width::U32),
        };
        Self { spec: spec.clone(), p: low_u64(spec.modulus()), width, reduction }
    }

    /// Whether a sum of two reduced values fits the word.
    fn has_spare_bit(&self) -> bool {
        self.p <= self.width.max() / 2
    }

    fn value(&self, b: &mut Builder, x: Word) -> Value {
        let limbs = if self.width == Width::U64 { vec![b.low(x), b.high(x)] } else { vec![x] };
        Value::new(limbs, x.max().into())
    }

    fn word(&self, b: &mut Builder, x: &Value) -> Word {
        let word = if let [low, high] = x.limbs[..] { b.join(low, high) } else { x.limbs[0] };
        b.at_most(word, low_u64(&x.max))
    }

    fn reduced(&self, b: &mut Builder, x: &Value) -> Word {
        let word = self.word(b, x);
        b.subtract_if_reached(word, self.p)
    }

    /// p - x, from 1 to p.
    fn complement(&self, b: &mut Builder, x: &Value) -> Word {
        let (p, x) = (b.constant(self.width, self.p), self.reduced(b, x));
        b.sub(p, x)
    }

    /// x * y / 2^32, for y < p and any x.
    fn montgomery(&self, b: &mut Builder, x: Word, y: Word) -> Word {
        let product = b.mul_wide(x, y);
        self.divided_by_radix(b, product)
    }

    /// `product` / 2^32, for a product below p * 2^32.
    fn divided_by_radix(&self, b: &mut Builder, product: Word) -> Word {
        let (low, p) = (b.low(product), b.u32(self.p as u32));
        let n0 = negated_inverse(self.p) as u32;
        if self.has_spare_bit() && b.flavour() == Flavour::Wide {
            let m = b.wrapping_with(Binary::Mul, low, n0.into());
            let multiple = b.mul_wide(m, p);
            let sum = b.add(product, multiple);
            return b.high(sum);
        }
        // Subtracting the multiple of p cancels the low halves exactly, so no carry is needed.
        let m = b.wrapping_with(Binary::Mul, low, n0.wrapping_neg().into());
        let multiple = b.mul_wide(m, p);
        let (high, excess) = (b.high(product), b.high(multiple));
        if self.has_spare_bit() {
            let raised = b.add(high, p);
            b.sub(raised, excess)
        } else {
            b.subtract_modulo(high, excess, self.p)
        }
    }

    /// A `u64` that is congruent to x and below p * 2^32.
    fn folded(&self, b: &mut Builder, x: Word) -> Word {
        let (low, high, weight) = (b.low(x), b.high(x), b.u32(((1 << 32) % self.p) as u32));
        mul_add(b, high, weight, &[low])
    }

    /// The sum of two unreduced sums of products.
    fn add_unreduced(&self, b: &mut Builder, mut addends: [Word; 2]) -> Value {
        while addends[0].max().checked_add(addends[1].max()).is_none() {
            addends.sort_by_key(|addend| addend.max());
            addends[1] = self.folded(b, addends[1]);
        }
        let sum = b.add(addends[0], addends[1]);
        let word = match self.reduction {
            Reduction::Mersenne31 => {
                let short = self.folded(b, sum);
                let (low, high) = (b.low(short), b.high(short));
                let low = self.mersenne31_word(b, low);
                let doubled = b.add(high, high);
                b.add(low, doubled)
            }
            _ => {
                let short = if sum.max() < self.p << 32 { sum } else { self.folded(b, sum) };
                self.divided_by_radix(b, short)
            }
        };
        Value { unreduced: Some(sum), ..self.value(b, word) }
    }

    /// Any `u32`, brought down to at most p + 1.
    fn mersenne31_word(&self, b: &mut Builder, x: Word) -> Word {
        let (low, top) = (b.low_bits(x, 31), b.shift_right(x, 31));
        b.add(low, top)
    }

    /// x * y for x, y < p. Doubling y makes the product split at bit 31, where 2^31 = 1.
    fn mersenne31(&self, b: &mut Builder, x: Word, y: Word) -> Word {
        let doubled = b.add(y, y);
        let product = b.mul_wide(x, doubled);
        let (low, high) = (b.low(product), b.high(product));
        let low = b.shift_right(low, 1);
        b.add(low, high)
    }
}

impl Arithmetic for Scalar {
    fn spec(&self) -> &FieldSpec {
        &self.spec
    }

    fn costs(&self) -> Costs {
        let additions_per_product = if self.width == Width::U64 { 5 } else { 2 };
        Costs { additions_per_product, sums_products_lazily: self.has_spare_bit() }
    }

    fn unpack(&self, _: &mut Builder, words: &[Word], max: BigUint) -> Value {
        Value::new(words.to_vec(), max)
    }

    fn store(&self, b: &mut Builder, x: &Value) -> Vec<Word> {
        let reduced = self.reduced(b, x);
        self.value(b, reduced).limbs
    }

    fn resting(&self) -> Bound {
        let max = match self.reduction {
            Reduction::Goldilocks => u64::MAX,
            _ if self.has_spare_bit() => 2 * self.p - 1,
            _ => self.p - 1,
        };
        let limb = Range::up_to(max.min(u32::MAX.into()));
        Bound::new(vec![limb; self.spec.words()], max.into())
    }

    fn settle(&self, b: &mut Builder, x: &Value) -> Value {
        let word = self.word(b, x);
        self.value(b, word)
    }

    fn add(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        if let (Some(x), Some(y)) = (x.unreduced, y.unreduced) {
            return self.add_unreduced(b, [x, y]);
        }
        let (larger, smaller) = if x.max < y.max { (y, x) } else { (x, y) };
        let sum = if self.has_spare_bit() {
            let (x, y) = (self.reduced(b, x), self.reduced(b, y));
            b.add(x, y)
        } else if self.width == Width::U64 {
            let (x, y) = (self.word(b, larger), self.reduced(b, smaller));
            goldilocks::add(b, x, y)
        } else {
            let (x, negated) = (self.word(b, larger), self.complement(b, smaller));
            b.subtract_modulo(x, negated, self.p)
        };
        self.value(b, sum)
    }

    fn sub(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        let difference = if self.has_spare_bit() {
            let (x, negated) = (self.reduced(b, x), self.complement(b, y));
            b.add(x, negated)
        } else {
            let (x, y) = (self.word(b, x), self.reduced(b, y));
            if self.width == Width::U64 {
                goldilocks::sub(b, x, y)
            } else {
                b.subtract_modulo(x, y, self.p)
            }
        };
        self.value(b, difference)
    }

    fn mul(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        let product = self.mul_prescaled(b, x, y);
        let unreduced = self.has_spare_bit().then(|| {
            let (x, y) = (self.reduced(b, x), self.reduced(b, y));
            b.mul_wide(x, y)
        });
        Value { unreduced, ..product }
    }

    /// A butterfly uses its product twice, and so gains nothing from an unreduced one.
    fn mul_prescaled(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        let (x, y) = if x.max < y.max { (y, x) } else { (x, y) };
        let product = match self.reduction {
            Reduction::Montgomery => {
                let (x, y) = (self.word(b, x), self.reduced(b, y));
                self.montgomery(b, x, y)
            }
            Reduction::Mersenne31 => {
                let (x, y) = (self.reduced(b, x), self.reduced(b, y));
                self.mersenne31(b, x, y)
            }
            Reduction::Goldilocks => {
                let (x, y) = (self.word(b, x), self.word(b, y));
                goldilocks::mul(b, x, y)
            }
        };
        self.value(b, product)
    }

    fn square(&self, b: &mut Builder, x: &Value) -> Value {
        self.mul(b, x, x)
    }

    fn mul_power_of_two(&self, b: &mut Builder, x: &Value, exponent: i32) -> Option<Value> {
        let bits = exponent.unsigned_abs();
        let word = match self.reduction {
            Reduction::Mersenne31 => {
                let (x, bits) = (self.reduced(b, x), exponent.rem_euclid(31) as u32);
                let (raised, wrapped) = (b.shift_left(x, bits), b.shift_right(x, 31 - bits));
                let raised = b.low_bits(raised, 31);
                let rotated = b.add(raised, wrapped);
                // Only p has all 31 bits set.
                b.at_most(rotated, self.p - 1)
            }
            _ if exponent > 0 || bits > (self.p - 1).trailing_zeros() => return None,
            // 1 / 2^bits is -(p - 1) / 2^bits, so only the bits that are shifted out take a product, and a short one.
            Reduction::Montgomery if self.has_spare_bit() => {
                let (x, p, factor) =
                    (self.word(b, x), b.u32(self.p as u32), b.u32((self.p >> bits) as u32));
                let (low, high) = (b.low_bits(x, bits), b.shift_right(x, bits));
                let (raised, multiple) = (b.add(high, p), b.mul(low, factor));
                b.sub(raised, multiple)
            }
            Reduction::Montgomery => return None,
            Reduction::Goldilocks => {
                let x = self.word(b, x);
                goldilocks::halved(b, x, bits)
            }
        };
        Some(self.value(b, word))
    }

    fn reduce_u32(&self, b: &mut Builder, x: Word) -> Value {
        let word = match self.reduction {
            Reduction::Montgomery => {
                let radix_squared = b.u32(((1u128 << 64) % u128::from(self.p)) as u32);
                self.montgomery(b, x, radix_squared)
            }
            Reduction::Mersenne31 => self.mersenne31_word(b, x),
            Reduction::Goldilocks => b.widen(x),
        };
        self.value(b, word)
    }
}
