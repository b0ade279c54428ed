//! The trait of a declared curve.

use std::hash::Hash;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use gpu_field_runtime::algorithm::{Computable, from_stored, stored_words};
use gpu_field_runtime::{BigUint, Error, Field, PrimeField, Result};

use crate::point::{Defect, Point};
use crate::xyzz::defect;

/// A point of y^2 = x^3 + ax + b, in its subgroup of prime order, as `#[gpu_curve]` declares it. Sealed.
///
/// Each operator takes one inverse, so add many points with `sum`. None promises to take constant time.
pub trait Curve:
    Point<Coordinate = <Self as Curve>::Base, Multiplier = <Self as Curve>::Scalar>
    + Hash
    + Default
    + Add<Output = Self>
    + Sub<Output = Self>
    + Neg<Output = Self>
    + Mul<<Self as Curve>::Scalar, Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign<<Self as Curve>::Scalar>
    + Sum
    + for<'a> Sum<&'a Self>
{
    /// The field of the coordinates.
    type Base: Field;
    /// The integers modulo the subgroup's order.
    type Scalar: PrimeField;

    /// The coefficient a.
    const A: Self::Base;
    /// The coefficient b.
    const B: Self::Base;
    /// The declared generator.
    const GENERATOR: Self;
    /// The point at infinity.
    const IDENTITY: Self;

    /// The point (x, y). An error if that is off the curve, or outside the subgroup.
    fn new(x: Self::Base, y: Self::Base) -> Result<Self> {
        Self::check()?;
        let point = Self::__from_xy([x, y]);
        let defect = if point.is_identity() { Some(Defect::OffCurve) } else { defect(point) };
        defect.map_or(Ok(point), |defect| Err(defect.error(None)))
    }

    /// Its coordinates, unless it is the identity.
    fn xy(&self) -> Option<(Self::Base, Self::Base)> {
        (!self.is_identity()).then(|| self.__xy().into())
    }

    /// Whether it is the point at infinity.
    fn is_identity(&self) -> bool {
        *self == Self::IDENTITY
    }

    /// Twice the point.
    #[must_use]
    fn double(&self) -> Self {
        *self + *self
    }

    /// The canonical encodings of x's coordinates in the prime field, and then y's. The identity is all zeros.
    fn to_le_bytes(&self) -> Vec<u8> {
        let field = Self::Base::description();
        let words =
            field.integers(&stored_words(self)).into_iter().flat_map(|x| field.spec().split(&x));
        words.flat_map(u32::to_le_bytes).collect()
    }

    /// Reads that encoding. An error for another length, and for whatever is no point of the subgroup.
    #[expect(unsafe_code, reason = "no safe call takes stored words")]
    fn from_le_bytes(bytes: &[u8]) -> Result<Self> {
        Self::check()?;
        Error::check_len(
            size_of::<Self>(),
            bytes.len(),
            "a point is x and then y, each in the bytes of its field's encoding",
        )?;
        let (field, mut words) = (Self::Base::description(), Vec::new());
        for integer in bytes.chunks(4 * field.spec().prime_words()).map(BigUint::from_bytes_le) {
            field.check_reduced(&integer)?;
            words.extend(field.words(&integer));
        }
        // SAFETY: `words` gives reduced ones.
        let point: Self = unsafe { from_stored(&words) };
        point.xy().map_or(Ok(point), |(x, y)| Self::new(x, y))
    }

    /// An error unless the generator's order is the scalars' modulus.
    ///
    /// The compiler has checked the rest of the declaration. This is checked at the type's first use: a call that
    /// returns a `Result` gives this error, and an operator panics with it.
    fn check() -> Result<()> {
        Self::__check()
    }
}
