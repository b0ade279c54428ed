//! The ready-made fields have the moduli, constants and bytes of the libraries that they name.

use gpu_field::fields::*;
use gpu_field::prelude::*;
use p3_field::integers::QuotientMap;

use crate::support::{all_devices, random};

fn check_arkworks<F, C, const N: usize>()
where
    F: PrimeField + bytemuck::NoUninit,
    C: ark_ff::FpConfig<N>,
{
    let words =
        |x: ark_ff::Fp<C, N>| x.0.0.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    assert_eq!(F::modulus().to_string(), C::MODULUS.to_string());
    assert_eq!(bytemuck::bytes_of(&F::GENERATOR), words(C::GENERATOR));
    assert_eq!(bytemuck::bytes_of(&F::ROOT_OF_UNITY), words(C::TWO_ADIC_ROOT_OF_UNITY));
    for x in random::<F>(50, 1) {
        assert_eq!(bytemuck::bytes_of(&x), words(x.to_string().parse().unwrap()));
    }
}

#[test]
fn arkworks() {
    use ark_ff::MontBackend;
    check_arkworks::<Bn254Fr, MontBackend<ark_bn254::FrConfig, 4>, 4>();
    check_arkworks::<Bn254Fq, MontBackend<ark_bn254::FqConfig, 4>, 4>();
    check_arkworks::<Bls12_381Fr, MontBackend<ark_bls12_381::FrConfig, 4>, 4>();
    check_arkworks::<Bls12_381Fq, MontBackend<ark_bls12_381::FqConfig, 6>, 6>();
}

fn check_plonky3<
    F: PrimeField + bytemuck::NoUninit,
    P: p3_field::PrimeField64 + p3_field::TwoAdicField,
>() {
    assert_eq!(F::modulus(), P::ORDER_U64.into());
    assert_eq!(F::GENERATOR.to_u64(), Some(P::GENERATOR.as_canonical_u64()));
    assert_eq!(
        F::ROOT_OF_UNITY.to_u64(),
        Some(P::two_adic_generator(P::TWO_ADICITY).as_canonical_u64())
    );
    for x in random::<F>(50, 1) {
        // Plonky3's unique integer is the word that it stores.
        let stored = <P as QuotientMap<u64>>::from_int(x.to_u64().unwrap()).to_unique_u64();
        assert_eq!(bytemuck::bytes_of(&x), &stored.to_le_bytes()[..size_of::<F>()]);
    }
}

#[test]
fn plonky3() {
    check_plonky3::<BabyBear, p3_baby_bear::BabyBear>();
    check_plonky3::<KoalaBear, p3_koala_bear::KoalaBear>();
    check_plonky3::<Goldilocks, p3_goldilocks::Goldilocks>();
}

#[test]
fn the_other_moduli() {
    let odd_primes = (3..).filter(|n: &u32| (2..*n).all(|d| !n.is_multiple_of(d)));
    assert_eq!(Csidh512::modulus(), odd_primes.take(73).product::<BigUint>() * (4 * 587u32) - 1u32);
    assert_eq!(
        format!("{:x}", Stark252::modulus()),
        "800000000000011000000000000000000000000000000000000000000000001"
    );
    assert_eq!(Mersenne31::modulus(), BigUint::from(2_147_483_647u32));
}

#[test]
fn a_goldilocks_sum_that_others_have_got_wrong() {
    let [x, y, sum] =
        [732582227915286439, 3906369333256140342, 4638951561171426781].map(Goldilocks::from);
    assert_eq!(x + y, sum);
    for device in all_devices() {
        assert_eq!(
            device
                .upload(&[x])
                .unwrap()
                .add(&device.upload(&[y]).unwrap())
                .unwrap()
                .to_vec()
                .unwrap(),
            [sum]
        );
    }
}
