//! Transforms, sums, products, automorphisms and selections.

use fastrand::Rng;
use gpu_field::__private::compilations;
use gpu_field::prelude::*;
use gpu_field::rings::{Form, Polynomials, Ring, primes};

use super::{FORMS, assert_holds, coefficients, devices, residues, ring, upload};
use crate::support::{CPU, PORTABLE, WIDE, WIDE_SPLIT, assert_same, is_thorough, open};

/// Narrow and wide words, each with its greatest primes and a small one.
fn rings(n: usize) -> [Ring; 2] {
    [ring(n, &[(30, 2), (14, 1)]), ring(n, &[(62, 2), (14, 1), (31, 1), (33, 1)])]
}

/// One polynomial may stand for each.
fn schoolbook(n: usize, xs: &[BigInt], ys: &[BigInt]) -> Vec<BigInt> {
    let mut products = vec![BigInt::ZERO; xs.len().max(ys.len())];
    for ((product, x), y) in
        products.chunks_mut(n).zip(xs.chunks(n).cycle()).zip(ys.chunks(n).cycle())
    {
        for (i, j) in (0..n).flat_map(|i| (0..n).map(move |j| (i, j))) {
            product[(i + j) % n] += if i + j < n { &x[i] * &y[j] } else { -&x[i] * &y[j] };
        }
    }
    products
}

fn pairwise(
    xs: &[BigInt],
    ys: &[BigInt],
    operation: fn(&BigInt, &BigInt) -> BigInt,
) -> Vec<BigInt> {
    xs.iter()
        .cycle()
        .zip(ys.iter().cycle())
        .take(xs.len().max(ys.len()))
        .map(|(x, y)| operation(x, y))
        .collect()
}

/// Holds some values of each row against Horner's rule, and all of them against the CPU back end.
fn check_transform(ring: &Ring, len: usize, devices: &[&Device]) {
    let (n, moduli, mut rng) = (ring.n(), ring.moduli(), Rng::with_seed(ring.n() as u64));
    let residue = |i| match moduli[i / n % moduli.len()] {
        modulus if i < n => modulus - 1,
        modulus => rng.u64(..modulus),
    };
    let xs: Vec<u64> = (0..len * moduli.len() * n).map(residue).collect();
    let mut expected = ring.upload(&CPU, &xs).unwrap();
    expected.forward().unwrap();
    let expected = expected.to_residues().unwrap();
    for ((row, values), (modulus, psi)) in
        xs.chunks(n).zip(expected.chunks(n)).zip(moduli.iter().zip(ring.roots()).cycle())
    {
        for i in [0, n - 1, rng.usize(..n)] {
            let exponent = 2 * (i.reverse_bits() >> (usize::BITS - n.ilog2())) + 1;
            let point = u128::try_from(
                BigUint::from(psi).modpow(&exponent.into(), &BigUint::from(*modulus)),
            )
            .unwrap();
            let value = row
                .iter()
                .rev()
                .fold(0, |sum, &x| (sum * point + u128::from(x)) % u128::from(*modulus));
            assert_eq!(u128::from(values[i]), value, "value {i} in {ring:?}");
        }
    }
    for device in devices {
        let mut batch = ring.upload(device, &xs).unwrap();
        batch.forward().and_then(|()| batch.forward()).unwrap();
        assert_same(&batch.to_residues().unwrap(), &expected, format!("{batch:?}"));
        let mut batch = ring.upload_values(device, &expected).unwrap();
        batch.inverse().and_then(|()| batch.inverse()).unwrap();
        assert_same(&batch.to_residues().unwrap(), &xs, format!("{batch:?}"));
    }
}

#[test]
fn short_transforms_in_several_buffers() {
    for (bits, size) in (1..=11).flat_map(|bits| [(bits, 30), (bits, 62)]) {
        check_transform(&ring(1 << bits, &[(size, 3)]), (1 << 13 >> bits) + 3, &devices());
    }
}

#[test]
fn long_transforms() {
    let checked = open(Device::builder().checked(true));
    for (bits, size) in (12..=17).flat_map(|bits| [(bits, 30), (bits, 62)]) {
        check_transform(&ring(1 << bits, &[(size, 2)]), 2, &[&CPU, &checked, &PORTABLE]);
    }
    if is_thorough() {
        check_transform(&ring(1 << 17, &[(62, 128)]), 2, &[&WIDE, &PORTABLE]);
    }
}

