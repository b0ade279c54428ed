//! The helpers that only move elements.

use std::fmt::Debug;
use std::ops::Range;

use fastrand::Rng;
use gpu_field::prelude::*;

use crate::support::{
    CPU, LAYOUTS, SMALL_BINDING, WIDE, all_devices, assert_refused, assert_same, laid_out,
};

fn ranges(len: usize) -> [Range<usize>; 5] {
    [0..len, len..len, len / 2..len, len / 7..len - len / 5, len / 3..len.min(len / 3 + 1)]
}

/// With repeats, and more of them than there are rows.
fn indices(len: usize) -> Vec<usize> {
    let mut rng = Rng::with_seed(1);
    (0..len + len / 2).map(|_| rng.usize(..len)).collect()
}

/// A short list reaches the kernel as parameters, 512 rows at a time, and a longer one as an upload.
#[test]
fn gathers_around_the_limits_of_a_short_list() {
    let xs: Vec<u32> = (0..5000).map(|i| i * i).collect();
    for (device, len) in all_devices()
        .into_iter()
        .flat_map(|device| [511, 512, 513, 2048, 2049].map(|len| (device, len)))
    {
        let indices = &indices(xs.len())[..len];
        let found = device.upload(&xs).unwrap().gather(indices).unwrap().to_vec().unwrap();
        assert_same(
            &found,
            &indices.iter().map(|&index| xs[index]).collect::<Vec<_>>(),
            device.info(),
        );
    }
}

fn check_column<T: Element + PartialEq + Debug>(make: impl Fn(&mut Rng) -> T) {
    let (capacity, mut rng) = (1 << (SMALL_BINDING / size_of::<T>()).ilog2(), Rng::with_seed(2));
    for len in [0, 1, 2, 7, capacity, capacity + 1, 4 * capacity + 6] {
        let xs: Vec<T> = (0..len).map(|_| make(&mut rng)).collect();
        for device in all_devices() {
            let check = |name, found: &Column<T>, expected: &[T]| {
                assert_same(
                    &found.to_vec().unwrap(),
                    expected,
                    format_args!("{name} of {len} on {device:?}"),
                );
            };
            let (column, indices) = (device.upload(&xs).unwrap(), indices(len));
            for range in ranges(len) {
                check("a slice", &column.slice(range.clone()).unwrap(), &xs[range]);
            }
            for new_len in [0, len / 2, 2 * len + 1] {
                let mut resized = xs.clone();
                resized.resize(new_len, CPU.zeros(1).unwrap().to_vec().unwrap()[0]);
                check("a resized copy", &column.resized(new_len).unwrap(), &resized);
            }
            let gathered: Vec<T> = indices.iter().map(|&index| xs[index]).collect();
            check("a gather", &column.gather(&indices).unwrap(), &gathered);
            let [even, odd] = column.even_odd().unwrap();
            let half = |parity| xs.iter().copied().skip(parity).step_by(2).collect::<Vec<T>>();
            check("the even half", &even, &half(0));
            check("the odd half", &odd, &half(1));
            check("the interleaving", &even.interleave(&odd).unwrap(), &xs);
            for &index in indices.iter().take(2) {
                assert_eq!(column.value(index).unwrap().read(), Ok(xs[index]));
            }
        }
    }
}

#[test]
fn columns_of_any_element() {
    check_column(|rng| rng.u32(..));
    check_column(|rng| [(); 3].map(|()| rng.u32(..)));
    check_column(|rng| [(); 4].map(|()| rng.u64(..)));
}

#[test]
fn rows_of_matrices() {
    let mut rng = Rng::with_seed(3);
    for (height, width) in [(1, 1), (5, 3), (700, 41), (20_001, 2), (3, 5000)] {
        let columns: Vec<Vec<u64>> =
            (0..width).map(|_| (0..height).map(|_| rng.u64(..)).collect()).collect();
        for (device, layout) in
            all_devices().into_iter().flat_map(|device| LAYOUTS.map(|layout| (device, layout)))
        {
            let matrix = device.upload_matrix(&laid_out(&columns, layout), width, layout).unwrap();
            let check = |found: Matrix<u64>, rows: &[usize]| {
                let picked: Vec<Vec<u64>> = columns
                    .iter()
                    .map(|column| rows.iter().map(|&row| *column.get(row).unwrap_or(&0)).collect())
                    .collect();
                assert_eq!(
                    (found.height(), found.width(), found.layout()),
                    (rows.len(), width, layout)
                );
                assert_same(
                    &found.to_vec().unwrap(),
                    &laid_out(&picked, layout),
                    format_args!("{matrix:?}"),
                );
            };
            for height in [height / 2, height + 3] {
                check(matrix.resized(height).unwrap(), &Vec::from_iter(0..height));
            }
            for range in ranges(height) {
                check(matrix.slice(range.clone()).unwrap(), &range.collect::<Vec<_>>());
            }
            for rows in [indices(height), vec![height - 1], vec![]] {
                check(matrix.gather(&rows).unwrap(), &rows);
            }
        }
    }
}

#[test]
fn what_is_past_the_end_is_refused() {
    for device in [&CPU, &WIDE] {
        let column = device.upload(&[1u32, 2, 3, 4]).unwrap();
        let matrix = device.upload_matrix(&[1u32, 2, 3, 4], 2, Layout::RowMajor).unwrap();
        let (three, two) = (3, 2);
        assert_refused(column.slice(2..5), "2..5 does not lie within 0..4");
        assert_refused(column.slice(three..two), "3..2");
        assert_refused(column.slice(..=usize::MAX), "within 0..4");
        assert_refused(column.value(4), "no index 4 in data of 4 rows");
        assert_refused(column.gather(&[0, 9]), "no index 9 in data of 4 rows");
        assert_refused(matrix.slice(3..), "within 0..2");
        assert_refused(matrix.gather(&[2]), "no index 2 in data of 2 rows");
        assert_refused(column.interleave(&column.slice(2..).unwrap()), "expected 4, found 2");
        assert_refused(column.slice(1..).unwrap().interleave(&column), "expected 3, found 4");
        assert_refused(column.interleave(&Device::cpu().zeros(4).unwrap()), "two devices");
    }
}
