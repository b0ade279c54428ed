//! Many columns at once, padding, and extension.

use gpu_field::fields::{BabyBear, BabyBear4};
use gpu_field::prelude::*;
use gpu_field_oracles::{Oracle, baby_bear, bn254, from_plonky3, goldilocks, naive, to_plonky3};
use p3_dft::{Radix2Dit, TwoAdicSubgroupDft};
use p3_matrix::Matrix as _;
use p3_matrix::dense::RowMajorMatrix;

use super::ORDERS;
use crate::support::{
    CPU, LARGE_TILES, LAYOUTS, PORTABLE, PORTABLE_SPLIT, WIDE, WIDE_SPLIT, all_devices,
    assert_refused, assert_same, is_thorough, laid_out, ordered, random,
};

type P3BabyBear = p3_baby_bear::BabyBear;

struct Batch {
    n: usize,
    height: usize,
    width: usize,
}

fn check<F: PrimeField>(
    oracle: Oracle<F>,
    devices: &[&Device],
    Batch { n, height, width }: Batch,
    orders: [Order; 2],
) {
    let columns: Vec<Vec<F>> =
        random(height * width, 1).chunks(height).map(<[F]>::to_vec).collect();
    let side = |of: &dyn Fn(&[F]) -> Vec<F>| -> Vec<Vec<F>> {
        columns.iter().map(|column| [&of(&column[..n]), &column[n..]].concat()).collect()
    };
    let coefficients = side(&|top| ordered(top, orders[0]));
    let evaluations = side(&|top| ordered(&oracle(top, F::GENERATOR), orders[1]));
    let ntt = Ntt::new(n)
        .unwrap()
        .coset(F::GENERATOR)
        .coefficients(orders[0])
        .evaluations(orders[1])
        .ignore_padding();
    for (device, layout) in devices.iter().flat_map(|device| LAYOUTS.map(|layout| (device, layout)))
    {
        let context = format!("{height} rows of {width}, {layout:?}, {ntt:?} on {device:?}");
        let mut matrix =
            device.upload_matrix(&laid_out(&coefficients, layout), width, layout).unwrap();
        ntt.forward(&mut matrix).unwrap();
        assert_same(
            &matrix.to_vec().unwrap(),
            &laid_out(&evaluations, layout),
            format_args!("forward, {context}"),
        );
        ntt.inverse(&mut matrix).unwrap();
        assert_same(
            &matrix.to_vec().unwrap(),
            &laid_out(&coefficients, layout),
            format_args!("inverse, {context}"),
        );
    }
}

#[test]
fn matrices_with_and_without_padding() {
    let shapes = [
        (1, 3, 2),
        (8, 8, 100),
        (16, 19, 5),
        (256, 1024, 17),
        (1 << 13, 1 << 13, 4),
        (1 << 10, 20_000, 2),
        (1 << 15, (1 << 16) + 1, 3),
    ];
    let gpus = [&*WIDE, &*PORTABLE_SPLIT];
    for (turn, (n, height, width)) in shapes.into_iter().enumerate() {
        let gpus = if is_thorough() { &gpus[..] } else { &gpus[1 - turn % 2..][..1] };
        let orders = ORDERS[turn % ORDERS.len()];
        check(baby_bear, &[&[&*CPU], gpus].concat(), Batch { n, height, width }, orders);
    }
    let batch = Batch { n: 1 << 12, height: 4099, width: 6 };
    check(goldilocks, &[&WIDE_SPLIT], batch, ORDERS[2]);
    let batch = Batch { n: 1 << 10, height: 1 << 11, width: 3 };
    check(bn254, &[&CPU, &WIDE_SPLIT], batch, ORDERS[3]);
}

#[test]
fn matrices_on_large_tiles() {
    let shapes = [(2, 2, 4), (1 << 7, 130, 12), (1 << 11, 2052, 20)];
    for ((n, height, width), orders) in shapes.into_iter().zip(ORDERS.into_iter().rev()) {
        check(baby_bear, &[&LARGE_TILES], Batch { n, height, width }, orders);
    }
}

#[test]
fn very_many_columns_of_two() {
    check::<BabyBear>(naive, &[&CPU, &WIDE], Batch { n: 2, height: 2, width: 65_537 }, ORDERS[2]);
}