#[test]
fn psi_is_the_least_root_or_the_callers() {
    let basis = RnsBasis::new(&[8_380_417, 12_289]).unwrap();
    let least = (2..)
        .find(|&x| BigUint::from(x).modpow(&256u32.into(), &12_289u32.into()) == 12_288u32.into())
        .unwrap();
    assert_eq!(Ring::new(256, &basis).unwrap().roots(), [1753, least]);
    let roots = [8_380_417 - 1753, least.pow(3) % 12_289];
    let own = Ring::with_roots(256, &basis, &roots).unwrap();
    assert_eq!(own.roots(), roots);
    check_transform(&own, 2, &devices());
    check_transform(&own.select([1]).unwrap(), 2, &devices());
}

#[test]
fn primes_are_the_greatest_that_fit() {
    let is_prime = |x: &u64| (2..=x.isqrt()).all(|divisor| !x.is_multiple_of(divisor));
    let all: Vec<u64> =
        (1 << 13..1 << 14).rev().filter(|x| x % 128 == 1).filter(is_prime).collect();
    assert_eq!(primes(64, 14, all.len()), Ok(all.clone()));
    assert!(primes(64, 14, all.len() + 1).is_err());
    assert_eq!(primes(2, 3, 1), Ok(vec![5]));
}

#[test]
fn sums_and_products_in_any_forms_equal_schoolbook_ones() {
    for (ring, device) in [2, 32]
        .into_iter()
        .flat_map(rings)
        .flat_map(|ring| devices().into_iter().map(move |device| (ring.clone(), device)))
    {
        for (x_len, y_len) in [(5, 5), (1, 5), (5, 1)] {
            let (xs, ys) = (coefficients(&ring, x_len, 1), coefficients(&ring, y_len, 2));
            let products = schoolbook(ring.n(), &xs, &ys);
            for (form, other) in FORMS.into_iter().flat_map(|form| FORMS.map(|other| (form, other)))
            {
                let (x, y) = (upload(device, &ring, &xs, form), upload(device, &ring, &ys, other));
                assert_holds(x.add(&y), form, &pairwise(&xs, &ys, |x, y| x + y));
                assert_holds(x.sub(&y), form, &pairwise(&xs, &ys, |x, y| x - y));
                assert_holds(x.mul(&y), form, &products);
                assert_holds(x.neg(), form, &pairwise(&xs, &xs, |x, _| -x));
                assert_holds(
                    x.scale(&BigInt::from(-3).pow(301)),
                    form,
                    &pairwise(&xs, &xs, |x, _| x * BigInt::from(-3).pow(301)),
                );
                assert_holds(Ok(y), other, &ys);
            }
        }
    }
}

#[test]
fn a_sum_of_many_products_in_several_buffers() {
    for ring in rings(4) {
        let operands: Vec<_> = (0..14)
            .map(|seed| coefficients(&ring, if seed % 3 == 0 { 1 } else { 1100 }, seed))
            .collect();
        let products = operands.chunks(2).map(|pair| schoolbook(4, &pair[0], &pair[1]));
        let expected =
            products.reduce(|sum, product| pairwise(&sum, &product, |x, y| x + y)).unwrap();
        for device in devices() {
            let batches: Vec<_> = operands
                .iter()
                .zip(FORMS.iter().cycle())
                .map(|(xs, &form)| upload(device, &ring, xs, form))
                .collect();
            assert_holds(
                Polynomials::sum_of_products(batches.chunks(2).map(|pair| (&pair[0], &pair[1]))),
                Form::Coefficients,
                &expected,
            );
            // The greatest residues, whose products no accumulator holds unreduced.
            let ones: Vec<u64> =
                ring.moduli().into_iter().flat_map(|modulus| [modulus - 1; 4]).collect();
            let minus_one = ring.upload_values(device, &ones).unwrap();
            assert_holds(
                Polynomials::sum_of_products([(&minus_one, &minus_one); 40]),
                Form::Values,
                &[40, 0, 0, 0].map(BigInt::from),
            );
        }
    }
}

