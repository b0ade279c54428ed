//! What a device needs to know of a point's type.

use std::fmt::Debug;

use gpu_field_runtime::algorithm::{Computable, Description, from_stored, stored_words};
use gpu_field_runtime::{BigUint, Element, Error, FieldElement};

/// An affine point of y^2 = x^3 + ax + b, stored as x and then y, with zeros for the identity. Sealed.
///
/// Every [`Curve`](crate::Curve) is one, and so are arkworks' points.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no point of a curve",
    label = "declare one with `#[gpu_curve]`"
)]
pub trait Point: Element + Eq + Debug {
    /// The field of x and y.
    type Coordinate: FieldElement;
    /// The field of the scalars, whose modulus is the order of the subgroup.
    type Multiplier: FieldElement<PrimeSubfield = Self::Multiplier>;

    /// a and b.
    #[doc(hidden)]
    fn __equation() -> [Self::Coordinate; 2];
    #[doc(hidden)]
    fn __generator() -> Self;
    #[doc(hidden)]
    fn __xy(self) -> [Self::Coordinate; 2];
    #[doc(hidden)]
    fn __from_xy(xy: [Self::Coordinate; 2]) -> Self;
}

/// Why coordinates are no point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Defect {
    OffCurve,
    OutsideSubgroup,
}

impl Defect {
    pub fn error(self, index: Option<usize>) -> Error {
        match self {
            Self::OffCurve => Error::NotOnCurve { index },
            Self::OutsideSubgroup => Error::NotInSubgroup { index },
        }
    }
}

#[inline]
pub(crate) fn zero<F: FieldElement>() -> F {
    F::host_sub(F::host_one(), F::host_one())
}

pub(crate) fn identity<C: Point>() -> C {
    C::__from_xy([zero(); 2])
}

#[inline]
pub(crate) fn negated<C: Point>(point: C) -> C {
    let [x, y] = point.__xy();
    C::__from_xy([x, Computable::host_sub(zero(), y)])
}

/// The order of the subgroup.
pub(crate) fn order<C: Point>() -> BigUint {
    C::Multiplier::description().spec().modulus().clone()
}

/// Whether Hasse's bound leaves room for a cofactor, and so for points outside the subgroup.
pub(crate) fn may_have_cofactor<C: Point>() -> bool {
    let q = C::Coordinate::description().spec().order();
    order::<C>() * 2u32 <= &q + 3u32 + q.sqrt() * 2u32
}

/// Turns scalars into their integers' words.
#[derive(Clone, Copy)]
pub(crate) struct Integers<F> {
    /// The element that is stored as 1.
    unit: F,
}

impl<F: FieldElement> Integers<F> {
    #[expect(unsafe_code, reason = "no safe call gives stored words")]
    pub fn new() -> Self {
        let field: Description = F::description();
        // SAFETY: 1 is below every modulus.
        Self { unit: unsafe { from_stored(&field.spec().split(&BigUint::ONE)) } }
    }

    pub fn words(self, scalar: F) -> Vec<u32> {
        stored_words(&F::host_mul(scalar, self.unit))
    }
}

/// Up to 31 bits of an integer, from the bit `first`.
#[inline]
pub(crate) fn window(words: &[u32], first: u32, bits: u32) -> u32 {
    let word = |index: u32| u64::from(words.get(index as usize).copied().unwrap_or(0));
    ((word(first / 32) | word(first / 32 + 1) << 32) >> (first % 32)) as u32 & ((1 << bits) - 1)
}
