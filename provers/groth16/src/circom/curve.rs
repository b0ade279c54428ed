//! The two curves that snarkjs has.

use std::fmt;

use ark_ff::{BigInteger, PrimeField};

use super::stored::{Stored, StoredScalar};
use crate::DevicePairing;

/// The curve of a file. [`Curve::of_zkey`] tells a key's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Curve {
    /// `ark_bn254::Bn254`, which snarkjs calls `bn128`.
    Bn254,
    /// `ark_bls12_381::Bls12_381`.
    Bls12_381,
}

impl Curve {
    /// The one with this order, in little-endian bytes.
    pub(super) fn with_order(order: &[u8]) -> Option<Self> {
        let orders =
            [(Self::Bn254, ark_bn254::Fr::MODULUS), (Self::Bls12_381, ark_bls12_381::Fr::MODULUS)];
        orders.into_iter().find(|(_, own)| own.to_bytes_le() == order).map(|(curve, _)| curve)
    }
}

impl fmt::Display for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Bn254 => "BN254",
            Self::Bls12_381 => "BLS12-381",
        })
    }
}

/// `Bn254` or `Bls12_381`. Sealed.
pub trait CircomPairing:
    DevicePairing<Scalar: StoredScalar, G1Affine: Stored, G2Affine: Stored> + Sealed
{
    /// Which of them.
    const CURVE: Curve;
}

pub trait Sealed {}

impl Sealed for ark_bn254::Bn254 {}

impl CircomPairing for ark_bn254::Bn254 {
    const CURVE: Curve = Curve::Bn254;
}

impl Sealed for ark_bls12_381::Bls12_381 {}

impl CircomPairing for ark_bls12_381::Bls12_381 {
    const CURVE: Curve = Curve::Bls12_381;
}
