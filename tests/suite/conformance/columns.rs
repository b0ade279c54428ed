//! A field's column operations on every kind of device, against num-bigint.

use fastrand::Rng;
use gpu_field::Result;
use gpu_field::prelude::*;

use super::operands::operands;
use crate::support::{SMALL_BINDING, assert_same, element, elements, random_bits};

/// Half are extremes. Full-size powers are slow on a software adapter, so there are few.
const BASES: usize = 40;

type Operation<'a, F> = Box<dyn Fn(&Column<F>, &Column<F>) -> Result<Column<F>> + 'a>;

struct Case<'a, F> {
    name: &'static str,
    expected: Vec<F>,
    run: Operation<'a, F>,
}

fn assigning<'a, F: PrimeField>(
    assign: impl Fn(&mut Column<F>, &Column<F>) -> Result<()> + 'a,
) -> Operation<'a, F> {
    Box::new(move |a, b| a.try_clone().and_then(|mut a| assign(&mut a, b).map(|()| a)))
}

async fn run_on<F: PrimeField>(
    devices: &[&Device],
    xs: &[BigUint],
    ys: &[BigUint],
    cases: &[Case<'_, F>],
) {
    let (xs, ys) = (elements::<F>(xs), elements::<F>(ys));
    for device in devices {
        let (a, b) = (device.upload(&xs).unwrap(), device.upload(&ys).unwrap());
        for Case { name, expected, run } in cases {
            assert_same(
                &run(&a, &b).unwrap().to_vec_async().await.unwrap(),
                expected,
                format_args!("{name} on {device:?}"),
            );
        }
        assert_same(
            &[a.to_vec_async().await.unwrap(), b.to_vec_async().await.unwrap()].concat(),
            &[&xs[..], &ys].concat(),
            "the operands",
        );
    }
}

pub async fn check<F: PrimeField>(devices: &[&Device]) {
    arithmetic::<F>(devices).await;
    powers::<F>(devices).await;
}

async fn arithmetic<F: PrimeField>(devices: &[&Device]) {
    // Over two small bindings, and no whole number of packets.
    let (p, [xs, ys]) = (&F::modulus(), operands::<F>(2 * SMALL_BINDING / size_of::<F>() + 403));
    let each = |oracle: &dyn Fn(&BigUint, &BigUint) -> BigUint| {
        xs.iter().zip(&ys).map(|(x, y)| element(&(oracle(x, y) % p))).collect()
    };
    let (sums, differences, products): (Vec<F>, Vec<F>, Vec<F>) =
        (each(&|x, y| x + y), each(&|x, y| x + p - y), each(&|x, y| x * y));
    let factor = ys.last().unwrap();
    let cases = [
        Case { name: "add_assign", expected: sums.clone(), run: assigning(Column::add_assign) },
        Case {
            name: "sub_assign",
            expected: differences.clone(),
            run: assigning(Column::sub_assign),
        },
        Case { name: "mul_assign", expected: products.clone(), run: assigning(Column::mul_assign) },
        Case { name: "add", expected: sums, run: Box::new(Column::add) },
        Case { name: "sub", expected: differences, run: Box::new(Column::sub) },
        Case { name: "mul", expected: products, run: Box::new(Column::mul) },
        Case {
            name: "mul by itself",
            expected: each(&|x, _| x * x),
            run: Box::new(|a, _| a.mul(a)),
        },
        Case { name: "neg", expected: each(&|x, _| p - x), run: Box::new(|a, _| a.neg()) },
        Case { name: "square", expected: each(&|x, _| x * x), run: Box::new(|a, _| a.square()) },
        Case {
            name: "scale",
            expected: each(&|x, _| x * factor),
            run: Box::new(|a, _| a.scale(element::<F>(factor))),
        },
        Case {
            name: "neg_assign, then scale_assign",
            expected: each(&|x, _| (p - x) * factor),
            run: assigning(|a, _| {
                a.neg_assign().and_then(|()| a.scale_assign(element::<F>(factor)))
            }),
        },
        Case { name: "pow 5", expected: each(&|x, _| x.pow(5)), run: Box::new(|a, _| a.pow(&[5])) },
    ];
    run_on(devices, &xs, &ys, &cases).await;
}

async fn powers<F: PrimeField>(devices: &[&Device]) {
    let (p, [xs, _]) = (&F::modulus(), operands::<F>(380 + BASES));
    let (xs, ys): (Vec<BigUint>, Vec<BigUint>) = (
        xs[380..].to_vec(),
        xs[380..].iter().rev().map(|y| y.max(&BigUint::ONE).clone()).collect(),
    );
    let inverse = |x: &BigUint| x.modinv(p).unwrap_or_default();
    let quotients: Vec<F> =
        xs.iter().zip(&ys).map(|(x, y)| element(&(x * inverse(y) % p))).collect();
    let power = |name, xs: &[BigUint], exponent: BigUint| Case {
        name,
        expected: xs.iter().map(|x| element(&x.modpow(&exponent, p))).collect(),
        run: Box::new(move |a, _| a.pow(&[exponent.to_u64_digits(), vec![0]].concat())),
    };
    let cases = [
        Case {
            name: "inverse",
            expected: xs.iter().map(|x| element(&inverse(x))).collect(),
            run: Box::new(|a, _| a.inverse()),
        },
        Case {
            name: "div_assign",
            expected: quotients.clone(),
            run: assigning(Column::div_assign),
        },
        Case { name: "div", expected: quotients, run: Box::new(Column::div) },
        power("pow 0", &xs, BigUint::ZERO),
        power("pow 1", &xs, BigUint::ONE),
        power("pow of a multiple of p - 1", &xs, (p - 1u32) * 6u32),
    ];
    run_on(devices, &xs, &ys, &cases).await;

    let exponent = random_bits(&mut Rng::with_seed(1), 69_999) + (BigUint::ONE << 69_999u32);
    let few = &xs[xs.len() - 3..];
    run_on(devices, few, few, &[power("pow of 70,000 bits", few, exponent)]).await;
}
