//! Arithmetic in any declared field, as `const fn`s, since const evaluation cannot call a trait.
//!
//! An element is its coordinates' words, in Montgomery form. The inner loops index whole arrays,
//! since rustc counts each call, a slice's methods too, against its limit on const evaluation.

use gpu_field_templates::spec::{
    GOLDILOCKS, MAX_DIMENSION, MAX_ELEMENT_BYTES, MERSENNE31, negated_inverse,
};

use super::blueprint::{Blueprint, Literal};

/// A base field takes at most half of an element, and so this holds a product of two coordinates too.
type Words = [u64; MAX_ELEMENT_BYTES / 8 + 1];
const ZERO: Words = [0; _];

/// The element that starts at a word of an array.
#[derive(Clone, Copy)]
struct At<'a>(&'a Words, usize);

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
    p: Words,
    /// The words in a coordinate.
    n: usize,
    n0: u64,
    one: Words,
    /// Of each step, at the dimension that it leads to.
    nonresidues: [Words; MAX_DIMENSION / 2 + 1],
}

impl<'a> Tower<'a> {
    pub const fn new(top: &'a Blueprint) -> Self {
        let (modulus, mut p, mut one) = (top.modulus(), ZERO, ZERO);
        each!(i < modulus.len(), p[i] = modulus[i]);
        let mut tower = Self {
            top,
            p,
            n: modulus.len(),
            n0: negated_inverse(p[0]),
            one,
            nonresidues: [ZERO; _],
        };
        one[0] = 1;
        each!(_bit < 64 * tower.n, one = tower.doubled(one));
        tower.one = one;
        tower.read_nonresidues(top);
        tower
    }

    /// Whether the element is an r-th power, for a prime r that divides the group's order.
    pub const fn is_power(&self, element: &Literal, r: usize) -> bool {
        let (mut field, mut x) = (self.top, self.read(self.top, element));
        while let Some(base) = field.norm_target(r) {
            (field, x) = (base, self.norm(field, x));
        }
        if r == 2 && field.dimension() == 1 {
            return self.is_square(x);
        }
        let dimension = field.dimension();
        let exponent = self.order_divided_by(dimension, r as u64);
        let (mut power, mut has_begun, bits) = (self.one, false, 64 * self.n * dimension);
        each!(from_top < bits, {
            let bit = bits - 1 - from_top;
            if has_begun {
                power = self.mul(field, dimension, At(&power, 0), At(&power, 0));
            }
            if (exponent[bit / 64] >> (bit % 64)) & 1 == 1 {
                (power, has_begun) = (self.mul(field, dimension, At(&power, 0), At(&x, 0)), true);
            }
        });
        is_equal(&power, &self.one) || is_equal(&power, &ZERO)
    }

    /// See [`Blueprint::is_zero_sum`].
    pub const fn is_zero_sum<const N: usize>(
        &self,
        literals: [Literal; N],
        terms: &[&[usize]],
    ) -> bool {
        let (mut values, mut sum, dimension) = ([ZERO; N], ZERO, self.top.dimension());
        each!(i < N, values[i] = self.read(self.top, &literals[i]));
        each!(term < terms.len(), {
            let mut product = self.one;
            each!(
                factor < terms[term].len(),
                product = self.mul(
                    self.top,
                    dimension,
                    At(&product, 0),
                    At(&values[terms[term][factor]], 0)
                )
            );
            self.add(&mut sum, 0, &product, dimension);
        });
        is_equal(&sum, &ZERO)
    }

    /// The words that store a literal in gpu-field's own layout.
    pub const fn stored(&self, literal: &Literal) -> [u32; MAX_ELEMENT_BYTES / 4] {
        let (x, p, mut unit, mut words) = (self.read(self.top, literal), self.p[0], ZERO, [0; _]);
        unit[0] = 1;
        each!(i < self.top.dimension() * self.n, {
            let is_short = self.n == 1 && p >> 32 == 0;
            let word = match (self.n, p) {
                (1, MERSENNE31 | GOLDILOCKS) => self.montgomery(At(&x, i), At(&unit, 0))[0],
                _ if is_short => (self.montgomery(At(&x, i), At(&unit, 0))[0] << 32) % p,
                _ => x[i],
            };
            if is_short {
                words[i] = word as u32;
            } else {
                (words[2 * i], words[2 * i + 1]) = (word as u32, (word >> 32) as u32);
            }
        });
        words
    }

