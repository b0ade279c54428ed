//! Where inputs come from: matrices, rotations, prefixes, periods and powers, in both orders.

use gpu_field::fields::{BabyBear, Bn254Fr};
use gpu_field::prelude::*;

use crate::support::{
    CPU, LAYOUTS, PORTABLE_SPLIT, SMALL_BINDING, WIDE, all_devices, assert_refused, assert_same,
    laid_out, ordered, random,
};

fn check<F: PrimeField>(device: &Device, rows: usize, order: Order, periods: &[usize]) {
    let upload = |natural: &[F]| device.upload(&ordered(natural, order)).unwrap();
    let check = |result: Column<F>, what: String, expected: &dyn Fn(usize) -> F| {
        let expected = ordered(&(0..rows).map(expected).collect::<Vec<F>>(), order);
        let context = format_args!("{what} in {rows} rows, {order:?}, on {device:?}");
        assert_same(&result.to_vec().unwrap(), &expected, context);
    };
    let at = |natural: &[F], row: usize, rotation: isize| {
        natural[(row as isize + rotation).rem_euclid(natural.len() as isize) as usize]
    };
    let fuse = device.fuse(rows).order(order);
    let rotations = [0, 1, -1, 4, rows as isize / 2 + 5, -3 * rows as isize - 77];

    let columns: Vec<Vec<F>> = (0..3).map(|seed| random(rows, seed)).collect();
    let stored: Vec<Vec<F>> = columns.iter().map(|column| ordered(column, order)).collect();
    let padded: Vec<Vec<F>> =
        stored.iter().map(|column| [&column[..], &random(rows / 2 + 9, 9)].concat()).collect();
    for layout in LAYOUTS {
        let matrix = device.upload_matrix(&laid_out(&stored, layout), 3, layout).unwrap();
        let taller = device.upload_matrix(&laid_out(&padded, layout), 3, layout).unwrap();
        for rotation in rotations {
            let result = fuse.run(|row| {
                let here: Expr<F> = matrix.inputs().map(|input| row.get(input)).sum();
                row.get(matrix.input(2).rotated(rotation)) * row.get(matrix.input(0).next())
                    + row.get(taller.input(1).prefix().rotated(rotation))
                    - here
            });
            check(result.unwrap(), format!("{layout:?} rotated by {rotation}"), &|r| {
                at(&columns[2], r, rotation) * at(&columns[0], r, 1) + at(&columns[1], r, rotation)
                    - columns.iter().map(|column| column[r]).sum()
            });
        }
    }

    for &period in periods.iter().filter(|&&period| period <= rows) {
        let cycle = random::<F>(period, 5);
        let column = upload(&cycle);
        for rotation in rotations {
            let result = fuse.run(|row| row.get(column.input().periodic().rotated(rotation)));
            check(result.unwrap(), format!("period {period} rotated by {rotation}"), &|r| {
                at(&cycle, r, rotation)
            });
        }
    }

    let (base, column) = (columns[0][0], upload(&columns[1]));
    let total = column.sum().unwrap();
    let [points, shares] =
        fuse.run(|row| [row.powers(base), row.powers(&total) * row.get(&column) - &total]).unwrap();
    let total: F = columns[1].iter().sum();
    check(points, "powers".to_owned(), &|r| base.pow(&[r as u64]));
    check(shares, "a value".to_owned(), &|r| total.pow(&[r as u64]) * columns[1][r] - total);
}

#[test]
fn natural_order() {
    let capacity = SMALL_BINDING / 4;
    for device in all_devices() {
        for rows in [1, 2, 1001, 2 * capacity + 3] {
            check::<BabyBear>(device, rows, Order::Natural, &[1, 3, 8, 1001, capacity + 7]);
        }
    }
}

#[test]
fn bit_reversed_order() {
    let capacity = SMALL_BINDING / 4;
    for device in all_devices() {
        for rows in [1, 2, 512, 4 * capacity] {
            check::<BabyBear>(device, rows, Order::BitReversed, &[1, 2, 8, 512, 2 * capacity]);
        }
    }
}

#[test]
fn a_wide_field_across_buffers() {
    let capacity = SMALL_BINDING / 32;
    check::<Bn254Fr>(&PORTABLE_SPLIT, 2 * capacity, Order::BitReversed, &[4]);
}

