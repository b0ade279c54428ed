//! The host's two types of residue. An integer's words have the same type in a conversion.

use num_bigint::BigUint;

use crate::field::Plain;

pub(super) trait Residue: Plain + Default + Into<u64> {
    const BITS: u32 = 8 * size_of::<Self>() as u32;

    /// The low bits of x.
    fn truncated(x: u64) -> Self;

    /// x * y + z modulo m, for operands of this type.
    fn mul_add(x: u64, y: u64, z: u64, m: u64) -> u64;

    /// Lowest first.
    fn words(x: &BigUint) -> impl Iterator<Item = Self>;
}

impl Residue for u32 {
    fn truncated(x: u64) -> Self {
        x as Self
    }

    #[inline]
    fn mul_add(x: u64, y: u64, z: u64, m: u64) -> u64 {
        (x * y + z) % m
    }

    fn words(x: &BigUint) -> impl Iterator<Item = Self> {
        x.iter_u32_digits()
    }
}

impl Residue for u64 {
    fn truncated(x: u64) -> Self {
        x
    }

    #[inline]
    fn mul_add(x: u64, y: u64, z: u64, m: u64) -> u64 {
        ((u128::from(x) * u128::from(y) + u128::from(z)) % u128::from(m)) as u64
    }

    fn words(x: &BigUint) -> impl Iterator<Item = Self> {
        x.iter_u64_digits()
    }
}

/// x - y modulo m, for x < m and y <= m.
#[inline]
pub(super) fn sub(x: u64, y: u64, m: u64) -> u64 {
    x.wrapping_sub(y).wrapping_add(if x < y { m } else { 0 })
}

/// x + y modulo m, for both below m.
#[inline]
pub(super) fn add(x: u64, y: u64, m: u64) -> u64 {
    sub(x, m - y, m)
}

/// Evaluates an expression with `$type` standing for a basis's type of residue.
macro_rules! with_residue {
    ($basis:expr, $type:ident => $expression:expr) => {
        match $basis.width() {
            gpu_field_templates::kernel::rns::Width::Narrow => {
                type $type = u32;
                $expression
            }
            gpu_field_templates::kernel::rns::Width::Wide => {
                type $type = u64;
                $expression
            }
        }
    };
}

pub(super) use with_residue;
