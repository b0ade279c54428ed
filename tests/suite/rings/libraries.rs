//! fhe-math's results, and the example's scheme.

#[path = "../../../examples/ckks/scheme.rs"]
mod scheme;

use fhe_math::rns::ScalingFactor;
use fhe_math::rq::scaler::Scaler;
use fhe_math::rq::traits::TryConvertFrom;
use fhe_math::rq::{Context, Poly, Representation, SubstitutionExponent};

use self::scheme::{Ckks, Parameters, SLOTS};
use super::{coefficients, devices, residues, ring};
use crate::support::assert_same;

#[test]
fn products_automorphisms_and_scaling_equal_fhe_maths() {
    const N: usize = 1024;
    for (ring, wider) in [
        (ring(N, &[(30, 4)]), ring(N, &[(29, 5)])),
        (ring(N, &[(62, 2), (45, 1)]), ring(N, &[(61, 4)])),
    ] {
        let [context, wider_context] =
            [&ring, &wider].map(|ring| Context::new_arc(&ring.moduli(), N).unwrap());
        let [xs, ys] = [1, 2].map(|seed| residues(&ring, &coefficients(&ring, 1, seed)));
        let [a, b] = [&xs, &ys].map(|residues| {
            let mut poly = Poly::try_convert_from(
                residues.clone(),
                &context,
                false,
                Representation::PowerBasis,
            )
            .unwrap();
            poly.change_representation(Representation::Ntt);
            poly
        });
        let mut result =
            (&(&a * &b) + &a).substitute(&SubstitutionExponent::new(&context, 5).unwrap()).unwrap();
        result.change_representation(Representation::PowerBasis);
        let converted = result
            .scale(&Scaler::new(&context, &wider_context, ScalingFactor::one()).unwrap())
            .unwrap();
        let mut lower = result.clone();
        lower.switch_down().unwrap();

        for device in devices() {
            let [mut a, b] = [&xs, &ys].map(|residues| ring.upload(device, residues).unwrap());
            a.forward().unwrap();
            let mut c = a.mul(&b).and_then(|product| product.add(&a)?.automorphism(5)).unwrap();
            c.inverse().unwrap();
            for (found, expected) in [
                (&c.convert(&wider).unwrap(), &converted),
                (&c.rescale().unwrap(), &lower),
                (&c, &result),
            ] {
                assert_same(
                    &found.to_residues().unwrap(),
                    &Vec::<u64>::from(expected),
                    format!("{found:?}"),
                );
            }
        }
    }
}

#[test]
fn the_examples_ciphertexts_decrypt_to_the_products_of_their_slots() {
    let xs: [f64; SLOTS] = std::array::from_fn(|slot| slot as f64 * 0.7 - 2.0);
    for device in devices() {
        let mut ckks = Ckks::new(
            device,
            Parameters { n: 256, primes: 7, digit_primes: 3 },
            fastrand::Rng::with_seed(1),
        )
        .unwrap();
        let x = ckks.encrypt(&xs).unwrap();
        let square = ckks.multiply(&x, &x).unwrap();
        let result = ckks.multiply(&square, &ckks.rotate(&square).unwrap()).unwrap();
        assert_eq!((result.parts.device(), result.parts.ring().channel_count()), (device, 3));
        for (slot, found) in ckks.decrypt(&result).unwrap().into_iter().enumerate() {
            assert!(
                (found - (xs[slot] * xs[(slot + 1) % SLOTS]).powi(2)).abs() < 1e-9,
                "{found} in slot {slot} on {device:?}"
            );
        }
    }
}
