//! arkworks' short Weierstrass curves.

#![expect(unsafe_code, reason = "a pair of elements is nothing but words")]

use std::fmt;

use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ec::{AffineRepr, VariableBaseMSM};
use gpu_field_runtime::__private::{ElementType, Plain};
use gpu_field_runtime::{Column, Device, Element, Error, Executor, FieldElement, Result};
use rayon::prelude::*;

use crate::launch::with_what_fits;
use crate::point::zero;
use crate::xyzz::Xyzz;
use crate::{Msm, Point};

/// A point's weight against an executor's threshold, which suits a transform's element.
const POINT_SIZE: usize = 16;

/// A curve of arkworks whose fields a device can compute with.
pub trait DeviceCurve:
    SWCurveConfig<BaseField: FieldElement, ScalarField: FieldElement<PrimeSubfield = Self::ScalarField>>
{
}

impl<
    P: SWCurveConfig<
            BaseField: FieldElement,
            ScalarField: FieldElement<PrimeSubfield = P::ScalarField>,
        >,
> DeviceCurve for P
{
}

impl<P: DeviceCurve<ZeroFlag = ()>> Point for Affine<P> {
    type Coordinate = P::BaseField;
    type Multiplier = P::ScalarField;

    fn __equation() -> [P::BaseField; 2] {
        [P::COEFF_A, P::COEFF_B]
    }

    fn __generator() -> Self {
        P::GENERATOR
    }

    #[inline]
    fn __xy(self) -> [P::BaseField; 2] {
        [self.x, self.y]
    }

    #[inline]
    fn __from_xy([x, y]: [P::BaseField; 2]) -> Self {
        Self::new_unchecked(x, y)
    }
}

/// An `Affine` point without its flag for the identity. A column can hold an `Affine` itself only if its curve has no such flag.
#[repr(transparent)]
pub struct PlainAffine<P: SWCurveConfig>([P::BaseField; 2]);

impl<P: DeviceCurve> From<Affine<P>> for PlainAffine<P> {
    fn from(point: Affine<P>) -> Self {
        Self(point.xy().map_or([zero(); 2], Into::into))
    }
}

impl<P: DeviceCurve> From<PlainAffine<P>> for Affine<P> {
    fn from(PlainAffine([x, y]): PlainAffine<P>) -> Self {
        if [x, y] == [zero(); 2] { Self::identity() } else { Self::new_unchecked(x, y) }
    }
}

impl<P: SWCurveConfig> Clone for PlainAffine<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: SWCurveConfig> Copy for PlainAffine<P> {}

impl<P: SWCurveConfig> PartialEq for PlainAffine<P> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<P: SWCurveConfig> Eq for PlainAffine<P> {}

impl<P: DeviceCurve> fmt::Debug for PlainAffine<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Affine::from(*self).fmt(f)
    }
}

// SAFETY: it is an array of elements.
unsafe impl<P: DeviceCurve> Plain for PlainAffine<P> {
    const __MAY_BE_UNREDUCED: bool = P::BaseField::__MAY_BE_UNREDUCED;

    #[inline]
    fn __is_reduced(point: &Self) -> bool {
        Plain::__is_reduced(&point.0)
    }

    #[inline]
    fn __reduced(point: Self) -> Self {
        Self(Plain::__reduced(point.0))
    }
}

impl<P: DeviceCurve> Element for PlainAffine<P> {
    fn __element_type() -> ElementType {
        ElementType::point("Affine", P::BaseField::__element_type())
    }

    fn __check() -> Result<()> {
        P::BaseField::__check()
    }
}

impl<P: DeviceCurve> Point for PlainAffine<P> {
    type Coordinate = P::BaseField;
    type Multiplier = P::ScalarField;

    fn __equation() -> [P::BaseField; 2] {
        [P::COEFF_A, P::COEFF_B]
    }

    fn __generator() -> Self {
        P::GENERATOR.into()
    }

    #[inline]
    fn __xy(self) -> [P::BaseField; 2] {
        self.0
    }

    #[inline]
    fn __from_xy(xy: [P::BaseField; 2]) -> Self {
        Self(xy)
    }
}

/// Copies the points of any curve to a device, with a flag for the identity or without.
pub fn upload_points<P: DeviceCurve>(
    device: &Device,
    points: &[Affine<P>],
) -> Result<Column<PlainAffine<P>>> {
    if size_of::<Affine<P>>() == size_of::<PlainAffine<P>>()
        && std::mem::offset_of!(Affine<P>, x) == 0
    {
        // SAFETY: it has x, then y, and no room for a flag, so its identity is zeros.
        return device
            .upload(unsafe { std::slice::from_raw_parts(points.as_ptr().cast(), points.len()) });
    }
    device.upload(&points.par_iter().map(|&point| point.into()).collect::<Vec<_>>())
}

/// `VariableBaseMSM::msm`, on the executor's GPU or else by ark-ec. The slices have one length.
///
/// A job that does not fit the device runs in pieces. For bases that are used again, keep an [`Msm`].
pub fn msm<P: DeviceCurve>(
    executor: &Executor,
    bases: &[Affine<P>],
    scalars: &[P::ScalarField],
) -> Result<Projective<P>> {
    Error::check_len(bases.len(), scalars.len(), "give a scalar for each base")?;
    let on_device = |device: &Device| {
        with_what_fits(bases.len().max(1), |len| {
            let piece = |(bases, scalars)| {
                let msm = Msm::new(&upload_points(device, bases)?)?;
                msm.run(&device.upload(scalars)?)
            };
            bases
                .chunks(len)
                .zip(scalars.chunks(len))
                .map(piece)
                .try_fold(Xyzz::identity(), |total, sum| Ok(total.add_affine(sum?)))
        })
    };
    Ok(match executor.offload(bases.len().saturating_mul(POINT_SIZE), on_device) {
        Some(sum) => Affine::from(sum.to_affine()).into(),
        None => Projective::msm_unchecked(bases, scalars),
    })
}
