//! What host elements and expressions have in common.

use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use super::{Contains, Expr};
use crate::{Field, FieldElement};

/// Whatever computes with elements of `F`: `F` itself, an extension of it, or an [`Expr`] of either. One function over
/// this serves a verifier on the host and a prover on a device.
///
/// ```
/// use gpu_field::fields::{BabyBear, BabyBear4};
/// use gpu_field::prelude::*;
///
/// fn constraint<A: Algebra<BabyBear>>(x: A) -> A {
///     x * x * BabyBear::from(3) - A::constant(BabyBear::ONE)
/// }
///
/// let (device, x) = (Device::new()?, BabyBear4::from(5));
/// let values = device.map([&device.upload(&[x])?], |[x]| constraint(x))?;
/// assert_eq!(values.to_vec()?, [constraint(x)]);
/// # Ok::<(), gpu_field::Error>(())
/// ```
pub trait Algebra<F>:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
    + Add<F, Output = Self>
    + Sub<F, Output = Self>
    + Mul<F, Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + Sum
    + Product
{
    /// An element of `F` as one of these.
    fn constant(value: F) -> Self;
}

impl<F: Field> Algebra<F> for F {
    #[inline]
    fn constant(value: F) -> Self {
        value
    }
}

impl<E: FieldElement + Contains<F>, F: FieldElement> Algebra<F> for Expr<E> {
    fn constant(value: F) -> Self {
        Self::new(Expr::constant(value).handle)
    }
}
