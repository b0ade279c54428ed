//! One transform, without a field's type.

use num_bigint::BigUint;

use crate::Order;
use crate::field::Description;

/// Which way a transform goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From coefficients to evaluations.
    Forward,
    /// From evaluations to coefficients.
    Inverse,
}

/// Relates a polynomial's n coefficients to its values at `shift` * `root`^i.
#[derive(Clone, Debug)]
pub struct Transform {
    /// The field of the data and of the constants.
    pub field: Description,
    /// log2 of n, at most 32.
    pub bits: u32,
    /// A primitive n-th root of unity, as an integer.
    pub root: BigUint,
    /// An integer from 1 to p - 1.
    pub shift: BigUint,
    /// The order of the coefficients.
    pub coefficients: Order,
    /// The order of the evaluations.
    pub evaluations: Order,
}
