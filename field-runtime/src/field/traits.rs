//! The public traits. Their hidden supertraits seal them.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};
use std::slice;
use std::str::FromStr;

use gpu_field_templates::user::ElementType;
use num_bigint::BigUint;

use super::{Description, Plain, plain};
use crate::{Error, Result};

/// What a column can hold: every field, `u32`, `u64`, and arrays and structs of elements.
///
/// `#[derive(Element)]` is the one way to implement it.
#[diagnostic::on_unimplemented(
    message = "a column cannot hold `{Self}`",
    label = "use a field, `u32`, `u64`, an array of those, or a struct with `#[derive(Element)]`"
)]
#[cfg_attr(
    not(feature = "arkworks"),
    diagnostic::on_unimplemented(note = "arkworks' fields need gpu-field's feature `arkworks`")
)]
#[cfg_attr(
    feature = "arkworks",
    diagnostic::on_unimplemented(
        note = "of arkworks' types, these work: `Fp<MontBackend<_, N>, N>`, a `SmallFp` whose modulus is over 2^16, and their quadratic extensions"
    )
)]
#[cfg_attr(
    not(feature = "plonky3"),
    diagnostic::on_unimplemented(note = "Plonky3's fields need gpu-field's feature `plonky3`")
)]
pub trait Element: Plain {
    #[doc(hidden)]
    fn __element_type() -> ElementType;

    /// Asked wherever a device first meets the type.
    #[doc(hidden)]
    fn __check() -> Result<()> {
        Ok(())
    }
}

impl Element for u32 {
    fn __element_type() -> ElementType {
        ElementType::U32
    }
}

impl Element for u64 {
    fn __element_type() -> ElementType {
        ElementType::U64
    }
}

impl<T: Element, const N: usize> Element for [T; N] {
    fn __element_type() -> ElementType {
        ElementType::Array(Box::new(T::__element_type()), N)
    }

    fn __check() -> Result<()> {
        T::__check()
    }
}

/// What the runtime needs of a field. None of it takes `self`, so no user's method is shadowed.
#[doc(hidden)]
pub trait Computable: Plain + Eq {
    /// The field, for the GPU's plans.
    fn description() -> Description;
    /// 1.
    fn host_one() -> Self;
    /// x + y.
    fn host_add(x: Self, y: Self) -> Self;
    /// x - y.
    fn host_sub(x: Self, y: Self) -> Self;
    /// x * y.
    fn host_mul(x: Self, y: Self) -> Self;
    /// 1 / x, or zero for zero.
    fn host_inverse(x: Self) -> Self;
}

/// What a device can compute with. Sealed.
#[diagnostic::on_unimplemented(
    message = "a device cannot compute with `{Self}`",
    label = "use a field"
)]
#[cfg_attr(
    not(feature = "arkworks"),
    diagnostic::on_unimplemented(note = "arkworks' fields need gpu-field's feature `arkworks`")
)]
#[cfg_attr(
    feature = "arkworks",
    diagnostic::on_unimplemented(
        note = "of arkworks' types, these work: `Fp<MontBackend<_, N>, N>`, a `SmallFp` whose modulus is over 2^16, and their quadratic extensions"
    )
)]
#[cfg_attr(
    not(feature = "plonky3"),
    diagnostic::on_unimplemented(note = "Plonky3's fields need gpu-field's feature `plonky3`")
)]
pub trait FieldElement: Element + Computable + crate::expr::Term<Field = Self> {
    /// The prime field inside this one.
    type PrimeSubfield: FieldElement<PrimeSubfield = Self::PrimeSubfield>;
}

/// A field with arithmetic on the host. Sealed.
///
/// `From<u64>` reduces. Division by zero panics, as an integer's does. No operation promises to
/// take constant time.
pub trait Field:
    FieldElement
    + Copy
    + Eq
    + Hash
    + Default
    + Debug
    + From<u64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + Sum
    + Product
    + for<'a> Sum<&'a Self>
    + for<'a> Product<&'a Self>
{
    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;

    /// The element that is congruent to `value`.
    fn from_i64(value: i64) -> Self {
        let magnitude = Self::from(value.unsigned_abs());
        if value < 0 { -magnitude } else { magnitude }
    }

    /// Whether this is 0.
    #[inline]
    fn is_zero(&self) -> bool {
        *self == Self::ZERO
    }

    /// 2x.
    #[inline]
    #[must_use]
    fn double(&self) -> Self {
        *self + *self
    }

    /// x * x.
    #[inline]
    #[must_use]
    fn square(&self) -> Self {
        *self * *self
    }

    /// x to a power that is given lowest word first. 0^0 is 1.
    #[must_use]
    fn pow(&self, exponent: &[u64]) -> Self {
        super::power(*self, super::bits_of(exponent))
    }

    /// 1 / x, unless x is 0.
    fn inverse(&self) -> Option<Self> {
        (!self.is_zero()).then(|| Self::host_inverse(*self))
    }

    /// The field's arithmetic as standard WGSL with no bindings. Any two fields' texts can be joined.
    fn wgsl() -> &'static str;
}

