//! Matrices, and the operations that only move elements.

use std::fmt::Debug;

use gpu_field::Error;
use gpu_field::fields::{BabyBear, Stark252};
use gpu_field::prelude::*;

use crate::support::{
    CPU, LAYOUTS, WIDE, WIDE_SPLIT, all_devices, assert_same, laid_out, ordered, random,
};

fn random_columns<const N: usize>(height: usize, width: usize) -> Vec<Vec<[u32; N]>> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..width).map(|_| (0..height).map(|_| [(); N].map(|()| rng.u32(..))).collect()).collect()
}

fn check_rearrangements<T: Element + PartialEq + Debug>(columns: &[Vec<T>]) {
    let (height, width) = (columns[0].len(), columns.len());
    for (device, layout) in
        all_devices().into_iter().flat_map(|device| LAYOUTS.map(|layout| (device, layout)))
    {
        let context = format!("{height} rows of {width}, {layout:?}, on {device:?}");
        let elements = laid_out(columns, layout);
        let mut matrix = device.upload_matrix(&elements, width, layout).unwrap();
        assert_eq!(
            (matrix.height(), matrix.width(), matrix.layout(), matrix.device()),
            (height, width, layout, device)
        );
        for other in LAYOUTS {
            assert_same(
                &matrix.to_layout(other).unwrap().to_vec().unwrap(),
                &laid_out(columns, other),
                &context,
            );
        }
        for other in LAYOUTS {
            let (above, below) = (height / 2 + 1, 3);
            let mut taller = device.zero_matrix(above + height + below, width, other).unwrap();
            taller.set_rows(above, &matrix).unwrap();
            let zeros = |len| device.zeros::<T>(len).unwrap().to_vec().unwrap();
            let (above, below) = (zeros(above), zeros(below));
            let padded: Vec<Vec<T>> =
                columns.iter().map(|column| [&above[..], column, &below].concat()).collect();
            assert_same(&taller.to_vec().unwrap(), &laid_out(&padded, other), &context);
        }
        let (rows, some) = (laid_out(columns, Layout::RowMajor), width / 3..width - width / 4);
        let part = device.upload_columns(&rows, width, some.clone()).unwrap();
        assert_same(
            &part.to_vec().unwrap(),
            &laid_out(&columns[some.clone()], Layout::RowMajor),
            &context,
        );
        let mut changed = matrix.try_clone().unwrap();
        changed.set_columns(0, &part).unwrap();
        let expected = [&columns[some.clone()], &columns[some.len()..]].concat();
        assert_same(&changed.to_vec().unwrap(), &laid_out(&expected, layout), &context);
        for index in [0, width / 2, width - 1] {
            assert_same(
                &matrix.column(index).unwrap().to_vec().unwrap(),
                &columns[index],
                &context,
            );
        }
        let uploads: Vec<Column<T>> =
            columns.iter().map(|column| device.upload(column).unwrap()).collect();
        let mut read = laid_out(columns, Layout::ColumnMajor);
        Matrix::from_columns(&uploads, layout)
            .unwrap()
            .try_clone()
            .unwrap()
            .read_into(&mut read)
            .unwrap();
        assert_same(&read, &elements, &context);

        let mut flat = matrix.take_flat().unwrap();
        assert_same(&flat.to_vec().unwrap(), &elements, &context);
        let again = flat.take_matrix(width, layout).unwrap();
        assert_same(
            &again.column(width - 1).unwrap().to_vec().unwrap(),
            &columns[width - 1],
            &context,
        );
        assert_eq!((matrix.height(), matrix.to_vec().unwrap().len(), flat.len()), (0, 0, 0));
    }
}

#[test]
fn layouts_columns_and_flat_forms_agree() {
    for (height, width) in
        [(0, 3), (1, 1), (1, 70), (5, 3), (5000, 7), (16_384, 2), (40_001, 3), (130, 300)]
    {
        check_rearrangements(&random_columns::<1>(height, width));
    }
    check_rearrangements(&random_columns::<3>(4500, 5));
    check_rearrangements(&random_columns::<8>(2100, 9));
}

#[test]
fn flattening_copies_only_where_the_buffers_differ() {
    let device = Device::builder().max_binding_size(64 << 10).memory_limit(1 << 20).gpu().unwrap();
    let words: Vec<u32> = (0..3 << 16).collect();
    let mut flat = device.upload(&words).unwrap();
    for (width, layout) in
        [(4, Layout::RowMajor), (3, Layout::ColumnMajor), (96, Layout::ColumnMajor)]
    {
        flat = flat.take_matrix(width, layout).unwrap().take_flat().unwrap();
    }
    assert!(matches!(flat.take_matrix(3, Layout::RowMajor), Err(Error::MemoryLimit { .. })));
    assert!(matches!(flat.take_matrix(5, Layout::RowMajor), Err(Error::BadWidth { width: 5, .. })));
    assert_same(&flat.to_vec().unwrap(), &words, "after two refusals");
}

