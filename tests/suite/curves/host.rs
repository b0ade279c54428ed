//! Declared curves on the host.

use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{BigInteger, Field as ArkField, PrimeField as _};
use gpu_field::curves::{Bls12_381G1, Bls12_381G2, Bn254G1, Bn254G2};
use gpu_field::fields::{Bls12_381Fq, Bn254Fq, Bn254Fr};
use gpu_field::prelude::*;

use super::{Short, ours, points, scalars};
use crate::support::{CPU, assert_refused};

#[gpu_field(modulus = 1099511627791)]
pub struct ShortFq;
#[gpu_field(modulus = 274877560147)]
pub struct ShortFr;
#[gpu_curve(base = ShortFq, scalar = ShortFr, a = -3, b = 39, generator = [88232046520, 619825837563])]
pub struct ShortCurve;

#[gpu_field(modulus = 97)]
pub struct F97;
#[gpu_field(modulus = 5)]
pub struct F5;
/// Its group has 100 points.
#[gpu_curve(base = F97, scalar = F5, a = 2, b = 3, generator = [3, 6])]
pub struct Tiny;

#[gpu_curve(base = Bn254Fq, scalar = Bn254Fq, a = 0, b = 3, generator = [1, 2])]
struct WrongOrder;

fn bytes<P: SWCurveConfig>(point: impl Into<Affine<P>>) -> Vec<u8> {
    let (x, y) = point.into().xy().unwrap_or_default();
    [x, y]
        .iter()
        .flat_map(ArkField::to_base_prime_field_elements)
        .flat_map(|x| x.into_bigint().to_bytes_le())
        .collect()
}

pub fn declared<C: Curve, P: SWCurveConfig>(point: Affine<P>) -> C {
    C::from_le_bytes(&bytes(point)).unwrap()
}

fn agrees<C: Curve, P: SWCurveConfig>() {
    assert_eq!(C::GENERATOR.to_le_bytes(), bytes(P::GENERATOR));
    let (k, [p, q]) = (scalars::<P>(1, 1)[0], points::<P>(2, 2)[..].try_into().unwrap());
    let [own_p, own_q] = [p, q].map(declared::<C, P>);
    let found = [
        own_p + own_q,
        own_p - own_q,
        own_p.double(),
        own_p + -own_p,
        -own_p + C::IDENTITY,
        own_p * ours(k),
        [own_p, own_q, own_q].iter().sum(),
    ];
    let expected = [p + q, p - q, p + p, p + -p, (-p).into(), p * k, p + q + q];
    assert_eq!(
        found.map(|point| point.to_le_bytes()),
        expected.map(|point| bytes(point.into_affine()))
    );
    assert_eq!((own_p * C::Scalar::ZERO).xy(), None);
    assert_eq!(own_p.xy().map(|(x, y)| C::new(x, y)), Some(Ok(own_p)));
}

#[test]
fn points_agree_with_arkworks() {
    agrees::<Bn254G1, ark_bn254::g1::Config>();
    agrees::<Bn254G2, ark_bn254::g2::Config>();
    agrees::<Bls12_381G1, ark_bls12_381::g1::Config>();
    agrees::<Bls12_381G2, ark_bls12_381::g2::Config>();
    agrees::<ShortCurve, Short>();
    assert_eq!(Tiny::GENERATOR.double().xy(), Some((80.into(), 10.into())));
}

#[test]
fn whatever_is_no_point_of_the_subgroup_is_refused() {
    assert_refused(Bn254G1::new(1.into(), 3.into()), "the point is not on the curve");
    assert_refused(Bn254G1::new(0.into(), 0.into()), "not on the curve");
    assert_refused(Bls12_381G1::new(Bls12_381Fq::ZERO, 2.into()), "not in its subgroup");
    assert_refused(Bn254G1::from_le_bytes(&[0; 63]), "expected 64, found 63");
    assert_refused(Bn254G1::from_le_bytes(&[255; 64]), "below the modulus");
    assert_eq!(Bn254G1::from_le_bytes(&[0; 64]), Ok(Bn254G1::IDENTITY));
}

#[test]
fn serde_has_both_coordinates_and_checks_them() {
    let text = |x: u8, y: u8| format!("[\"{x:02x}{0}\",\"{y:02x}{0}\"]", "00".repeat(31));
    for (point, text) in [(Bn254G1::GENERATOR, text(1, 2)), (Bn254G1::IDENTITY, text(0, 0))] {
        assert_eq!(serde_json::to_string(&point).unwrap(), text);
        assert_eq!(serde_json::from_str::<Bn254G1>(&text).unwrap(), point);
    }
    assert!(
        serde_json::from_str::<Bn254G1>(&text(1, 3))
            .unwrap_err()
            .to_string()
            .contains("not on the curve")
    );
    let point = Bn254G2::GENERATOR * Bn254Fr::from(77);
    assert_eq!(postcard::from_bytes(&postcard::to_allocvec(&point).unwrap()), Ok(point));
}

#[test]
fn a_generator_of_another_order_gives_no_result() {
    assert_refused(
        WrongOrder::new(1.into(), 2.into()),
        "the generator of `WrongOrder` does not have the order",
    );
    assert_refused(CPU.upload(&[WrongOrder::GENERATOR]), "does not have the order");
    assert!(std::panic::catch_unwind(|| WrongOrder::GENERATOR.double()).is_err());
}
