//! An extension's values as coordinates, on which `tower` has the formulas.

use num_bigint::BigUint;

use super::tower::{Coordinates, Level};
use super::{Arithmetic, Bound, Costs, Value, for_field};
use crate::limb::{Builder, Word};
use crate::spec::{FieldSpec, Flavour};

/// The arithmetic of an extension.
pub struct Extension {
    spec: FieldSpec,
    prefix: String,
    prime: Box<dyn Arithmetic>,
}

/// An element's inverse as a quotient.
pub struct Adjugate {
    /// The product of its other conjugates.
    pub numerator: Value,
    /// The product of all of them, which is in the prime field.
    pub norm: Value,
}

type Operator<'a> = fn(Level<'a>, &mut Builder, &[Option<Value>], &[Option<Value>]) -> Coordinates;

impl Extension {
    /// The names of the functions that it defines start with `prefix`.
    pub fn new(spec: &FieldSpec, flavour: Flavour, prefix: &str) -> Self {
        Self {
            spec: spec.clone(),
            prefix: prefix.to_owned(),
            prime: for_field(&spec.prime(), flavour, prefix),
        }
    }

    /// The arithmetic of its coordinates.
    pub fn prime(&self) -> &dyn Arithmetic {
        &*self.prime
    }

    /// The parts of 1 / x. The norm is zero only if x is.
    pub fn adjugate(&self, b: &mut Builder, x: &Value) -> Adjugate {
        let x = self.split(b, x);
        let (numerator, norm) = self.top().adjugate(b, &x);
        Adjugate { numerator: self.join(b, numerator), norm: self.join(b, vec![norm]) }
    }

    fn top(&self) -> Level<'_> {
        Level { prime: &*self.prime, prefix: &self.prefix, tower: self.spec.tower() }
    }

    fn split(&self, b: &mut Builder, x: &Value) -> Coordinates {
        let coordinates = x.coordinates(b, self.spec.dimension()).into_iter();
        coordinates.map(|x| (x.max != BigUint::ZERO).then_some(x)).collect()
    }

    fn join(&self, b: &mut Builder, mut coordinates: Coordinates) -> Value {
        coordinates
            .truncate(coordinates.iter().rposition(Option::is_some).map_or(1, |top| top + 1));
        let or_zero =
            |x: Option<Value>| x.unwrap_or_else(|| self.prime.constant(b, &BigUint::ZERO));
        Value::joined(coordinates.into_iter().map(or_zero).collect())
    }

    fn repeated(&self, Bound { limbs, max, .. }: Bound) -> Bound {
        Bound {
            limbs: limbs.repeat(self.spec.dimension()),
            max,
            coordinates: self.spec.dimension(),
        }
    }

    fn each(
        &self,
        b: &mut Builder,
        x: &Value,
        map: impl Fn(&mut Builder, &Value) -> Value,
    ) -> Value {
        let mapped = self.split(b, x).iter().map(|x| Some(map(b, x.as_ref()?))).collect();
        self.join(b, mapped)
    }

    fn apply<'a>(&'a self, b: &mut Builder, operator: Operator<'a>, x: &Value, y: &Value) -> Value {
        let (x, y) = (self.split(b, x), self.split(b, y));
        let result = operator(self.top(), b, &x, &y);
        self.join(b, result)
    }
}

impl Arithmetic for Extension {
    fn spec(&self) -> &FieldSpec {
        &self.spec
    }

    fn costs(&self) -> Costs {
        self.prime.costs()
    }

    fn unpack(&self, b: &mut Builder, words: &[Word], max: BigUint) -> Value {
        let coordinates = words.chunks(self.spec.prime_words());
        Value::joined(coordinates.map(|words| self.prime.unpack(b, words, max.clone())).collect())
    }

    fn store(&self, b: &mut Builder, x: &Value) -> Vec<Word> {
        let stored = self.split(b, x).into_iter().flat_map(|x| match x {
            Some(x) => self.prime.store(b, &x),
            None => vec![b.u32(0); self.spec.prime_words()],
        });
        stored.collect()
    }

    fn resting(&self) -> Bound {
        self.repeated(self.prime.resting())
    }

    fn settle(&self, b: &mut Builder, x: &Value) -> Value {
        self.each(b, x, |b, x| self.prime.settle(b, x))
    }

    fn loose(&self) -> Bound {
        self.repeated(self.prime.loose())
    }

    fn settle_loosely(&self, b: &mut Builder, x: &Value) -> Value {
        self.each(b, x, |b, x| self.prime.settle_loosely(b, x))
    }

    fn may_be_zero(&self, b: &mut Builder, x: &Value) -> Word {
        let lowest = x.coordinates(b, 1).remove(0);
        self.prime.may_be_zero(b, &lowest)
    }

    fn sum_of_products(&self, b: &mut Builder, pairs: &[[Value; 2]]) -> Value {
        let pairs: Vec<_> =
            pairs.iter().map(|pair| pair.each_ref().map(|x| self.split(b, x))).collect();
        let sum = self.top().sum_of_pairs(b, &pairs);
        self.join(b, sum)
    }

    fn add(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        self.apply(b, Level::add, x, y)
    }

    fn sub(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        self.apply(b, Level::sub, x, y)
    }

    fn mul(&self, b: &mut Builder, x: &Value, y: &Value) -> Value {
        self.apply(b, Level::mul, x, y)
    }

    fn square(&self, b: &mut Builder, x: &Value) -> Value {
        self.mul(b, x, x)
    }

    fn reduce_u32(&self, b: &mut Builder, x: Word) -> Value {
        self.prime.reduce_u32(b, x)
    }
}
