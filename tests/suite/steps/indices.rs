//! Indices that are on the device.

use fastrand::Rng;
use gpu_field::Error;
use gpu_field::fields::{BabyBear, BabyBear4, Bn254Fr, Goldilocks};
use gpu_field::prelude::*;

use super::{devices, random_extension};
use crate::support::{LAYOUTS, WIDE, assert_refused, assert_same, laid_out, random};

/// Half of them are one value.
fn indices(len: usize, bound: usize) -> Vec<u32> {
    let mut rng = Rng::with_seed(len as u64);
    (0..len).map(|_| if rng.bool() { bound as u32 - 1 } else { rng.u32(..bound as u32) }).collect()
}

#[test]
fn rows_are_gathered_across_buffers() {
    let (xs, list) = (random::<Bn254Fr>(5000, 1), indices(17_001, 5000));
    let columns: Vec<Vec<u32>> =
        (0..3).map(|column| (0..17_000).map(|row| 3 * row + column).collect()).collect();
    for device in devices() {
        let on_device = device.upload(&list).unwrap();
        let expected: Vec<_> = list.iter().map(|&i| xs[i as usize]).collect();
        assert_same(
            &device.upload(&xs).unwrap().gather_by(&on_device).unwrap().to_vec().unwrap(),
            &expected,
            device.info(),
        );
        for (layout, rows) in LAYOUTS
            .into_iter()
            .flat_map(|layout| [0, 9, 17_001].map(|len| (layout, indices(len, 17_000))))
        {
            let matrix = device.upload_matrix(&laid_out(&columns, layout), 3, layout).unwrap();
            let picked: Vec<Vec<u32>> = columns
                .iter()
                .map(|column| rows.iter().map(|&i| column[i as usize]).collect())
                .collect();
            assert_same(
                &matrix.gather_by(&device.upload(&rows).unwrap()).unwrap().to_vec().unwrap(),
                &laid_out(&picked, layout),
                device.info(),
            );
        }
    }
}

#[test]
fn counts_and_their_running_sums() {
    for (device, (len, bins)) in devices().into_iter().flat_map(|device| {
        [(0, 3), (1, 1), (40_003, 7), (40_003, 33_001)].map(|sizes| (device, sizes))
    }) {
        let (list, mut counts) = (indices(len, bins), vec![0u32; bins]);
        list.iter().for_each(|&index| counts[index as usize] += 1);
        let found = device.upload(&list).unwrap().histogram(bins).unwrap();
        assert_same(&found.to_vec().unwrap(), &counts, device.info());
        let mut ends = vec![0];
        counts.iter().for_each(|count| ends.push(ends[ends.len() - 1] + count));
        assert_same(&found.running_sum().unwrap().to_vec().unwrap(), &ends[1..], device.info());
        assert_same(
            &found.running_sum_exclusive().unwrap().to_vec().unwrap(),
            &ends[..bins],
            device.info(),
        );
        assert_eq!(found.sum().unwrap().read(), Ok(len as u32));
    }
}

#[test]
fn a_sum_of_counts_never_wraps() {
    for (device, len) in
        devices().into_iter().flat_map(|device| [2, 40_000].map(|len| (device, len)))
    {
        let mut counts = vec![0; len];
        (counts[0], counts[len - 1]) = (u32::MAX - 5, 5);
        assert_eq!(device.upload(&counts).unwrap().sum().unwrap().read(), Ok(u32::MAX));
        counts[0] += 1;
        let column = device.upload(&counts).unwrap();
        assert_eq!(column.sum().unwrap().read(), Err(Error::Overflow));
        assert_eq!(
            column.running_sum().unwrap().slice(..1).unwrap().to_vec(),
            Err(Error::Overflow)
        );
    }
}

#[test]
fn elements_are_summed_by_bin() {
    fn check<F: Field>(values: &[F], bins: usize) {
        let (list, mut sums) = (indices(values.len(), bins), vec![F::ZERO; bins]);
        values.iter().zip(&list).for_each(|(&x, &index)| sums[index as usize] += x);
        for device in devices() {
            let found = device
                .upload(values)
                .unwrap()
                .scatter_add(&device.upload(&list).unwrap(), bins)
                .unwrap();
            assert_same(&found.to_vec().unwrap(), &sums, device.info());
        }
    }
    check(&random::<Bn254Fr>(9000, 1), 4100);
    check(&[-Goldilocks::ONE; 9000], 3);
    check(&random_extension::<BabyBear4>(9000, 1), 5000);
    check::<Goldilocks>(&[], 2);
}

#[test]
fn an_index_out_of_range_is_an_error_at_the_read() {
    for device in devices() {
        let (xs, list) =
            (device.zeros::<Goldilocks>(3).unwrap(), device.upload(&[3u32, 9, 2]).unwrap());
        let message = "no index 9 in data of 3 rows";
        assert_refused(xs.gather_by(&list).unwrap().sum().unwrap().read(), message);
        assert_refused(list.histogram(3).unwrap().to_vec(), message);
        assert_refused(xs.scatter_add(&list, 3).unwrap().to_vec(), message);
        assert_refused(list.histogram(0), "is empty");
        assert_eq!(list.to_vec(), Ok(vec![3, 9, 2]));
    }
}

#[test]
fn a_sparse_product_takes_empty_repeating_and_long_rows() {
    let (mut rng, xs, coefficients) =
        (Rng::with_seed(1), random::<Bn254Fr>(2100, 1), random::<Bn254Fr>(999, 2));
    let mut row = |len| -> Vec<_> {
        (0..len).map(|_| (coefficients[rng.usize(..999)], rng.usize(..xs.len()))).collect()
    };
    let rows: Vec<_> = (0..2500).map(|i| row(if i == 700 { 5000 } else { i % 3 })).collect();
    let expected: Vec<Bn254Fr> =
        rows.iter().map(|row| row.iter().map(|&(k, column)| k * xs[column]).sum()).collect();
    for device in devices() {
        let (matrix, vector) =
            (device.upload_sparse(&rows, xs.len()).unwrap(), device.upload(&xs).unwrap());
        assert_same(&matrix.mul(&vector).unwrap().to_vec().unwrap(), &expected, device.info());
        assert_eq!(
            device.upload_sparse(&rows[..0], xs.len()).unwrap().mul(&vector).unwrap().to_vec(),
            Ok(vec![])
        );
        // Whole buffers of the results have no entry.
        let one_row = [&vec![vec![]; 2100][..], &rows[701..702], &vec![vec![]; 2100]].concat();
        let found = device.upload_sparse(&one_row, xs.len()).unwrap().mul(&vector).unwrap();
        let zeros = vec![Bn254Fr::ZERO; 2100];
        assert_same(
            &found.to_vec().unwrap(),
            &[&zeros[..], &expected[701..702], &zeros].concat(),
            device.info(),
        );
        assert_refused(matrix.mul(&vector.slice(1..).unwrap()), "the matrix's width");
        assert_refused(device.upload_sparse(&rows, 5), "no column");
    }
}

#[test]
fn a_sparse_row_of_a_million_entries() {
    let (xs, coefficients) = (random::<BabyBear>(1009, 1), random::<BabyBear>(997, 2));
    let row: Vec<_> = (0..1_000_000).map(|i| (coefficients[i % 997], i % 1009)).collect();
    let expected = row.iter().map(|&(k, column)| k * xs[column]).sum();
    let matrix = WIDE.upload_sparse(&[row], xs.len()).unwrap();
    assert_eq!(matrix.mul(&WIDE.upload(&xs).unwrap()).unwrap().to_vec(), Ok(vec![expected]));
}