#[test]
fn elementwise_operations_match_the_host() {
    let [xs, ys] = [1, 2].map(|seed| random::<BabyBear>(7 * 5001, seed));
    let k = ys[0];
    let expected: Vec<BabyBear> =
        xs.iter().zip(&ys).map(|(&x, &y)| -((x + y) * y - x).square() / y * k).collect();
    let twisted: Vec<BabyBear> = expected.iter().map(|x| x.pow(&[3]).inverse().unwrap()).collect();
    for (device, layout) in
        all_devices().into_iter().flat_map(|device| LAYOUTS.map(|layout| (device, layout)))
    {
        let run = || {
            let (mut x, y) =
                (device.upload_matrix(&xs, 7, layout)?, device.upload_matrix(&ys, 7, layout)?);
            let plain = x.add(&y)?.mul(&y)?.sub(&x)?.square()?.neg()?.div(&y)?.scale(k)?;
            let original = x.try_clone()?;
            x.add_assign(&y)?;
            x.mul_assign(&y)?;
            x.sub_assign(&original)?;
            x = x.square()?;
            x.neg_assign()?;
            x.scale_assign(k)?;
            x.div_assign(&y)?;
            Ok::<_, Error>([plain.to_vec()?, x.to_vec()?, x.pow(&[3])?.inverse()?.to_vec()?])
        };
        assert!(run().unwrap() == [&expected[..], &expected, &twisted], "{layout:?} on {device:?}");
    }
}

fn check_reversal<T: Element + PartialEq + Debug>(device: &Device, columns: &[Vec<T>]) {
    let context = format!(
        "{} rows of {} of {} bytes on {device:?}",
        columns[0].len(),
        columns.len(),
        size_of::<T>()
    );
    let reversed: Vec<Vec<T>> =
        columns.iter().map(|column| ordered(column, Order::BitReversed)).collect();
    let mut column = device.upload(&columns[0]).unwrap();
    column.bit_reverse().unwrap();
    assert_same(&column.to_vec().unwrap(), &reversed[0], &context);
    for layout in LAYOUTS {
        let mut matrix =
            device.upload_matrix(&laid_out(columns, layout), columns.len(), layout).unwrap();
        matrix.bit_reverse().unwrap();
        assert_same(
            &matrix.to_vec().unwrap(),
            &laid_out(&reversed, layout),
            format_args!("{layout:?}, {context}"),
        );
    }
}

#[test]
fn bit_reversal_of_any_element_at_every_size() {
    // Its buffers hold so few rows that their own order is reversed too.
    let tiny = Device::builder().max_binding_size(4 << 10).gpu().unwrap();
    for device in all_devices().into_iter().chain([&tiny]) {
        for bits in 0..=17 {
            check_reversal(device, &random_columns::<1>(1 << bits, 3));
        }
        for bits in 0..=13 {
            check_reversal(device, &random_columns::<2>(1 << bits, 2));
            check_reversal(device, &random_columns::<7>(1 << bits, 1));
            check_reversal(device, &random_columns::<8>(1 << bits, 5));
            check_reversal(device, &[random::<Stark252>(1 << bits, 1)]);
        }
        check_reversal(device, &random_columns::<1>(32, 1001));
    }
}

#[test]
fn bad_shapes_are_refused_by_name() {
    for device in [&*CPU, &*WIDE] {
        for width in [0, 4] {
            assert!(matches!(
                device.upload_matrix(&[1u32; 6], width, Layout::RowMajor),
                Err(Error::BadWidth { len: 6, .. })
            ));
        }
        let xs = random::<BabyBear>(6, 1);
        let mut matrix = device.upload_matrix(&xs, 2, Layout::RowMajor).unwrap();
        let wider = device.upload_matrix(&xs, 3, Layout::RowMajor).unwrap();
        assert!(matches!(matrix.add_assign(&wider), Err(Error::ShapeMismatch { .. })));
        let by_columns = device.upload_matrix(&xs, 2, Layout::ColumnMajor).unwrap();
        let error = matrix.add_assign(&by_columns).unwrap_err();
        assert!(format!("{error:?}").contains("`to_layout`"));
        assert!(matches!(matrix.set_rows(0, &wider), Err(Error::LengthMismatch { .. })));
        assert!(matches!(matrix.set_columns(0, &wider), Err(Error::LengthMismatch { .. })));
        assert!(matches!(device.upload_columns(&xs, 3, 1..4), Err(Error::BadRange { len: 3, .. })));
        assert!(matches!(device.upload_columns(&xs, 3, 1..1), Err(Error::BadWidth { .. })));
        for first in [1, usize::MAX] {
            assert!(matches!(
                matrix.set_columns(first, &by_columns),
                Err(Error::BadRange { len: 2, .. })
            ));
            assert!(matches!(
                matrix.set_rows(first, &by_columns),
                Err(Error::BadRange { len: 3, .. })
            ));
        }
        assert!(matches!(
            device.zero_matrix::<u32>(3, 0, Layout::RowMajor),
            Err(Error::BadWidth { .. })
        ));
        assert!(matches!(matrix.column(2), Err(Error::NoSuchColumn { index: 2, width: 2, .. })));
        assert!(matches!(matrix.bit_reverse(), Err(Error::NotPowerOfTwo { value: 3, .. })));
        assert_eq!(matrix.to_vec().unwrap(), xs);

        let [long, short, mut empty] = [6, 5, 0].map(|len| device.upload(&xs[..len]).unwrap());
        assert!(matches!(empty.bit_reverse(), Err(Error::NotPowerOfTwo { value: 0, .. })));
        assert!(matches!(
            Matrix::from_columns([&long, &short], Layout::RowMajor),
            Err(Error::LengthMismatch { .. })
        ));
        assert!(matches!(
            Matrix::<u32>::from_columns([], Layout::RowMajor),
            Err(Error::Empty { .. })
        ));
    }
    let wide = WIDE_SPLIT.upload_matrix(&[0u32; 16_385], 16_385, Layout::ColumnMajor).unwrap();
    assert!(matches!(
        wide.to_layout(Layout::RowMajor),
        Err(Error::ExceedsBinding { what: "a row", bytes: 65_540, .. })
    ));
}
