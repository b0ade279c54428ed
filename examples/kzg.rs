//! KZG over BN254: a set-up, a commitment and an opening on the device, and arkworks' pairing to verify them.

use ark_bn254::{Bn254, Fr, G1Affine, G2Affine};
use ark_ec::AffineRepr;
use ark_ec::pairing::Pairing;
use ark_ff::PrimeField as _;
use gpu_field::LinearDivision;
use gpu_field::curves::multiples_of;
use gpu_field::prelude::*;

const LEN: usize = 1 << 12;

pub(crate) fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (device, mut rng) = (Device::new()?, fastrand::Rng::with_seed(1));
    let mut random = || Fr::from_le_bytes_mod_order(&[(); 48].map(|()| rng.u8(..)));
    let (g1, g2) = (G1Affine::generator(), G2Affine::generator());

    // Whoever knows tau can forge openings, so a real one comes from a ceremony.
    let tau = random();
    let (key, tau_g2) = (Msm::new(&multiples_of(g1, &device.powers(tau, LEN)?)?)?, g2 * tau);

    let polynomial = device.upload(&(0..LEN).map(|_| random()).collect::<Vec<_>>())?;
    let commitment = key.run(&polynomial)?;

    // The quotient by x - point opens it there, and the remainder is its value.
    let point = random();
    let LinearDivision { quotient, remainder, .. } = polynomial.divide_by_linear(point)?;
    let (proof, value) = (key.run_prefix(&quotient)?, remainder.read()?);

    if Bn254::pairing(commitment - g1 * value, g2) != Bn254::pairing(proof, tau_g2 - g2 * point) {
        return Err("the opening does not verify".into());
    }
    println!("a polynomial of {LEN} coefficients opens to {value}, proved on {}", device.info());
    Ok(())
}
