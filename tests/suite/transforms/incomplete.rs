//! Incomplete transforms, and those of the lattice standards.

use gpu_field::fields::{BabyBear, BabyBear4};
use gpu_field::prelude::*;

use crate::support::{
    CPU, LAYOUTS, PORTABLE_SPLIT, WIDE_SPLIT, all_devices, assert_refused, assert_same, integers,
    laid_out, ordered, random,
};

#[gpu_field(modulus = 3329)]
struct Kem;

/// A polynomial modulo x^`degree` - psi^(2i + 1) for each i, which is how FIPS 203 and 204 define their transforms.
fn remainders<F: PrimeField>(xs: &[F], degree: usize, psi: F, order: Order) -> Vec<F> {
    let indices = ordered(&(0..(xs.len() / degree) as u64).collect::<Vec<_>>(), order);
    let remainder = |i: u64| {
        let point = psi.pow(&[2 * i + 1]);
        (0..degree).map(move |k| {
            xs[k..].iter().step_by(degree).rev().fold(F::ZERO, |sum, &x| sum * point + x)
        })
    };
    indices.into_iter().flat_map(remainder).collect()
}

fn negacyclic_product<F: PrimeField>(xs: &[F], ys: &[F]) -> Vec<F> {
    let n = xs.len();
    (0..n)
        .map(|k| {
            (0..n).map(|i| if i <= k { xs[i] * ys[k - i] } else { -xs[i] * ys[n + k - i] }).sum()
        })
        .collect()
}

#[test]
fn ml_kems_transform_and_product_are_fips_203s() {
    let ntt = Ntt::incomplete(256, 2).unwrap().root(Kem::from(17)).evaluations(Order::BitReversed);
    let transform = |xs: &[Kem]| remainders(xs, 2, Kem::from(17), Order::BitReversed);
    // x^2 leaves the constants of the standard's Appendix A.
    let square: Vec<Kem> = (0..256).map(|i| Kem::from(u64::from(i == 2))).collect();
    assert_eq!(
        transform(&square)[..12],
        [17, 0, -17, 0, 2761, 0, -2761, 0, 583, 0, -583, 0].map(Kem::from_i64)
    );

    let [xs, ys] = [1, 2].map(|seed| random::<Kem>(3 * 256, seed));
    let products: Vec<Kem> =
        xs.chunks(256).zip(ys.chunks(256)).flat_map(|(x, y)| negacyclic_product(x, y)).collect();
    for device in all_devices() {
        let [a, b] = [&xs, &ys].map(|coefficients| {
            let mut batch = device.upload_matrix(coefficients, 3, Layout::ColumnMajor).unwrap();
            ntt.forward(&mut batch).unwrap();
            batch.take_flat().unwrap()
        });
        assert_eq!(a.to_vec(), Ok(xs.chunks(256).flat_map(transform).collect()));
        let mut batch = ntt.mul(&a, &b).unwrap().take_matrix(3, Layout::ColumnMajor).unwrap();
        ntt.inverse(&mut batch).unwrap();
        assert_eq!(batch.to_vec().as_ref(), Ok(&products));
    }
}

#[test]
fn ml_dsas_transform_is_fips_204s() {
    #[gpu_field(modulus = 8380417)]
    struct Dsa;
    let (ntt, xs) = (
        Ntt::negacyclic(256).unwrap().root(Dsa::from(1753)).evaluations(Order::BitReversed),
        random::<Dsa>(256, 1),
    );
    for device in [&*CPU, &WIDE_SPLIT] {
        let mut column = device.upload(&xs).unwrap();
        ntt.forward(&mut column).unwrap();
        assert_eq!(column.to_vec(), Ok(remainders(&xs, 1, Dsa::from(1753), Order::BitReversed)));
        // x^128 leaves the second of the standard's zetas, in the first half.
        let mut column = device
            .upload(&(0..256).map(|i| Dsa::from(u64::from(i == 128))).collect::<Vec<_>>())
            .unwrap();
        ntt.forward(&mut column).unwrap();
        assert_eq!(column.to_vec().unwrap()[127..129], [4_808_194, -4_808_194].map(Dsa::from_i64));
    }
}

