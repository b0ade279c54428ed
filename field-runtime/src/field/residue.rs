//! The opaque value inside each prime field's type.

use std::hash::{Hash, Hasher};

use gpu_field_templates::modulus::Roots;
use gpu_field_templates::spec::FieldSpec;
use num_bigint::BigUint;

use super::words::{CubeRoot, Parameters, Words};
use super::{Computable, Description, Plain, constant, power, sqrt, text};
use crate::{Error, Result};

/// Stored words that are below p. Nothing outside this module can make other ones.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Residue<F: Parameters>(F::Words);

impl<F: Parameters> PartialEq for Residue<F> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<F: Parameters> Eq for Residue<F> {}

impl<F: Parameters> Hash for Residue<F> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

#[expect(unsafe_code, reason = "the layout is this type's own")]
// SAFETY: a transparent wrapper of a `u32` or of an array of `u64`.
unsafe impl<F: Parameters> Plain for Residue<F> {}

impl<F: Parameters> Computable for Residue<F> {
    fn description() -> Description {
        let roots = Roots {
            two_adicity: F::TWO_ADICITY,
            generator: Self::GENERATOR.to_biguint(),
            root_of_unity: Self::ROOT_OF_UNITY.to_biguint(),
        };
        Description::with_embedded(FieldSpec::new(Self::modulus()), roots, F::EMBEDDED)
    }

    #[inline]
    fn host_one() -> Self {
        Self::ONE
    }

    #[inline]
    fn host_add(x: Self, y: Self) -> Self {
        Self(x.0.add::<F>(y.0))
    }

    #[inline]
    fn host_sub(x: Self, y: Self) -> Self {
        Self(x.0.sub::<F>(y.0))
    }

    #[inline]
    fn host_mul(x: Self, y: Self) -> Self {
        Self(x.0.mul::<F>(y.0))
    }

    fn host_inverse(x: Self) -> Self {
        let p_minus_2 = F::Words::ZERO.sub::<F>(F::Words::from_u64::<F>(2));
        power(x, Self::bits_from(&p_minus_2, 0))
    }
}

/// Words as the bytes of the canonical encoding.
struct Bytes<W>(W);

impl<W: Words> AsRef<[u8]> for Bytes<W> {
    fn as_ref(&self) -> &[u8] {
        bytemuck::bytes_of(&self.0)
    }
}

#[expect(missing_docs, reason = "each item is documented as the trait item of its name")]
impl<F: Parameters> Residue<F> {
    pub const ZERO: Self = Self(F::Words::ZERO);
    pub const ONE: Self = Self(F::ONE);
    pub const GENERATOR: Self = Self(F::GENERATOR);
    pub const ROOT_OF_UNITY: Self = Self(F::ROOT_OF_UNITY);
    pub const HALF: Self = Self(F::HALF);
    pub const INVERSE_ROOT: Self = Self(F::INVERSE_ROOT);
    pub const ODD_GENERATOR: Self = Self(F::ODD_GENERATOR);

    pub const fn zeta() -> Self
    where
        F: CubeRoot,
    {
        Self(F::ZETA)
    }

    /// A uniform element, from uniform bytes. Under half of the attempts are rejected.
    pub fn sample<E>(mut fill: impl FnMut(&mut [u8]) -> Result<(), E>) -> Result<Self, E> {
        let (mut words, len) = (F::Words::ZERO, F::BITS.div_ceil(8) as usize);
        loop {
            let bytes = &mut bytemuck::bytes_of_mut(&mut words)[..len];
            fill(bytes)?;
            bytes[len - 1] &= u8::MAX >> (8 * len as u32 - F::BITS);
            if words.is_reduced::<F>() {
                return Ok(Self(words));
            }
        }
    }

    #[inline]
    pub fn is_valid_bit_pattern(words: &F::Words) -> bool {
        words.is_reduced::<F>()
    }

    #[inline]
    pub fn from_u64(value: u64) -> Self {
        Self(F::Words::from_u64::<F>(value).mul::<F>(F::RADIX))
    }

    pub const fn from_const(value: u64) -> Self {
        Self(constant::from_u64::<F>(value))
    }

    pub const fn parse_const(text: &str) -> Self {
        Self(constant::parse::<F>(text))
    }

    pub fn modulus() -> BigUint {
        BigUint::from_bytes_le(bytemuck::bytes_of(&F::MODULUS))
    }

    pub fn to_le_bytes(self) -> impl AsRef<[u8]> + use<F> {
        Bytes(self.0.mul::<F>(F::Words::from_u64::<F>(1)))
    }

    pub fn to_biguint(self) -> BigUint {
        BigUint::from_bytes_le(self.to_le_bytes().as_ref())
    }

    pub fn to_u64(self) -> Option<u64> {
        let bytes = self.to_le_bytes();
        bytes
            .as_ref()
            .iter()
            .rev()
            .try_fold(0u64, |sum, &byte| Some(sum.checked_mul(256)? | u64::from(byte)))
    }

    pub fn from_le_bytes(bytes: &[u8]) -> Result<Self> {
        Error::check_len(
            size_of::<Self>(),
            bytes.len(),
            "an encoding has as many bytes as the type",
        )?;
        let integer: F::Words = bytemuck::pod_read_unaligned(bytes);
        if integer.is_reduced::<F>() {
            Ok(Self(integer.mul::<F>(F::RADIX)))
        } else {
            Err(Self::not_reduced())
        }
    }

    pub fn from_biguint(value: &BigUint) -> Result<Self> {
        if value.bits() > u64::from(F::BITS) {
            return Err(Self::not_reduced());
        }
        let mut bytes = value.to_bytes_le();
        bytes.resize(size_of::<Self>(), 0);
        Self::from_le_bytes(&bytes)
    }

    pub fn parse(text: &str) -> Result<Self> {
        Self::from_biguint(&text::parse(text)?.ok_or_else(Self::not_reduced)?)
    }

    pub fn sqrt(self) -> Option<Self> {
        if self == Self::ZERO {
            return Some(self);
        }
        let half_power = power(self, Self::bits_from(&F::MODULUS, F::TWO_ADICITY + 1));
        sqrt::tonelli_shanks(self, half_power, Self::ROOT_OF_UNITY, F::TWO_ADICITY)
    }

    fn not_reduced() -> Error {
        Error::NotReduced { modulus: Self::modulus() }
    }

    /// The bits of `integer >> lowest`, highest first.
    fn bits_from(integer: &F::Words, lowest: u32) -> impl Iterator<Item = bool> {
        let bytes = bytemuck::bytes_of(integer);
        (lowest..F::BITS).rev().map(|bit| (bytes[bit as usize / 8] >> (bit % 8)) & 1 == 1)
    }
}
