//! arkworks' fields as elements, and its domains' transforms.

use ark_bn254::Fr;
use ark_ff::{Fp, MontBackend, MontConfig, PrimeField};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use ark_std::rand::SeedableRng;
use ark_std::rand::rngs::StdRng;
use gpu_field::prelude::*;
use gpu_field::{Error, arkworks};

use super::check_operations;
use crate::support::{CPU, PORTABLE, WIDE, assert_refused, assert_same, counts, eager};

macro_rules! field {
    ($name:ident, $config:ident, $words:literal, $modulus:literal, $generator:literal) => {
        #[derive(MontConfig)]
        #[modulus = $modulus]
        #[generator = $generator]
        pub struct $config;
        pub type $name = Fp<MontBackend<$config, $words>, $words>;
    };
}

// gpu-field stores these primes in other forms, and would choose other generators.
field!(Goldilocks, GoldilocksConfig, 1, "18446744069414584321", "11");
field!(BabyBear, BabyBearConfig, 1, "2013265921", "11");
field!(Composite, CompositeConfig, 1, "4294967297", "3");
field!(SquareGenerator, SquareGeneratorConfig, 1, "65537", "4");

pub fn random<F: PrimeField>(len: usize, seed: u64) -> Vec<F> {
    let mut rng = StdRng::seed_from_u64(seed);
    (0..len).map(|_| F::rand(&mut rng)).collect()
}

fn check<F: PrimeField + FieldElement<PrimeSubfield = F>>(devices: &[&Device]) {
    let xs = [random::<F>(61, 1), vec![F::ZERO, F::ONE, -F::ONE]].concat();
    let domain = Radix2EvaluationDomain::<F>::new(64).unwrap();
    let wide = Radix2EvaluationDomain::new_coset(128, F::GENERATOR).unwrap();
    for device in devices {
        check_operations(device, &xs, |x| x.inverse().unwrap_or_default());
        let [from, to] = [&domain, &wide].map(|domain| arkworks::ntt(domain).unwrap());
        let extension = from.extend_to(&device.upload(&xs).unwrap(), &to).unwrap();
        assert_same(&extension.to_vec().unwrap(), &wide.fft(&domain.ifft(&xs)), device.info());
    }
}

#[test]
fn its_fields_and_a_users_own_are_elements() {
    check::<Fr>(&[&CPU, &WIDE]);
    check::<Goldilocks>(&[&CPU, &WIDE, &PORTABLE]);
    check::<BabyBear>(&[&CPU, &WIDE, &PORTABLE]);
}

// Their radices fall short of a word's by 1, 12, 0 and 24 bits.
ark_ff::define_field!(modulus = "2013265921", generator = "31", name = SmallBabyBear);
ark_ff::define_field!(modulus = "786433", generator = "10", name = Small20);
ark_ff::define_field!(modulus = "18446744069414584321", generator = "7", name = SmallGoldilocks);
ark_ff::define_field!(modulus = "1099489607681", generator = "3", name = Small40);

#[test]
fn its_small_fields_are_elements() {
    fn with_wgsl<F: PrimeField + FieldElement<PrimeSubfield = F>>(devices: &[&Device]) {
        check::<F>(devices);
        let text = "fn f(x: Fp, n: u32) -> Fp { return fp_mul(fp_from_u32(n), fp_from_u32(fp_to_canonical(x)[0])); }";
        let (code, x) = (Wgsl::new(text).field::<F>("Fp"), random::<F>(1, 4)[0]);
        let found: Column<F> =
            WIDE.call(&code, "f").constant(x).constant(u32::MAX).rows(1).run().unwrap();
        assert_eq!(
            found.to_vec(),
            Ok(vec![F::from(u32::MAX) * F::from(x.into_bigint().as_ref()[0] as u32)])
        );
    }
    with_wgsl::<SmallBabyBear>(&[&CPU, &WIDE, &PORTABLE]);
    with_wgsl::<Small20>(&[&CPU, &WIDE]);
    with_wgsl::<SmallGoldilocks>(&[&CPU, &WIDE]);
    with_wgsl::<Small40>(&[&CPU, &WIDE, &PORTABLE]);
}

#[test]
fn unreduced_values_are_reduced_on_upload() {
    fn check<F: PrimeField + FieldElement>(unreduced_zero: F, unreduced: F, reduced: F) {
        let x = random::<F>(1, 1)[0];
        for device in [&*CPU, &*WIDE] {
            let column = device.upload(&[x, unreduced_zero, unreduced]).unwrap();
            let inverses = [x, F::ZERO, reduced].map(|x| x.inverse().unwrap_or_default());
            assert_eq!(column.inverse().unwrap().to_vec(), Ok(inverses.into()));
            assert_eq!(
                column.scale(unreduced).unwrap().to_vec(),
                Ok(vec![x * reduced, F::ZERO, reduced * reduced])
            );
        }
    }
    // The stored integer 2^256 - 1 stands for 1 - 2^-256.
    let reduced = Fr::from(1) - ark_ff::Field::pow(&(Fr::from(1) / Fr::from(2)), [256]);
    check(
        Fr::new_unchecked(Fr::MODULUS),
        Fr::new_unchecked(ark_ff::BigInt([u64::MAX; 4])),
        reduced,
    );
    let raw = SmallBabyBear::from_raw;
    check(raw(2_013_265_921), raw(u32::MAX), raw(u32::MAX % 2_013_265_921));
}

