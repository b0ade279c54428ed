//! Curves, against ark-ec.

mod columns;
mod extension;
mod host;
mod msm;
mod wgsl;

use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ec::{CurveConfig, CurveGroup};
use ark_ff::{Fp64, MontBackend, MontConfig, MontFp, UniformRand};
use ark_std::rand::SeedableRng;
use ark_std::rand::rngs::StdRng;

pub use self::host::{ShortCurve, Tiny};

type Bn254 = ark_bn254::g1::Config;

#[derive(MontConfig)]
#[modulus = "1099511627791"]
#[generator = "3"]
pub struct ShortBase;

#[derive(MontConfig)]
#[modulus = "274877560147"]
#[generator = "2"]
pub struct ShortScalar;

/// A curve of 41 bits with a = -3 and a cofactor of 4, whose points carry a flag. Software adapters compile it quickly.
#[derive(Clone, PartialEq, Eq)]
pub struct Short;

impl CurveConfig for Short {
    type BaseField = Fp64<MontBackend<ShortBase, 1>>;
    type ScalarField = Fp64<MontBackend<ShortScalar, 1>>;

    const COFACTOR: &[u64] = &[4];
    const COFACTOR_INV: Self::ScalarField = MontFp!("68719390037");
}

impl SWCurveConfig for Short {
    type ZeroFlag = bool;

    const COEFF_A: Self::BaseField = MontFp!("-3");
    const COEFF_B: Self::BaseField = MontFp!("39");
    const GENERATOR: Affine<Self> =
        Affine::new_unchecked(MontFp!("88232046520"), MontFp!("619825837563"));
}

fn scalars<P: SWCurveConfig>(len: usize, seed: u64) -> Vec<P::ScalarField> {
    let mut rng = StdRng::seed_from_u64(seed);
    (0..len).map(|_| P::ScalarField::rand(&mut rng)).collect()
}

/// Distinct points with no small relation.
fn points<P: SWCurveConfig>(len: usize, seed: u64) -> Vec<Affine<P>> {
    let [start, step] = [0, 1].map(|index| P::GENERATOR * scalars::<P>(2, seed)[index]);
    Projective::normalize_batch(
        &std::iter::successors(Some(start), |point| Some(*point + step))
            .take(len)
            .collect::<Vec<_>>(),
    )
}

/// The same integer in one of our fields.
fn ours<F: gpu_field::PrimeField>(x: impl ark_ff::PrimeField) -> F {
    x.into_bigint().to_string().parse().unwrap()
}