#[test]
fn any_degree_order_and_layout() {
    type F = BabyBear;
    // The last takes several buffers.
    for ((n, degree), order) in [(8, 8), (64, 4), (32, 1), (1 << 15, 1 << 11)]
        .into_iter()
        .zip([Order::Natural, Order::BitReversed].into_iter().cycle())
    {
        let (ntt, psi) = (
            Ntt::<F>::incomplete(n, degree).unwrap().evaluations(order),
            F::root_of_unity(2 * n / degree).unwrap(),
        );
        let columns = [1, 2, 3].map(|seed| random::<F>(n, seed));
        let expected = columns.each_ref().map(|xs| remainders(xs, degree, psi, order));
        for (device, layout) in [&*CPU, &WIDE_SPLIT, &PORTABLE_SPLIT]
            .into_iter()
            .flat_map(|device| LAYOUTS.map(|layout| (device, layout)))
        {
            let mut matrix = device.upload_matrix(&laid_out(&columns, layout), 3, layout).unwrap();
            ntt.forward(&mut matrix).unwrap();
            assert_same(
                &matrix.to_vec().unwrap(),
                &laid_out(&expected, layout),
                format!("{n} as {layout:?}"),
            );
            if n <= 64 {
                let product =
                    ntt.mul(&matrix.column(0).unwrap(), &matrix.column(1).unwrap()).unwrap();
                assert_eq!(
                    product.to_vec(),
                    Ok(remainders(
                        &negacyclic_product(&columns[0], &columns[1]),
                        degree,
                        psi,
                        order
                    ))
                );
            }
            ntt.inverse(&mut matrix).unwrap();
            assert_same(
                &matrix.to_vec().unwrap(),
                &laid_out(&columns, layout),
                format!("{n} as {layout:?}"),
            );
        }
    }
}

#[test]
fn products_go_up_to_the_degree_64() {
    let [xs, ys] = [1, 2].map(|seed| random::<Kem>(128, seed));
    let [mut a, mut b] = [&xs, &ys].map(|coefficients| CPU.upload(coefficients).unwrap());
    let ntt = Ntt::incomplete(128, 64).unwrap();
    let mut product =
        ntt.forward(&mut a).and(ntt.forward(&mut b)).and_then(|()| ntt.mul(&a, &b)).unwrap();
    ntt.inverse(&mut product).unwrap();
    assert_eq!(product.to_vec(), Ok(negacyclic_product(&xs, &ys)));
    assert_refused(Ntt::incomplete(128, 128).unwrap().mul(&a, &b), "a degree over 64");
}

#[test]
fn on_an_extension_and_on_a_field_that_is_a_value() {
    let (xs, psi) = (random::<BabyBear>(16, 1), BabyBear::root_of_unity(8).unwrap());
    let (expected, field) =
        (remainders(&xs, 4, psi, Order::Natural), DynField::of::<BabyBear>().unwrap());
    let lifted = |xs: &[BabyBear]| {
        xs.iter()
            .map(|&x| BabyBear4::from_coefficients(&[x, -x, BabyBear::ZERO, x]).unwrap())
            .collect::<Vec<_>>()
    };
    for device in [&*CPU, &WIDE_SPLIT] {
        let mut column = device.upload(&lifted(&xs)).unwrap();
        Ntt::incomplete(16, 4).unwrap().forward(&mut column).unwrap();
        assert_eq!(column.to_vec(), Ok(lifted(&expected)));
        let mut column = device.upload_dyn(&field, &integers(&xs)).unwrap();
        DynNtt::incomplete(&field, 16, 4).unwrap().forward(&mut column).unwrap();
        assert_eq!(column.to_biguints(), Ok(integers(&expected)));
    }
}

#[test]
fn refusals_change_nothing() {
    assert_refused(Ntt::<Kem>::incomplete(1024, 4), "the least degree in this field is 8");
    assert_refused(Ntt::<Kem>::incomplete(256, 3), "the degree of an incomplete transform is 3");
    assert_refused(Ntt::<Kem>::incomplete(4, 8), "too small");
    let (ntt, xs) = (Ntt::<Kem>::incomplete(256, 2).unwrap(), random::<Kem>(256, 1));
    let mut column = WIDE_SPLIT.upload(&xs).unwrap();
    assert_refused(ntt.clone().root(Kem::from(289)).forward(&mut column), "of order exactly 256");
    assert_refused(
        ntt.clone().ignore_padding().forward(&mut column),
        "not possible with an incomplete plan",
    );
    assert_refused(
        ntt.clone().coefficients(Order::BitReversed).inverse(&mut column),
        "not possible with an incomplete plan",
    );
    assert_refused(ntt.extend_to(&column, &ntt), "not possible with an incomplete plan");
    let mut half = column.slice(..128).unwrap();
    assert_refused(ntt.forward(&mut half), "the transform takes 256");
    assert_refused(ntt.mul(&half, &half), "whole transforms");
    assert_eq!(column.to_vec(), Ok(xs));

    let mut long = WIDE_SPLIT.zeros::<Kem>(1 << 15).unwrap();
    assert_refused(
        Ntt::incomplete(1 << 15, 1 << 15).unwrap().forward(&mut long),
        "does not fit a binding",
    );
    assert_eq!(long.len(), 1 << 15);
}
