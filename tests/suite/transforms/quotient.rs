//! The Groth16 quotient, against the same steps in ark-poly.

use gpu_field::Error;
use gpu_field::fields::Bls12_381Fr;
use gpu_field::prelude::*;

use crate::support::{CPU, PORTABLE, WIDE, WIDE_SPLIT, assert_same, random};

#[test]
fn it_equals_arkworks_and_leaves_its_inputs() {
    for (len, devices) in [
        (1, [&*CPU, &*WIDE]),
        (3, [&WIDE, &PORTABLE]),
        (256, [&CPU, &WIDE]),
        (5000, [&CPU, &WIDE_SPLIT]),
    ] {
        // C is not A * B here, so the result depends on the coset, as arkworks' does.
        let inputs = [1, 2, 3].map(|seed| random::<Bls12_381Fr>(len, seed));
        for device in devices {
            let [a, b, c] = inputs.each_ref().map(|input| device.upload(input).unwrap());
            for _ in 0..2 {
                assert_same(
                    &groth16::quotient(&a, &b, &c).unwrap().to_vec().unwrap(),
                    &gpu_field_oracles::quotient(&inputs),
                    format_args!("{len} on {device:?}"),
                );
            }
            assert!([a, b, c].map(|column| column.to_vec().unwrap()) == inputs);
        }
    }
}

#[test]
fn bad_inputs_are_refused_by_name() {
    #[gpu_field(modulus = 17)]
    struct Fermat;
    for device in [&*CPU, &*WIDE] {
        let [empty, eight, nine, long] =
            [0, 8, 9, 17].map(|len| device.zeros::<Fermat>(len).unwrap());
        let foreign = Device::cpu().zeros(8).unwrap();
        assert!(matches!(groth16::quotient(&empty, &empty, &empty), Err(Error::Empty { .. })));
        assert!(matches!(
            groth16::quotient(&eight, &nine, &eight),
            Err(Error::LengthMismatch { .. })
        ));
        assert!(matches!(
            groth16::quotient(&eight, &eight, &nine),
            Err(Error::LengthMismatch { .. })
        ));
        assert!(matches!(
            groth16::quotient(&eight, &eight, &foreign),
            Err(Error::DeviceMismatch { .. })
        ));
        assert!(matches!(
            groth16::quotient(&nine, &nine, &nine),
            Err(Error::VanishingCoset { size: 16, .. })
        ));
        assert!(matches!(
            groth16::quotient(&long, &long, &long),
            Err(Error::TransformTooLarge { max_bits: 4, .. })
        ));
    }
}
