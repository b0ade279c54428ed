//! Changes of basis, and rescaling.

use gpu_field::prelude::*;
use gpu_field::rings::{Form, Ring};
use num_integer::Integer;

use super::{FORMS, assert_holds, coefficients, devices, ring, upload};

/// Each pair of widths, primes that both rings have, a much smaller prime, and the most channels.
fn pairs() -> Vec<(Ring, Ring, usize)> {
    vec![
        (ring(8, &[(30, 60)]), ring(8, &[(29, 5), (30, 1), (7, 1)]), 40),
        (ring(8, &[(62, 60)]), ring(8, &[(30, 3), (7, 1)]), 20),
        (ring(8, &[(7, 1), (30, 2)]), ring(8, &[(62, 9)]), 150),
        (ring(2, &[(62, 128)]), ring(2, &[(61, 128)]), 4),
        (ring(8, &[(62, 1)]), ring(8, &[(5, 1)]), 2),
    ]
}

#[test]
fn an_exact_conversion_keeps_the_integers_and_its_operand() {
    for (from, to, len) in pairs() {
        let xs = coefficients(&from, len, 1);
        for (device, form) in
            devices().into_iter().flat_map(|device| FORMS.map(|form| (device, form)))
        {
            let x = upload(device, &from, &xs, form);
            assert_eq!(x.convert(&to).unwrap().ring(), &to);
            assert_holds(x.convert(&to), form, &xs);
            assert_holds(Ok(x), form, &xs);
        }
    }
}

#[test]
fn a_fast_conversion_is_the_sum_of_the_remainder_theorem() {
    for (from, to, len) in pairs() {
        let (xs, modulus) = (coefficients(&from, len, 1), BigInt::from(from.modulus()));
        let mut expected = vec![BigInt::ZERO; xs.len()];
        for prime in from.moduli().into_iter().map(BigInt::from) {
            let others = &modulus / &prime;
            let inverse = others.modinv(&prime).unwrap();
            expected
                .iter_mut()
                .zip(&xs)
                .for_each(|(sum, x)| *sum += (x * &inverse).mod_floor(&prime) * &others);
        }
        for device in devices() {
            assert_holds(
                upload(device, &from, &xs, Form::Values).convert_fast(&to),
                Form::Values,
                &expected,
            );
        }
    }
}

#[test]
fn a_rescale_rounds_to_the_nearest_and_keeps_its_operand() {
    let cases = [
        (ring(16, &[(30, 4)]), vec![0, 1, 2]),
        (ring(16, &[(20, 2), (62, 1)]), vec![0, 1]),
        (ring(16, &[(62, 3), (9, 1), (30, 2)]), vec![4, 1]),
    ];
    for (ring, kept) in cases {
        let lower = ring.select(&kept).unwrap();
        let divisor = BigInt::from(ring.modulus() / lower.modulus());
        let mut xs = coefficients(&ring, 300, 1);
        // On both sides of where the rounding turns.
        for (x, (multiple, offset)) in
            xs[6..].iter_mut().zip([(0, 0), (0, 1), (-1, 0), (-1, 1), (77, 0), (77, 1)])
        {
            *x = &divisor * multiple + &divisor / 2 + offset;
        }
        let expected: Vec<BigInt> =
            xs.iter().map(|x| (x * 2u32 + &divisor).div_floor(&(&divisor * 2u32))).collect();
        for (device, form) in
            devices().into_iter().flat_map(|device| FORMS.map(|form| (device, form)))
        {
            let x = upload(device, &ring, &xs, form);
            let result = if kept[0] == 0 { x.rescale() } else { x.rescale_to(&lower) };
            assert_eq!(result.as_ref().unwrap().ring(), &lower);
            assert_holds(result, form, &expected);
            assert_holds(x.rescale_to(&ring), form, &xs);
            assert_holds(Ok(x), form, &xs);
        }
    }
}
