//! The laws of `ff`'s traits, with both libraries' traits in scope, and a bellman circuit.

use bellman::ConstraintSystem;
use bellman::gadgets::num::AllocatedNum;
use bellman::gadgets::test::TestConstraintSystem;
use ff::{Field, FromUniformBytes, PrimeField, PrimeFieldBits};
use gpu_field::fields::{BabyBear, Bls12_381Fq, Goldilocks};
use gpu_field::prelude::*;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

#[gpu_field(modulus = "2^251 + 17*2^192 + 1", ff)]
struct Felt;

fn check_laws<F: PrimeFieldBits + FromUniformBytes<64> + Ord>(p: &BigUint) {
    let integer = |x: F| BigUint::from_bytes_le(x.to_repr().as_ref());
    let of_bits = |bits: ff::FieldBits<F::ReprBits>| {
        bits.iter().rfold(BigUint::ZERO, |sum, bit| 2u32 * sum + u32::from(*bit))
    };
    let (generator, odd_part) = (F::MULTIPLICATIVE_GENERATOR, (p - 1u32) >> F::S);
    assert_eq!(
        [F::MODULUS.to_owned(), format!("{:#x}", of_bits(F::char_le_bits()))],
        [(); 2].map(|()| format!("{p:#x}"))
    );
    assert_eq!([F::NUM_BITS, F::CAPACITY + 1].map(u64::from), [p.bits(); 2]);
    assert!(odd_part.bit(0) && bool::from(generator.sqrt().is_none()));
    assert_eq!(generator.pow(odd_part.to_u64_digits()), F::ROOT_OF_UNITY);
    assert_eq!(integer(F::DELTA), integer(generator).modpow(&(BigUint::ONE << F::S), p));
    assert_eq!([F::TWO_INV.double(), F::ROOT_OF_UNITY * F::ROOT_OF_UNITY_INV], [F::ONE; 2]);
    assert!(bool::from(F::ZERO.invert().is_none() & F::ZERO.is_zero()));

    let mut modulus = (-F::ONE).to_repr();
    modulus.as_mut()[0] += 1;
    assert!(bool::from(F::from_repr(modulus).is_none()));

    let (rng, mut bytes) = (&mut Xoshiro256PlusPlus::seed_from_u64(1), [0; 64]);
    for _ in 0..10 {
        let (x, y) = (F::random(rng), F::random(rng));
        assert_eq!(integer(x * y + x.cube()), (integer(x) * integer(y) + integer(x).pow(3)) % p);
        assert_eq!([x * x.invert().unwrap(), F::from_repr(x.to_repr()).unwrap()], [F::ONE, x]);
        assert_eq!((of_bits(x.to_le_bits()), x.is_odd().into()), (integer(x), integer(x).bit(0)));
        assert_eq!(F::from_str_vartime(&integer(x).to_string()), Some(x));
        assert_eq!(x.cmp(&y), integer(x).cmp(&integer(y)));
        assert_eq!([0, 1].map(|choice| F::conditional_select(&x, &y, choice.into())), [x, y]);
        assert_eq!([x.ct_eq(&x), x.ct_eq(&y)].map(bool::from), [true, false]);
        let (is_square, root) = F::sqrt_ratio(&x, &y);
        assert_eq!(root.square() * y, if is_square.into() { x } else { x * F::ROOT_OF_UNITY });
        rand::Rng::fill_bytes(rng, &mut bytes);
        assert_eq!(integer(F::from_uniform_bytes(&bytes)), BigUint::from_bytes_le(&bytes) % p);
    }
}

#[test]
fn the_laws_hold() {
    check_laws::<Felt>(&Felt::modulus());
    check_laws::<BabyBear>(&BabyBear::modulus());
    check_laws::<Goldilocks>(&Goldilocks::modulus());
    check_laws::<Bls12_381Fq>(&Bls12_381Fq::modulus());
}

#[test]
fn shared_names_are_not_ambiguous() {
    let x = Felt::ROOT_OF_UNITY.double() + Felt::ONE;
    assert!(Felt::ZERO.is_zero() && x.square() == x.pow(&[2]) && x.square().sqrt().is_some());
    assert_eq!(x.inverse(), x.invert().into());
    let repr: [u8; 32] = x.to_repr();
    assert_eq!(repr, x.to_le_bytes().as_ref());
}

#[test]
fn a_bellman_circuit_runs_over_our_field() {
    let (mut system, x) = (TestConstraintSystem::<Felt>::new(), -Felt::from(12_345));
    let number = AllocatedNum::alloc(system.namespace(|| "x"), || Ok(x)).unwrap();
    number.assert_nonzero(system.namespace(|| "nonzero")).unwrap();
    let square = number.square(system.namespace(|| "square")).unwrap();
    square.inputize(system.namespace(|| "public")).unwrap();
    let bits = number.to_bits_le_strict(system.namespace(|| "bits")).unwrap();
    assert!(
        bits.iter().zip(0..).all(|(bit, place)| bit.get_value() == Some(x.to_biguint().bit(place)))
    );
    assert!(system.is_satisfied() && system.verify(&[Felt::from(12_345 * 12_345)]));
    system.set("x/num", x + Felt::ONE);
    assert!(!system.is_satisfied());
}

#[gpu_field(modulus = "2^254 + 45560315531419706090280762371685220353", ff)]
struct Pallas;

impl pasta_curves::arithmetic::VartimeField for Pallas {}

#[test]
fn a_halo2_domain_over_our_field_equals_one_over_its_own() {
    use halo2_proofs::poly::EvaluationDomain;

    fn extension<F>(values: &[Pallas]) -> Vec<[u8; 32]>
    where
        F: PrimeField<Repr = [u8; 32]>
            + ff::WithSmallOrderMulGroup<3>
            + pasta_curves::arithmetic::VartimeField,
    {
        let domain = EvaluationDomain::<F>::new(3, 4);
        let values = values.iter().map(|x| F::from_repr(x.to_repr()).unwrap()).collect();
        let coefficients = domain.lagrange_to_coeff(domain.lagrange_from_vec(values));
        domain.coeff_to_extended(coefficients).iter().map(F::to_repr).collect()
    }

    let values = crate::support::random::<Pallas>(16, 1);
    let expected = extension::<pasta_curves::Fp>(&values);
    assert_eq!(extension::<Pallas>(&values), expected);
    let coset = Ntt::new(32).unwrap().coset(<Pallas as ff::WithSmallOrderMulGroup<3>>::ZETA);
    let found =
        Ntt::new(16).unwrap().extend_to(&Device::cpu().upload(&values).unwrap(), &coset).unwrap();
    assert_eq!(found.to_vec().unwrap().iter().map(Pallas::to_repr).collect::<Vec<_>>(), expected);
}