#[test]
fn three_very_tall_columns() {
    let n = if is_thorough() { 1 << 22 } else { 1 << 19 };
    check(baby_bear, &[&WIDE], Batch { n, height: n, width: 3 }, ORDERS[1]);
}

#[test]
fn extension_equals_plonky3s() {
    let shift = BabyBear::GENERATOR;
    for (n, blowup, order) in [
        (1, 4usize, Order::Natural),
        (64, 1, Order::BitReversed),
        (1 << 12, 8, Order::BitReversed),
        (32, 2, Order::Natural),
    ] {
        let columns: Vec<Vec<BabyBear>> = (0..3).map(|seed| random(n + 5, seed)).collect();
        let rows = RowMajorMatrix::new(
            to_plonky3::<_, P3BabyBear>(&laid_out(&columns, Layout::RowMajor)[..3 * n]),
            3,
        );
        let extension = Radix2Dit::default().coset_lde_batch(
            rows,
            blowup.ilog2() as usize,
            to_plonky3(&[shift])[0],
        );
        let extension =
            from_plonky3::<BabyBear, _>(&extension.to_row_major_matrix().transpose().values);
        let expected: Vec<Vec<BabyBear>> =
            extension.chunks(n * blowup).map(|column| ordered(column, order)).collect();

        // The order of the coefficients has no bearing on an extension.
        let ntt = Ntt::new(n).unwrap().coefficients(Order::BitReversed);
        let coset = Ntt::new(n * blowup).unwrap().coset(shift).evaluations(order);
        for device in all_devices() {
            let column = device.upload(&columns[0][..n]).unwrap();
            assert_same(
                &ntt.extend_to(&column, &coset).unwrap().to_vec().unwrap(),
                &expected[0],
                format_args!("{n} on {device:?}"),
            );
            assert_same(&column.to_vec().unwrap(), &columns[0][..n], "the input");
        }
        for (device, layout) in [&*CPU, &*WIDE_SPLIT]
            .into_iter()
            .flat_map(|device| LAYOUTS.map(|layout| (device, layout)))
        {
            let padded = device.upload_matrix(&laid_out(&columns, layout), 3, layout).unwrap();
            let wide = ntt.clone().ignore_padding().extend_to(&padded, &coset).unwrap();
            assert_eq!((wide.height(), wide.width(), wide.layout()), (n * blowup, 3, layout));
            assert_same(
                &wide.to_vec().unwrap(),
                &laid_out(&expected, layout),
                format_args!("{n}, {layout:?}, on {device:?}"),
            );
        }
    }
}

/// Long enough for its two transforms to share a pass.
struct Extension {
    bits: u32,
    blowup_bits: u32,
    width: usize,
    layout: Layout,
    orders: [Order; 2],
}

fn check_joined<F: PrimeField>(oracle: Oracle<F>, device: &Device, extension: Extension) {
    let Extension { bits, blowup_bits, width, layout, orders } = extension;
    let (sizes, shifts) = ([1 << bits, 1 << (bits + blowup_bits)], [F::from(5), F::GENERATOR]);
    let polynomials = random::<F>(width << bits, 1);
    let [values, expected] = [0, 1].map(|side| {
        let of = |coefficients: &[F]| {
            let padded = [coefficients, &vec![F::ZERO; sizes[side] - sizes[0]]].concat();
            ordered(&oracle(&padded, shifts[side]), orders[side])
        };
        laid_out(&polynomials.chunks(sizes[0]).map(of).collect::<Vec<_>>(), layout)
    });
    let [from, to] = [0, 1]
        .map(|side| Ntt::new(sizes[side]).unwrap().coset(shifts[side]).evaluations(orders[side]));
    // The extension may get this buffer, and must not mind what it holds.
    drop(device.upload(&vec![u32::MAX; size_of_val(&expected[..]) / 4]).unwrap());
    let extension =
        from.extend_to(&device.upload_matrix(&values, width, layout).unwrap(), &to).unwrap();
    assert_same(
        &extension.to_vec().unwrap(),
        &expected,
        format_args!("{from:?} to {to:?}, {layout:?}, on {device:?}"),
    );
}