#[test]
fn more_inputs_and_outputs_than_a_kernel_binds() {
    let (count, rows) = (60, SMALL_BINDING / 4 + 5);
    let columns: Vec<Vec<BabyBear>> = (0..count).map(|seed| random(rows, seed as u64)).collect();
    for device in [&CPU, &WIDE, &PORTABLE_SPLIT] {
        let inputs: Vec<_> = columns.iter().map(|column| device.upload(column).unwrap()).collect();
        let results = device.fuse(rows).run(|row| {
            let squares: Vec<_> = inputs.iter().map(|input| row.get(input).square()).collect();
            let total: Expr<_> = squares.iter().copied().sum();
            squares.iter().map(|&square| total - square).collect::<Vec<_>>()
        });
        let totals: Vec<BabyBear> =
            (0..rows).map(|r| columns.iter().map(|column| column[r].square()).sum()).collect();
        let results = results.unwrap();
        assert_eq!(results.len(), count);
        for (result, column) in results.iter().zip(&columns) {
            let expected: Vec<_> =
                totals.iter().zip(column).map(|(total, x)| total - x * x).collect();
            assert_same(&result.to_vec().unwrap(), &expected, device.info());
        }
    }
}

#[test]
fn spills_make_do_with_the_memory_that_is_left() {
    let device = Device::builder().portable(true).memory_limit(1 << 20).gpu().unwrap();
    let xs = random::<BabyBear>(20_000, 1);
    let inputs: Vec<_> = (0..10).map(|_| device.upload(&xs).unwrap()).collect();
    let result = device.fuse(xs.len()).run(|row| {
        let doubles: Vec<_> = inputs.iter().map(|input| row.get(input).double()).collect();
        doubles.iter().copied().sum::<Expr<_>>() + doubles.iter().copied().product::<Expr<_>>()
    });
    let expected: Vec<_> =
        xs.iter().map(|x| x * BabyBear::from(20) + x.double().pow(&[10])).collect();
    assert_same(&result.unwrap().to_vec().unwrap(), &expected, "the spilled sum");
}

#[test]
fn bad_inputs_are_refused() {
    for device in [&CPU, &WIDE] {
        let [empty, three, four, eight] =
            [0, 3, 4, 8].map(|len| device.zeros::<BabyBear>(len).unwrap());
        let matrix = device.upload_matrix(&[BabyBear::ONE; 8], 2, Layout::RowMajor).unwrap();
        let foreign = Device::cpu().zeros::<BabyBear>(4).unwrap();
        let (fuse, reversed) = (device.fuse(4), device.fuse(4).order(Order::BitReversed));
        assert_refused(device.map([&four, &eight], |[a, b]| a + b), "expected 4, found 8");
        assert_refused(device.map([&four, &foreign], |[a, _]| a), "two devices");
        assert_refused(device.map([&four], |[a]| a + foreign.sum().unwrap()), "two devices");
        assert_refused(fuse.run(|row| row.powers(foreign.sum().unwrap())), "two devices");
        assert_refused(
            device.map::<BabyBear, _, 0>([], |[]| Expr::constant(BabyBear::ONE)),
            "empty",
        );
        assert_refused(fuse.run(|row| row.get(&eight)), "8 rows, and the expression 4");
        assert_refused(fuse.run(|row| row.get(three.input().prefix())), "3 rows");
        assert_refused(
            fuse.run(|row| row.get(eight.input().rotated(4).prefix())),
            "write `prefix()` first",
        );
        assert_refused(fuse.run(|row| row.get(eight.input().periodic())), "8 rows");
        assert_refused(fuse.run(|row| row.get(empty.input().periodic())), "0 rows");
        assert_refused(fuse.run(|row| row.get(matrix.input(2))), "no column 2");
        assert_refused(reversed.run(|row| row.get(three.input().periodic())), "power of two");
        assert_refused(
            device.fuse(3).order(Order::BitReversed).run(|row| row.get(&three)),
            "power of two",
        );
        assert_refused(device.fuse(usize::MAX).run(|_| Expr::constant(BabyBear::ONE)), "limit");
        assert_eq!(device.map([&empty], |[a]| a * a).unwrap().to_vec().unwrap(), []);
    }
}
