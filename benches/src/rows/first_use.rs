//! The first call of its kind in a process: generating, compiling, building tables and running.

use std::process::Command;
use std::time::Instant;

use gpu_field::__private::{Safeguards, with_safeguards};
use gpu_field::fields::{BabyBear, Bn254Fr};
use gpu_field::{Device, Expr, Layout, Ntt, Order};

use super::transforms::transformed;
use super::{Bench, Row};
use crate::data::{BenchField, check, random};
use crate::peers::succeed;
use crate::report::{Peer, Report, Unit};
use crate::{Result, timing};

/// Set in the child process that takes one sample.
const CHILD_VARIABLE: &str = "GPU_FIELD_FIRST_USE";
/// A child's modes besides the default, by the names that their figures get.
const FEWER_CHECKS: [(&str, Safeguards); 2] = [
    ("no spot checks", Safeguards::WithoutSpotChecks),
    ("no self-tests either", Safeguards::WithoutSelfTests),
];
pub const NO_SHADER_CACHE: [(&str, &str); 2] =
    [("__GL_SHADER_DISK_CACHE", "0"), ("MESA_SHADER_CACHE_DISABLE", "true")];
const CACHED: &str = "with the shaders cached";
const LEN: usize = 1 << 20;

pub fn rows() -> Vec<Row> {
    vec![
        beside_untested("first-ntt/babybear/2^20", transform::<BabyBear>),
        beside_untested("first-use/mul/bn254-fr", product::<Bn254Fr>),
        beside_untested("first-use/ntt/bn254-fr/2^20", transform::<Bn254Fr>),
        beside_untested("first-map/babybear/2000-operations", |device| expression(device, 2000)),
        row("first-map/babybear/20000-operations", |device| expression(device, 20_000)),
    ]
}

type Sample = fn(&Device) -> Result<f64>;

pub fn row(name: &'static str, sample: Sample) -> Row {
    Row::new(name, move |bench| measure(bench, name, sample))
}

/// The peer is the same call once the driver has its shaders on the disk.
pub fn cold_and_warm(name: &'static str, sample: Sample) -> Row {
    Row::new(name, move |bench| {
        let report = measure(bench, name, sample)?;
        let cost = sample_in_child(name, CACHED)
            .and_then(|_| timing::median(3, || sample_in_child(name, CACHED)))?;
        Ok(Report { peers: vec![Peer::Measured { name: CACHED, cost }], ..report })
    })
}

/// The peers are the same call on devices that check less.
fn beside_untested(name: &'static str, sample: Sample) -> Row {
    Row::new(name, move |bench| {
        let report = measure(bench, name, sample)?;
        let peer = |&(mode, _): &(&'static str, _)| {
            Ok(Peer::Measured {
                name: mode,
                cost: timing::median(3, || sample_in_child(name, mode))?,
            })
        };
        Ok(Report { peers: FEWER_CHECKS.iter().map(peer).collect::<Result<_>>()?, ..report })
    })
}

fn measure(bench: &Bench, name: &str, sample: Sample) -> Result<Report> {
    if let Some(mode) = std::env::var_os(CHILD_VARIABLE) {
        let safeguards = FEWER_CHECKS
            .iter()
            .find(|(name, _)| mode == *name)
            .map_or(Safeguards::All, |&(_, fewer)| fewer);
        println!("{}", sample(&with_safeguards(bench.builder.clone(), safeguards).gpu()?)?);
        std::process::exit(0);
    }
    Ok(Report {
        unit: Unit::Time,
        cost: timing::median(3, || sample_in_child(name, "tested"))?,
        peers: Vec::new(),
    })
}

/// A driver reads its variables when it starts, and keeps compiled shaders in memory too.
fn sample_in_child(row: &str, mode: &str) -> Result<f64> {
    let mut child = Command::new(std::env::current_exe()?);
    child
        .arg(row)
        .env(CHILD_VARIABLE, mode)
        .envs(NO_SHADER_CACHE.into_iter().filter(|_| mode != CACHED));
    Ok(String::from_utf8(succeed(&mut child)?)?.lines().last().unwrap_or_default().parse()?)
}

fn product<F: BenchField>(device: &Device) -> Result<f64> {
    let xs = random::<F>(LEN, 1);
    let column = device.upload(&xs)?;
    device.wait()?;
    let start = Instant::now();
    let squares = column.mul(&column)?;
    device.wait()?;
    let seconds = start.elapsed().as_secs_f64();
    check("gpu-field", &squares.to_vec()?, &xs.iter().map(F::square).collect::<Vec<F>>())
        .map(|()| seconds)
}

fn transform<F: BenchField>(device: &Device) -> Result<f64> {
    let xs = random::<F>(LEN, 1);
    let mut column = device.upload(&xs)?;
    device.wait()?;
    let start = Instant::now();
    let ntt = Ntt::new(LEN)?.evaluations(Order::BitReversed);
    ntt.forward(&mut column)?;
    device.wait()?;
    let seconds = start.elapsed().as_secs_f64();
    check("gpu-field", &column.to_vec()?, &transformed(&Device::cpu(), &ntt, &xs)?)
        .map(|()| seconds)
}

/// Random constraints of 10 operations each on a trace's cells and its next row's, folded with a
/// challenge. No two are alike, so no part of the kernel repeats another.
fn expression(device: &Device, operations: usize) -> Result<f64> {
    const WIDTH: usize = 64;
    const HEIGHT: usize = 1 << 14;
    let (cells, constants) =
        (random::<BabyBear>(WIDTH * HEIGHT, 1), random::<BabyBear>(operations, 2));
    let run = |device: &Device| -> Result<_> {
        let trace = device.upload_matrix(&cells, WIDTH, Layout::ColumnMajor)?;
        device.wait()?;
        let (start, mut rng) = (Instant::now(), fastrand::Rng::with_seed(3));
        let result = device.fuse(HEIGHT).run(|row| {
            let alpha = Expr::constant(constants[0]);
            constants[1..=operations / 10].iter().fold(alpha, |sum, &k| {
                let [a, b, c, d, e, f, g, h] = [(); 8]
                    .map(|()| row.get(trace.input(rng.usize(..WIDTH)).rotated(rng.isize(0..2))));
                sum * alpha + (((a * k + b) * c - d) * e + f) * g - h
            })
        })?;
        device.wait()?;
        Ok((start.elapsed().as_secs_f64(), result.to_vec()?))
    };
    let (seconds, found) = run(device)?;
    check("gpu-field", &found, &run(&Device::cpu())?.1).map(|()| seconds)
}
