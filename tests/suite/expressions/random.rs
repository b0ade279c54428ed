//! Seeded random expressions against num-bigint.

use fastrand::Rng;
use gpu_field::fields::{BabyBear, Bn254Fr, Goldilocks, Mersenne31};
use gpu_field::prelude::*;

use crate::support::full::{Bits32, Bits64, Bits192};
use crate::support::{
    CPU, PORTABLE_SPLIT, WIDE, assert_same, element, elements, extremes, random_below,
};

/// More than a portable kernel binds.
const INPUTS: usize = 10;
const ROWS: usize = 300;

/// Operands are positions among the inputs and the earlier results.
enum Operation {
    Add(usize, usize),
    Sub(usize, usize),
    Mul(usize, usize),
    Neg(usize),
    Scale(usize, BigUint),
    Offset(usize, BigUint),
}

/// Each operation builds on the latest result, so all are needed and unreduced values grow. One in
/// `product_period` is a product.
fn operations(rng: &mut Rng, p: &BigUint, count: usize, product_period: u32) -> Vec<Operation> {
    let operation = |latest: usize| {
        let other = if rng.bool() { latest - rng.usize(..4) } else { rng.usize(..latest) };
        match (rng.u32(..product_period), rng.u32(..8)) {
            (0, 0 | 1) => Operation::Scale(latest, random_below(rng, p)),
            (0, _) => Operation::Mul(latest, other),
            (_, 0) => Operation::Neg(latest),
            (_, 1) => Operation::Offset(latest, random_below(rng, p)),
            (_, 2 | 3) => Operation::Sub(other.min(latest - 1), latest),
            (_, 4) => Operation::Sub(latest, other.min(latest - 1)),
            _ => Operation::Add(latest, other),
        }
    };
    (INPUTS - 1..).take(count).map(operation).collect()
}

fn oracle(operations: &[Operation], p: &BigUint, mut values: Vec<BigUint>) -> Vec<BigUint> {
    for operation in operations {
        let value = match *operation {
            Operation::Add(x, y) => &values[x] + &values[y],
            Operation::Sub(x, y) => &values[x] + p - &values[y],
            Operation::Mul(x, y) => &values[x] * &values[y],
            Operation::Neg(x) => p - &values[x],
            Operation::Scale(x, ref k) => &values[x] * k,
            Operation::Offset(x, ref k) => &values[x] + k,
        };
        values.push(value % p);
    }
    values
}

fn record<F: PrimeField>(operations: &[Operation], mut values: Vec<Expr<F>>) -> Vec<Expr<F>> {
    for operation in operations {
        values.push(match *operation {
            Operation::Add(x, y) => values[x] + values[y],
            Operation::Sub(x, y) => values[x] - values[y],
            Operation::Mul(x, y) => values[x] * values[y],
            Operation::Neg(x) => -values[x],
            Operation::Scale(x, ref k) => values[x] * element::<F>(k),
            Operation::Offset(x, ref k) => values[x] + element::<F>(k),
        });
    }
    values
}

fn check<F: PrimeField>(count: usize, product_period: u32) {
    let (p, mut rng) = (&F::modulus(), Rng::with_seed(u64::from(F::BITS + product_period)));
    let operations = operations(&mut rng, p, count, product_period);
    let operand = |rng: &mut Rng, row| match row {
        0 => p - 1u32,
        1..50 => rng.choice(extremes(p)).unwrap(),
        _ => random_below(rng, p),
    };
    let rows: Vec<Vec<BigUint>> = (0..ROWS)
        .map(|row| oracle(&operations, p, (0..INPUTS).map(|_| operand(&mut rng, row)).collect()))
        .collect();
    let column = |position: usize| -> Vec<F> {
        elements(&rows.iter().map(|row| row[position].clone()).collect::<Vec<_>>())
    };
    let last = INPUTS + count - 1;
    let outputs = [last, 0, last / 2, last];
    for device in [&CPU, &WIDE, &PORTABLE_SPLIT] {
        let inputs: Vec<_> =
            (0..INPUTS).map(|input| device.upload(&column(input)).unwrap()).collect();
        let results = device.fuse(ROWS).run(|row| {
            let values = record(&operations, inputs.iter().map(|input| row.get(input)).collect());
            outputs.map(|output| values[output])
        });
        for (result, output) in results.unwrap().iter().zip(outputs) {
            let context = format_args!("value {output} on {:?}", **device);
            assert_same(&result.to_vec().unwrap(), &column(output), context);
        }
    }
}

#[test]
fn mixed_operations_over_several_kernels() {
    check::<BabyBear>(2000, 3);
    check::<Mersenne31>(150, 3);
    check::<Goldilocks>(150, 3);
    check::<Bn254Fr>(60, 3);
}

#[test]
fn long_runs_of_sums_with_no_spare_bit() {
    check::<Bits32>(300, 50);
    check::<Bits64>(300, 50);
    check::<Bits192>(300, 50);
}
