//! Arithmetic and conversions on every kind of device.

use fastrand::Rng;
use gpu_field::Result;
use gpu_field::prelude::*;
use num_integer::Integer;

use crate::support::{
    CPU, PORTABLE_SPLIT, WIDE, all_devices, assert_refused, assert_same, random_below, random_bits,
};

/// The greatest pairwise coprime numbers up to `top`, even and composite ones among them.
fn coprime(top: u64, count: usize) -> RnsBasis {
    let mut product = BigUint::ONE;
    let mut is_new = |&m: &u64| {
        let is_coprime = u64::try_from(&product % m).unwrap().gcd(&m) == 1;
        product *= if is_coprime { m } else { 1 };
        is_coprime
    };
    RnsBasis::new(&(2..=top).rev().filter(&mut is_new).take(count).collect::<Vec<_>>()).unwrap()
}

/// Both ends of the range, the neighbours of zero, of M/2 and of a word's end, then random integers.
fn integers(basis: &RnsBasis, len: usize, seed: u64) -> Vec<BigInt> {
    let (m, mut rng) = (BigInt::from(basis.product().clone()), Rng::with_seed(seed));
    let (least, word): (BigInt, BigInt) = (-((&m - 1u32) / 2u32), BigInt::ONE << 64);
    let mut edges =
        vec![least.clone(), &m - 1, &m / 2, &m / 2 + 1, 0.into(), (-1).into(), -&word, word / 2];
    edges.retain(|x| least <= *x && *x < m);
    rng.shuffle(&mut edges);
    let random = std::iter::repeat_with(|| {
        &least + BigInt::from(random_below(&mut rng, (&m - &least).magnitude()))
    });
    edges.into_iter().chain(random).take(len).collect()
}

fn residues(basis: &RnsBasis, integers: &[BigInt]) -> Vec<u64> {
    let residue = |x: &BigInt, m: u64| u64::try_from(x.mod_floor(&m.into())).unwrap();
    integers.iter().flat_map(|x| basis.moduli().iter().map(move |&m| residue(x, m))).collect()
}

fn conversions(device: &Device, basis: &RnsBasis, len: usize) {
    let (xs, m) = (integers(basis, len, 1), BigInt::from(basis.product().clone()));
    let (expected, context) =
        (residues(basis, &xs), format!("{len} in {} channels on {device:?}", basis.moduli().len()));
    assert_same(
        &device.upload_rns(basis, &xs).unwrap().to_residues().unwrap(),
        &expected,
        &context,
    );

    let column = device.upload_residues(basis, &expected).unwrap();
    let unsigned: Vec<BigUint> = xs.iter().map(|x| x.mod_floor(&m).into_parts().1).collect();
    let signed: Vec<BigInt> =
        xs.iter().map(|x| if x * 2 > m { x - &m } else { x.clone() }).collect();
    assert_same(&column.to_biguints().unwrap(), &unsigned, &context);
    assert_same(&pollster::block_on(column.to_bigints_async()).unwrap(), &signed, &context);
    assert_same(&column.to_residues().unwrap(), &expected, &context);
}

