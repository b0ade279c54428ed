//! Whether a declared extension is a field, as const evaluation can find it.

use gpu_field_templates::spec::{MAX_DIMENSION, MAX_ELEMENT_BYTES};

use super::blueprint::Blueprint;
use super::tower::Tower;

/// The word products that a check at compile time may take, which is a few seconds of rustc's,
/// and far below the count of steps at which it stops. It covers a cubic extension of 768 bits.
const MAX_CONST_WORK: usize = 400_000;

/// What is known of an extension's declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Irreducibility {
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
    /// The answer that const evaluation can afford.
    pub const fn quick_irreducibility(&self) -> Irreducibility {
        self.irreducibility(MAX_CONST_WORK)
    }

    /// The binomial is irreducible exactly if each prime factor r of the degree divides q - 1, where
    /// the base has q elements, and 4 does if it divides the degree; and the nonresidue is no r-th
    /// power (Lidl and Niederreiter, Finite Fields, theorem 3.75).
    pub(super) const fn irreducibility(&self, max_work: usize) -> Irreducibility {
        let Self::Extension { base, degree, nonresidue } = self else {
            return Irreducibility::Irreducible;
        };
        let words = self.dimension() * self.modulus().len();
        if self.dimension() > MAX_DIMENSION || 8 * words > MAX_ELEMENT_BYTES {
            return if matches!(base.irreducibility(0), Irreducibility::TooLarge) {
                Irreducibility::Open
            } else {
                Irreducibility::TooLarge
            };
        }
        if !base.can_read(nonresidue) {
            return Irreducibility::WrongShape;
        }
        let (odd_part, is_even) = (*degree >> degree.trailing_zeros(), degree.is_multiple_of(2));
        if !base.has_roots_of_unity(odd_part)
            || (degree.is_multiple_of(4) && !base.has_roots_of_unity(4))
        {
            return Irreducibility::WrongDegree;
        }
        let work = base.test_work(2) * is_even as usize
            + base.test_work(odd_part) * (odd_part > 1) as usize;
        if work > max_work
            || !matches!(base.irreducibility(max_work - work), Irreducibility::Irreducible)
        {
            return Irreducibility::Open;
        }
        let tower = Tower::new(base);
        let is_power = (is_even && tower.is_power(nonresidue, 2))
            || (odd_part > 1 && tower.is_power(nonresidue, odd_part));
        if is_power { Irreducibility::Reducible } else { Irreducibility::Irreducible }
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