#[test]
fn automorphisms_in_either_form() {
    for ring in [2, 64].into_iter().flat_map(rings) {
        let (n, xs) = (ring.n(), coefficients(&ring, 3, 1));
        for exponent in [1, 3, 5, n + 1, 2 * n - 1, 2 * n + 5, usize::MAX] {
            let mut expected = xs.clone();
            for (index, x) in xs.iter().enumerate() {
                let power = index % n * (exponent % (2 * n));
                expected[index / n * n + power % n] =
                    if power / n % 2 == 1 { -x } else { x.clone() };
            }
            for (device, form) in
                devices().into_iter().flat_map(|device| FORMS.map(|form| (device, form)))
            {
                assert_holds(
                    upload(device, &ring, &xs, form).automorphism(exponent),
                    form,
                    &expected,
                );
            }
        }
    }
}

#[test]
fn selections_of_channels_and_of_polynomials() {
    let ring = ring(64, &[(62, 1), (30, 2), (40, 1)]);
    let xs = coefficients(&ring, 140, 1);
    let picked = |indices: &[usize]| {
        indices.iter().flat_map(|index| xs[64 * index..][..64].to_vec()).collect::<Vec<_>>()
    };
    for (device, form) in devices().into_iter().flat_map(|device| FORMS.map(|form| (device, form)))
    {
        let x = upload(device, &ring, &xs, form);
        // The last two have narrower words.
        for channels in [&[3, 0, 1][..], &[2, 1], &[1]] {
            let part = x.select_channels(channels).unwrap();
            assert_eq!(
                part.ring().moduli(),
                channels.iter().map(|&channel| ring.moduli()[channel]).collect::<Vec<_>>()
            );
            assert_holds(Ok(part), form, &xs);
        }
        assert_holds(x.select([139, 0, 0, 31, 32, 33]), form, &picked(&[139, 0, 0, 31, 32, 33]));
        let (none, last) =
            (x.select(0..0).unwrap(), upload(device, &ring, &picked(&[139]), Form::Values));
        assert_holds(Polynomials::concat([&x.select(0..139).unwrap(), &none, &last]), form, &xs);
        assert_holds(
            none.mul(&last).and_then(|none| none.add(&last)?.rescale()?.convert_fast(&ring)),
            form,
            &[],
        );
        assert_holds(x.to_device(&WIDE_SPLIT).and_then(|copy| copy.to_device(&CPU)), form, &xs);
    }
}

#[test]
fn integers_go_in_and_come_out() {
    for (ring, device) in rings(8)
        .into_iter()
        .flat_map(|ring| devices().into_iter().map(move |device| (ring.clone(), device)))
    {
        let xs = coefficients(&ring, 3, 1);
        let others: Vec<BigInt> = xs
            .iter()
            .zip(-12..)
            .map(|(x, k)| x + BigInt::from(ring.modulus().pow(3)) * k)
            .collect();
        let mut batch = ring.upload_integers(device, &others).unwrap();
        assert_eq!(batch.to_residues(), Ok(residues(&ring, &xs)));
        batch.forward().unwrap();
        assert_eq!((batch.to_bigints(), batch.form()), (Ok(xs), Form::Values));
        assert_eq!(ring.zeros(device, 2).unwrap().to_bigints(), Ok(vec![BigInt::ZERO; 16]));
    }
}

#[test]
fn a_new_ring_compiles_nothing() {
    let device = open(Device::builder());
    let counts = [ring(16, &[(30, 2)]), ring(1 << 13, &[(20, 1), (29, 6)])].map(|ring| {
        let x = ring.zeros(&device, 2).unwrap();
        x.mul(&x)
            .and_then(|square| {
                square.automorphism(5)?.rescale()?.convert_fast(&ring)?.to_residues()
            })
            .unwrap();
        compilations(&device)
    });
    assert!(counts[0] > 0 && counts[0] == counts[1], "{counts:?}");
}

#[test]
fn the_levels_of_a_ring_share_one_table_on_the_smallest_bindings() {
    let (device, ring) = (
        Device::builder().max_binding_size(4 << 10).gpu().unwrap(),
        ring(128, &[(30, 8), (40, 1)]),
    );
    let xs = coefficients(&ring, 3, 1);
    let tables = [8, 7, 6, 5].map(|level| {
        assert_holds(
            Ok(upload(&device, &ring.select(0..level).unwrap(), &xs, Form::Values)),
            Form::Values,
            &xs,
        );
        device.memory().in_use
    });
    // Each level adds only its channels' constants.
    assert!(tables[3] - tables[0] < 4 * 128 * 5, "{tables:?}");
}
