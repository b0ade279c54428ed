//! The first transform in a process: generating, compiling, building tables and running.

use std::process::Command;
use std::time::Instant;

use gpu_field::fields::{BabyBear, Bn254Fr};
use gpu_field::{Device, Ntt, Order};

use super::transforms::transformed;
use super::{Bench, Row};
use crate::cuda::succeed;
use crate::data::{BenchField, check, random};
use crate::report::{Peer, Report, Unit};
use crate::{Result, timing};

/// Set in the child process that takes one sample.
const CHILD_VARIABLE: &str = "GPU_FIELD_FIRST_USE";
const LEN: usize = 1 << 20;

pub fn rows() -> Vec<Row> {
    vec![row::<BabyBear>("first-ntt/babybear/2^20"), row::<Bn254Fr>("first-ntt/bn254-fr/2^20")]
}

fn row<F: BenchField>(name: &'static str) -> Row {
    Row::new(name, move |bench| {
        if std::env::var_os(CHILD_VARIABLE).is_some() {
            println!("{}", sample::<F>(bench)?);
            std::process::exit(0);
        }
        Ok(Report {
            unit: Unit::Time,
            seconds: timing::median(3, || sample_in_child(name))?,
            peer: Peer::None,
        })
    })
}

/// A driver reads its variables when it starts, and keeps compiled shaders in memory too.
fn sample_in_child(row: &str) -> Result<f64> {
    let mut child = Command::new(std::env::current_exe()?);
    child.arg(row).envs([
        (CHILD_VARIABLE, "1"),
        ("__GL_SHADER_DISK_CACHE", "0"),
        ("MESA_SHADER_CACHE_DISABLE", "true"),
    ]);
    Ok(String::from_utf8(succeed(&mut child)?)?.lines().last().unwrap_or_default().parse()?)
}

fn sample<F: BenchField>(Bench { device, .. }: &Bench) -> Result<f64> {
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
