//! The helpers that compute, against num-bigint.

use gpu_field::Result;
use gpu_field::fields::{BabyBear, Bn254Fr, Csidh512, Goldilocks};
use gpu_field::prelude::*;

use crate::support::full::{Bits32, Bits192};
use crate::support::{
    CPU, PORTABLE, PORTABLE_SPLIT, SMALL_BINDING, WIDE, all_devices, assert_refused, assert_same,
    element, elements, integers, random,
};

/// The state before each item, and after the last.
fn states<'a>(
    start: u32,
    items: impl Iterator<Item = &'a BigUint>,
    step: impl Fn(&BigUint, &BigUint) -> BigUint,
) -> Vec<BigUint> {
    items.fold(vec![start.into()], |mut states, item| {
        states.push(step(states.last().unwrap(), item));
        states
    })
}

fn check<F: PrimeField>(devices: &[&Device], len: usize) {
    let (xs, ys, z) = (random::<F>(len, 1), random::<F>(len, 2), random::<F>(1, 3)[0]);
    let (p, point, integers) = (&F::modulus(), &z.to_biguint(), integers(&xs));
    let sums = elements::<F>(&states(0, integers.iter(), |sum, x| (sum + x) % p));
    let products = elements::<F>(&states(1, integers.iter(), |product, x| product * x % p));
    let powers = elements::<F>(&states(1, integers.iter(), |power, _| power * point % p));
    let mut horner =
        elements::<F>(&states(0, integers.iter().rev(), |sum, x| (sum * point + x) % p));
    horner.reverse();
    let dot: BigUint = integers.iter().zip(&ys).map(|(x, y)| x * y.to_biguint()).sum();
    let scaled: Vec<F> = integers.iter().map(|x| element(&(x * point % p))).collect();

    for &device in devices {
        let column = |name, found: Result<Column<F>>, expected: &[F]| {
            let context = format_args!("{name} of {len} on {device:?}");
            assert_same(&found.unwrap().to_vec().unwrap(), expected, context);
        };
        let value = |name, found: Result<Value<F>>, expected: F| {
            assert_eq!(found.unwrap().read(), Ok(expected), "{name} of {len} on {device:?}");
        };
        let (a, b) = (device.upload(&xs).unwrap(), device.upload(&ys).unwrap());
        let resident = device.upload(&[z]).unwrap().sum().unwrap();
        value("sum", a.sum(), sums[len]);
        value("product", a.product(), products[len]);
        value("dot", a.dot(&b), element(&(&dot % p)));
        column("running sum", a.running_sum(), &sums[1..]);
        column("exclusive sum", a.running_sum_exclusive(), &sums[..len]);
        column("running product", a.running_product(), &products[1..]);
        column("exclusive product", a.running_product_exclusive(), &products[..len]);
        column("powers", device.powers(z, len), &powers[..len]);
        column("scale", a.scale(&resident), &scaled);
        value("evaluate", a.evaluate(z), horner[0]);
        let division = a.divide_by_linear(&resident).unwrap();
        column("quotient", Ok(division.quotient), &horner[1..]);
        value("remainder", Ok(division.remainder), horner[0]);
        column("the operand", Ok(a), &xs);
    }
}

fn check_lengths<F: PrimeField>(devices: &[&Device]) {
    let capacity = 1 << (SMALL_BINDING / size_of::<F>()).ilog2();
    for len in [0, 1, 2, 16, 17, 257, capacity, 2 * capacity + 403] {
        check::<F>(devices, len);
    }
}

#[test]
fn one_word() {
    check_lengths::<BabyBear>(&all_devices());
    check_lengths::<Bits32>(&[&WIDE, &PORTABLE_SPLIT]);
}

#[test]
fn two_words() {
    check_lengths::<Goldilocks>(&all_devices());
}

#[test]
fn many_words() {
    check_lengths::<Bn254Fr>(&[&CPU, &WIDE]);
    check_lengths::<Bits192>(&[&PORTABLE_SPLIT]);
}

#[test]
fn more_totals_than_a_buffer_holds() {
    let tiny = Device::builder().max_binding_size(4096).gpu().unwrap();
    check::<Goldilocks>(&[&tiny], 300_001);
    check::<BabyBear>(&[&CPU, &WIDE], (1 << 20) + 1);
}

