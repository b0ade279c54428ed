//! A prover's steps between its transforms, each against plain loops on the host.

mod algebra;
mod indices;
mod joins;
mod sumcheck;

use gpu_field::prelude::*;

use crate::support::{CPU, PORTABLE_SPLIT, WIDE_SPLIT, all_devices, is_thorough, random};

fn devices() -> Vec<&'static Device> {
    if is_thorough() { all_devices().to_vec() } else { vec![&CPU, &WIDE_SPLIT, &PORTABLE_SPLIT] }
}

fn random_extension<E: ExtensionField<Base: PrimeField>>(len: usize, seed: u64) -> Vec<E> {
    random::<E::Base>(len * E::DEGREE, seed)
        .chunks(E::DEGREE)
        .map(|x| E::from_coefficients(x).unwrap())
        .collect()
}
