//! The pairings that a device can prove with.

use ark_ec::pairing::Pairing;
use ark_ec::short_weierstrass::{Affine, Projective};
use gpu_field::FieldElement;
use gpu_field::arkworks::DeviceCurve;

/// Any pairing of arkworks whose groups are over a prime field or a quadratic extension of one.
pub trait DevicePairing:
    Pairing<
        ScalarField = <Self as DevicePairing>::Scalar,
        G1 = Projective<<Self as DevicePairing>::G1Curve>,
        G2 = Projective<<Self as DevicePairing>::G2Curve>,
        G1Affine = Affine<<Self as DevicePairing>::G1Curve>,
        G2Affine = Affine<<Self as DevicePairing>::G2Curve>,
    >
{
    /// Its `ScalarField`.
    type Scalar: ark_ff::PrimeField + FieldElement<PrimeSubfield = Self::Scalar>;
    /// The curve of its first group.
    type G1Curve: DeviceCurve<BaseField: FieldElement, ScalarField = Self::Scalar>;
    /// That of its second.
    type G2Curve: DeviceCurve<BaseField: FieldElement, ScalarField = Self::Scalar>;
}

impl<E, F, P, Q> DevicePairing for E
where
    E: Pairing<
            ScalarField = F,
            G1 = Projective<P>,
            G2 = Projective<Q>,
            G1Affine = Affine<P>,
            G2Affine = Affine<Q>,
        >,
    F: ark_ff::PrimeField + FieldElement<PrimeSubfield = F>,
    P: DeviceCurve<ScalarField = F>,
    Q: DeviceCurve<ScalarField = F>,
{
    type Scalar = F;
    type G1Curve = P;
    type G2Curve = Q;
}