#[test]
fn the_widest_elements_fit_a_browsers_workgroup_memory() {
    #[gpu_field(modulus = "2^521 - 1")]
    struct Wider;

    fn check<F: PrimeField>() {
        let xs = random::<F>(1000, 1);
        let expected = integers(&xs).iter().sum::<BigUint>() % F::modulus();
        assert_eq!(PORTABLE.upload(&xs).unwrap().sum().unwrap().read(), Ok(element(&expected)));
    }
    check::<Csidh512>();
    check::<Wider>();
}

#[test]
fn inverses_with_zeros_anywhere() {
    fn check<F: PrimeField>() {
        let (p, len) = (&F::modulus(), 2 * SMALL_BINDING / size_of::<F>() + 5);
        let mut xs = random::<F>(len, 1);
        let inverse = |x: &F| element(&x.to_biguint().modinv(p).unwrap());
        let mut inverses: Vec<F> = xs.iter().map(inverse).collect();
        let patterns: [&dyn Fn(usize) -> bool; 5] =
            [&|_| false, &|i| i == 0 || i == len - 1, &|i| i % 7 == 3, &|i| i != 100, &|_| true];
        for is_zero in patterns {
            (0..len)
                .filter(|&i| is_zero(i))
                .for_each(|i| (xs[i], inverses[i]) = (F::ZERO, F::ZERO));
            for device in all_devices() {
                let found = device.upload(&xs).unwrap().inverse().unwrap();
                assert_same(&found.to_vec().unwrap(), &inverses, device.info());
            }
        }
    }
    check::<BabyBear>();
    check::<Bn254Fr>();
}

#[test]
fn powers_of_zero_start_with_one() {
    for device in all_devices() {
        let found = device.powers(BabyBear::ZERO, 3).unwrap().to_vec().unwrap();
        assert_eq!(found, [1, 0, 0].map(BabyBear::from));
    }
}

#[test]
fn a_matrix_takes_a_value() {
    let xs = random::<BabyBear>(3 * 7001, 1);
    let total: BabyBear = xs.iter().sum();
    let expected: Vec<_> = xs.iter().map(|x| x * total).collect();
    for device in all_devices() {
        let matrix = device.upload_matrix(&xs, 3, Layout::ColumnMajor).unwrap();
        let total = device.upload(&xs).unwrap().sum().unwrap();
        assert_eq!(pollster::block_on(total.read_async()), total.read());
        assert_same(&matrix.scale(total).unwrap().to_vec().unwrap(), &expected, device.info());
    }
}

#[test]
fn operands_must_match() {
    let foreign = Device::cpu().zeros::<BabyBear>(4).unwrap();
    let value = foreign.sum().unwrap();
    for device in [&CPU, &WIDE] {
        let column = device.zeros::<BabyBear>(4).unwrap();
        assert_refused(column.dot(&device.zeros(5).unwrap()), "expected 4, found 5");
        assert_refused(column.dot(&foreign), "two devices");
        assert_refused(column.scale(&value), "two devices");
        assert_refused(column.evaluate(&value), "two devices");
        assert_refused(column.divide_by_linear(&value), "two devices");
        assert_refused(device.powers(&value, 4), "two devices");
    }
}

#[test]
fn a_zero_divisor_is_an_error_at_the_read_of_what_depends_on_it() {
    let (xs, mut ys) = (random::<BabyBear>(40_000, 1), random::<BabyBear>(40_000, 2));
    for (device, place) in all_devices().into_iter().zip([7, 0, 39_999, 20_000, 39_999]) {
        let kept = std::mem::replace(&mut ys[place], BabyBear::ZERO);
        let (mut x, mut y) = (device.upload(&xs).unwrap(), device.upload(&ys).unwrap());
        let quotients = x.div(&y).unwrap();
        assert_refused(quotients.to_vec(), "a division by zero");
        assert_refused(quotients.slice(1..2).unwrap().sum().unwrap().read(), "a division by zero");
        assert_eq!(
            x.mul(&y.inverse().unwrap()).unwrap().value(place).unwrap().read(),
            Ok(BabyBear::ZERO)
        );
        assert_eq!((x.to_vec().as_ref(), device.wait()), (Ok(&xs), Ok(())));
        // The fault outlasts the merging of many verdicts.
        let divisors = x.try_clone().unwrap();
        (0..40).for_each(|step| x.div_assign(if step == 3 { &y } else { &divisors }).unwrap());
        assert_refused(x.to_vec(), "a division by zero");
        let matrix = y.take_matrix(4, Layout::RowMajor).unwrap();
        assert_refused(matrix.div(&matrix).unwrap().to_vec(), "a division by zero");
        ys[place] = kept;
    }
}
