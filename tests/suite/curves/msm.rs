//! Multi-scalar multiplication.

use ark_ec::VariableBaseMSM;
use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ff::Field as _;
use gpu_field::arkworks::{self, DeviceCurve, PlainAffine, upload_points};
use gpu_field::curves::{Bn254G1, Msms, multiples_of};
use gpu_field::fields::Bn254Fr;
use gpu_field::prelude::*;
use gpu_field_curves::__private::{Windows, windows_of};

use super::host::{F5, ShortCurve, ShortFr, Tiny};
use super::{Bn254, Short, points, scalars};
use crate::support::{
    CPU, LARGE_TILES, PORTABLE, PORTABLE_SPLIT, SMALL_BINDING, WIDE, WIDE_SPLIT, all_devices,
    assert_refused, counts, eager, is_thorough, open, random,
};

type Job<P> = (&'static str, Vec<Affine<P>>, Vec<<P as ark_ec::CurveConfig>::ScalarField>);

fn oracle<P: DeviceCurve>(bases: &[Affine<P>], scalars: &[P::ScalarField]) -> PlainAffine<P> {
    Affine::from(Projective::msm_unchecked(bases, scalars)).into()
}

fn run_all<P: DeviceCurve>(jobs: impl IntoIterator<Item = Job<P>>, devices: &[&Device]) {
    for (name, bases, scalars) in jobs {
        let expected = oracle(&bases, &scalars);
        for device in devices {
            let msm = Msm::new(&upload_points(device, &bases).unwrap()).unwrap();
            assert_eq!(
                msm.run(&device.upload(&scalars).unwrap()),
                Ok(expected),
                "{name}, {} points, on {}",
                bases.len(),
                device.info()
            );
        }
    }
}

fn uniform<P: DeviceCurve>(len: usize) -> Job<P> {
    ("uniform", points(len, 1), scalars::<P>(len, 2))
}

/// `many` is the count of equal bases.
fn hard_jobs<P: DeviceCurve>(many: usize) -> Vec<Job<P>> {
    const LEN: usize = 237;
    let ((_, ps, ks), one) = (uniform::<P>(LEN), P::ScalarField::ONE);
    let cycle =
        |pattern: &[Affine<P>], len| pattern.iter().copied().cycle().take(len).collect::<Vec<_>>();
    let each = |scalar: &dyn Fn(usize) -> P::ScalarField| (0..LEN).map(scalar).collect::<Vec<_>>();
    let (p, top_bit) =
        (ps[0], u64::from(<P::ScalarField as ark_ff::PrimeField>::MODULUS_BIT_SIZE) - 1);
    let mut jobs: Vec<Job<P>> = [0, 1, 2, LEN, 513].map(uniform).into();
    jobs.extend([
        ("some identities", cycle(&[p, Affine::identity(), ps[1]], LEN), ks.clone()),
        ("only identities", vec![Affine::identity(); LEN], ks.clone()),
        ("one base", vec![p; many], vec![ks[0]; many]),
        ("beside its negative", cycle(&[p, -p], many + 1), vec![ks[0]; many + 1]),
        ("equal buckets", vec![p; LEN], each(&|i| (i as u64 % 8 + 1).into())),
        ("opposite buckets", cycle(&[p, p, -p, -p], 64), (1..=64u64).map(Into::into).collect()),
        ("0, 1 and -1", ps.clone(), each(&|i| (i as i64 % 3 - 1).into())),
        ("equal scalars", ps.clone(), vec![ks[0]; LEN]),
        ("all -1", ps.clone(), vec![-one; LEN]),
        ("windows of ones", ps.clone(), each(&|i| (one + one).pow([top_bit - i as u64 % 3]) - one)),
    ]);
    // Whole slices of p or -p, whose sums meet at each level of the merge.
    jobs.extend([8, 32, 128, 512].map(|run| {
        (
            "runs of opposite bases",
            cycle(&[vec![p; run], vec![-p; run]].concat(), 3 * run),
            vec![one; 3 * run],
        )
    }));
    jobs
}

fn curve<P: DeviceCurve>(sample: &[&Device]) {
    let all = all_devices();
    run_all(
        hard_jobs::<P>(if is_thorough() { 8192 } else { 300 }),
        if is_thorough() { &all } else { sample },
    );
}

#[test]
fn bn254_g1() {
    curve::<Bn254>(&[&CPU, &WIDE_SPLIT, &PORTABLE]);
}

#[test]
fn bn254_g2() {
    curve::<ark_bn254::g2::Config>(&[&CPU, &WIDE]);
}

#[test]
fn bls12_381_g1() {
    curve::<ark_bls12_381::g1::Config>(&[&CPU, &WIDE]);
}

#[test]
fn bls12_381_g2() {
    curve::<ark_bls12_381::g2::Config>(&[&CPU]);
}

#[test]
fn bls12_377() {
    curve::<ark_bls12_377::g1::Config>(&[&CPU]);
}

#[test]
fn pallas() {
    curve::<ark_pallas::PallasConfig>(&[&CPU, &WIDE]);
}

#[test]
fn secp256k1() {
    curve::<ark_secp256k1::Config>(&[&CPU, &WIDE]);
}

#[test]
fn p256() {
    curve::<ark_secp256r1::Config>(&[&CPU, &WIDE, &PORTABLE]);
}

#[test]
fn a_short_curve_on_every_device() {
    run_all(hard_jobs::<Short>(8192), &all_devices());
}

/// Many zeros leave the sort fewer bands than it was recorded with.
#[test]
fn a_sort_in_bands() {
    let with_zeros = |period: usize| {
        let (_, bases, mut scalars) = uniform::<Short>(500);
        scalars
            .iter_mut()
            .enumerate()
            .filter(|(i, _)| i % period > 0)
            .for_each(|(_, k)| *k = 0.into());
        ("many zeros", bases, scalars)
    };
    run_all(hard_jobs::<Short>(3000).into_iter().chain([5, 20].map(with_zeros)), &[&LARGE_TILES]);
}

/// Neighbouring sizes differ by a quarter, so each width of window has some.
#[test]
fn sizes_through_every_window() {
    let sizes = std::iter::successors(Some(1), |len| Some(len + len / 4 + 1))
        .take_while(|&len| len < 40_000);
    run_all(sizes.map(uniform::<Short>), &[&CPU, &WIDE, &PORTABLE_SPLIT]);
}

fn around_each_change_of_window<P: DeviceCurve>(devices: &[&Device], max_len: usize) {
    for device in devices {
        let bits: Vec<u32> =
            (1..max_len).map(|len| windows_of::<PlainAffine<P>>(device, len).bits).collect();
        let changes: Vec<usize> =
            (2..max_len).filter(|len| bits[len - 2] != bits[len - 1]).collect();
        assert!(changes.len() >= 3, "{changes:?}");
        let sizes = changes.into_iter().flat_map(|len| [len - 1, len, len + 1]);
        run_all(sizes.map(uniform::<P>), &[device]);
    }
}

#[test]
fn both_sides_of_each_change_of_window() {
    around_each_change_of_window::<Short>(&[&CPU, &WIDE, &PORTABLE], 40_000);
    around_each_change_of_window::<Bn254>(
        &[&CPU, &WIDE],
        if is_thorough() { 1 << 17 } else { 2000 },
    );
}

#[test]
fn every_scalar_fits_its_windows() {
    let orders = [
        3u32.into(),
        5u32.into(),
        Bn254Fr::modulus(),
        (BigUint::ONE << 256u32) - 189u32,
        (BigUint::ONE << 127u32) - 1u32,
    ];
    for (order, bits) in orders.iter().flat_map(|order| (2..=22).map(move |bits| (order, bits))) {
        for copies in [1, 3, 1000] {
            let windows = Windows::new(order, bits, copies);
            assert!(
                (order - 1u32 + windows.offset()).bits() <= u64::from(windows.count * bits),
                "{windows:?}"
            );
            assert!(
                windows.copies <= copies && windows.copies * windows.rounds >= windows.count,
                "{windows:?}"
            );
        }
    }
}

#[test]
fn a_group_of_five_points() {
    let (logarithms, ks) = (random::<F5>(3000, 1), random::<F5>(3000, 2));
    let bases: Vec<Tiny> = logarithms.iter().map(|&k| Tiny::GENERATOR * k).collect();
    for (device, len) in [&CPU, &WIDE_SPLIT, &PORTABLE_SPLIT]
        .into_iter()
        .flat_map(|device| (2990..3000).map(move |len| (device, len)))
    {
        let found = Msm::new(&device.upload(&bases).unwrap())
            .unwrap()
            .run_prefix(&device.upload(&ks[..len]).unwrap());
        assert_eq!(
            found,
            Ok(Tiny::GENERATOR * logarithms.iter().zip(&ks[..len]).map(|(&x, &y)| x * y).sum())
        );
    }
}

#[test]
fn multiples_prefixes_and_a_shared_sort() {
    let ((_, ps, ks), others) = (uniform::<Short>(700), points::<Short>(700, 9));
    let declared: Vec<ShortCurve> =
        others.iter().map(|&point| super::host::declared(point)).collect();
    for device in [&CPU, &WIDE, &PORTABLE_SPLIT, &LARGE_TILES] {
        let ([p, other], k) = (
            [&ps, &others].map(|points| upload_points(device, points).unwrap()),
            device.upload(&ks).unwrap(),
        );
        let [plain, two, many] =
            [0, 2 * 700 * 16, usize::MAX].map(|bytes| Msm::with_multiples(&p, bytes).unwrap());
        assert!(
            **device == *CPU
                || (plain.bytes() == 700 * 16
                    && two.bytes() == 2 * plain.bytes()
                    && many.bytes() > two.bytes())
        );
        for msm in [&plain, &two, &many] {
            let started =
                [700, 33, 0].map(|len| (len, msm.start_prefix(&k.slice(..len).unwrap()).unwrap()));
            started
                .into_iter()
                .for_each(|(len, sum)| assert_eq!(sum.wait(), Ok(oracle(&ps[..len], &ks[..len]))));
            let (first, second) =
                (msm, &Msm::with_multiples(&other, usize::MAX).unwrap()).start(&k).unwrap();
            assert_eq!(
                [first.wait(), second.wait()],
                [Ok(oracle(&ps, &ks)), Ok(oracle(&others, &ks))]
            );
        }
        let own = Msm::new(&device.upload(&declared).unwrap())
            .unwrap()
            .run(&k.cast::<ShortFr>().unwrap());
        assert_eq!(own, Ok(super::host::declared(oracle(&others, &ks).into())));
    }
}

#[test]
fn both_groups_share_a_sort() {
    let ((_, first, ks), second) = (uniform::<Bn254>(100), points::<ark_bn254::g2::Config>(100, 3));
    let sets = (
        Msm::new(&WIDE.upload(&first).unwrap()).unwrap(),
        Msm::new(&WIDE.upload(&second).unwrap()).unwrap(),
    );
    let sums = (&sets.0, &sets.1).start(&WIDE.upload(&ks).unwrap()).unwrap();
    assert_eq!(
        (sums.0.wait(), sums.1.wait()),
        (Ok(oracle(&first, &ks).into()), Ok(oracle(&second, &ks).into()))
    );
}

#[test]
fn mistakes() {
    let (_, mut ps, ks) = uniform::<Short>(SMALL_BINDING / 16 + 5);
    for device in [&CPU, &WIDE_SPLIT] {
        let (msm, k) = (
            Msm::new(&upload_points(device, &ps[..9]).unwrap()).unwrap(),
            device.upload(&ks[..10]).unwrap(),
        );
        assert_refused(msm.run(&k), "expected 9, found 10");
        assert_refused(msm.run_prefix(&k), "more scalars than bases");
        assert_refused(msm.run(&k.slice(..8).unwrap()), "`run_prefix`");
        assert_refused(msm.run(&WIDE.upload(&ks[..9]).unwrap()), "two devices");
    }
    let last = ps.len() - 1;
    ps[last].y = ps[0].y;
    for device in [&CPU, &WIDE_SPLIT] {
        let outcome = Msm::new(&upload_points(device, &ps).unwrap())
            .and_then(|msm| msm.run(&device.upload(&ks)?));
        assert_refused(outcome, &format!("the point at index {last} is not on the curve"));
    }
}

#[test]
fn within_a_memory_limit() {
    const LIMIT: usize = 1 << 20;
    let (device, (_, ps, ks)) =
        (open(Device::builder().memory_limit(LIMIT)), uniform::<Short>(60_000));
    let msm = Msm::new(&upload_points(&device, &ps[..12_000]).unwrap()).unwrap();
    assert_eq!(msm.run(&device.upload(&ks[..12_000]).unwrap()), Ok(oracle(&ps[..12_000], &ks)));
    let executor = eager(&device);
    assert_eq!(arkworks::msm(&executor, &ps, &ks), Ok(Affine::from(oracle(&ps, &ks)).into()));
    assert_eq!(counts(&executor), [1, 0, 0]);
    assert!(device.memory().peak <= LIMIT);
}

#[test]
fn in_the_place_of_arkworks() {
    let (_, ps, ks) = uniform::<Bn254>(100);
    for executor in [eager(&WIDE_SPLIT), Executor::new(CPU.clone())] {
        assert_eq!(arkworks::msm(&executor, &ps, &ks), Ok(Projective::msm(&ps, &ks).unwrap()));
        assert_refused(arkworks::msm(&executor, &ps[1..], &ks), "expected 99, found 100");
    }
    let device = Device::builder().verify(true).gpu().unwrap();
    run_all([uniform::<Short>(50)], &[&device]);
}

/// A real card takes 2^24 points, and sizes on both sides of each power of two below that.
#[test]
fn bases_with_known_logarithms() {
    let (device, bits) = if is_thorough() { (&WIDE, 24) } else { (&CPU, 9) };
    let (logarithms, ks) = (
        device.upload(&random::<Bn254Fr>(1 << bits, 1)).unwrap(),
        device.upload(&random(1 << bits, 2)).unwrap(),
    );
    let msm = Msm::new(&multiples_of(Bn254G1::GENERATOR, &logarithms).unwrap()).unwrap();
    for len in (2..=bits).flat_map(|bits| [(1 << (bits - 1)) + 1, 3 << (bits - 2), 1 << bits]) {
        let [logarithms, ks] = [&logarithms, &ks].map(|column| column.slice(..len).unwrap());
        assert_eq!(
            msm.run_prefix(&ks),
            Ok(Bn254G1::GENERATOR * logarithms.dot(&ks).unwrap().read().unwrap()),
            "{len}"
        );
    }
}
