//! Fused expressions.

use std::time::Instant;

use gpu_field::__private::chain;
use gpu_field::Device;
use gpu_field::fields::{BabyBear, Bn254Fr};
use rayon::prelude::*;

use super::Row;
use super::bandwidth::copy_peer;
use super::chains::{ROUNDS, WIDE_LEN};
use crate::data::{BenchField, check, random};
use crate::report::{Peer, Report, Unit};
use crate::{Result, timing};

const LEN: usize = 1 << 24;
const CHAIN_PRODUCTS: usize = 64;

pub fn rows() -> Vec<Row> {
    vec![
        Row::new("map/babybear/2^24", |bench| gate::<BabyBear>(&bench.device)),
        Row::new("map/bn254-fr/2^24", |bench| gate::<Bn254Fr>(&bench.device)),
        Row::new("map/bn254-fr/2^24/64-products", |bench| products::<Bn254Fr>(&bench.device)),
        Row::new("map/host-time", |bench| host_time(&bench.device)),
    ]
}

/// (a * b - c) * k.
fn gate<F: BenchField>(device: &Device) -> Result<Report> {
    let ([xs, ys, zs], k) = ([1, 2, 3].map(|seed| random::<F>(LEN, seed)), random::<F>(1, 4)[0]);
    let expected: Vec<F> = (0..LEN).into_par_iter().map(|i| (xs[i] * ys[i] - zs[i]) * k).collect();
    let (a, b, c) = (device.upload(&xs)?, device.upload(&ys)?, device.upload(&zs)?);
    let run = || device.map([&a, &b, &c], |[a, b, c]| (a * b - c) * k);
    check("gpu-field", &run()?.to_vec()?, &expected)?;
    let bytes = 4 * size_of_val(&xs[..]);
    Ok(Report {
        unit: Unit::Bytes(bytes),
        cost: timing::seconds(device, run)?,
        peers: vec![copy_peer(&a, bytes)?],
    })
}

/// x = x * y, written out, beside the loop of the `chain` row.
fn products<F: BenchField>(device: &Device) -> Result<Report> {
    let (xs, ys) = (random::<F>(LEN, 1), random::<F>(LEN, 2));
    let expected: Vec<F> =
        xs.par_iter().zip(&ys).map(|(&x, y)| x * y.pow(&[CHAIN_PRODUCTS as u64])).collect();
    let (x, y) = (device.upload(&xs)?, device.upload(&ys)?);
    let run = || device.map([&x, &y], |[x, y]| (0..CHAIN_PRODUCTS).fold(x, |x, _| x * y));
    check("gpu-field", &run()?.to_vec()?, &expected)?;
    let seconds = timing::seconds(device, run)?;

    let (x, y) = (x.slice(..WIDE_LEN)?, y.slice(..WIDE_LEN)?);
    let looped =
        timing::seconds(device, || chain(&x, &y, ROUNDS, 1))? / f64::from(ROUNDS) / WIDE_LEN as f64;
    let count = LEN * CHAIN_PRODUCTS;
    Ok(Report {
        unit: Unit::Products(count),
        cost: seconds,
        peers: vec![Peer::Measured { name: "chain", cost: looped * count as f64 }],
    })
}

/// The caller's time for each of many small maps with new constants, submissions included.
fn host_time(device: &Device) -> Result<Report> {
    let (xs, constants) = (random::<Bn254Fr>(1 << 10, 1), random::<Bn254Fr>(1 << 11, 2));
    let (a, b, c) = (device.upload(&xs)?, device.upload(&xs)?, device.upload(&xs)?);
    let run = |k: Bn254Fr| device.map([&a, &b, &c], |[a, b, c]| (a * b - c) * k);
    let expected: Vec<Bn254Fr> = xs.iter().map(|x| (x * x - x) * constants[0]).collect();
    check("gpu-field", &run(constants[0])?.to_vec()?, &expected)?;
    let seconds = timing::median(21, || {
        let start = Instant::now();
        constants.iter().try_for_each(|&k| run(k).map(drop))?;
        let seconds = start.elapsed().as_secs_f64() / constants.len() as f64;
        Ok(device.wait().map(|()| seconds)?)
    })?;
    Ok(Report { unit: Unit::Time, cost: seconds, peers: Vec::new() })
}
