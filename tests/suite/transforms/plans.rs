//! A plan's options, its cached tables, and its refusals.

use gpu_field::__private::profile;
use gpu_field::Error;
use gpu_field::fields::{BabyBear, Goldilocks, Mersenne31, Stark252};
use gpu_field::prelude::*;
use gpu_field_oracles::{baby_bear, naive, naive_with_root};

use super::{ORDERS, Pair};
use crate::support::{CPU, WIDE, all_devices, assert_refused, assert_same, ordered, random};

#[test]
fn known_goldilocks_evaluations_with_two_roots() {
    let coefficients: Vec<Goldilocks> = (0..8).map(Goldilocks::from).collect();
    let (default, root) = (Ntt::new(8).unwrap(), Goldilocks::root_of_unity(8).unwrap().pow(&[5]));
    for device in all_devices() {
        // The first plan comes again, to show that the second left its tables alone.
        let [first, other] = [18445622567621360637, 18445613771394122749];
        for (ntt, expected) in
            [(&default, first), (&default.clone().root(root), other), (&default, first)]
        {
            let mut column = device.upload(&coefficients).unwrap();
            ntt.forward(&mut column).unwrap();
            assert_eq!(column.to_vec().unwrap()[1].to_u64(), Some(expected));
        }
    }
}

#[test]
fn tables_are_told_apart_by_field_root_and_shift() {
    #[gpu_field(modulus = "15 * 2^27 + 1", generator = 11)]
    struct Twin;
    fn check<F: PrimeField>(power: u64, shift: u64) {
        let (root, coefficients) =
            (F::root_of_unity(64).unwrap().pow(&[power]), random::<F>(64, 1));
        let pair =
            Pair { evaluations: naive_with_root(&coefficients, shift.into(), root), coefficients };
        let ntt = Ntt::new(64).unwrap().coset(shift.into());
        let ntt = if power == 1 { ntt } else { ntt.root(root) };
        [&*CPU, &*WIDE].into_iter().for_each(|device| pair.check(device, &ntt, ORDERS[0]));
    }
    // More shifts than the cache holds.
    for shift in (1..50).chain(1..3) {
        check::<BabyBear>(1, shift);
        check::<Twin>(1, shift);
        check::<BabyBear>(63, shift);
    }
}

#[test]
fn negacyclic_products_equal_schoolbook_ones() {
    #[gpu_field(modulus = 8380417)]
    struct Dilithium;
    for (n, own_root) in [(1, None), (2, None), (256, None), (256, Some(Dilithium::from(1753)))] {
        let [xs, ys] = [1, 2].map(|seed| random::<Dilithium>(n, seed));
        let mut expected = vec![Dilithium::ZERO; n];
        for (i, j) in (0..n).flat_map(|i| (0..n).map(move |j| (i, j))) {
            expected[(i + j) % n] += if i + j < n { xs[i] * ys[j] } else { -xs[i] * ys[j] };
        }
        let ring = Ntt::negacyclic(n).unwrap().evaluations(Order::BitReversed);
        let ring = own_root.map_or(ring.clone(), |psi| ring.root(psi));
        let psi = own_root.unwrap_or(Dilithium::root_of_unity(2 * n).unwrap());
        for device in all_devices() {
            let [mut x, mut y] =
                [&xs, &ys].map(|coefficients| device.upload(coefficients).unwrap());
            ring.forward(&mut x).unwrap();
            ring.forward(&mut y).unwrap();
            assert_eq!(
                x.to_vec().unwrap(),
                ordered(&naive_with_root(&xs, psi, psi.square()), Order::BitReversed)
            );
            x.mul_assign(&y).unwrap();
            ring.inverse(&mut x).unwrap();
            assert_eq!(x.to_vec().unwrap(), expected, "{n} on {device:?}");
        }
    }
}

