//! The point functions in a user's WGSL.

use gpu_field::curves::{Bn254G1, point_functions};
use gpu_field::prelude::*;

use super::host::{ShortCurve, ShortFr, declared};
use super::{Bn254, Short, points};
use crate::support::{PORTABLE, WIDE, assert_same, random};

#[test]
fn every_function_against_the_host() {
    let text = "
        struct Results { sum: G, combined: G, is_on_curve: u32 }
        fn f(p: G, q: G, k: Fr) -> Results {
            let combined = g_add(g_add(g_double(g_from_affine(g_neg(q))), g_from_affine(p)), g_mul(p, fr_to_canonical(k)));
            return Results(g_to_affine(g_add_affine(g_from_affine(p), q)), g_to_affine(combined), u32(g_is_on_curve(G(p.x, q.y))));
        }";
    let code = Wgsl::new(text)
        .field::<ShortFr>("Fr")
        .join(&point_functions::<ShortCurve>("G", "Fq").unwrap());
    let ([mut ps, mut qs], ks) = (
        [1, 2].map(|seed| {
            points::<Short>(20, seed).into_iter().map(declared).collect::<Vec<ShortCurve>>()
        }),
        random::<ShortFr>(20, 3),
    );
    (qs[0], qs[1], qs[2], ps[3], ps[4]) =
        (ps[0], -ps[1], ShortCurve::IDENTITY, ShortCurve::IDENTITY, qs[4].double());
    for device in [&WIDE, &PORTABLE] {
        let (p, q, k) =
            (device.upload(&ps).unwrap(), device.upload(&qs).unwrap(), device.upload(&ks).unwrap());
        let results: (Column<ShortCurve>, Column<ShortCurve>, Column<u32>) =
            device.call(&code, "f").input(&p).input(&q).input(&k).run().unwrap();
        let (sums, combined, is_on_curve) = device.read(&results).unwrap();
        assert_same(&sums, &(0..20).map(|i| ps[i] + qs[i]).collect::<Vec<_>>(), "sum");
        assert_same(
            &combined,
            &(0..20).map(|i| ps[i] * ks[i] + ps[i] - qs[i].double()).collect::<Vec<_>>(),
            "combined",
        );
        assert_same(
            &is_on_curve,
            &(0..20).map(|i| u32::from(i < 2)).collect::<Vec<_>>(),
            "is_on_curve",
        );
    }
}

#[test]
fn a_full_size_curve_whose_a_is_zero() {
    let text =
        "fn f(p: G1, q: G1) -> G1 { return g1_to_affine(g1_add_affine(g1_from_affine(p), q)); }";
    let code = Wgsl::new(text).join(&point_functions::<Bn254G1>("G1", "Fq").unwrap());
    let ps = points::<Bn254>(3, 1);
    let qs = [ps[0], -ps[1], ps[0]];
    let [p, q] = [&ps[..], &qs].map(|points| {
        WIDE.upload(&points.iter().copied().map(declared).collect::<Vec<Bn254G1>>()).unwrap()
    });
    let sums: Column<Bn254G1> = WIDE.call(&code, "f").input(&p).input(&q).run().unwrap();
    let expected: Vec<Bn254G1> =
        (0..3).map(|i| declared::<_, Bn254>((ps[i] + qs[i]).into())).collect();
    assert_same(&sums.to_vec().unwrap(), &expected, "sums");
}
