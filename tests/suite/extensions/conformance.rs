//! One suite, run for many extensions: the host against the oracle, and the devices against the host.

use std::collections::HashSet;

use fastrand::Rng;
use gpu_field::fields::*;
use gpu_field::prelude::*;
use gpu_field::{Error, Result};

use super::oracle::Oracle;
use super::{BlsFq6, Bn254Fq2, Tested};
use crate::support::full::Bits32;
use crate::support::{
    CPU, PORTABLE_SPLIT, SMALL_BINDING, WIDE, WIDE_SPLIT, assert_same, random_bits,
};

fn operands<E: Tested>(oracle: &Oracle, len: usize, seed: u64) -> Vec<E> {
    oracle.operands(len, seed).iter().map(|x| E::from_integers(x)).collect()
}

fn host<E: Tested>(oracle: &Oracle) {
    assert_eq!(E::check(), Ok(()));
    let (xs, mut ys) = (operands::<E>(oracle, 60, 1), operands::<E>(oracle, 60, 2));
    ys[..3].rotate_left(1);
    for (&a, &b) in xs.iter().zip(&ys).chain(xs.iter().zip(&xs)) {
        let (x, y) = (&a.integers(), &b.integers());
        assert_eq!(
            [a + b, a - b, a * b, -a, a.double(), a.square()].map(|result| result.integers()),
            [
                oracle.add(x, y),
                oracle.sub(x, y),
                oracle.mul(x, y),
                oracle.sub(&E::ZERO.integers(), x),
                oracle.add(x, x),
                oracle.mul(x, x)
            ],
            "{a}, {b}"
        );
        let product = a.inverse().map(|inverse| oracle.mul(x, &inverse.integers()));
        assert_eq!(product, (a != E::ZERO).then(|| oracle.one()), "{a}");
        assert!(a.is_zero() || b / a * a == b);

        let (base, prime) = (b.coefficients()[0], b.coordinates()[0]);
        let lowest = |count: usize| oracle.padded(y[..count].to_vec());
        assert_eq!(E::from(base).integers(), lowest(E::DIMENSION / E::DEGREE));
        assert_eq!((a * base).integers(), oracle.mul(x, &lowest(E::DIMENSION / E::DEGREE)));
        assert_eq!([a + base, a - base], [a + E::from(base), a - E::from(base)]);
        assert_eq!(a.mul_prime(prime).integers(), oracle.mul(x, &lowest(1)));
        assert_eq!(E::from_coefficients(a.coefficients()), Ok(a));
        assert_eq!(a.to_string(), format!("{:?}", a.coefficients()));
    }
    let (x, exponent) = (xs[59], random_bits(&mut Rng::with_seed(3), 100));
    assert_eq!(x.pow(&exponent.to_u64_digits()).integers(), oracle.pow(&x.integers(), &exponent));
    assert_eq!([E::default(), E::ONE], xs[..2]);
    assert_eq!(E::from(u64::MAX).integers(), oracle.padded(vec![u64::MAX % &oracle.p]));
    assert_eq!(E::from_i64(-2) + E::ONE + E::ONE, E::ZERO);
    assert_eq!(xs[58..].iter().sum::<E>(), xs[58] + xs[59]);
    assert_eq!(xs[58..].iter().product::<E>(), xs[58] * xs[59]);
    let distinct: HashSet<_> = xs.iter().map(E::integers).collect();
    assert_eq!(xs.iter().collect::<HashSet<_>>().len(), distinct.len());
    for len in [0, E::DEGREE - 1, E::DEGREE + 1] {
        let outcome = E::from_coefficients(&vec![E::Base::ONE; len]);
        assert!(matches!(outcome, Err(Error::LengthMismatch { found, .. }) if found == len));
    }
    let mut bytes = bytemuck::bytes_of(&x).to_vec();
    bytes[size_of::<E>() - size_of::<E::PrimeSubfield>()..].fill(0xff);
    assert!(bytemuck::checked::try_pod_read_unaligned::<E>(&bytes).is_err());
}

