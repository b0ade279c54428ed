//! A field that stores x as x * R / 2^s, where R is the radix of its words' own arithmetic.
//!
//! That arithmetic takes such words for x / 2^s. Sums need no change, and a product is short by 2^s.

use num_bigint::BigUint;

use super::{Arithmetic, Bound, Costs, Value, for_field};
use crate::limb::{Builder, Word};
use crate::spec::{FieldSpec, Flavour};

pub(super) struct Rescaled {
    spec: FieldSpec,
    own: Box<dyn Arithmetic>,
    /// 2^s modulo p.
    factor: BigUint,
}

impl Rescaled {
    pub fn new(spec: &FieldSpec, flavour: Flavour, prefix: &str) -> Self {
        Self {
            spec: spec.clone(),
            own: for_field(&spec.clone().with_shortfall(0), flavour, prefix),
            factor: (BigUint::ONE << spec.shortfall()) % spec.modulus(),
        }
    }

    fn times_factor(&self, b: &mut Builder, x: Value) -> Value {
        if u64::from(self.spec.shortfall()) <= self.costs().additions_per_product {
            return (0..self.spec.shortfall()).fold(x, |x, _| self.own.add(b, &x, &x));
        }
        let factor = self.own.constant(b, &self.factor);
        self.own.mul(b, &x, &factor)
    }
}

impl Arithmetic for Rescaled {
    fn spec(&self) -> &FieldSpec {
        &self.spec
    }

    fn costs(&self) -> Costs {
        Costs { sums_products_lazily: false, ..self.own.costs() }
    }

    fn unpack(&self, b: &mut Builder, words: &[Word], max: BigUint) -> Value {
        self.own.unpack(b, words, max)
    }

    fn store(&self, b: &mut Builder, x: &Value) -> Vec<Word> {
        self.own.store(b, x)
    }

    fn resting(&self) -> Bound {
        self.own.resting()
    }

    fn settle(&self, b: &mut Builder, x: &Value) -> Value {
        self.own.settle(b, x)
    }

    fn add(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        self.own.add(b, x, y)
    }

    fn sub(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        self.own.sub(b, x, y)
    }

    fn mul(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        let product = self.own.mul(b, x, y);
        self.times_factor(b, product)
    }

    fn square(&self, b: &mut Builder, x: &Value) -> Value {
        let square = self.own.square(b, x);
        self.times_factor(b, square)
    }

    fn reduce_u32(&self, b: &mut Builder, x: Word) -> Value {
        let (scaled, one) = (self.own.reduce_u32(b, x), self.constant(b, &BigUint::ONE));
        self.own.mul(b, &scaled, &one)
    }

    /// A table's entries carry the factor, so a transform pays nothing for it.
    fn prescale(&self) -> BigUint {
        self.own.prescale() * &self.factor % self.spec.modulus()
    }

    fn mul_prescaled(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        self.own.mul_prescaled(b, x, y)
    }

    fn prepared(&self) -> Option<Bound> {
        self.own.prepared()
    }

    fn prepare(&self, b: &mut Builder, y: &Value) -> Value {
        self.own.prepare(b, y)
    }

    fn mul_prepared(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        self.own.mul_prepared(b, x, y)
    }

    fn compact(&self, b: &mut Builder, x: &Value) -> Value {
        self.own.compact(b, x)
    }
}
