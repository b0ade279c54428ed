//! The executor's own cost, and the lengths from which a GPU wins from host to host.

use std::hint::black_box;

use gpu_field::fields::{BabyBear, Bn254Fr};
use gpu_field::{Device, Executor, Ntt};

use super::Row;
use crate::data::{BenchField, check, random};
use crate::report::{Peer, Report, Unit};
use crate::{Result, timing};

/// What is made before a job is timed. Each device keeps its tables from call to call.
struct Operands<F> {
    xs: Vec<F>,
    ys: Vec<F>,
    ntt: Ntt<F>,
}

type Job<F> = fn(&Device, &Operands<F>) -> gpu_field::Result<Vec<F>>;

pub fn rows() -> Vec<Row> {
    let mut rows = vec![Row::new("executor/call", |bench| call(&bench.device))];
    rows.extend(crossover::<BabyBear>("mul/babybear", product));
    rows.extend(crossover::<Bn254Fr>("mul/bn254-fr", product));
    rows.extend(crossover::<BabyBear>("ntt/babybear", transform));
    rows.extend(crossover::<Bn254Fr>("ntt/bn254-fr", transform));
    rows
}

/// An empty job below the threshold.
fn call(device: &Device) -> Result<Report> {
    let executor = Executor::new(device.clone());
    let run = || executor.run(black_box(1), |device| Ok(black_box(device).info().is_gpu()));
    check("gpu-field", &[run()?], &[false])?;
    Ok(Report { unit: Unit::Time, cost: timing::seconds(&Device::cpu(), run)?, peers: Vec::new() })
}

fn product<F: BenchField>(
    device: &Device,
    Operands { xs, ys, .. }: &Operands<F>,
) -> gpu_field::Result<Vec<F>> {
    let mut column = device.upload(xs)?;
    column.mul_assign(&device.upload(ys)?)?;
    column.to_vec()
}

fn transform<F: BenchField>(
    device: &Device,
    Operands { xs, ntt, .. }: &Operands<F>,
) -> gpu_field::Result<Vec<F>> {
    let mut column = device.upload(xs)?;
    ntt.forward(&mut column)?;
    column.to_vec()
}

fn crossover<F: BenchField>(name: &str, job: Job<F>) -> impl Iterator<Item = Row> {
    (10..=22).step_by(2).map(move |bits| {
        Row::new(format!("crossover/{name}/2^{bits}"), move |bench| {
            let ([xs, ys], cpu) = ([1, 2].map(|seed| random(1 << bits, seed)), Device::cpu());
            let operands = Operands { xs, ys, ntt: Ntt::new(1 << bits)? };
            check("gpu-field", &job(&bench.device, &operands)?, &job(&cpu, &operands)?)?;
            let seconds = |device| timing::call_seconds(|| (), |()| job(device, &operands));
            Ok(Report {
                unit: Unit::Time,
                cost: seconds(&bench.device)?,
                peers: vec![Peer::Measured { name: "CPU back end", cost: seconds(&cpu)? }],
            })
        })
    })
}
