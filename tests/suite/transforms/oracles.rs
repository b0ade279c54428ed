//! Other libraries' transforms, and the definition itself.

use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use gpu_field::prelude::*;
use p3_dft::{Radix2Dit, TwoAdicSubgroupDft};

use crate::support::element;

/// The values of a polynomial at shift * w^i, in natural order.
pub type Oracle<F> = fn(&[F], F) -> Vec<F>;

/// Horner's rule at each point, in num-bigint.
pub fn naive_with_root<F: PrimeField>(coefficients: &[F], shift: F, root: F) -> Vec<F> {
    let (p, root) = (F::modulus(), root.to_biguint());
    let coefficients: Vec<BigUint> = coefficients.iter().map(F::to_biguint).collect();
    let points = std::iter::successors(Some(shift.to_biguint()), |x| Some(x * &root % &p))
        .take(coefficients.len());
    points
        .map(|x| {
            element(&coefficients.iter().rev().fold(BigUint::ZERO, |sum, c| (sum * &x + c) % &p))
        })
        .collect()
}

pub fn naive<F: PrimeField>(coefficients: &[F], shift: F) -> Vec<F> {
    naive_with_root(coefficients, shift, F::root_of_unity(coefficients.len()).unwrap())
}

pub fn to_plonky3<F: PrimeField, P: p3_field::PrimeField64>(xs: &[F]) -> Vec<P> {
    xs.iter().map(|x| P::from_u64(x.to_u64().unwrap())).collect()
}

pub fn from_plonky3<F: PrimeField, P: p3_field::PrimeField64>(xs: &[P]) -> Vec<F> {
    xs.iter().map(|x| F::from(x.as_canonical_u64())).collect()
}

pub fn plonky3<F: PrimeField, P: p3_field::PrimeField64 + p3_field::TwoAdicField>(
    coefficients: &[F],
    shift: F,
) -> Vec<F> {
    from_plonky3(
        &Radix2Dit::<P>::default().coset_dft(to_plonky3(coefficients), to_plonky3(&[shift])[0]),
    )
}

pub fn to_arkworks<F: PrimeField, A: ark_ff::PrimeField>(xs: &[F]) -> Vec<A> {
    xs.iter().map(|x| A::from_le_bytes_mod_order(x.to_le_bytes().as_ref())).collect()
}

pub fn from_arkworks<F: PrimeField, A: ark_ff::PrimeField>(xs: &[A]) -> Vec<F> {
    xs.iter()
        .map(|x| F::from_le_bytes(&ark_ff::BigInteger::to_bytes_le(&x.into_bigint())).unwrap())
        .collect()
}

pub fn arkworks<F: PrimeField, A: ark_ff::PrimeField>(coefficients: &[F], shift: F) -> Vec<F> {
    let domain =
        Radix2EvaluationDomain::<A>::new_coset(coefficients.len(), to_arkworks(&[shift])[0])
            .unwrap();
    from_arkworks(&domain.fft(&to_arkworks::<F, A>(coefficients)))
}
