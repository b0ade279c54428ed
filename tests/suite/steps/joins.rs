//! Joined columns, rows as elements, and reads of several things.

use gpu_field::fields::BabyBear;
use gpu_field::prelude::*;

use super::devices;
use crate::support::{CPU, LAYOUTS, WIDE, assert_refused, assert_same, laid_out, random};

#[test]
fn columns_are_joined_padded_and_read_together() {
    let (xs, pad) = (random::<BabyBear>(20_001, 1), BabyBear::from(7));
    for device in devices() {
        let [a, b, c] = [&xs[..3], &[], &xs].map(|part| device.upload(part).unwrap());
        let joined = Column::concat(&[&a, &b, &c, &a]).unwrap();
        let (whole, [short, long], sums) = device
            .read(&(
                &joined,
                [a.resized_with(2, pad).unwrap(), a.resized_with(20_000, pad).unwrap()],
                vec![b.sum().unwrap()],
            ))
            .unwrap();
        assert_same(&whole, &[&xs[..3], &xs, &xs[..3]].concat(), device.info());
        assert_eq!((&short[..], &long[..3], sums), (&xs[..2], &xs[..3], vec![BabyBear::ZERO]));
        assert_same(&long[3..], &[pad; 19_997], device.info());
        assert_refused(device.read(&[&a, &a.div(&device.zeros(3).unwrap()).unwrap()]), "by zero");
    }
    assert_refused(Column::<u32>::concat(&[]), "is empty");
    assert_refused(CPU.read(&WIDE.zeros::<u32>(1).unwrap()), "two devices");
}

#[test]
fn a_matrix_has_rows_sums_and_a_product_with_one_column() {
    let columns = [1, 2, 3].map(|seed| random::<BabyBear>(17_000, seed));
    for (device, layout) in
        devices().into_iter().flat_map(|device| LAYOUTS.map(|layout| (device, layout)))
    {
        let matrix = device.upload_matrix(&laid_out(&columns, layout), 3, layout).unwrap();
        let rows = matrix.to_rows::<3>().unwrap();
        assert_same(
            &rows.to_vec().unwrap().concat(),
            &laid_out(&columns, Layout::RowMajor),
            device.info(),
        );
        assert!(rows.to_matrix(layout).unwrap().to_vec() == matrix.to_vec());
        assert_refused(matrix.to_rows::<2>(), "width");
        assert_eq!(
            matrix.column_sums().unwrap().to_vec().unwrap(),
            columns.each_ref().map(|column| column.iter().sum())
        );
        let products = matrix
            .mul_column(&matrix.column(0).unwrap())
            .unwrap()
            .resized_with(17_001, BabyBear::ONE)
            .unwrap();
        let expected: Vec<_> =
            columns[2].iter().zip(&columns[0]).map(|(x, y)| x * y).chain([BabyBear::ONE]).collect();
        assert_same(&products.column(2).unwrap().to_vec().unwrap(), &expected, device.info());
    }
}
