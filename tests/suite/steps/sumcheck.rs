//! Sums of expressions, selected rows, and multilinear polynomials.

use gpu_field::fields::{BabyBear, BabyBear4};
use gpu_field::prelude::*;

use super::{devices, random_extension};
use crate::support::{CPU, assert_refused, assert_same, random};

type F = BabyBear;
type E = BabyBear4;

#[test]
fn adapters_apply_in_the_order_written() {
    let (xs, rows) = (random::<F>(70_000, 1), 9000);
    let expected =
        |index: fn(usize) -> usize| -> Vec<F> { (0..rows).map(|row| xs[index(row)]).collect() };
    for device in devices() {
        let column = device.upload(&xs).unwrap();
        let found = device.fuse(rows).run(|row| {
            let all = column.input();
            [
                all.slice(16_000..25_000),
                all.slice(5..).strided(7, 3).prefix().rotated(-2),
                all.strided(2, 1).slice(8000..17_000),
                all.slice(40_000..40_010).strided(3, 0).periodic().next(),
                all.slice(69_999..).periodic(),
            ]
            .map(|input| row.get(input))
        });
        let indices: [fn(usize) -> usize; 5] = [
            |i| 16_000 + i,
            |i| 8 + 7 * ((i + 8998) % 9000),
            |i| 16_001 + 2 * i,
            |i| 40_000 + 3 * ((i + 1) % 4),
            |_| 69_999,
        ];
        for (found, index) in device.read(&found.unwrap()).unwrap().iter().zip(indices) {
            assert_same(found, &expected(index), device.info());
        }
    }
    let column = CPU.zeros::<F>(8).unwrap();
    let run =
        |order, input: gpu_field::Input<F>| CPU.fuse(4).order(order).run(|row| row.get(input));
    assert_refused(run(Order::Natural, column.input().next().slice(..4)), "`slice` comes after");
    assert_refused(
        run(Order::Natural, column.input().prefix().strided(2, 0)),
        "`strided` comes after",
    );
    assert_refused(run(Order::Natural, column.input().slice(5..9)), "5..9");
    assert_refused(run(Order::Natural, column.input().strided(0, 0)), "step of 0");
    assert_refused(run(Order::BitReversed, column.input().slice(4..).next()), "bit-reversed");
}

#[test]
fn sums_make_no_column_and_take_both_fields() {
    for (device, len) in
        devices().into_iter().flat_map(|device| [0, 1, 20_001].map(|len| (device, len)))
    {
        let (es, fs) = (random_extension::<E>(len, 1), random::<F>(len, 2));
        let (a, b) = (device.upload(&es).unwrap(), device.upload(&fs).unwrap());
        let sums = device
            .fuse(len)
            .sum(|row| (row.get(&a) * row.get(&b) + F::ONE, row.get(&b).square()))
            .unwrap();
        let expected = (
            es.iter().zip(&fs).map(|(&x, &y)| x * y + F::ONE).sum(),
            fs.iter().map(F::square).sum(),
        );
        assert_eq!(device.read(&sums), Ok(expected));
        let (whole, prime) =
            device.fuse(len).run(|row| (row.get(&a) - row.get(&b), [-row.get(&b)])).unwrap();
        assert!(whole.to_vec().unwrap().into_iter().eq(es.iter().zip(&fs).map(|(&x, &y)| x - y)));
        assert!(prime[0].to_vec().unwrap().into_iter().eq(fs.iter().map(|y| -y)));
    }
}

#[test]
fn a_sum_may_have_more_rows_than_the_device_has_room_for() {
    let device = Device::builder().memory_limit(256 << 10).gpu().unwrap();
    let xs = device.upload(&[1, 2].map(F::from)).unwrap();
    let sum = |rows| device.fuse(rows).sum(|row| row.get(xs.input().periodic()))?.read();
    assert_eq!(sum(1 << 18), Ok(F::from(3 << 17)));
    assert_refused(sum(usize::MAX), "rows in a browser");
}

#[test]
fn more_sums_than_one_kernel_holds() {
    let xs = random::<F>(700, 1);
    let expected: Vec<F> = (1..=70).map(|power| xs.iter().map(|x| x.pow(&[power])).sum()).collect();
    let device = devices().pop().unwrap();
    let column = device.upload(&xs).unwrap();
    let sums = device.fuse(700).sum(|row| {
        std::iter::successors(Some(row.get(&column)), |&x| Some(x * row.get(&column)))
            .take(70)
            .collect::<Vec<_>>()
    });
    assert_eq!(device.read(&sums.unwrap()), Ok(expected));
}

#[test]
fn binding_every_variable_evaluates_the_polynomial() {
    for (device, bits) in
        devices().into_iter().flat_map(|device| [0, 1, 13].map(|bits| (device, bits)))
    {
        let (fs, point) = (random::<F>(1 << bits, 1), random_extension::<E>(bits, 2));
        let eq: Vec<E> = (0..1usize << bits)
            .map(|row| {
                (0..bits)
                    .map(|j| if (row >> j) & 1 == 1 { point[j] } else { E::ONE - point[j] })
                    .product()
            })
            .collect();
        assert_same(&device.eq_table(&point).unwrap().to_vec().unwrap(), &eq, device.info());
        let (value, column) = (
            eq.iter().zip(&fs).map(|(&weight, &x)| weight * x).sum::<E>(),
            device.upload(&fs).unwrap(),
        );
        let lifted = || column.lift::<E>().unwrap();
        let low = point.iter().fold(lifted(), |table, r| table.bind_low(r).unwrap());
        let high = point.iter().rfold(lifted(), |table, r| table.bind_high(r).unwrap());
        let direct = [
            lifted().evaluate_multilinear(&point).unwrap(),
            column.evaluate_multilinear_lifted(&point).unwrap(),
        ];
        assert_eq!(
            device.read(&([&low, &high], direct)),
            Ok(([vec![value], vec![value]], [value; 2]))
        );
        assert_refused(low.bind_low(E::ONE), "pairs of rows");
        assert_refused(low.evaluate_multilinear(&[E::ONE]), "each bit");
    }
    assert_refused(CPU.eq_table(&[F::ONE; 200]), "over the limit");
}