    /// The product of x's conjugates over the base, for a degree of 2^k or 3 * 2^k.
    const fn norm(&self, field: &Blueprint, mut x: Words) -> Words {
        let Blueprint::Extension { base, degree, .. } = *field else { return x };
        let (count, mut stride) = (base.dimension(), 1);
        // A polynomial in t^s, times its image under t^s -> -t^s, is a polynomial in t^2s.
        while (degree / stride).is_multiple_of(2) {
            let mut conjugate = ZERO;
            each!(i < degree / stride, {
                let term = self.coordinates(At(&x, i * stride * count * self.n), count);
                let term = if i % 2 == 1 { self.negated(&term, count) } else { term };
                self.add(&mut conjugate, i * stride * count, &term, count);
            });
            (x, stride) =
                (self.mul(field, count * degree, At(&x, 0), At(&conjugate, 0)), 2 * stride);
        }
        if stride == degree {
            return x;
        }
        // That of a + b u + c u^2, where u^3 = w, is a^3 + w (b^3 + w c^3 - 3 a b c).
        let (step, w) = (stride * count * self.n, At(&self.nonresidues[count * degree], 0));
        let (a, b, c) = (At(&x, 0), At(&x, step), At(&x, 2 * step));
        let mut sum = self.mul(base, count, w, At(&self.product(base, [c, c, c]), 0));
        self.add(&mut sum, 0, &self.product(base, [b, b, b]), count);
        let mixed = self.negated(&self.product(base, [a, b, c]), count);
        each!(_time < 3, self.add(&mut sum, 0, &mixed, count));
        sum = self.mul(base, count, w, At(&sum, 0));
        self.add(&mut sum, 0, &self.product(base, [a, a, a]), count);
        sum
    }

    const fn product(&self, field: &Blueprint, [x, y, z]: [At; 3]) -> Words {
        self.mul(field, field.dimension(), At(&self.mul(field, field.dimension(), x, y), 0), z)
    }

    const fn coordinates(&self, At(x, first): At, count: usize) -> Words {
        let mut copy = ZERO;
        each!(i < count * self.n, copy[i] = x[first + i]);
        copy
    }

    const fn negated(&self, x: &Words, count: usize) -> Words {
        let mut negated = ZERO;
        each!(i < count, {
            // For zero this is p, which the sum reduces.
            let complement =
                self.difference(At(&self.p, 0), &self.coordinates(At(x, i * self.n), 1));
            self.add(&mut negated, i, &complement, 1);
        });
        negated
    }

    /// Jacobi's symbol by the binary method. Montgomery's radix is a square, and zero counts as one.
    const fn is_square(&self, mut x: Words) -> bool {
        let (mut modulus, mut is_negative, mut bits) = (self.p, false, 0);
        each!(i < self.n, bits |= x[i]);
        while bits != 0 {
            if x[0] & 1 == 1 {
                if self.difference(At(&x, 0), &modulus)[self.n] == 1 {
                    (x, modulus, is_negative) =
                        (modulus, x, is_negative ^ (x[0] & modulus[0] & 2 != 0));
                }
                x = self.difference(At(&x, 0), &modulus);
            }
            bits = 0;
            each!(i < self.n, {
                x[i] = (x[i] >> 1) | (x[i + 1] << 63);
                bits |= x[i];
            });
            is_negative ^= bits != 0 && matches!(modulus[0] & 7, 3 | 5);
        }
        !is_negative
    }

