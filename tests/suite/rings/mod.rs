//! Polynomial rings, against schoolbook arithmetic in num-bigint and against fhe-math.

mod arithmetic;
mod conversions;
mod libraries;
mod refusals;

use fastrand::Rng;
use gpu_field::prelude::*;
use gpu_field::rings::{Form, Polynomials, Ring, primes};
use num_integer::Integer;

use crate::support::{
    CPU, PORTABLE_SPLIT, WIDE_SPLIT, all_devices, assert_same, is_thorough, random_below,
};

const FORMS: [Form; 2] = [Form::Coefficients, Form::Values];

/// Between them the GPUs have both flavours, checked indices, small bindings and the self-tests.
fn devices() -> Vec<&'static Device> {
    if is_thorough() { all_devices().into() } else { vec![&CPU, &WIDE_SPLIT, &PORTABLE_SPLIT] }
}

/// With so many primes of each size.
fn ring(n: usize, sizes: &[(u32, usize)]) -> Ring {
    let moduli: Vec<u64> =
        sizes.iter().flat_map(|&(bits, count)| primes(n, bits, count).unwrap()).collect();
    Ring::new(n, &RnsBasis::new(&moduli).unwrap()).unwrap()
}

/// Coefficients from -Q/2 to Q/2, the first of them at the ends and around zero.
fn coefficients(ring: &Ring, len: usize, seed: u64) -> Vec<BigInt> {
    let (modulus, mut rng) = (ring.modulus(), Rng::with_seed(seed));
    let half = BigInt::from(&modulus >> 1);
    let extremes = [half.clone(), -&half, &half - 1, 1 - &half, BigInt::from(-1), BigInt::ZERO];
    let uniform = std::iter::repeat_with(|| BigInt::from(random_below(&mut rng, &modulus)) - &half);
    extremes.into_iter().chain(uniform).take(len * ring.n()).collect()
}

fn residues(ring: &Ring, coefficients: &[BigInt]) -> Vec<u64> {
    let moduli: Vec<BigInt> = ring.moduli().into_iter().map(BigInt::from).collect();
    let rows = coefficients
        .chunks(ring.n())
        .flat_map(|polynomial| moduli.iter().map(move |modulus| (polynomial, modulus)));
    rows.flat_map(|(polynomial, modulus)| {
        polynomial.iter().map(|x| u64::try_from(x.mod_floor(modulus)).unwrap())
    })
    .collect()
}

fn upload(device: &Device, ring: &Ring, coefficients: &[BigInt], form: Form) -> Polynomials {
    let mut batch = ring.upload(device, &residues(ring, coefficients)).unwrap();
    if form == Form::Values {
        batch.forward().unwrap();
    }
    batch
}

/// Checks a result's form, and then its coefficients modulo its own primes.
#[track_caller]
fn assert_holds(result: gpu_field::Result<Polynomials>, form: Form, expected: &[BigInt]) {
    let mut batch = result.unwrap();
    assert_eq!(batch.form(), form);
    batch.inverse().unwrap();
    assert_same(
        &batch.to_residues().unwrap(),
        &residues(batch.ring(), expected),
        format!("{batch:?} from {form:?}"),
    );
}
