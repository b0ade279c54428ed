//! Towers of binomial extensions, on the arithmetic of their prime field.
//!
//! Coordinates that are known to be zero cost nothing, so a value that was lifted from the prime
//! field keeps the cost of a mixed product.

use num_bigint::BigUint;

use super::{Arithmetic, Bound, Costs, Value, for_field};
use crate::limb::{Builder, Word};
use crate::spec::{Binomial, FieldSpec, Flavour};

/// Up to this dimension, a product with one reduction for each coordinate beats Karatsuba's.
const MAX_LAZY_DIMENSION: usize = 8;

/// The arithmetic of an extension.
pub struct Extension {
    spec: FieldSpec,
    prime: Box<dyn Arithmetic>,
}

/// An element's inverse as a quotient.
pub struct Adjugate {
    /// The product of its other conjugates.
    pub numerator: Value,
    /// The product of all of them, which is in the prime field.
    pub norm: Value,
}

/// The coordinates of an element of some field in the tower, or of a polynomial's coefficients.
/// `None` is zero.
type Coordinates = Vec<Option<Value>>;

/// Emits the operations of one field in the tower.
#[derive(Clone, Copy)]
struct Level<'a> {
    prime: &'a dyn Arithmetic,
    tower: &'a [Binomial],
}

impl<'a> Level<'a> {
    fn dimension(self) -> usize {
        self.tower.iter().map(|binomial| binomial.degree).product()
    }

    /// The highest step and the field below it, unless this is the prime field.
    fn step(self) -> Option<(&'a Binomial, Self)> {
        self.tower.split_last().map(|(binomial, tower)| (binomial, Self { tower, ..self }))
    }

    fn add(self, b: &mut Builder, x: &[Option<Value>], y: &[Option<Value>]) -> Coordinates {
        let sums = x.iter().zip(y).map(|pair| match pair {
            (Some(x), Some(y)) => Some(self.prime.add(b, x, y)),
            (x, y) => x.clone().or_else(|| y.clone()),
        });
        sums.collect()
    }

    fn sub(self, b: &mut Builder, x: &[Option<Value>], y: &[Option<Value>]) -> Coordinates {
        let differences = x.iter().zip(y).map(|pair| match pair {
            (x, None) => x.clone(),
            (x, Some(y)) => {
                let x = x.clone().unwrap_or_else(|| self.prime.constant(b, &BigUint::ZERO));
                Some(self.prime.sub(b, &x, y))
            }
        });
        differences.collect()
    }

    /// x * k for an integer k, by doubling and adding where k or -k is small.
    fn mul_integer(self, b: &mut Builder, x: &[Option<Value>], k: &BigUint) -> Coordinates {
        let complement = self.prime.spec().modulus() - k;
        let (magnitude, zero) = (k.min(&complement), vec![None; x.len()]);
        let additions = (magnitude.bits() + magnitude.count_ones()).saturating_sub(2);
        if additions > self.prime.costs().additions_per_product {
            let k = self.prime.constant(b, k);
            return x.iter().map(|x| Some(self.prime.mul(b, x.as_ref()?, &k))).collect();
        }
        let multiple = (0..magnitude.bits()).rev().fold(zero.clone(), |sum, bit| {
            let doubled = self.add(b, &sum, &sum);
            if magnitude.bit(bit) { self.add(b, &doubled, x) } else { doubled }
        });
        if complement < *k { self.sub(b, &zero, &multiple) } else { multiple }
    }

    /// x times the root of the highest binomial, which moves each coefficient up.
    fn shifted(self, b: &mut Builder, x: &[Option<Value>]) -> Coordinates {
        let Some((binomial, base)) = self.step() else { return x.to_vec() };
        let (rest, top) = x.split_at(x.len() - base.dimension());
        [&base.mul_constant(b, top, &binomial.nonresidue), rest].concat()
    }

    /// x * k, by Horner's rule on k's coefficients.
    fn mul_constant(self, b: &mut Builder, x: &[Option<Value>], k: &[BigUint]) -> Coordinates {
        let Some((_, base)) = self.step() else { return self.mul_integer(b, x, &k[0]) };
        k.chunks(base.dimension()).rev().fold(vec![None; x.len()], |sum, k| {
            let term: Coordinates =
                x.chunks(k.len()).flat_map(|x| base.mul_constant(b, x, k)).collect();
            let sum = self.shifted(b, &sum);
            self.add(b, &sum, &term)
        })
    }

    fn mul(self, b: &mut Builder, x: &[Option<Value>], y: &[Option<Value>]) -> Coordinates {
        let weight = |x: &[Option<Value>]| x.iter().flatten().count();
        let is_lazy = self.prime.costs().sums_products_lazily && x.len() <= MAX_LAZY_DIMENSION;
        match self.step() {
            None => vec![x[0].as_ref().zip(y[0].as_ref()).map(|(x, y)| {
                if x == y { self.prime.square(b, x) } else { self.prime.mul(b, x, y) }
            })],
            Some(_) if is_lazy && weight(y) < weight(x) => self.sum_of_products(b, y, x),
            Some(_) if is_lazy => self.sum_of_products(b, x, y),
            Some((binomial, base)) => base.karatsuba(b, binomial, x, y),
        }
    }

    /// y times the element whose coordinate at `index` is 1, and whose others are 0.
    fn basis_multiple(self, b: &mut Builder, y: &[Option<Value>], index: usize) -> Coordinates {
        let Some((_, base)) = self.step() else { return y.to_vec() };
        let len = base.dimension();
        let start = y.chunks(len).flat_map(|y| base.basis_multiple(b, y, index % len)).collect();
        (0..index / len).fold(start, |y: Coordinates, _| self.shifted(b, &y))
    }

