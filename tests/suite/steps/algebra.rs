//! Values, constants, roots and other libraries' extensions.

use ark_ff::UniformRand;
use gpu_field::fields::{
    BabyBear, BabyBear4, Bn254Fr, Cm31, Goldilocks, Goldilocks2, Mersenne31, Qm31,
};
use gpu_field::prelude::*;

use super::{devices, random_extension};
use crate::support::{CPU, LAYOUTS, WIDE, assert_refused, laid_out, random};

#[test]
fn values_have_arithmetic() {
    let [x, y] = random::<Goldilocks>(2, 1)[..] else { unreachable!() };
    for device in [&*CPU, &*WIDE] {
        let [a, b] = [x, y].map(|x| device.upload(&[x]).unwrap().value(0).unwrap());
        let found = [
            a.add(&b),
            a.sub(y),
            a.mul(&b),
            a.div(y),
            a.neg(),
            a.square(),
            a.pow(&[9]),
            a.inverse(),
        ]
        .map(Result::unwrap);
        assert_eq!(
            device.read(&found),
            Ok([x + y, x - y, x * y, x / y, -x, x * x, x.pow(&[9]), Goldilocks::ONE / x])
        );
        assert_refused(a.div(Goldilocks::ZERO).unwrap().read(), "by zero");
    }
}

#[test]
fn an_extensions_matrix_is_combined() {
    let (columns, weights) = (
        [1, 2, 3].map(|seed| random_extension::<BabyBear4>(5000, seed)),
        random_extension::<BabyBear4>(3, 4),
    );
    let expected: Vec<BabyBear4> = (0..5000)
        .map(|row| columns.iter().zip(&weights).map(|(column, &k)| column[row] * k).sum())
        .collect();
    for (device, layout) in devices().into_iter().zip(LAYOUTS.into_iter().cycle()) {
        let matrix = device.upload_matrix(&laid_out(&columns, layout), 3, layout).unwrap();
        assert!(
            matrix.combine(&device.upload(&weights).unwrap()).unwrap().to_vec().unwrap()
                == expected
        );
        assert_refused(matrix.combine(&device.zeros::<BabyBear>(3).unwrap()), "`lift`");
    }
}

#[test]
fn outputs_of_two_extensions_are_refused() {
    assert_refused(
        CPU.fuse(1).run(|_| (Expr::constant(Qm31::ONE), Expr::constant(Cm31::ONE))),
        "two fields",
    );
}

#[test]
fn constants_are_made_by_the_compiler() {
    const LAST: Bn254Fr = Bn254Fr::parse_const(
        "21888242871839275222246405745257275088548364400416034343698204186575808495616",
    );
    const WRAPPED: (BabyBear, Mersenne31, Goldilocks) = (
        BabyBear::from_const(u64::MAX),
        Mersenne31::from_const(u64::MAX),
        Goldilocks::from_const(u64::MAX),
    );
    const PAIR: Goldilocks2 = Goldilocks2::from_const([
        Goldilocks::parse_const("0xffff_FFFF_0000_0000"),
        Goldilocks::ZERO,
    ]);
    assert_eq!((LAST, PAIR), (-Bn254Fr::ONE, -Goldilocks2::ONE));
    assert_eq!(WRAPPED, (u64::MAX.into(), u64::MAX.into(), u64::MAX.into()));
    random::<Bn254Fr>(20, 1)
        .into_iter()
        .for_each(|x| assert_eq!(Bn254Fr::parse_const(&x.to_string()), x));
    for text in ["2013265921", "", "0x", "12a", "-1"] {
        assert!(std::panic::catch_unwind(|| BabyBear::parse_const(text)).is_err(), "{text}");
    }
}

#[test]
fn half_of_an_extension_has_square_roots() {
    fn check<E: ExtensionField>(elements: Vec<E>) {
        assert_eq!(ExtensionField::sqrt(&E::ZERO), Some(E::ZERO));
        assert!(
            elements.iter().all(|&x| x.square().sqrt().is_some_and(|root| root == x || root == -x))
        );
        let squares = elements
            .iter()
            .filter(|&&x| x.sqrt().inspect(|root| assert_eq!(root.square(), x)).is_some())
            .count();
        assert!((10..=40).contains(&squares), "{squares} of 50");
    }
    check(random_extension::<BabyBear4>(50, 1));
    check(random_extension::<Goldilocks2>(50, 1));
    check(
        random_extension::<Cm31>(100, 1)
            .chunks(2)
            .map(|pair| Qm31::from_coefficients(pair).unwrap())
            .collect(),
    );
}

#[test]
fn arkworks_quadratic_extension_is_an_element() {
    let mut rng = ark_std::test_rng();
    let xs: Vec<ark_bn254::Fq2> = (0..50).map(|_| UniformRand::rand(&mut rng)).collect();
    let k = xs[0].c1;
    let expected: Vec<_> =
        xs.iter().map(|x| (x * x + x) * ark_bn254::Fq2::new(k, 0.into())).collect();
    for device in [&*CPU, &*WIDE] {
        let found = device.map([&device.upload(&xs).unwrap()], |[x]| (x * x + x) * k).unwrap();
        assert_eq!(found.to_vec().as_ref(), Ok(&expected));
    }
}