/// Two columns, of over two small bindings and no whole number of packets.
struct Operands<E> {
    xs: Vec<E>,
    ys: Vec<E>,
    a: Column<E>,
    b: Column<E>,
}

impl<E: Tested> Operands<E> {
    fn new(oracle: &Oracle, device: &Device) -> Self {
        let [xs, ys] =
            [4, 5].map(|seed| operands::<E>(oracle, 2 * SMALL_BINDING / size_of::<E>() + 3, seed));
        Self { a: device.upload(&xs).unwrap(), b: device.upload(&ys).unwrap(), xs, ys }
    }

    #[track_caller]
    fn expect(&self, found: Result<Column<E>>, mut expected: impl FnMut(E, E) -> E) {
        let expected: Vec<E> =
            self.xs.iter().zip(&self.ys).map(|(&x, &y)| expected(x, y)).collect();
        assert_same(&found.unwrap().to_vec().unwrap(), &expected, self.a.device().info());
    }
}

fn products<E: Tested>(oracle: &Oracle, device: &Device) {
    let operands = Operands::<E>::new(oracle, device);
    operands.expect(operands.a.mul(&operands.b), |x, y| x * y);
}

fn arithmetic<E: Tested>(oracle: &Oracle, device: &Device) {
    let operands = Operands::<E>::new(oracle, device);
    let (Operands { a, b, .. }, k) = (&operands, operands.ys[100]);
    operands.expect(a.add(b), |x, y| x + y);
    operands.expect(a.sub(b), |x, y| x - y);
    operands.expect(a.mul(b), |x, y| x * y);
    operands.expect(a.neg(), |x, _| -x);
    operands.expect(a.square(), |x, _| x * x);
    operands.expect(a.inverse(), |x, _| x.inverse().unwrap_or_default());
    operands.expect(device.map([a, b], |[a, b]| (a - b) * k + a), |x, y| (x - y) * k + x);
}

fn helpers<E: Tested>(oracle: &Oracle, device: &Device) {
    let operands = Operands::<E>::new(oracle, device);
    let (Operands { xs, ys, a, b }, k) = (&operands, operands.ys[100]);
    operands.expect(a.scale(k), |x, _| x * k);
    operands.expect(a.scale(b.value(100).unwrap()), |x, _| x * k);
    assert_eq!(a.div(b).unwrap().to_vec().is_err(), ys.contains(&E::ZERO));
    operands.expect(a.div(&device.map([b], |[y]| y + k).unwrap()), |x, y| x / (y + k));
    let mut power = E::ONE / k;
    operands.expect(device.powers(k, xs.len()), |_, _| {
        power *= k;
        power
    });
    let mut total = E::ZERO;
    operands.expect(a.running_sum(), |x, _| {
        total += x;
        total
    });
    let horner = xs.iter().rfold(E::ZERO, |sum, &x| sum * k + x);
    let dot = xs.iter().zip(ys).map(|(&x, &y)| x * y).sum();
    let division = a.divide_by_linear(k).unwrap();
    let (tail, values) =
        (a.slice(50..).unwrap(), [a.sum(), a.dot(b), a.evaluate(k), Ok(division.remainder)]);
    assert_eq!(values.map(|value| value.unwrap().read().unwrap()), [total, dot, horner, horner]);
    assert_eq!(tail.product().unwrap().read(), Ok(xs[50..].iter().product()));
}

fn powers<E: Tested>(oracle: &Oracle, device: &Device) {
    let exponent = random_bits(&mut Rng::with_seed(6), oracle.order().bits() + 70).to_u64_digits();
    let xs = operands::<E>(oracle, 8, 7);
    let expected: Vec<E> = xs.iter().map(|x| x.pow(&exponent)).collect();
    assert_eq!(device.upload(&xs).unwrap().pow(&exponent).unwrap().to_vec(), Ok(expected));
}