/// Their 48 bytes divide no stripe of a copy, so some lie in two.
#[test]
fn unreduced_values_are_reduced_throughout_a_long_upload() {
    use ark_bls12_381::{Fq, Fq2};
    let reduced = random::<Fq>(50_000, 1);
    let raise = |x: &Fq| {
        let mut stored = x.0;
        ark_ff::BigInteger::add_with_carry(&mut stored, &Fq::MODULUS);
        Fq::new_unchecked(stored)
    };
    let all: Vec<Fq> = reduced.iter().map(raise).collect();
    let (mut one, straddling) = (reduced.clone(), (1 << 20) / size_of::<Fq>());
    one[straddling] = all[straddling];
    for (device, values) in
        [&*CPU, &*WIDE].into_iter().flat_map(|device| [(device, &all), (device, &one)])
    {
        assert!(device.upload(values).unwrap().to_vec().unwrap() == reduced);
        let middle = |values: &[Fq]| -> Vec<Fq> {
            values.chunks(5).flat_map(|row| &row[1..4]).copied().collect()
        };
        assert!(
            device.upload_columns(values, 5, 1..4).unwrap().to_vec().unwrap() == middle(&reduced)
        );
        let pairs = |values: &[Fq]| -> Vec<Fq2> {
            values.chunks(2).map(|pair| Fq2::new(pair[0], pair[1])).collect()
        };
        assert!(device.upload(&pairs(values)).unwrap().to_vec().unwrap() == pairs(&reduced));
    }
}

#[test]
fn a_field_with_false_constants_is_refused() {
    assert_refused(WIDE.upload(&[Composite::from(2)]), "641 divides it");
    assert!(matches!(Ntt::<Composite>::new(2), Err(Error::UnsupportedField { .. })));
    assert_refused(Ntt::<SquareGenerator>::new(4), "a generator that is no square");
    let column = WIDE.upload(&[SquareGenerator::from(300)]).unwrap();
    assert_eq!(column.square().unwrap().to_vec(), Ok(vec![SquareGenerator::from(90_000)]));
}

#[test]
fn a_domains_transforms_equal_ark_polys() {
    let plain = Radix2EvaluationDomain::<Fr>::new(64).unwrap();
    let backwards = Radix2EvaluationDomain {
        group_gen: plain.group_gen_inv,
        group_gen_inv: plain.group_gen,
        ..plain
    };
    let domains = [plain, plain.get_coset(random(1, 2)[0]).unwrap(), backwards];
    for (executor, expected) in
        [(eager(&WIDE), [24, 0, 0]), (Executor::new(WIDE.clone()), [0, 24, 0])]
    {
        for (domain, len) in
            domains.iter().flat_map(|domain| [0, 9, 64, 70].map(|len| (domain, len)))
        {
            let xs = random::<Fr>(len, 3);
            let [mut forward, mut inverse] = [xs.clone(), xs.clone()];
            arkworks::fft_in_place(&executor, domain, &mut forward);
            arkworks::ifft_in_place(&executor, domain, &mut inverse);
            assert_same(&forward, &domain.fft(&xs), len);
            assert_same(&inverse, &domain.ifft(&xs), len);
        }
        assert_eq!(counts(&executor), expected);
    }
}

#[test]
fn the_quotient_from_host_to_host_divides() {
    let (executor, domain) = (eager(&WIDE), Radix2EvaluationDomain::<Fr>::new(64).unwrap());
    let [a, b] = [1, 2].map(|seed| random::<Fr>(50, seed));
    let c: Vec<Fr> = a.iter().zip(&b).map(|(a, b)| a * b).collect();
    let h = arkworks::quotient(&executor, &a, &b, &c).unwrap();
    let point = random::<Fr>(1, 3)[0];
    let at = |coefficients: &[Fr]| coefficients.iter().rfold(Fr::from(0), |sum, x| sum * point + x);
    let [at_a, at_b, at_c] = [&a, &b, &c].map(|values| at(&domain.ifft(values)));
    assert_eq!(at(&h) * domain.evaluate_vanishing_polynomial(point), at_a * at_b - at_c);
    assert_refused(arkworks::quotient(&executor, &a, &b, &h), "the lengths differ");
    assert_eq!(counts(&executor), [1, 0, 0]);
}
