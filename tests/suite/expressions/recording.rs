//! What a closure can do with its `Expr`s, and what it cannot.

use std::panic::{AssertUnwindSafe, catch_unwind};

use gpu_field::__private::compilations;
use gpu_field::Result;
use gpu_field::fields::{BabyBear, Goldilocks};
use gpu_field::prelude::*;

use crate::support::{CPU, WIDE, assert_refused, assert_same, random};

type F = Goldilocks;

fn generic<F: FieldElement>(a: &Column<F>, b: &Column<F>, k: F) -> Result<Column<F>> {
    a.device().map([a, b, a], |[a, b, c]| (a * b - c) * k)
}

#[test]
fn every_operator() {
    let (xs, ys, k) = (random::<F>(77, 1), random::<F>(77, 2), random::<F>(1, 3)[0]);
    for device in [&CPU, &WIDE] {
        let (a, b) = (device.upload(&xs).unwrap(), device.upload(&ys).unwrap());
        let value = b.value(0).unwrap();
        let found = device.map([&a, &b], |[x, y]| {
            let mut z = k - x;
            z *= k + y;
            z += &value - k * x.pow(&[11]);
            z -= value.clone();
            let nothing = || std::iter::empty::<Expr<F>>();
            z * x.pow(&[0]) * nothing().product::<Expr<F>>() + nothing().sum::<Expr<F>>()
                - -y.double()
        });
        let each =
            |f: &dyn Fn(F, F) -> F| xs.iter().zip(&ys).map(|(&x, &y)| f(x, y)).collect::<Vec<F>>();
        let expected = each(&|x, y| (k - x) * (k + y) - k * x.pow(&[11]) + y + y);
        assert_same(&found.unwrap().to_vec().unwrap(), &expected, device.info());
        let found = generic(&a, &b, k).unwrap().to_vec().unwrap();
        assert_same(&found, &each(&|x, y| (x * y - x) * k), device.info());
    }
}

#[test]
fn new_constants_rotations_and_lengths_compile_nothing() {
    let device = Device::gpu().unwrap();
    let run = |len: usize, rotation: usize, [j, k]: [F; 2]| {
        let xs = random::<F>(len, 1);
        let column = device.upload(&xs).unwrap();
        // Long enough for several kernels.
        let result = device.fuse(len).run(|row| {
            let x = row.get(column.input().rotated(rotation as isize));
            (0..400).fold(x, |sum, _| sum * j + x * k)
        });
        let horner = |x: F| (0..400).fold(x, |sum, _| sum * j + x * k);
        let expected: Vec<F> = (0..len).map(|r| horner(xs[(r + rotation) % len])).collect();
        assert_same(&result.unwrap().to_vec().unwrap(), &expected, "the fold");
        compilations(&device)
    };
    let (before, first) = (compilations(&device), run(10, 1, [F::from(3), F::from(5)]));
    assert!(first > before + 1);
    assert_eq!(run(500, 7, [F::ONE, F::ONE]), first);
    assert_eq!(run(33, 2, [-F::ONE, F::ZERO]), first);
}

#[test]
fn a_shared_subexpression_is_computed_once() {
    let column = WIDE.upload(&random::<BabyBear>(5, 1)).unwrap();
    // As a tree this has 2^60 leaves, and with its repeats it is past the limit.
    let result = WIDE.map([&column], |[x]| (0..5000).fold(x, |_, _| (0..60).fold(x, |y, _| y * y)));
    assert_eq!(result.unwrap().to_vec(), column.pow(&[1 << 60]).unwrap().to_vec());
}

#[test]
fn a_deep_expression_needs_no_deep_stack() {
    let deep = || {
        let xs = random::<BabyBear>(9, 1);
        let step = |y: BabyBear, x| y * y + x;
        let expected: Vec<_> = xs.iter().map(|&x| (0..60_000).fold(x, |y, _| step(y, x))).collect();
        for device in [&CPU, &WIDE] {
            let column = device.upload(&xs).unwrap();
            let result = device.map([&column], |[x]| (0..60_000).fold(x, |y, _| y * y + x));
            assert_same(&result.unwrap().to_vec().unwrap(), &expected, device.info());
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(deep).unwrap().join().unwrap();
}

#[test]
fn an_expression_past_the_limit_is_refused() {
    let column = WIDE.zeros::<F>(4).unwrap();
    let outcome = WIDE.map([&column], |[x]| (0..3_000_000).fold(x, |y, _| y * x));
    assert_refused(outcome, "over 262144 operations");
}

#[test]
fn an_expr_belongs_to_its_call() {
    let column = CPU.upload(&[F::from(3)]).unwrap();
    let mut kept = None;
    CPU.map([&column], |[x]| *kept.insert(x)).unwrap();
    let (kept, outside) = (kept.unwrap(), Expr::constant(F::ONE));
    for stranger in [kept, outside, kept * F::ONE] {
        assert_refused(CPU.map([&column], |[x]| x + stranger), "another call");
        assert_refused(CPU.map([&column], |[_]| -stranger), "another call");
    }

    let nested = CPU.map([&column], |[outer]| {
        assert_refused(CPU.map([&column], |[inner]| inner * outer), "another call");
        let panicking = || CPU.map([&column], |[_]| -> Expr<F> { panic!("a caller's bug") });
        assert!(catch_unwind(AssertUnwindSafe(panicking)).is_err());
        let nine = CPU.map([&column], |[inner]| inner.square()).unwrap();
        outer * nine.value(0).unwrap() + Expr::constant(F::ONE)
    });
    assert_eq!(nested.unwrap().to_vec().unwrap(), [F::from(28)]);
}
