//! A field as constant data, from which const evaluation can judge an extension of it.

use gpu_field_templates::spec::{MAX_DIMENSION, MAX_ELEMENT_BYTES};

use super::tower::Tower;

/// The word products that a check at compile time may take, which is a few seconds of rustc's,
/// and far below the count of steps at which it stops. It covers a cubic extension of 768 bits.
const MAX_CONST_WORK: usize = 400_000;

/// An element as the attribute spells it.
#[derive(Clone, Copy, Debug)]
pub enum Literal {
    /// An integer, which need not be reduced.
    Integer {
        /// Its sign.
        is_negative: bool,
        /// Lowest word first, with no zero on top.
        magnitude: &'static [u64],
    },
    /// An extension's coefficients, lowest first.
    List(&'static [Literal]),
}

impl Literal {
    /// Whether a product with it is cheapest by additions.
    pub(super) const fn is_small(&self) -> bool {
        match *self {
            Self::Integer { magnitude, .. } => matches!(magnitude, [] | [..=16]),
            Self::List([]) => true,
            Self::List([first, rest @ ..]) => first.is_small() && Self::List(rest).is_small(),
        }
    }
}

/// How a field was declared.
#[derive(Debug)]
pub enum Blueprint {
    /// By its modulus, lowest word first.
    Prime(&'static [u64]),
    /// As `base[x]` / (x^`degree` - `nonresidue`).
    #[expect(missing_docs, reason = "the variant describes its fields")]
    Extension { base: &'static Blueprint, degree: usize, nonresidue: Literal },
}

/// What is known of an extension's declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is a field.
    Irreducible,
    /// The check would take too long, or the fault is in its base.
    Open,
    /// Its elements are over the limits.
    TooLarge,
    /// The nonresidue is no element of the base.
    WrongShape,
    /// Over this base, every binomial of this degree has factors.
    WrongDegree,
    /// This binomial has factors.
    Reducible,
}

impl Blueprint {
    pub(super) const fn modulus(&self) -> &'static [u64] {
        match self {
            Self::Prime(modulus) => modulus,
            Self::Extension { base, .. } => base.modulus(),
        }
    }

    pub(super) const fn dimension(&self) -> usize {
        match self {
            Self::Prime(_) => 1,
            Self::Extension { base, degree, .. } => *degree * base.dimension(),
        }
    }

    /// The verdict that const evaluation can afford.
    pub const fn quick_verdict(&self) -> Verdict {
        self.verdict(MAX_CONST_WORK)
    }

    /// The binomial is irreducible exactly if each prime factor r of the degree divides q - 1, where
    /// the base has q elements, and 4 does if it divides the degree; and the nonresidue is no r-th
    /// power (Lidl and Niederreiter, Finite Fields, theorem 3.75).
    pub(super) const fn verdict(&self, max_work: usize) -> Verdict {
        let Self::Extension { base, degree, nonresidue } = self else {
            return Verdict::Irreducible;
        };
        let words = self.dimension() * self.modulus().len();
        if self.dimension() > MAX_DIMENSION || 8 * words > MAX_ELEMENT_BYTES {
            return if matches!(base.verdict(0), Verdict::TooLarge) {
                Verdict::Open
            } else {
                Verdict::TooLarge
            };
        }
        if !base.can_read(nonresidue) {
            return Verdict::WrongShape;
        }
        let (odd_part, is_even) = (*degree >> degree.trailing_zeros(), degree.is_multiple_of(2));
        if !base.has_roots_of_unity(odd_part)
            || (degree.is_multiple_of(4) && !base.has_roots_of_unity(4))
        {
            return Verdict::WrongDegree;
        }
        let work = base.test_work(2) * is_even as usize
            + base.test_work(odd_part) * (odd_part > 1) as usize;
        if work > max_work || !matches!(base.verdict(max_work - work), Verdict::Irreducible) {
            return Verdict::Open;
        }
        let tower = Tower::new(base);
        let is_power = (is_even && tower.is_power(nonresidue, 2))
            || (odd_part > 1 && tower.is_power(nonresidue, odd_part));
        if is_power { Verdict::Reducible } else { Verdict::Irreducible }
    }

    const fn can_read(&self, literal: &Literal) -> bool {
        match (self, literal) {
            (_, Literal::Integer { .. }) => true,
            (Self::Prime(_), Literal::List(_)) => false,
            (Self::Extension { base, degree, .. }, Literal::List(items)) => {
                let mut read = 0;
                while read < items.len() && base.can_read(&items[read]) {
                    read += 1;
                }
                read == items.len() && read == *degree
            }
        }
    }

    /// Whether `order` divides the count of elements less one.
    const fn has_roots_of_unity(&self, order: usize) -> bool {
        let (order, mut words, mut p) = (order as u128, self.modulus(), 0);
        while let [lower @ .., top] = words {
            (words, p) = (lower, ((p << 64) | *top as u128) % order);
        }
        p.pow(self.dimension() as u32) % order == 1 % order
    }

    /// The base, if an element is an r-th power exactly when its norm there is one, and the norm has a formula.
    pub(super) const fn norm_target(&self, r: usize) -> Option<&'static Self> {
        match *self {
            Self::Extension { base, degree: 2 | 3 | 4 | 6 | 8, .. }
                if base.has_roots_of_unity(r) =>
            {
                Some(base)
            }
            _ => None,
        }
    }

    /// Roughly the word products that tell whether an element is an r-th power.
    const fn test_work(&self, r: usize) -> usize {
        match (self, self.norm_target(r)) {
            (_, Some(base)) => base.test_work(r),
            (Self::Prime(modulus), _) if r == 2 => 400 * modulus.len() * modulus.len(),
            _ => self.power_work(),
        }
    }

    /// The same for a full-size power.
    const fn power_work(&self) -> usize {
        let (modulus, dimension) = (self.modulus(), self.dimension());
        let bits = 64 * modulus.len() - modulus[modulus.len() - 1].leading_zeros() as usize;
        let prime_products = dimension * (2 * dimension - 1);
        // The loops and calls around a short product take as long as 32 word products.
        (3 * bits * dimension / 2) * prime_products * (2 * modulus.len() * modulus.len() + 32)
    }
}