    /// The count of elements that have so many coordinates, divided by r and rounded down.
    const fn order_divided_by(&self, dimension: usize, r: u64) -> Words {
        let mut order = self.p;
        each!(done < dimension - 1, {
            let factor = order;
            order = ZERO;
            each!(i < (done + 1) * self.n, {
                order[i + self.n] = self.add_multiple(&mut order, i, At(&self.p, 0), factor[i])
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
            self.nonresidues[field.dimension()] = self.read(base, nonresidue);
        }
    }

    const fn read(&self, field: &Blueprint, literal: &Literal) -> Words {
        let mut x = ZERO;
        match (field, *literal) {
            (Blueprint::Extension { base, .. }, Literal::List(items)) => each!(i < items.len(), {
                self.add(
                    &mut x,
                    i * base.dimension(),
                    &self.read(base, &items[i]),
                    base.dimension(),
                )
            }),
            (Blueprint::Prime(_), Literal::List(_)) => unreachable!(),
            (_, Literal::Integer { is_negative, magnitude }) => {
                let mut weight =
                    if is_negative { self.difference(At(&self.p, 0), &self.one) } else { self.one };
                each!(bit < 64 * magnitude.len(), {
                    if (magnitude[bit / 64] >> (bit % 64)) & 1 == 1 {
                        self.add(&mut x, 0, &weight, 1);
                    }
                    weight = self.doubled(weight);
                });
            }
        }
        x
    }

    const fn doubled(&self, x: Words) -> Words {
        let mut sum = x;
        self.add(&mut sum, 0, &x, 1);
        sum
    }

    /// Adds `count` coordinates of y to those of x from the one at `first`.
    const fn add(&self, x: &mut Words, first: usize, y: &Words, count: usize) {
        each!(coordinate < count, {
            let start = (first + coordinate) * self.n;
            let carry = self.add_multiple(x, start, At(y, coordinate * self.n), 1);
            let reduced = self.reduced(At(x, start), carry);
            each!(i < self.n, x[start + i] = reduced[i]);
        });
    }

    /// Adds a coordinate times k to as many words from `start`, and returns the carry.
    const fn add_multiple(&self, sum: &mut Words, start: usize, At(x, first): At, k: u64) -> u64 {
        let mut carry = 0;
        each!(i < self.n, {
            let column = x[first + i] as u128 * k as u128 + sum[start + i] as u128 + carry;
            (sum[start + i], carry) = (column as u64, column >> 64);
        });
        carry as u64
    }

    /// x - y, with the borrow as one more word.
    const fn difference(&self, At(x, first): At, y: &Words) -> Words {
        let mut difference = ZERO;
        each!(i < self.n, {
            let column = x[first + i] as i128 - y[i] as i128 - difference[i] as i128;
            (difference[i], difference[i + 1]) = (column as u64, (column < 0) as u64);
        });
        difference
    }

    /// For a coordinate that is below 2p with its carry.
    const fn reduced(&self, x: At, carry: u64) -> Words {
        let mut reduced = self.difference(x, &self.p);
        if reduced[self.n] > carry {
            self.add_multiple(&mut reduced, 0, At(&self.p, 0), 1);
        }
        reduced[self.n] = 0;
        reduced
    }

    const fn mul(&self, field: &Blueprint, dimension: usize, x: At, y: At) -> Words {
        let Blueprint::Extension { base, degree, .. } = *field else {
            return self.montgomery(x, y);
        };
        let (count, len) = (dimension / degree, dimension / degree * self.n);
        let mut halves = [ZERO; 2];
        each!(pair < degree * degree, {
            let (i, j) = (pair / degree, pair % degree);
            let product = self.mul(base, count, At(x.0, x.1 + i * len), At(y.0, y.1 + j * len));
            self.add(&mut halves[(i + j) / degree], (i + j) % degree * count, &product, count);
        });
        let [mut low, high] = halves;
        each!(i < degree - 1, {
            let wrapped =
                self.mul(base, count, At(&high, i * len), At(&self.nonresidues[dimension], 0));
            self.add(&mut low, i * count, &wrapped, count);
        });
        low
    }

    const fn montgomery(&self, x: At, At(y, first): At) -> Words {
        let (mut sum, mut overflow) = (ZERO, 0);
        each!(i < self.n, {
            let carry = self.add_multiple(&mut sum, i, x, y[first + i]);
            let m = (sum[i] as u128 * self.n0 as u128) as u64;
            let top = self.add_multiple(&mut sum, i, At(&self.p, 0), m) as u128
                + carry as u128
                + overflow;
            (sum[i + self.n], overflow) = (top as u64, top >> 64);
        });
        self.reduced(At(&sum, self.n), overflow as u64)
    }
}

const fn is_equal(x: &Words, y: &Words) -> bool {
    let mut differences = 0;
    each!(i < x.len(), differences |= x[i] ^ y[i]);
    differences == 0
}