    /// x * y with the nonresidues applied to y first, so that each coordinate is one sum of products.
    fn sum_of_products(
        self,
        b: &mut Builder,
        x: &[Option<Value>],
        y: &[Option<Value>],
    ) -> Coordinates {
        let present = x.iter().enumerate().filter_map(|(index, x)| Some((index, x.as_ref()?)));
        present.fold(vec![None; y.len()], |sum, (index, x)| {
            let multiple = self.basis_multiple(b, y, index);
            let term: Coordinates =
                multiple.iter().map(|y| Some(self.prime.mul(b, x, y.as_ref()?))).collect();
            self.add(b, &sum, &term)
        })
    }

    /// The product of two polynomials over this field, modulo `binomial`. Each pair of full
    /// coefficients takes one product: x_i y_j + x_j y_i = (x_i + x_j)(y_i + y_j) - x_i y_i - x_j y_j.
    fn karatsuba(
        self,
        b: &mut Builder,
        binomial: &Binomial,
        x: &[Option<Value>],
        y: &[Option<Value>],
    ) -> Coordinates {
        let (len, degree) = (self.dimension(), binomial.degree);
        let [x, y] = [x, y].map(|polynomial| polynomial.chunks(len).collect::<Vec<_>>());
        let is_full = |i: usize| [x[i], y[i]].iter().all(|c| c.iter().any(Option::is_some));
        let diagonal: Vec<Coordinates> = (0..degree).map(|i| self.mul(b, x[i], y[i])).collect();
        let mut product = vec![vec![None; len]; 2 * degree];
        for (i, j) in (0..degree).flat_map(|i| (i..degree).map(move |j| (i, j))) {
            let term = if i == j {
                diagonal[i].clone()
            } else if is_full(i) && is_full(j) {
                let (xs, ys) = (self.add(b, x[i], x[j]), self.add(b, y[i], y[j]));
                let (all, excess) =
                    (self.mul(b, &xs, &ys), self.add(b, &diagonal[i], &diagonal[j]));
                self.sub(b, &all, &excess)
            } else {
                let (left, right) = (self.mul(b, x[i], y[j]), self.mul(b, x[j], y[i]));
                self.add(b, &left, &right)
            };
            product[i + j] = self.add(b, &product[i + j], &term);
        }
        let wrapped = (0..degree).flat_map(|k| {
            let high = self.mul_constant(b, &product[k + degree], &binomial.nonresidue);
            self.add(b, &product[k], &high)
        });
        wrapped.collect()
    }

    /// The numerator of 1 / x, and the norm.
    ///
    /// Let t be the binomial's root. A polynomial in t^s, times its images under t^s -> z t^s for
    /// the other r-th roots of unity z, is a polynomial in t^(r s). Each prime factor r of the
    /// degree takes one such step, down to the base field.
    fn adjugate(self, b: &mut Builder, x: &[Option<Value>]) -> (Coordinates, Option<Value>) {
        let Some((binomial, base)) = self.step() else { return (Vec::new(), x[0].clone()) };
        let len = base.dimension();
        let mut minus_one = vec![BigUint::ZERO; len];
        minus_one[0] = self.prime.spec().modulus() - 1u32;
        let (mut norm, mut numerator, mut stride) = (x.to_vec(), Vec::new(), 1);
        while stride < binomial.degree {
            let (order, root) = match binomial.degree / stride {
                even if even.is_multiple_of(2) => (2, &minus_one),
                odd => (odd, &binomial.odd_root),
            };
            let mut others = Vec::new();
            for turn in 1..order {
                let conjugate = norm.chunks(len).enumerate().flat_map(|(power, coefficient)| {
                    let turns = 0..power / stride * turn % order;
                    turns.fold(coefficient.to_vec(), |c, _| base.mul_constant(b, &c, root))
                });
                let conjugate: Coordinates = conjugate.collect();
                others = self.accumulate(b, others, conjugate);
            }
            stride *= order;
            norm = self.mul(b, &norm, &others);
            let cancelled =
                norm.chunks_mut(len).enumerate().filter(|(power, _)| power % stride > 0);
            cancelled.for_each(|(_, coefficient)| coefficient.fill(None));
            numerator = self.accumulate(b, numerator, others);
        }
        let (mut lower, norm) = base.adjugate(b, &norm[..len]);
        if !lower.is_empty() {
            lower.resize(x.len(), None);
            numerator = self.mul(b, &numerator, &lower);
        }
        (numerator, norm)
    }

    /// `product` * `factor`, where a product of no coordinates is 1.
    fn accumulate(self, b: &mut Builder, product: Coordinates, factor: Coordinates) -> Coordinates {
        if product.is_empty() { factor } else { self.mul(b, &product, &factor) }
    }
}

type Operator<'a> = fn(Level<'a>, &mut Builder, &[Option<Value>], &[Option<Value>]) -> Coordinates;

impl Extension {
    /// The names of the functions that it defines start with `prefix`.
    pub fn new(spec: &FieldSpec, flavour: Flavour, prefix: &str) -> Self {
        Self { spec: spec.clone(), prime: for_field(&spec.prime(), flavour, prefix) }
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
        Level { prime: &*self.prime, tower: self.spec.tower() }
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
        let (Bound { limbs, max, .. }, coordinates) = (self.prime.resting(), self.spec.dimension());
        Bound { limbs: limbs.repeat(coordinates), max, coordinates }
    }

    fn settle(&self, b: &mut Builder, x: &Value) -> Value {
        let settled =
            self.split(b, x).iter().map(|x| Some(self.prime.settle(b, x.as_ref()?))).collect();
        self.join(b, settled)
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
