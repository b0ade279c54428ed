//! A prime field as a value.

use std::fmt;
use std::str::FromStr;

use gpu_field_templates::modulus::{self, ModulusError, Roots};
use gpu_field_templates::spec::FieldSpec;
use num_bigint::BigUint;

use super::{Description, FieldElement};
use crate::{Error, Result};

/// A prime field that is known only at run time. Its elements live in a [`DynColumn`](crate::DynColumn).
///
/// It has the kernels, stored form, generator and root of unity that `#[gpu_field]` would give its modulus. `FromStr`
/// reads a modulus as that attribute does. A clone is cheap, and two are equal if their elements are stored alike.
///
/// ```
/// use gpu_field::prelude::*;
///
/// let field: DynField = "2^61 - 1".parse()?;
/// let xs = Device::new()?.upload_dyn(&field, &[BigUint::from(1u64 << 31)])?;
/// assert_eq!(xs.square()?.to_biguints()?, [BigUint::from(2u32)]);
/// # Ok::<(), gpu_field::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct DynField(pub(crate) Description);

impl DynField {
    /// The field of an odd prime of up to 1024 bits.
    pub fn new(modulus: BigUint) -> Result<Self> {
        Self::of_prime(modulus::check(modulus.into()))
    }

    /// The field that a type is, with its own generator and root of unity.
    pub fn of<F: FieldElement<PrimeSubfield = F>>() -> Result<Self> {
        F::__check().map(|()| Self(F::description()))
    }

    fn of_prime(checked: Result<BigUint, ModulusError>) -> Result<Self> {
        let p = checked.map_err(|error| Error::BadModulus { reason: error.to_string() })?;
        let roots = Roots::new(&p);
        Ok(Self(Description::new(FieldSpec::new(p), roots)))
    }

    /// p.
    pub fn modulus(&self) -> &BigUint {
        self.0.spec().modulus()
    }

    /// The largest s for which 2^s divides p - 1.
    pub fn two_adicity(&self) -> u32 {
        self.0.roots().two_adicity
    }

    /// See [`PrimeField::GENERATOR`](crate::PrimeField::GENERATOR).
    pub fn generator(&self) -> &BigUint {
        &self.0.roots().generator
    }

    /// See [`PrimeField::root_of_unity`](crate::PrimeField::root_of_unity).
    pub fn root_of_unity(&self, n: usize) -> Option<BigUint> {
        (n.is_power_of_two() && n.ilog2() <= self.two_adicity())
            .then(|| self.0.root_of_unity(n.ilog2()))
    }

    /// The size of a stored element.
    pub fn element_bytes(&self) -> usize {
        4 * self.0.spec().words()
    }

    /// See [`Field::wgsl`](crate::Field::wgsl). Without a type, its names start with `Felt` and `felt_`.
    pub fn wgsl(&self) -> String {
        self.0.wgsl()
    }

    /// The field as kernels take it.
    #[doc(hidden)]
    pub fn description(&self) -> &Description {
        &self.0
    }

    /// An error unless the integer is below p.
    pub fn check_element(&self, integer: &BigUint) -> Result<()> {
        if integer < self.modulus() {
            Ok(())
        } else {
            Err(Error::NotReduced { modulus: self.modulus().clone() })
        }
    }
}

impl FromStr for DynField {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::of_prime(modulus::parse(text))
    }
}

impl fmt::Debug for DynField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DynField({})", self.modulus())
    }
}
