//! Chains: x = x * y many times in each thread, on operands that are read from buffers.

use bytemuck::cast_slice;
use gpu_field::__private::chain;
use gpu_field::Device;
use gpu_field::fields::{BabyBear, Bls12_381Fq, Bn254Fr, Csidh512, Goldilocks};
use rayon::prelude::*;

use super::Row;
use crate::data::{BenchField, check, random};
use crate::peers::Program;
use crate::report::{Report, Unit};
use crate::{Result, timing};

pub const ROUNDS: u32 = 256;
/// The threads, for a field of over 64 bits.
pub const WIDE_LEN: usize = 1 << 21;

pub fn rows() -> Vec<Row> {
    vec![
        Row::new("chain/babybear", |bench| {
            measure::<BabyBear>(&bench.device, Some(Program::SpparkBabyBear))
        }),
        Row::new("chain/goldilocks", |bench| {
            measure::<Goldilocks>(&bench.device, Some(Program::SpparkGoldilocks))
        }),
        Row::new("chain/bn254-fr", |bench| {
            measure::<Bn254Fr>(&bench.device, Some(Program::SpparkBn254))
        }),
        Row::new("chain/bls12-381-fq", |bench| {
            measure::<Bls12_381Fq>(&bench.device, Some(Program::SpparkBls12_381))
        }),
        Row::new("chain/csidh-512", |bench| measure::<Csidh512>(&bench.device, None)),
        Row::new("chain/bn254-fr/portable", |bench| {
            measure::<Bn254Fr>(&bench.portable, Some(Program::SpparkBn254))
        }),
    ]
}

fn measure<F: BenchField>(device: &Device, peer: Option<Program>) -> Result<Report> {
    // A one-word product is as cheap as the loop around it, so both sides unroll those.
    let (len, products_per_round) = if size_of::<F>() <= 8 { (1 << 23, 16) } else { (WIDE_LEN, 1) };
    let products = ROUNDS * products_per_round;
    let (xs, ys) = (random::<F>(len, 1), random::<F>(len, 2));
    let expected: Vec<F> =
        xs.par_iter().zip(&ys).map(|(&x, y)| x * y.pow(&[products.into()])).collect();

    let (x, y) = (device.upload(&xs)?, device.upload(&ys)?);
    let run = || chain(&x, &y, ROUNDS, products_per_round);
    check("gpu-field", &run()?.to_vec()?, &expected)?;
    let seconds = timing::seconds(device, run)?;
    let peer = peer.map(|program| {
        program.time(
            &[&"chain", &len, &ROUNDS],
            &[cast_slice(&xs), cast_slice(&ys)],
            cast_slice(&expected),
        )
    });
    Ok(Report {
        unit: Unit::Products(len * products as usize),
        cost: seconds,
        peers: Vec::from_iter(peer.transpose()?),
    })
}