/// The integers modulo an odd prime p. Sealed.
///
/// `Display` writes decimal. `FromStr` reads decimal, or hexadecimal after `0x`, and refuses p or more.
pub trait PrimeField: Field<PrimeSubfield = Self> + FromStr<Err = Error> + Display {
    /// The bit length of p.
    const BITS: u32;
    /// The largest s for which 2^s divides p - 1.
    const TWO_ADICITY: u32;
    /// A quadratic non-residue. The default is the least primitive root wherever a bounded search factors
    /// p - 1, as it does below 2^64. Elsewhere it passes the test for each factor that was found.
    const GENERATOR: Self;
    /// An element of order 2^`TWO_ADICITY`.
    const ROOT_OF_UNITY: Self;
    /// The same text as [`Field::wgsl`].
    const WGSL: &'static str;

    /// `ROOT_OF_UNITY`^(2^`TWO_ADICITY` / n), if n is a power of two that divides p - 1.
    fn root_of_unity(n: usize) -> Option<Self> {
        let squarings = Self::TWO_ADICITY.checked_sub(n.is_power_of_two().then(|| n.ilog2())?)?;
        Some((0..squarings).fold(Self::ROOT_OF_UNITY, |root, _| root.square()))
    }

    /// p.
    fn modulus() -> BigUint;

    /// The integer from 0 to p - 1, if it fits.
    fn to_u64(&self) -> Option<u64>;

    /// The integer from 0 to p - 1.
    fn to_biguint(&self) -> BigUint {
        BigUint::from_bytes_le(self.to_le_bytes().as_ref())
    }

    /// The element of an integer. An error if it is p or more.
    fn from_biguint(value: &BigUint) -> Result<Self>;

    /// The canonical encoding: the integer, little-endian, in `size_of::<Self>()` bytes.
    fn to_le_bytes(&self) -> impl AsRef<[u8]> + use<Self>;

    /// Reads the canonical encoding. An error for another length, or for p or more.
    fn from_le_bytes(bytes: &[u8]) -> Result<Self>;

    /// One of the square roots, if there are any.
    fn sqrt(&self) -> Option<Self>;
}

/// `Base`\[x\] / (x^`DEGREE` - nonresidue), as `#[gpu_extension]` declares it. Sealed.
///
/// `Debug` and `Display` write the list of coefficients.
pub trait ExtensionField:
    Field<PrimeSubfield: PrimeField>
    + Display
    + From<Self::Base>
    + Add<Self::Base, Output = Self>
    + Sub<Self::Base, Output = Self>
    + Mul<Self::Base, Output = Self>
    + AddAssign<Self::Base>
    + SubAssign<Self::Base>
    + MulAssign<Self::Base>
{
    /// The field of the coefficients.
    type Base: Field<PrimeSubfield = Self::PrimeSubfield>;
    /// The count of coefficients.
    const DEGREE: usize;

    /// The element with these coefficients, lowest first. An error unless there are `DEGREE`.
    fn from_coefficients(coefficients: &[Self::Base]) -> Result<Self> {
        Self::check()?;
        Error::check_len(Self::DEGREE, coefficients.len(), "give `DEGREE` coefficients")?;
        let mut element = [Self::ZERO];
        plain::cast_mut(&mut element).copy_from_slice(coefficients);
        Ok(element[0])
    }

    /// Its coefficients, lowest first.
    fn coefficients(&self) -> &[Self::Base] {
        plain::cast(slice::from_ref(self))
    }

    /// The product with an element of the prime field, however tall the tower is.
    #[inline]
    #[must_use]
    fn mul_prime(&self, factor: Self::PrimeSubfield) -> Self {
        super::mul_prime(*self, factor)
    }

    /// One of the square roots, if there are any. It takes a few full-size powers.
    fn sqrt(&self) -> Option<Self> {
        super::sqrt::in_extension(*self)
    }

    /// An error if a binomial in the tower is reducible, so that this is no field.
    ///
    /// The compiler has checked nearly every tower already. The rest are checked here, and at their first
    /// use: a call that returns a `Result` gives this error, and an operator panics with it.
    fn check() -> Result<()> {
        Self::__check()
    }
}
