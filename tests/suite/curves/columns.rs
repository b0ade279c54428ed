//! Operations on columns of points.

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, CurveGroup};
use gpu_field::arkworks::{DeviceCurve, PlainAffine, upload_points};
use gpu_field::curves::multiples_of;
use gpu_field::prelude::*;

use super::host::{F5, Tiny};
use super::{Bn254, Short, points, scalars};
use crate::support::{
    CPU, PORTABLE_SPLIT, SMALL_BINDING, WIDE, WIDE_SPLIT, all_devices, assert_refused, assert_same,
    is_thorough,
};

fn operations<P: DeviceCurve>(len: usize, devices: &[&Device]) {
    let (mut ps, mut qs, mut ks) = (points::<P>(len, 1), points::<P>(len, 2), scalars::<P>(len, 3));
    (qs[0], qs[1], qs[2], ps[3], ps[4], qs[4]) = (
        ps[0],
        -ps[1],
        Affine::identity(),
        Affine::identity(),
        Affine::identity(),
        Affine::identity(),
    );
    (ks[5], ks[6], ks[7]) = (0.into(), 1.into(), (-1).into());
    let each = |result: &dyn Fn(usize) -> Projective<P>| {
        Projective::normalize_batch(&(0..len).map(result).collect::<Vec<_>>())
    };
    let expected = [
        each(&|i| ps[i] + qs[i]),
        each(&|i| ps[i] - qs[i]),
        each(&|i| (-ps[i]).into()),
        each(&|i| ps[i] * ks[i]),
        each(&|i| ps[i] * ks[0]),
        each(&|i| ps[0] * ks[i]),
    ];
    for device in devices {
        let (p, q, k) = (
            upload_points(device, &ps).unwrap(),
            upload_points(device, &qs).unwrap(),
            device.upload(&ks).unwrap(),
        );
        let found = [
            p.add(&q),
            p.sub(&q),
            p.neg(),
            p.mul(&k),
            p.scale(k.value(0).unwrap()),
            multiples_of(PlainAffine::from(ps[0]), &k),
        ];
        for (operation, (found, expected)) in found.into_iter().zip(&expected).enumerate() {
            let found: Vec<Affine<P>> =
                found.unwrap().to_vec().unwrap().into_iter().map(Into::into).collect();
            assert_same(
                &found,
                expected,
                format_args!("operation {operation} on {}", device.info()),
            );
        }
        assert_eq!(
            Affine::from(p.sum().unwrap().read().unwrap()),
            ps.iter().sum::<Projective<P>>()
        );
        assert_eq!(p.check(), Ok(()));
    }
}

#[test]
fn on_a_short_curve_across_buffers() {
    operations::<Short>(SMALL_BINDING / 16 + 77, &[&CPU, &WIDE_SPLIT, &PORTABLE_SPLIT]);
}

#[test]
fn on_bn254() {
    let all = all_devices();
    operations::<Bn254>(40, if is_thorough() { &all } else { &all[..2] });
    operations::<ark_bn254::g2::Config>(40, if is_thorough() { &all[..2] } else { &all[..1] });
}

#[test]
fn a_check_names_the_first_bad_point() {
    let mut ps = points::<Short>(SMALL_BINDING / 16 + 9, 1);
    let (last, on_curve) = (
        ps.len() - 1,
        (0..).filter_map(|x: u64| Affine::<Short>::get_point_from_x_unchecked(x.into(), true)),
    );
    let outside = on_curve
        .into_iter()
        .find(|point| !point.is_in_correct_subgroup_assuming_on_curve())
        .unwrap();
    // This one has the order 2 or 4, so its multiples meet a vertical tangent.
    let small = outside
        .mul_bigint(<<Short as ark_ec::CurveConfig>::ScalarField as ark_ff::PrimeField>::MODULUS)
        .into_affine();
    for (index, point, words) in [
        (last, outside, "not in its subgroup"),
        (7, small, "not in its subgroup"),
        (last - 1, Affine::new_unchecked(1.into(), 1.into()), "not on the curve"),
    ] {
        ps[index] = point;
        for device in [&CPU, &WIDE_SPLIT, &PORTABLE_SPLIT] {
            let outcome = upload_points(device, &ps).unwrap().check();
            assert_refused(outcome.clone(), words);
            assert_refused(outcome, &format!("at index {index} "));
        }
    }
}

#[test]
fn empty_and_padded_columns() {
    for device in [&CPU, &WIDE] {
        let (none, no_scalars) = (device.zeros::<Tiny>(0).unwrap(), device.zeros::<F5>(0).unwrap());
        assert_eq!(none.sum().unwrap().read(), Ok(Tiny::IDENTITY));
        assert!(
            none.mul(&no_scalars).unwrap().is_empty()
                && multiples_of(Tiny::GENERATOR, &no_scalars).unwrap().is_empty()
        );
        let padded = device.upload(&[Tiny::GENERATOR; 7]).unwrap().resized(100).unwrap();
        assert_eq!(padded.sum().unwrap().read(), Ok(Tiny::GENERATOR.double()));
        assert_refused(padded.add(&none), "expected 100, found 0");
    }
}
