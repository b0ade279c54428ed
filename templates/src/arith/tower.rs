//! The formulas of a tower of binomial extensions, on the arithmetic of its prime field.
//!
//! Coordinates that are known to be zero cost nothing, so a value that was lifted from the prime
//! field keeps the cost of a mixed product.

use num_bigint::BigUint;

use super::{Arithmetic, Value, rolled};
use crate::limb::Builder;
use crate::spec::Binomial;

/// Up to this dimension, a product with one reduction for each coordinate beats Karatsuba's.
const MAX_LAZY_DIMENSION: usize = 8;

/// The coordinates of an element of some field in the tower, or of a polynomial's coefficients.
/// `None` is zero.
pub(super) type Coordinates = Vec<Option<Value>>;

/// Emits the operations of one field in the tower.
#[derive(Clone, Copy)]
pub(super) struct Level<'a> {
    pub prime: &'a dyn Arithmetic,
    /// What the names of the functions that it defines start with.
    pub prefix: &'a str,
    pub tower: &'a [Binomial],
}

impl<'a> Level<'a> {
    fn dimension(self) -> usize {
        self.tower.iter().map(|binomial| binomial.degree).product()
    }

    /// The highest step and the field below it, unless this is the prime field.
    fn step(self) -> Option<(&'a Binomial, Self)> {
        self.tower.split_last().map(|(binomial, tower)| (binomial, Self { tower, ..self }))
    }

    pub fn add(self, b: &mut Builder, x: &[Option<Value>], y: &[Option<Value>]) -> Coordinates {
        let sums = x.iter().zip(y).map(|pair| match pair {
            (Some(x), Some(y)) => Some(self.prime.add(b, x, y)),
            (x, y) => x.clone().or_else(|| y.clone()),
        });
        sums.collect()
    }

    pub fn sub(self, b: &mut Builder, x: &[Option<Value>], y: &[Option<Value>]) -> Coordinates {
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

    pub fn mul(self, b: &mut Builder, x: &[Option<Value>], y: &[Option<Value>]) -> Coordinates {
        let weight = |x: &[Option<Value>]| x.iter().flatten().count();
        if self.prime.costs().sums_products_lazily && x.len() <= MAX_LAZY_DIMENSION {
            let (sparser, denser) = if weight(y) < weight(x) { (y, x) } else { (x, y) };
            return self.sum_of_products(b, sparser, denser);
        }
        // The first run only collects the operands of the prime products, and its code goes unused.
        let mut pairs = Vec::new();
        self.karatsuba(b, x, y, &mut |x, y| {
            pairs.push([x.clone(), y.clone()]);
            x.clone()
        });
        let mut products = rolled::products(b, self.prime, self.prefix, &pairs).into_iter();
        self.karatsuba(b, x, y, &mut |_, _| {
            products.next().expect("both runs ask for the same products")
        })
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

    /// The sum of each pair's product, with one of the prime field's sums of products for each coordinate.
    pub fn sum_of_pairs(self, b: &mut Builder, pairs: &[[Coordinates; 2]]) -> Coordinates {
        if let ([[x, y]], [Binomial { degree: 2, nonresidue, .. }]) = (pairs, self.tower)
            && let [Some(x0), Some(x1)] = &x[..]
            && x == y
            && &nonresidue[0] + 1u32 == *self.prime.spec().modulus()
        {
            let [sum, difference, double] =
                [self.prime.add(b, x0, x1), self.prime.sub(b, x0, x1), self.prime.add(b, x0, x0)];
            return vec![
                Some(self.prime.mul(b, &sum, &difference)),
                Some(self.prime.mul(b, &double, x1)),
            ];
        }
        let mut terms = vec![Vec::new(); self.dimension()];
        for [x, y] in pairs {
            for (index, x) in
                x.iter().enumerate().filter_map(|(index, x)| Some((index, x.as_ref()?)))
            {
                for (terms, y) in terms.iter_mut().zip(self.basis_multiple(b, y, index)) {
                    terms.extend(y.map(|y| [x.clone(), y]));
                }
            }
        }
        terms
            .iter()
            .map(|terms| (!terms.is_empty()).then(|| self.prime.sum_of_products(b, terms)))
            .collect()
    }

    /// x * y, given the prime field's products. Each pair of full coefficients takes one product:
    /// x_i y_j + x_j y_i = (x_i + x_j)(y_i + y_j) - x_i y_i - x_j y_j.
    fn karatsuba(
        self,
        b: &mut Builder,
        x: &[Option<Value>],
        y: &[Option<Value>],
        multiply: &mut dyn FnMut(&Value, &Value) -> Value,
    ) -> Coordinates {
        let Some((Binomial { degree, nonresidue, .. }, base)) = self.step() else {
            return vec![x[0].as_ref().zip(y[0].as_ref()).map(|(x, y)| multiply(x, y))];
        };
        let (len, degree) = (base.dimension(), *degree);
        let [x, y] = [x, y].map(|polynomial| polynomial.chunks(len).collect::<Vec<_>>());
        let is_full = |i: usize| [x[i], y[i]].iter().all(|c| c.iter().any(Option::is_some));
        let diagonal: Vec<Coordinates> =
            (0..degree).map(|i| base.karatsuba(b, x[i], y[i], multiply)).collect();
        let mut product = vec![vec![None; len]; 2 * degree];
        for (i, j) in (0..degree).flat_map(|i| (i..degree).map(move |j| (i, j))) {
            let term = if i == j {
                diagonal[i].clone()
            } else if is_full(i) && is_full(j) {
                let (xs, ys) = (base.add(b, x[i], x[j]), base.add(b, y[i], y[j]));
                let all = base.karatsuba(b, &xs, &ys, multiply);
                let excess = base.add(b, &diagonal[i], &diagonal[j]);
                base.sub(b, &all, &excess)
            } else {
                let [left, right] =
                    [(i, j), (j, i)].map(|(i, j)| base.karatsuba(b, x[i], y[j], multiply));
                base.add(b, &left, &right)
            };
            product[i + j] = base.add(b, &product[i + j], &term);
        }
        let wrapped = (0..degree).flat_map(|k| {
            let high = base.mul_constant(b, &product[k + degree], nonresidue);
            base.add(b, &product[k], &high)
        });
        wrapped.collect()
    }

    /// The numerator of 1 / x, and the norm.
    ///
    /// Let t be the binomial's root. A polynomial in t^s, times its images under t^s -> z t^s for
    /// the other r-th roots of unity z, is a polynomial in t^(r s). Each prime factor r of the
    /// degree takes one such step, down to the base field.
    pub fn adjugate(self, b: &mut Builder, x: &[Option<Value>]) -> (Coordinates, Option<Value>) {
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