fn arithmetic(devices: &[&Device], basis: &RnsBasis, len: usize) {
    let [xs, ys] = [1, 2].map(|seed| integers(basis, len, seed));
    let k = &-BigInt::from(random_bits(&mut Rng::with_seed(3), basis.product().bits() + 9));
    type Case<'a> = (
        &'a dyn Fn(&BigInt, &BigInt) -> BigInt,
        &'a dyn Fn(&RnsColumn, &RnsColumn) -> Result<RnsColumn>,
        &'a dyn Fn(&mut RnsColumn, &RnsColumn) -> Result<()>,
    );
    let cases: [Case; 6] = [
        (&|x, y| x + y, &RnsColumn::add, &RnsColumn::add_assign),
        (&|x, y| x - y, &RnsColumn::sub, &RnsColumn::sub_assign),
        (&|x, y| x * y, &RnsColumn::mul, &RnsColumn::mul_assign),
        (&|x, _| x * x, &|a, _| a.square(), &|a, _| a.mul_assign(&a.try_clone()?)),
        (&|x, _| -x, &|a, _| a.neg(), &|a, _| a.neg_assign()),
        (&|x, _| x * k, &|a, _| a.scale(k), &|a, _| a.scale_assign(k)),
    ];
    let operands = [&xs, &ys].map(|integers| residues(basis, integers));
    let columns: Vec<_> = devices
        .iter()
        .map(|device| operands.each_ref().map(|x| device.upload_residues(basis, x).unwrap()))
        .collect();
    for (oracle, plain, assigning) in cases {
        let expected =
            residues(basis, &xs.iter().zip(&ys).map(|(x, y)| oracle(x, y)).collect::<Vec<_>>());
        for [a, b] in &columns {
            let mut copy = a.try_clone().unwrap();
            assigning(&mut copy, b).unwrap();
            for found in [plain(a, b).unwrap(), copy] {
                assert_same(&found.to_residues().unwrap(), &expected, format_args!("{a:?}"));
            }
        }
    }
    let total = residues(basis, &[xs.iter().sum()]);
    for [a, _] in &columns {
        assert_same(
            &a.sum().unwrap().to_residues().unwrap(),
            &total,
            format_args!("the sum of {a:?}"),
        );
    }
}

fn check(devices: &[&Device], basis: &RnsBasis, len: usize) {
    devices.iter().for_each(|device| conversions(device, basis, len));
    arithmetic(devices, basis, len);
}

#[test]
fn moduli_on_both_sides_of_each_boundary() {
    let narrow = [3, 65521, 65537, 1 << 16, (1 << 31) - 1, (1 << 32) - 5];
    let wide = [(1 << 32) + 15, (1 << 63) - 25, 1 << 63, (1 << 63) + 29, u64::MAX, 65521];
    for moduli in
        [&[2][..], &[2, 3, 65521], &narrow, &[u32::MAX.into()], &[1 << 32], &[u64::MAX], &wide]
    {
        for len in [0, 1, 67] {
            check(&all_devices(), &RnsBasis::new(moduli).unwrap(), len);
        }
    }
}

#[test]
fn lines_across_buffers() {
    check(&all_devices(), &coprime(u32::MAX.into(), 3), 33_001);
    check(&all_devices(), &coprime(u64::MAX, 5), 3001);
}

#[test]
fn several_tiles_and_dispatches_of_channels() {
    check(&all_devices(), &RnsBasis::for_bits(32 * 56 - 1).unwrap(), 10);
    check(&all_devices(), &coprime(2000, 260), 270);
    check(&all_devices(), &coprime(u64::MAX, 130), 10);
    let smallest = Device::builder().max_binding_size(4 << 10).gpu().unwrap();
    check(&[&smallest], &coprime(u64::MAX, 57), 600);
}

#[test]
fn a_few_items_in_4096_channels() {
    let basis = coprime(u64::MAX, 4096);
    arithmetic(&[&CPU, &WIDE], &basis, 3);
    [&CPU, &WIDE].into_iter().for_each(|device| conversions(device, &basis, 3));
    conversions(&PORTABLE_SPLIT, &coprime(u32::MAX.into(), 4096), 5);
}