#[test]
fn tables_fit_beside_one_column_and_give_way() {
    let (n, shift) = (1 << 20, BabyBear::GENERATOR);
    let coefficients = random::<BabyBear>(n, 1);
    let pair = Pair { evaluations: baby_bear(&coefficients, shift), coefficients };
    let ntt = Ntt::new(n).unwrap().coset(shift);
    let device = |columns: f64| {
        Device::builder().memory_limit((columns * 4.0 * n as f64) as usize).gpu().unwrap()
    };

    let roomy = device(2.25);
    pair.check(&roomy, &ntt, ORDERS[2]);
    let builds = profile(&roomy, || {
        pair.check(&roomy, &ntt, ORDERS[2]);
        Ok(())
    });
    let labels: Vec<String> = builds.unwrap().into_iter().map(|dispatch| dispatch.label).collect();
    assert!(
        labels.iter().any(|label| label.starts_with("Pass"))
            && !labels.contains(&"Table".to_owned()),
        "{labels:?}"
    );
    assert_eq!(roomy.zeros::<BabyBear>(2 * n).unwrap().len(), 2 * n);

    // Each direction's twiddles evict the other's.
    let tight = device(1.6);
    (0..2).for_each(|_| pair.check(&tight, &ntt, ORDERS[2]));

    let mut column = device(1.4).upload(&pair.coefficients).unwrap();
    assert!(matches!(
        ntt.coefficients(Order::BitReversed).evaluations(Order::BitReversed).forward(&mut column),
        Err(Error::MemoryLimit { .. })
    ));
    assert_same(&column.to_vec().unwrap(), &pair.coefficients, "after a refusal");
}

#[test]
fn bad_sizes_are_refused_with_the_largest() {
    for n in [0, 3, 12, usize::MAX] {
        assert!(
            matches!(Ntt::<BabyBear>::new(n), Err(Error::NotPowerOfTwo { value, .. }) if value == n)
        );
        assert!(matches!(Ntt::<BabyBear>::negacyclic(n), Err(Error::NotPowerOfTwo { .. })));
    }
    assert!(Ntt::<BabyBear>::new(1 << 27).is_ok() && Ntt::<BabyBear>::negacyclic(1 << 26).is_ok());
    assert!(matches!(
        Ntt::<BabyBear>::new(1 << 28),
        Err(Error::TransformTooLarge { bits: 28, max_bits: 27, .. })
    ));
    #[gpu_field(modulus = 3329)]
    struct Kyber;
    assert_refused(
        Ntt::<Kyber>::negacyclic(256),
        "2n must divide p - 1; the largest n in this field is 128",
    );
    assert!(matches!(Ntt::<Mersenne31>::new(4), Err(Error::TransformTooLarge { max_bits: 1, .. })));
    assert!(matches!(
        Ntt::<Stark252>::new(1 << 33),
        Err(Error::TransformTooLarge { max_bits: 32, .. })
    ));
}