macro_rules! suite {
    ($($module:ident: $field:ty = $prime:ident $([$degree:literal: $($w:expr),*])+ $(, $check:ident on $($device:ident)+)*;)*) => {$(
        mod $module {
            use super::*;

            fn oracle() -> Oracle {
                Oracle::prime($prime::modulus())$(.extended($degree, &[$($w),*]))+
            }

            #[test]
            fn host() {
                super::host::<$field>(&oracle());
            }

            $(#[test]
            fn $check() {
                $(super::$check::<$field>(&oracle(), &$device);)+
            })*
        }
    )*};
}

#[gpu_extension(base = Mersenne31, degree = 3, nonresidue = 5)]
struct Cubic;
#[gpu_extension(base = BabyBear, degree = 5, nonresidue = 2)]
struct Quintic;
#[gpu_extension(base = Mersenne31, degree = 6, nonresidue = 7)]
struct Sextic;
#[gpu_extension(base = Mersenne31, degree = 7, nonresidue = 7)]
struct Septic;
#[gpu_extension(base = Bits32, degree = 2, nonresidue = -1_000_006_000_009)]
struct Full;
#[gpu_extension(base = Qm31, degree = 3, nonresidue = [[5, 0], 0])]
struct Qm31Cubic;

/// 8 does not divide 5 - 1.
#[gpu_field(modulus = 5)]
struct F5;
#[gpu_extension(base = F5, degree = 8, nonresidue = 2)]
struct Octic;

/// The fifth roots of unity first appear in F81.
#[gpu_field(modulus = 3)]
struct F3;
#[gpu_extension(base = F3, degree = 2, nonresidue = -1)]
struct F9;
#[gpu_extension(base = F9, degree = 2, nonresidue = [1, 1])]
struct F81;
#[gpu_extension(base = F81, degree = 5, nonresidue = [1, 1])]
struct Tall;

suite! {
    cm31: Cm31 = Mersenne31 [2: -1], arithmetic on CPU WIDE PORTABLE_SPLIT;
    qm31: Qm31 = Mersenne31 [2: -1] [2: 2, 1], arithmetic on CPU WIDE PORTABLE_SPLIT, helpers on CPU WIDE_SPLIT PORTABLE_SPLIT, powers on CPU WIDE;
    baby_bear4: BabyBear4 = BabyBear [4: 11], arithmetic on WIDE PORTABLE_SPLIT;
    koala_bear4: KoalaBear4 = KoalaBear [4: 3], arithmetic on WIDE;
    goldilocks2: Goldilocks2 = Goldilocks [2: 7], arithmetic on WIDE PORTABLE_SPLIT, helpers on WIDE;
    cubic: Cubic = Mersenne31 [3: 5], arithmetic on CPU WIDE_SPLIT, helpers on PORTABLE_SPLIT, powers on PORTABLE_SPLIT;
    quintic: Quintic = BabyBear [5: 2], arithmetic on WIDE_SPLIT;
    sextic: Sextic = Mersenne31 [6: 7], arithmetic on WIDE;
    septic: Septic = Mersenne31 [7: 7], products on WIDE;
    octic: Octic = F5 [8: 2], arithmetic on WIDE;
    full: Full = Bits32 [2: -1_000_006_000_009], arithmetic on WIDE PORTABLE_SPLIT;
    qm31_cubic: Qm31Cubic = Mersenne31 [2: -1] [2: 2, 1] [3: 5], products on WIDE;
    tall: Tall = F3 [2: -1] [2: 1, 1] [5: 1, 0, 1], products on WIDE;
    bn254_fq2: Bn254Fq2 = Bn254Fq [2: -1], arithmetic on CPU WIDE_SPLIT, products on PORTABLE_SPLIT;
    bls_fq6: BlsFq6 = Bls12_381Fq [2: -1] [3: 1, 1], arithmetic on WIDE_SPLIT, products on PORTABLE_SPLIT, powers on WIDE;
}
