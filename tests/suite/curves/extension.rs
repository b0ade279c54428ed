//! A curve over a quadratic extension whose `a` is not zero, against ark-ec's sums on an isomorphic one.

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, VariableBaseMSM};
use gpu_field::curves::point_functions;
use gpu_field::prelude::*;

use super::host::{ShortFq, ShortFr};
use super::{Short, ours, points, scalars};
use crate::support::{CPU, PORTABLE, WIDE, assert_same};

#[gpu_extension(base = ShortFq, degree = 2, nonresidue = -1)]
struct Fq2;

/// The short curve's image under (x, y) -> (k^2 x, k^3 y), for k = 2 + u.
#[gpu_curve(base = Fq2, scalar = ShortFr, a = [21, -72], b = [-4563, 1716], generator = [[264696139560, 352928186080], [140140047335, 221014446447]])]
struct Image;

fn image(point: impl Into<Affine<Short>>) -> Image {
    let k = Fq2::from_const([2, 1].map(ShortFq::from));
    point.into().xy().map_or(Image::IDENTITY, |(x, y)| {
        Image::new((k * k).mul_prime(ours(x)), (k * k * k).mul_prime(ours(y))).unwrap()
    })
}

#[test]
fn an_msm_with_equal_and_opposite_bases() {
    let (mut bases, mut ks) = (points::<Short>(100, 1), scalars::<Short>(100, 2));
    (bases[1], bases[3], ks[1], ks[3]) = (bases[0], -bases[2], ks[0], ks[2]);
    let expected = image(Projective::msm_unchecked(&bases, &ks));
    let (bases, ks): (Vec<_>, Vec<ShortFr>) =
        (bases.into_iter().map(image).collect(), ks.into_iter().map(ours).collect());
    for device in [&CPU, &WIDE, &PORTABLE] {
        let msm = Msm::new(&device.upload(&bases).unwrap()).unwrap();
        assert_eq!(msm.run(&device.upload(&ks).unwrap()), Ok(expected), "{}", device.info());
    }
}

#[test]
fn its_functions_in_a_users_wgsl() {
    let text =
        "fn f(p: G) -> G { return g_to_affine(g_add_affine(g_double(g_from_affine(p)), p)); }";
    let code = Wgsl::new(text).join(&point_functions::<Image>("G", "Fq").unwrap());
    let ps = points::<Short>(9, 1);
    let column = WIDE.upload(&ps.iter().copied().map(image).collect::<Vec<_>>()).unwrap();
    let found: Column<Image> = WIDE.call(&code, "f").input(&column).run().unwrap();
    let expected: Vec<_> = ps.iter().map(|&p| image(p + p + p)).collect();
    assert_same(&found.to_vec().unwrap(), &expected, "triples");
}