#[test]
fn bad_options_are_refused_before_anything_changes() {
    let xs = random::<BabyBear>(8, 1);
    let root = |n| BabyBear::root_of_unity(n).unwrap();
    let (plain, ring) =
        (|| Ntt::<BabyBear>::new(8).unwrap(), || Ntt::<BabyBear>::negacyclic(8).unwrap());
    for device in [&*CPU, &*WIDE] {
        let mut column = device.upload(&xs).unwrap();
        for (ntt, cause) in [
            (plain().coset(BabyBear::ZERO), "shift is zero"),
            (plain().root(root(4)), "order exactly 8"),
            (plain().root(root(16)), "order exactly 8"),
            (plain().root(BabyBear::ZERO), "order exactly 8"),
            (ring().root(root(8)), "order exactly 16"),
            (ring().coset(BabyBear::ONE), "negacyclic"),
            (ring().coset(BabyBear::GENERATOR).root(root(16)), "negacyclic"),
            (Ntt::new(1).unwrap().root(-BabyBear::ONE).ignore_padding(), "order exactly 1"),
            (
                Ntt::new(4).unwrap(),
                "has 8 rows, and the transform takes 4; if it is several polynomials",
            ),
            (Ntt::new(16).unwrap().ignore_padding(), "has 8 rows, and the transform takes 16"),
        ] {
            for error in
                [ntt.forward(&mut column).unwrap_err(), ntt.inverse(&mut column).unwrap_err()]
            {
                assert!(error.to_string().contains(cause) && !error.is_device_fault(), "{error}");
            }
            assert!(ntt.extend(&column, 2).is_err());
            assert_refused(ntt.extend_to(&column, &Ntt::new(16).unwrap()), cause);
        }
        for (ntt, blowup, cause) in [
            (plain(), 0, "blowup is 0"),
            (plain(), 3, "blowup is 3"),
            (plain(), 1 << 25, "has 2^27"),
            (plain(), 1 << 63, "2^66 points"),
            (plain().root(root(8)), 2, "caller's root"),
            (ring(), 2, "negacyclic"),
            (plain().coset(BabyBear::GENERATOR), 2, "a coset; write `from.extend_to("),
            (
                plain().evaluations(Order::BitReversed),
                2,
                "bit-reversed evaluations; write `from.extend_to(",
            ),
        ] {
            let error = ntt.extend(&column, blowup).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
        assert_refused(
            plain().extend_to(&column, &Ntt::new(4).unwrap()),
            "from 8 points down to 4",
        );
        assert_refused(plain().extend_to(&column, &plain().coset(BabyBear::ZERO)), "shift is zero");
        assert_eq!(column.to_vec().unwrap(), xs);
        // A later option replaces an earlier one, a bad one too.
        plain().coset(BabyBear::ZERO).coset(BabyBear::ONE).forward(&mut column).unwrap();
        assert_eq!(column.to_vec().unwrap(), naive(&xs, BabyBear::ONE));
    }
}

#[test]
fn an_extension_reads_what_one_plan_writes_and_gives_what_another_would() {
    let (coefficients, shifts) = (random::<BabyBear>(16, 1), random::<BabyBear>(2, 2));
    // Each plan with its points, in the order of its evaluations.
    let plans = |n: usize, shift: BabyBear| {
        let [root, psi] = [n, 2 * n].map(|order| BabyBear::root_of_unity(order).unwrap());
        let points = |first: BabyBear, ratio: BabyBear, order| {
            ordered(&(0..n as u64).map(|i| first * ratio.pow(&[i])).collect::<Vec<_>>(), order)
        };
        let (plain, cube) = (|| Ntt::new(n).unwrap(), root.pow(&[3]));
        [
            (plain(), points(BabyBear::ONE, root, Order::Natural)),
            (
                plain().coset(shift).evaluations(Order::BitReversed),
                points(shift, root, Order::BitReversed),
            ),
            (
                plain().root(cube).coefficients(Order::BitReversed),
                points(BabyBear::ONE, cube, Order::Natural),
            ),
            (Ntt::negacyclic(n).unwrap(), points(psi, root, Order::Natural)),
        ]
    };
    let values = |points: &[BabyBear]| -> Vec<BabyBear> {
        points
            .iter()
            .map(|&x| coefficients.iter().rfold(BabyBear::ZERO, |sum, &c| sum * x + c))
            .collect()
    };
    for device in [&*CPU, &*WIDE] {
        for (from, points) in plans(16, shifts[0]) {
            let column = device.upload(&values(&points)).unwrap();
            for (to, points) in plans(64, shifts[1]) {
                assert_eq!(
                    from.extend_to(&column, &to).unwrap().to_vec(),
                    Ok(values(&points)),
                    "{from:?} {to:?}"
                );
            }
        }
        let [(plain, points), ..] = plans(16, shifts[0]);
        let extension = plain.extend(&device.upload(&values(&points)).unwrap(), 4).unwrap();
        assert_eq!(extension.to_vec(), Ok(values(&plans(64, shifts[1])[0].1)));
    }
}
