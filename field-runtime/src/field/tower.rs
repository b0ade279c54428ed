//! Arithmetic in any declared field, as `const fn`s, since const evaluation cannot call a trait.
//!
//! An element is its coordinates' words, in Montgomery form. Speed matters little here.

use gpu_field_templates::spec::{MAX_DIMENSION, MAX_ELEMENT_BYTES, negated_inverse};

use super::blueprint::{Blueprint, Literal};

/// A base field takes at most half of an element. One more word holds a carry.
type Words = [u64; MAX_ELEMENT_BYTES / 16 + 1];
const ZERO: Words = [0; _];

/// `for`, which const evaluation lacks.
macro_rules! each {
    ($index:ident < $len:expr, $body:expr) => {{
        let (mut $index, len) = (0, $len);
        while $index < len {
            $body;
            $index += 1;
        }
    }};
}

pub(super) struct Tower<'a> {
    top: &'a Blueprint,
    p: &'static [u64],
    one: Words,
    /// Of each step, at log2 of the dimension that it leads to.
    nonresidues: [Words; MAX_DIMENSION.ilog2() as usize + 1],
}

impl<'a> Tower<'a> {
    pub const fn new(top: &'a Blueprint) -> Self {
        let mut tower = Self { top, p: top.modulus(), one: ZERO, nonresidues: [ZERO; _] };
        let mut one = ZERO;
        one[0] = 1;
        each!(_bit < 64 * tower.p.len(), {
            let half = one;
            tower.add(&mut one, 0, &half, 1);
        });
        tower.one = one;
        tower.read_nonresidues(top);
        tower
    }

    /// Whether the element is an r-th power, for a prime r that divides the group's order.
    pub const fn is_power(&self, element: &Literal, r: u64) -> bool {
        let (x, exponent) = (self.read(self.top, element), self.order_divided_by(r));
        let (mut power, mut has_begun) = (self.one, false);
        each!(from_top < 64 * self.len(self.top), {
            let bit = 64 * self.len(self.top) - 1 - from_top;
            if has_begun {
                power = self.mul(self.top, &power, &power);
            }
            if (exponent[bit / 64] >> (bit % 64)) & 1 == 1 {
                (power, has_begun) = (self.mul(self.top, &power, &x), true);
            }
        });
        is_equal(&power, &self.one) || is_equal(&power, &ZERO)
    }

    const fn len(&self, field: &Blueprint) -> usize {
        field.dimension() * self.p.len()
    }

    /// The count of elements, divided by r and rounded down.
    const fn order_divided_by(&self, r: u64) -> Words {
        let (mut order, n) = (ZERO, self.p.len());
        order[0] = 1;
        each!(done < self.top.dimension(), {
            let factor = order;
            order = ZERO;
            each!(i < if done == 0 { 1 } else { done * n }, {
                order[i + n] = add_multiple(&mut order, i, self.p, factor[i])
            });
        });
        let mut remainder = 0;
        each!(from_top < order.len(), {
            let word = &mut order[ZERO.len() - 1 - from_top];
            let dividend = (remainder << 64) | *word as u128;
            (*word, remainder) = ((dividend / r as u128) as u64, dividend % r as u128);
        });
        order
    }

    const fn read_nonresidues(&mut self, field: &Blueprint) {
        if let Blueprint::Extension { base, nonresidue, .. } = field {
            self.read_nonresidues(base);
            self.nonresidues[field.dimension().ilog2() as usize] = self.read(base, nonresidue);
        }
    }

    const fn read(&self, field: &Blueprint, literal: &Literal) -> Words {
        let mut x = ZERO;
        match (field, *literal) {
            (Blueprint::Extension { base, .. }, Literal::List(items)) => each!(i < items.len(), {
                self.add(&mut x, i * self.len(base), &self.read(base, &items[i]), base.dimension())
            }),
            (Blueprint::Prime(_), Literal::List(_)) => unreachable!(),
            (_, Literal::Integer { is_negative, magnitude }) => {
                let mut weight = self.one;
                if is_negative {
                    weight = copy(self.p);
                    subtract(&mut weight, self.one.split_at(self.p.len()).0);
                }
                each!(bit < 64 * magnitude.len(), {
                    let half = weight;
                    if (magnitude[bit / 64] >> (bit % 64)) & 1 == 1 {
                        self.add(&mut x, 0, &half, 1);
                    }
                    self.add(&mut weight, 0, &half, 1);
                });
            }
        }
        x
    }

