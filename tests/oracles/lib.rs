//! Other libraries' transforms, and the definition itself.

use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use gpu_field::fields::{BabyBear, Bls12_381Fr, Bn254Fr, Goldilocks};
use gpu_field::prelude::*;
use p3_dft::{Radix2Dit, TwoAdicSubgroupDft};

/// The values of a polynomial at shift * w^i, in natural order.
pub type Oracle<F> = fn(&[F], F) -> Vec<F>;

/// Horner's rule at each point, in num-bigint.
pub fn naive_with_root<F: PrimeField>(coefficients: &[F], shift: F, root: F) -> Vec<F> {
    let (p, root) = (F::modulus(), root.to_biguint());
    let coefficients: Vec<BigUint> = coefficients.iter().map(F::to_biguint).collect();
    let points = std::iter::successors(Some(shift.to_biguint()), |x| Some(x * &root % &p))
        .take(coefficients.len());
    points
        .map(|x| coefficients.iter().rev().fold(BigUint::ZERO, |sum, c| (sum * &x + c) % &p))
        .map(|value| F::from_biguint(&value).unwrap())
        .collect()
}

/// The same with the field's own root.
pub fn naive<F: PrimeField>(coefficients: &[F], shift: F) -> Vec<F> {
    naive_with_root(coefficients, shift, F::root_of_unity(coefficients.len()).unwrap())
}

/// The same integers in one of Plonky3's fields.
pub fn to_plonky3<F: PrimeField, P: p3_field::PrimeField64>(xs: &[F]) -> Vec<P> {
    xs.iter().map(|x| P::from_u64(x.to_u64().unwrap())).collect()
}

/// Undoes [`to_plonky3`].
pub fn from_plonky3<F: PrimeField, P: p3_field::PrimeField64>(xs: &[P]) -> Vec<F> {
    xs.iter().map(|x| F::from(x.as_canonical_u64())).collect()
}

fn plonky3<F: PrimeField, P: p3_field::PrimeField64 + p3_field::TwoAdicField>(
    coefficients: &[F],
    shift: F,
) -> Vec<F> {
    from_plonky3(
        &Radix2Dit::<P>::default().coset_dft(to_plonky3(coefficients), to_plonky3(&[shift])[0]),
    )
}

fn to_arkworks<F: PrimeField, A: ark_ff::PrimeField>(xs: &[F]) -> Vec<A> {
    xs.iter().map(|x| A::from_le_bytes_mod_order(x.to_le_bytes().as_ref())).collect()
}

fn from_arkworks<F: PrimeField, A: ark_ff::PrimeField>(xs: &[A]) -> Vec<F> {
    xs.iter()
        .map(|x| F::from_le_bytes(&ark_ff::BigInteger::to_bytes_le(&x.into_bigint())).unwrap())
        .collect()
}

fn arkworks<F: PrimeField, A: ark_ff::PrimeField>(coefficients: &[F], shift: F) -> Vec<F> {
    let domain =
        Radix2EvaluationDomain::<A>::new_coset(coefficients.len(), to_arkworks(&[shift])[0])
            .unwrap();
    from_arkworks(&domain.fft(&to_arkworks::<F, A>(coefficients)))
}

/// Plonky3's transform.
pub fn baby_bear(coefficients: &[BabyBear], shift: BabyBear) -> Vec<BabyBear> {
    plonky3::<_, p3_baby_bear::BabyBear>(coefficients, shift)
}

/// Plonky3's transform.
pub fn goldilocks(coefficients: &[Goldilocks], shift: Goldilocks) -> Vec<Goldilocks> {
    plonky3::<_, p3_goldilocks::Goldilocks>(coefficients, shift)
}

/// ark-poly's transform.
pub fn bn254(coefficients: &[Bn254Fr], shift: Bn254Fr) -> Vec<Bn254Fr> {
    arkworks::<_, ark_bn254::Fr>(coefficients, shift)
}

/// ark-poly's transform.
pub fn bls12_381(coefficients: &[Bls12_381Fr], shift: Bls12_381Fr) -> Vec<Bls12_381Fr> {
    arkworks::<_, ark_bls12_381::Fr>(coefficients, shift)
}

/// Groth16's quotient, by the seven transforms of ark-groth16.
pub fn quotient(inputs: &[Vec<Bls12_381Fr>; 3]) -> Vec<Bls12_381Fr> {
    use ark_bls12_381::Fr;
    use ark_ff::{FftField, Field as _};

    let domain = Radix2EvaluationDomain::<Fr>::new(inputs[0].len()).unwrap();
    let coset = domain.get_coset(Fr::GENERATOR).unwrap();
    let [a, b, c] =
        inputs.each_ref().map(|input| coset.fft(&domain.ifft(&to_arkworks::<_, Fr>(input))));
    let scale = domain.evaluate_vanishing_polynomial(Fr::GENERATOR).inverse().unwrap();
    from_arkworks(
        &coset.ifft(&(0..domain.size()).map(|i| (a[i] * b[i] - c[i]) * scale).collect::<Vec<Fr>>()),
    )
}
