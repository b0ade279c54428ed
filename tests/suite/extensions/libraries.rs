//! Extensions have the values and the bytes of other libraries'.

use gpu_field::fields::*;
use gpu_field::prelude::*;
use p3_field::extension::BinomialExtensionField;
use p3_field::integers::QuotientMap;
use p3_field::{BasedVectorSpace, Field as _};
use stwo::core::fields::FieldExpOps;
use stwo::core::fields::cm31::CM31;
use stwo::core::fields::qm31::QM31;

use super::{BlsFq2, BlsFq6, Bn254Fq2, Tested};

/// `theirs` turns an element into the other library's, with which `invert` and `*` must commute.
fn check<E: Tested, T>(
    theirs: impl Fn(E) -> T,
    invert: impl Fn(T) -> T,
    bytes: impl Fn(T) -> Vec<u8>,
) where
    T: std::ops::Mul<Output = T> + PartialEq + std::fmt::Debug,
{
    for (x, y) in E::random(30, 1).into_iter().zip(E::random(30, 2)) {
        assert_eq!(theirs(x * y), theirs(x) * theirs(y));
        assert_eq!(theirs(E::ONE / x), invert(theirs(x)));
        assert_eq!(bytemuck::bytes_of(&x), bytes(theirs(x)));
    }
}

fn words<E: Tested>(x: E) -> Vec<u64> {
    x.coordinates().iter().map(|x| x.to_u64().unwrap()).collect()
}

#[test]
fn stwo() {
    let complex = |words: &[u64]| CM31::from_u32_unchecked(words[0] as u32, words[1] as u32);
    let bytes = |x: CM31| bytemuck::bytes_of(&[x.0, x.1]).to_vec();
    check(|x: Cm31| complex(&words(x)), |x| x.inverse(), bytes);
    let secure = |x: Qm31| QM31(complex(&words(x)[..2]), complex(&words(x)[2..]));
    check(secure, |x| x.inverse(), |x| [bytes(x.0), bytes(x.1)].concat());
}

fn check_plonky3<E: Tested, P, const D: usize>()
where
    P: p3_field::PrimeField64 + p3_field::extension::BinomiallyExtendable<D>,
{
    let theirs = |x: E| {
        BinomialExtensionField::<P, D>::from_basis_coefficients_fn(|i| {
            <P as QuotientMap<u64>>::from_int(words(x)[i])
        })
    };
    let bytes = |x: BinomialExtensionField<P, D>| {
        let stored =
            BasedVectorSpace::<P>::as_basis_coefficients_slice(&x).iter().map(P::to_unique_u64);
        stored.flat_map(|word| word.to_le_bytes().into_iter().take(size_of::<P>())).collect()
    };
    check(theirs, |x| x.inverse(), bytes);
}

#[test]
fn plonky3() {
    check_plonky3::<BabyBear4, p3_baby_bear::BabyBear, 4>();
    check_plonky3::<KoalaBear4, p3_koala_bear::KoalaBear, 4>();
    check_plonky3::<Goldilocks2, p3_goldilocks::Goldilocks, 2>();
}

fn check_arkworks<E: Tested, T, C: ark_ff::FpConfig<N>, const N: usize>()
where
    T: ark_ff::Field<BasePrimeField = ark_ff::Fp<C, N>>,
{
    let theirs = |x: E| {
        T::from_base_prime_field_elems(
            x.coordinates().iter().map(|x| x.to_string().parse().unwrap()),
        )
        .unwrap()
    };
    let bytes = |x: T| {
        x.to_base_prime_field_elements().flat_map(|x| x.0.0).flat_map(u64::to_le_bytes).collect()
    };
    check(theirs, |x| x.inverse().unwrap(), bytes);
}

#[test]
fn arkworks() {
    #[gpu_extension(base = Bn254Fq2, degree = 3, nonresidue = [9, 1])]
    struct Bn254Fq6;
    #[gpu_extension(base = Bn254Fq6, degree = 2, nonresidue = [0, 1, 0])]
    struct Bn254Fq12;
    check_arkworks::<Bn254Fq2, ark_bn254::Fq2, _, 4>();
    check_arkworks::<Bn254Fq6, ark_bn254::Fq6, _, 4>();
    check_arkworks::<Bn254Fq12, ark_bn254::Fq12, _, 4>();
    check_arkworks::<BlsFq2, ark_bls12_381::Fq2, _, 6>();
    check_arkworks::<BlsFq6, ark_bls12_381::Fq6, _, 6>();
}
