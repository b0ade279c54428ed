//! A prover's steps between its transforms.

use bytemuck::cast_slice;
use gpu_field::fields::{BabyBear, BabyBear4, Bn254Fr};
use gpu_field::{Column, Device, Expr, ExtensionField, PrimeField};
use rayon::prelude::*;

use super::bandwidth::copy_peer;
use super::{Bench, Row};
use crate::data::{check, random};
use crate::peers::Program;
use crate::report::{Report, Unit};
use crate::{Result, timing};

const BINS: u32 = 1 << 16;

pub fn rows() -> Vec<Row> {
    vec![
        Row::new("steps/sumcheck/babybear4/3x2^24", |bench| sumcheck(&bench.device, 24)),
        Row::new("steps/sparse/bn254-fr/2^20/even", |bench| sparse(bench, |row| 2 + row % 3)),
        Row::new("steps/sparse/bn254-fr/2^20/skewed", |bench| {
            sparse(bench, |row| if row == 9 { 1 << 20 } else { 2 })
        }),
        Row::new("steps/histogram/2^24/random", |bench| histogram(&bench.device, BINS)),
        Row::new("steps/histogram/2^24/equal", |bench| histogram(&bench.device, 1)),
        Row::new("steps/scan/u32/2^26", |bench| scan(bench, 1 << 26)),
    ]
}

fn alone(cost: f64) -> Report {
    Report { unit: Unit::Time, cost, peers: Vec::new() }
}

fn words(len: usize, bound: u32) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..len).map(|_| rng.u32(..bound)).collect()
}

/// Each round's cubic at 0 to 3. Its challenge depends on those, so every round waits for a read.
fn prove(device: &Device, witness: &[Column<BabyBear4>]) -> gpu_field::Result<Vec<[BabyBear4; 4]>> {
    let (mut bound, mut messages) = (None::<Vec<_>>, Vec::new());
    while let tables = bound.as_deref().unwrap_or(witness)
        && tables[0].len() > 1
    {
        let half = tables[0].len() / 2;
        let sums = device.fuse(half).sum(|row| {
            let line = |table| {
                let input = Column::input(table);
                let [x, y] = [input.slice(..half), input.slice(half..)].map(|input| row.get(input));
                [x, y, y + (y - x), y + (y - x) + (y - x)]
            };
            let lines: Vec<_> = tables.iter().map(line).collect();
            [0, 1, 2, 3].map(|at| lines.iter().map(|line| line[at]).product::<Expr<_>>())
        })?;
        let message = device.read(&sums)?;
        bound = Some(
            tables
                .iter()
                .map(|table| table.bind_high(message[2] * message[3]))
                .collect::<gpu_field::Result<_>>()?,
        );
        messages.push(message);
    }
    Ok(messages)
}

fn sumcheck(device: &Device, bits: u32) -> Result<Report> {
    let table = |seed| {
        random::<BabyBear>(4 << bits, seed)
            .par_chunks(4)
            .map(BabyBear4::from_coefficients)
            .collect()
    };
    let tables: Vec<Vec<BabyBear4>> = (1..=3).map(table).collect::<gpu_field::Result<_>>()?;
    let witness =
        tables.iter().map(|table| device.upload(table)).collect::<gpu_field::Result<Vec<_>>>()?;
    let integers = |elements: &[BabyBear4]| -> Vec<u32> {
        elements
            .par_iter()
            .flat_map_iter(|x| {
                x.coefficients().iter().map(|x| x.to_u64().unwrap_or_default() as u32)
            })
            .collect()
    };
    let (input, messages) =
        (integers(&tables.concat()), integers(prove(device, &witness)?.as_flattened()));
    let peer = Program::Rust { name: "Plonky3's packed fields" }.time(
        &[&"p3-sumcheck", &(1 << bits)],
        &[cast_slice(&input)],
        cast_slice(&messages),
    )?;
    Ok(Report {
        unit: Unit::Time,
        cost: timing::call_seconds(|| (), |()| prove(device, &witness))?,
        peers: vec![peer],
    })
}

fn sparse(bench: &Bench, row_len: fn(usize) -> usize) -> Result<Report> {
    let device = &bench.device;
    const LEN: usize = 1 << 20;
    let (xs, mut rng) = (random::<Bn254Fr>(LEN, 1), fastrand::Rng::with_seed(2));
    let rows: Vec<Vec<_>> = (0..LEN)
        .map(|row| (0..row_len(row)).map(|_| (xs[rng.usize(..LEN)], rng.usize(..LEN))).collect())
        .collect();
    let (matrix, vector) = (device.upload_sparse(&rows, LEN)?, device.upload(&xs)?);
    let expected: Vec<Bn254Fr> =
        rows.par_iter().map(|row| row.iter().map(|&(k, column)| k * xs[column]).sum()).collect();
    check("gpu-field", &matrix.mul(&vector)?.to_vec()?, &expected)?;
    Ok(alone(bench.seconds(device, || matrix.mul(&vector))?))
}

fn histogram(device: &Device, used_bins: u32) -> Result<Report> {
    let (indices, mut counts) = (words(1 << 24, used_bins), vec![0u32; BINS as usize]);
    indices.iter().for_each(|&index| counts[index as usize] += 1);
    let column = device.upload(&indices)?;
    check("gpu-field", &column.histogram(counts.len())?.to_vec()?, &counts)?;
    Ok(alone(timing::seconds(device, || column.histogram(counts.len()))?))
}

fn scan(bench: &Bench, len: usize) -> Result<Report> {
    let (device, mut counts) = (&bench.device, words(len, 64));
    let (column, bytes) = (device.upload(&counts)?, 2 * size_of_val(&counts[..]));
    (1..len).for_each(|index| counts[index] += counts[index - 1]);
    check("gpu-field", &column.running_sum()?.to_vec()?, &counts)?;
    Ok(Report {
        unit: Unit::Bytes(bytes),
        cost: bench.seconds(device, || column.running_sum())?,
        peers: vec![copy_peer(&column, bytes)?],
    })
}