    /// Adds so many coordinates of y to those from the word `start` of x.
    const fn add(&self, x: &mut Words, start: usize, y: &Words, coordinates: usize) {
        let n = self.p.len();
        each!(coordinate < coordinates, {
            let target = x.split_at_mut(start + coordinate * n).1.split_at_mut(n).0;
            let mut sum = copy(target);
            sum[n] = add_multiple(&mut sum, 0, y.split_at(coordinate * n).1.split_at(n).0, 1);
            target.copy_from_slice(self.reduced(sum).split_at(n).0);
        });
    }

    /// For x < 2p.
    const fn reduced(&self, x: Words) -> Words {
        let mut difference = x;
        let borrowed = subtract(&mut difference, self.p);
        difference[self.p.len()] = 0;
        if borrowed && x[self.p.len()] == 0 { x } else { difference }
    }

    /// Ignores the words past one element of `field`.
    const fn mul(&self, field: &Blueprint, x: &[u64], y: &[u64]) -> Words {
        let Blueprint::Extension { base, degree, .. } = *field else {
            return self.montgomery(x, y);
        };
        let (len, dimension) = (self.len(base), base.dimension());
        let mut halves = [ZERO; 2];
        each!(pair < degree * degree, {
            let (i, j) = (pair / degree, pair % degree);
            let product = self.mul(base, x.split_at(i * len).1, y.split_at(j * len).1);
            self.add(&mut halves[(i + j) / degree], (i + j) % degree * len, &product, dimension);
        });
        let ([mut low, high], nonresidue) =
            (halves, &self.nonresidues[field.dimension().ilog2() as usize]);
        each!(i < degree - 1, {
            self.add(
                &mut low,
                i * len,
                &self.mul(base, high.split_at(i * len).1, nonresidue),
                dimension,
            )
        });
        low
    }

    const fn montgomery(&self, x: &[u64], y: &[u64]) -> Words {
        let (n, n0) = (self.p.len(), negated_inverse(self.p[0]));
        let (mut sum, mut overflow) = ([0; 2 * ZERO.len()], 0);
        each!(i < n, {
            let product_carry = add_multiple(&mut sum, i, x.split_at(n).0, y[i]);
            let m = sum[i].wrapping_mul(n0);
            let top =
                add_multiple(&mut sum, i, self.p, m) as u128 + product_carry as u128 + overflow;
            (sum[i + n], overflow) = (top as u64, top >> 64);
        });
        sum[2 * n] = overflow as u64;
        self.reduced(copy(sum.split_at(n).1.split_at(n + 1).0))
    }
}

const fn copy(words: &[u64]) -> Words {
    let mut copy = ZERO;
    copy.split_at_mut(words.len()).0.copy_from_slice(words);
    copy
}

const fn is_equal(x: &Words, y: &Words) -> bool {
    let mut differences = 0;
    each!(i < x.len(), differences |= x[i] ^ y[i]);
    differences == 0
}

/// Adds x * k to as many words from `start`, and returns the carry.
const fn add_multiple(sum: &mut [u64], start: usize, x: &[u64], k: u64) -> u64 {
    let mut carry = 0;
    each!(i < x.len(), {
        let column = x[i] as u128 * k as u128 + sum[start + i] as u128 + carry;
        (sum[start + i], carry) = (column as u64, column >> 64);
    });
    carry as u64
}

/// Subtracts y from as many words of x, and returns whether that borrowed.
const fn subtract(x: &mut Words, y: &[u64]) -> bool {
    let mut borrow = 0;
    each!(i < y.len(), {
        let column = x[i] as i128 - y[i] as i128 + borrow;
        (x[i], borrow) = (column as u64, column >> 64);
    });
    borrow != 0
}