#[test]
fn long_extensions_equal_plonky3s() {
    let (checking, verifying) =
        (Device::gpu().unwrap(), Device::builder().verify(true).gpu().unwrap());
    let devices = [&checking, &verifying, &LARGE_TILES, &PORTABLE];
    let shapes = [
        (13, 1, 3),
        (13, 0, 5),
        (14, 1, 4),
        (13, 2, 2),
        (20, 1, 4),
        (18, 1, 16),
        (21, 2, 1),
        (22, 1, 2),
    ];
    for (turn, (bits, blowup_bits, width)) in
        shapes.into_iter().enumerate().take(if is_thorough() { 8 } else { 3 })
    {
        let extension = |turn: usize| Extension {
            bits,
            blowup_bits,
            width,
            layout: LAYOUTS[turn % 2],
            orders: ORDERS[turn % 4],
        };
        let device = devices[turn % 4];
        check_joined(baby_bear, device, extension(turn));
        if is_thorough() || turn == 0 {
            check_joined(goldilocks, device, extension(turn + 1));
        }
    }
}

/// The CPU back end, which the other tests hold against oracles, runs two whole transforms.
#[test]
fn long_extensions_of_other_elements_and_across_buffers() {
    #[gpu_field(modulus = "2^64 - 2^40 + 1")]
    struct TwoWords;

    fn check<F: Field<PrimeSubfield: PrimeField>>(
        device: &Device,
        values: &[F],
        width: usize,
        layout: Layout,
    ) {
        let shift = <F::PrimeSubfield as PrimeField>::GENERATOR;
        let (from, to) = (Ntt::new(1 << 13).unwrap(), Ntt::new(1 << 15).unwrap().coset(shift));
        let [found, expected] = [device, &CPU].map(|device| {
            let matrix = device.upload_matrix(values, width, layout).unwrap();
            from.extend_to(&matrix, &to).unwrap().to_vec().unwrap()
        });
        assert_same(&found, &expected, format_args!("{layout:?} on {device:?}"));
    }
    let device = Device::builder().max_binding_size(1 << 19).gpu().unwrap();
    check(&device, &random::<TwoWords>(3 << 13, 1), 3, Layout::ColumnMajor);
    let coordinates = random::<BabyBear>(4 << 13, 1);
    let values: Vec<_> =
        coordinates.chunks(4).map(|x| BabyBear4::from_coefficients(x).unwrap()).collect();
    check(&device, &values, 1, Layout::RowMajor);
}

#[test]
fn an_extension_takes_its_rows_in_bands() {
    for (n, device) in [(64, &*CPU), (64, &WIDE_SPLIT), (1 << 13, &WIDE)] {
        let columns: Vec<Vec<BabyBear>> = (0..3).map(|seed| random(n, seed)).collect();
        let side = |len: usize| -> Vec<Vec<BabyBear>> {
            let padded = |column: &Vec<_>| [&column[..], &vec![BabyBear::ZERO; len - n]].concat();
            columns.iter().map(|column| baby_bear(&padded(column), BabyBear::ONE)).collect()
        };
        let (values, from, to) = (side(n), Ntt::new(n).unwrap(), Ntt::new(2 * n).unwrap());
        let band = |rows: std::ops::Range<usize>, width: usize| {
            let (layout, part) = (
                LAYOUTS[rows.start % 2],
                values[..width].iter().map(|column| column[rows.clone()].to_vec()),
            );
            device.upload_matrix(&laid_out(&part.collect::<Vec<_>>(), layout), width, layout)
        };
        let extension =
            from.extend_bands([band(0..7, 3), band(7..n - 1, 3), band(n - 1..n, 3)], &to).unwrap();
        assert_same(
            &extension.to_vec().unwrap(),
            &side(2 * n).concat(),
            format_args!("{n} on {device:?}"),
        );

        assert_refused(from.extend_bands([band(1..n, 3)], &to), &format!("{}", n - 1));
        assert_refused(
            from.extend_bands([band(0..n, 3), band(0..1, 3)], &to),
            &format!("{}", n + 1),
        );
        assert_refused(
            from.extend_bands([band(0..7, 3), band(7..n, 2)], &to),
            "as long as the old",
        );
        assert_refused(from.extend_bands([(); 0].map(|()| band(0..n, 3)), &to), "bands");
    }
}
