//! One transform, without a field's type.

use num_bigint::BigUint;

use crate::Order;
use crate::field::Description;

/// Which way a transform goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// From coefficients to evaluations.
    Forward,
    /// From evaluations to coefficients.
    Inverse,
}

/// The points `shift` * `root`^i.
#[derive(Clone, Debug)]
pub struct Coset {
    /// A primitive n-th root of unity, as an integer.
    pub root: BigUint,
    /// An integer from 1 to p - 1.
    pub shift: BigUint,
}

/// Where a transform evaluates.
#[derive(Clone, Debug)]
pub enum Domain {
    /// An NTT's points.
    Coset(Coset),
    /// Mersenne31's circle, for natural coefficients and bit-reversed evaluations, from 2 of them up.
    Circle,
}

/// Relates a polynomial's n coefficients to its values on a domain. It acts on each coordinate of an
/// extension.
#[derive(Clone, Debug)]
pub struct Transform {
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