#[test]
fn more_residues_than_pass_through_the_host_at_once() {
    let (basis, mut rng) = (coprime(u64::MAX, 40), Rng::with_seed(1));
    let mut residues: Vec<u64> =
        basis.moduli().iter().cycle().take(40 * 60_001).map(|&m| rng.u64(..m)).collect();
    assert_same(
        &WIDE.upload_residues(&basis, &residues).unwrap().to_residues().unwrap(),
        &residues,
        "the residues",
    );
    // Whichever thread meets one first, the error names the earliest.
    residues[40 * 55_000 + 7..].fill(u64::MAX);
    for device in [&*CPU, &*WIDE] {
        assert_refused(device.upload_residues(&basis, &residues), "index 2200007, of item 55000,");
    }
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    let [odd, even] = [[3, 5], [3, 4]].map(|moduli| RnsBasis::new(&moduli).unwrap());
    for device in [&*CPU, &*WIDE] {
        let upload = |basis, integers: &[i32]| {
            device.upload_rns(basis, &integers.iter().map(|&x| x.into()).collect::<Vec<_>>())
        };
        assert_refused(upload(&odd, &[14, -7, 15]), "index 2");
        assert_refused(upload(&odd, &[0, -8, 99]), "index 1");
        assert_refused(upload(&even, &[-5, -6]), "index 1");
        assert_refused(
            device.upload_residues(&odd, &[2, 4, 2, 5]),
            "index 3, of item 1, is 5; it must be below its modulus, 5",
        );
        assert_refused(
            device.upload_residues(&odd, &[1, 1, 1]),
            "3 residues are no whole number of items",
        );

        let mut column = upload(&odd, &[1, -2]).unwrap();
        let foreign = Device::cpu().upload_residues(&odd, &[0; 4]).unwrap();
        assert_refused(
            column.mul_assign(&upload(&even, &[1, 2]).unwrap()),
            "in channel 1 one has the modulus 5, and the other 4",
        );
        assert_refused(column.add_assign(&upload(&odd, &[1]).unwrap()), "expected 2, found 1");
        assert_refused(column.sub(&foreign), "two devices");
        let same = device.upload_residues(&RnsBasis::new(&[3, 5]).unwrap(), &[0; 4]).unwrap();
        assert_eq!(column.add(&same).unwrap().to_bigints().unwrap(), [1, -2].map(BigInt::from));
    }
}

#[test]
fn a_result_that_has_wrapped_is_an_error_at_the_read() {
    let power = |bits: u32| BigInt::ONE << bits;
    for basis in [RnsBasis::for_bits(63).unwrap(), RnsBasis::new(&[u64::MAX]).unwrap()] {
        let m = BigInt::from(basis.product().clone());
        for device in all_devices() {
            let upload = |x: &BigInt| device.upload_rns(&basis, &[5.into(), x.clone()]).unwrap();
            let (large, square) = (BigInt::from(10).pow(19), upload(&power(40)).square().unwrap());
            assert_refused(square.to_bigints(), "index 1 is outside -M/2 < x <= M/2");
            assert_refused(
                square.try_clone().unwrap().sum().unwrap().to_biguints(),
                "more bits are needed",
            );
            assert_eq!(square.to_biguints_wrapping().unwrap()[1], *(power(80) % &m).magnitude());
            assert_refused(upload(&large).to_bigints(), "more bits are needed");
            assert_eq!(upload(&large).to_bigints_wrapping().unwrap()[1], &large - &m);
            assert_eq!(upload(&large).to_biguints().unwrap()[1], *large.magnitude());
            assert_refused(upload(&(-1).into()).to_biguints(), "`to_bigints` if it is negative");
            // Every residue of these is right for zero.
            assert_refused(
                upload(&power(62)).scale(&(&m * u64::MAX)).unwrap().to_bigints(),
                "index 0",
            );

            // (x + 1)^2 - x^2, by way of values that wrap.
            let mut odd = upload(&(power(60) + 1)).square().unwrap();
            odd.sub_assign(&upload(&power(60)).square().unwrap()).unwrap();
            odd.neg_assign().unwrap();
            assert_eq!(odd.to_bigints(), Ok(vec![0.into(), -(power(61) + 1u32)]));

            let zeros = device.upload_residues(&basis, &vec![0; 2 * basis.moduli().len()]).unwrap();
            let mut modular = square.try_clone().unwrap();
            modular.add_assign(&zeros).unwrap();
            for column in [modular, zeros.add(&square).unwrap()] {
                assert_eq!(column.to_biguints(), square.to_biguints_wrapping());
            }
        }
    }
}
