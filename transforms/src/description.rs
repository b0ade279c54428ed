//! One transform, without a field's type.

use num_bigint::BigUint;

use gpu_field_runtime::algorithm::{Description, from_stored};
use gpu_field_runtime::{Error, FieldElement, Order, Result};

/// Kernels number rows in 32 bits.
pub(crate) const MAX_BITS: u32 = 32;

/// log2 of `size`, if the field has a root of unity of the order `size` * 2^`extra_bits`.
pub(crate) fn checked_bits(field: &Description, size: usize, extra_bits: u32) -> Result<u32> {
    field.check_roots()?;
    let bits = Error::check_power_of_two("the size of a transform", size)?;
    let max_bits = (field.roots().two_adicity - extra_bits).min(MAX_BITS);
    if bits > max_bits { Err(Error::TransformTooLarge { bits, max_bits }) } else { Ok(bits) }
}

/// The element for some words that were reduced modulo its p.
#[expect(unsafe_code, reason = "a table's entries are too many to check")]
pub(crate) fn element<F: FieldElement>(words: &[u32]) -> F {
    // SAFETY: the callers' words come from `Description::words`, or are a remainder modulo 2^31 - 1 for that field.
    unsafe { from_stored(words) }
}

/// Which way a transform goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Direction {
    /// From coefficients to evaluations.
    Forward,
    /// From evaluations to coefficients.
    Inverse,
}

/// The points `shift` * `root`^i.
#[derive(Clone, Debug)]
pub(crate) struct Coset {
    /// A primitive n-th root of unity, as an integer.
    pub root: BigUint,
    /// An integer from 1 to p - 1.
    pub shift: BigUint,
}

/// Where a transform evaluates.
#[derive(Clone, Debug)]
pub(crate) enum Domain {
    /// An NTT's points.
    Coset(Coset),
    /// Mersenne31's circle, for natural coefficients and bit-reversed evaluations, from 2 of them up.
    Circle,
}

/// Relates a polynomial's n coefficients to its values on a domain. It acts on each coordinate of an
/// extension.
#[derive(Clone, Debug)]
pub(crate) struct Transform {
    /// The prime field.
    pub field: Description,
    /// log2 of n, at most 32.
    pub bits: u32,
    /// The points.
    pub domain: Domain,
    /// The order of the coefficients.
    pub coefficients: Order,
    /// The order of the evaluations.
    pub evaluations: Order,
}

impl Transform {
    /// Those of its input and its output.
    pub fn orders(&self, direction: Direction) -> (Order, Order) {
        match direction {
            Direction::Forward => (self.coefficients, self.evaluations),
            Direction::Inverse => (self.evaluations, self.coefficients),
        }
    }

    /// The one of `size` points at the powers of the field's own root, in natural order on both sides.
    pub fn on_subgroup(field: &Description, size: usize) -> Result<Self> {
        let bits = checked_bits(field, size, 0)?;
        let domain = Domain::Coset(Coset { root: field.root_of_unity(bits), shift: BigUint::ONE });
        Ok(Self {
            field: field.clone(),
            bits,
            domain,
            coefficients: Order::Natural,
            evaluations: Order::Natural,
        })
    }
}
