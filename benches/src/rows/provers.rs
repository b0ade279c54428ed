//! The adapters for arkworks and Plonky3, from host to host. The library's own result is the check.

use std::sync::OnceLock;

use ark_bn254::Fr;
use ark_ff::BigInt;
use ark_groth16::r1cs_to_qap::R1CSToQAP;
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use bytemuck::cast_slice;
use gpu_field::arkworks::{self, ExecutorSource, GpuReduction};
use gpu_field::fields::Bn254Fr;
use gpu_field::plonky3::GpuDft;
use gpu_field::{Executor, PrimeField};
use p3_baby_bear::BabyBear;
use p3_dft::TwoAdicSubgroupDft;
use p3_field::{Field, PrimeField32};
use p3_matrix::Matrix;
use p3_matrix::dense::RowMajorMatrix;

use super::{Bench, Row};
use crate::data::random;
use crate::peers::Program;
use crate::report::{Peer, Report, Unit};
use crate::{Result, timing};

const LEN: usize = 1 << 20;
const TRACE_WIDTH: usize = 64;
const PUBLIC_INPUTS: usize = 2;
/// In each row of each matrix.
const TERMS: usize = 2;

static EXECUTOR: OnceLock<Executor> = OnceLock::new();

struct Benched;

impl ExecutorSource for Benched {
    fn executor() -> Executor {
        EXECUTOR.get().cloned().unwrap_or_default()
    }
}

pub fn rows() -> Vec<Row> {
    vec![
        Row::new("arkworks/quotient/2^20", quotient),
        Row::new("arkworks/witness-map/2^20", witness_map),
        Row::new("arkworks/fft/2^20", |bench| fft(bench, 1 << 20)),
        Row::new("arkworks/fft/2^24", |bench| fft(bench, 1 << 24)),
        Row::new("plonky3/lde/64x2^20", lde),
    ]
}

fn executor(bench: &Bench) -> &'static Executor {
    EXECUTOR.get_or_init(|| Executor::new(bench.device.clone()).allow_software(true))
}

fn report(cost: f64, peer: Peer) -> Result<Report> {
    match Benched::executor().counts() {
        counts if counts.cpu_runs + counts.fallbacks > 0 => {
            Err(format!("a job ran on the CPU: {counts:?}").into())
        }
        _ => Ok(Report { unit: Unit::Time, cost, peers: vec![peer] }),
    }
}

fn elements(len: usize, seed: u64) -> Vec<Fr> {
    cast_slice(&random::<Bn254Fr>(len, seed))
        .iter()
        .map(|&words| Fr::new_unchecked(BigInt(words)))
        .collect()
}

fn bytes(elements: &[Fr]) -> Vec<u8> {
    elements.iter().flat_map(|x| x.0.0).flat_map(u64::to_le_bytes).collect()
}

fn quotient(bench: &Bench) -> Result<Report> {
    let [a, b, c] = [1, 2, 3].map(|seed| elements(LEN, seed));
    let run = |()| arkworks::quotient(executor(bench), &a, &b, &c);
    let inputs = [bytes(&a), bytes(&b), bytes(&c)].concat();
    let peer = Program::Rust { name: "ark-poly" }.time(
        &[&"ark-quotient", &LEN],
        &[&inputs],
        &bytes(&run(())?),
    )?;
    report(timing::call_seconds(|| (), run)?, peer)
}

fn witness_map(bench: &Bench) -> Result<Report> {
    let (constraints, assignment) = (LEN - PUBLIC_INPUTS, elements(LEN, 1));
    let (mut inputs, mut rng) = (bytes(&assignment), fastrand::Rng::with_seed(1));
    let matrices = [2, 3, 4].map(|seed| {
        let coefficients = elements(constraints * TERMS, seed);
        let indices: Vec<usize> = coefficients.iter().map(|_| rng.usize(..LEN)).collect();
        inputs.extend(bytes(&coefficients));
        inputs.extend(cast_slice::<_, u8>(&indices));
        let terms: Vec<(Fr, usize)> = coefficients.into_iter().zip(indices).collect();
        terms.chunks(TERMS).map(<[_]>::to_vec).collect()
    });
    executor(bench);
    let map = GpuReduction::<Benched>::witness_map_from_matrices::<Fr, Radix2EvaluationDomain<Fr>>;
    let run = || map(&matrices, PUBLIC_INPUTS, constraints, &assignment);
    let peer = Program::Rust { name: "LibsnarkReduction" }.time(
        &[&"ark-witness-map", &LEN, &PUBLIC_INPUTS, &TERMS],
        &[&inputs],
        &bytes(&run()?),
    )?;
    report(timing::call_seconds(|| (), |()| Ok(run()))?, peer)
}

fn fft(bench: &Bench, len: usize) -> Result<Report> {
    let (domain, xs) = (Radix2EvaluationDomain::new(len).ok_or("no domain")?, elements(len, 1));
    let run = |mut values| {
        arkworks::fft_in_place(executor(bench), &domain, &mut values);
        Ok(values)
    };
    let peer = Program::Rust { name: "ark-poly" }.time(
        &[&"ark-fft", &len],
        &[&bytes(&xs)],
        &bytes(&run(xs.clone())?),
    )?;
    report(timing::call_seconds(|| xs.clone(), run)?, peer)
}

fn lde(bench: &Bench) -> Result<Report> {
    let cells = random::<gpu_field::fields::BabyBear>(LEN * TRACE_WIDTH, 1);
    let integers: Vec<u32> = cells.iter().filter_map(|x| Some(x.to_u64()? as u32)).collect();
    let trace =
        RowMajorMatrix::new(integers.iter().copied().map(BabyBear::new).collect(), TRACE_WIDTH);
    let dft = GpuDft::new(executor(bench).clone());
    let run = |trace| Ok(dft.coset_lde_batch(trace, 1, BabyBear::GENERATOR));
    let extension = run(trace.clone())?.to_row_major_matrix();
    let expected: Vec<u32> = extension.values.iter().map(BabyBear::as_canonical_u32).collect();
    let peer = Program::Rust { name: "Radix2DitParallel" }.time(
        &[&"p3-lde", &LEN, &TRACE_WIDTH],
        &[cast_slice(&integers)],
        cast_slice(&expected),
    )?;
    report(timing::call_seconds(|| trace.clone(), run)?, peer)
}
