//! Sums, inverses and running products.

use gpu_field::fields::{BabyBear, Bn254Fr};
use gpu_field::{Column, Device};
use rayon::prelude::*;

use super::bandwidth::copy_peer;
use super::{Bench, Row};
use crate::data::{BenchField, check, random};
use crate::report::{Peer, Report, Unit};
use crate::{Result, timing};

pub fn rows() -> Vec<Row> {
    vec![
        Row::new("sum/babybear/2^26", |bench| sum::<BabyBear>(&bench.device, 1 << 26)),
        Row::new("sum/bn254-fr/2^24", |bench| sum::<Bn254Fr>(&bench.device, 1 << 24)),
        Row::new("inverse/bn254-fr/2^24", |bench| {
            beside_mul::<Bn254Fr>(bench, Column::inverse, |xs, found, i| {
                xs[i] * found[i] == Bn254Fr::ONE
            })
        }),
        Row::new("running_product/bn254-fr/2^24", |bench| {
            beside_mul::<Bn254Fr>(bench, Column::running_product, |xs, found, i| {
                found[i] == xs[i] * i.checked_sub(1).map_or(Bn254Fr::ONE, |before| found[before])
            })
        }),
    ]
}

fn sum<F: BenchField>(device: &Device, len: usize) -> Result<Report> {
    let xs = random::<F>(len, 1);
    let column = device.upload(&xs)?;
    check("gpu-field", &[column.sum()?.read()?], &[xs.par_iter().sum()])?;
    let bytes = size_of_val(&xs[..]);
    Ok(Report {
        unit: Unit::Bytes(bytes),
        cost: timing::seconds(device, || column.sum())?,
        peers: vec![copy_peer(&column, bytes)?],
    })
}

/// `is_right` gets the input, the output and an index.
fn beside_mul<F: BenchField>(
    bench: &Bench,
    run: fn(&Column<F>) -> gpu_field::Result<Column<F>>,
    is_right: fn(&[F], &[F], usize) -> bool,
) -> Result<Report> {
    let (device, xs) = (&bench.device, random::<F>(1 << 24, 1));
    let column = device.upload(&xs)?;
    let (found, other) = (run(&column)?.to_vec()?, column.try_clone()?);
    check(
        "gpu-field",
        &[(0..xs.len()).into_par_iter().all(|i| is_right(&xs, &found, i))],
        &[true],
    )?;
    Ok(Report {
        unit: Unit::Time,
        cost: bench.seconds(device, || run(&column))?,
        peers: vec![Peer::Measured {
            name: "mul",
            cost: timing::seconds(device, || column.mul(&other))?,
        }],
    })
}
