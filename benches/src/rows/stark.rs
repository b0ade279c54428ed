//! Whole Plonky3 proofs, from the host's trace. Both sides' are verified, and commit to the same trace.

#[path = "../../peers/src/statements.rs"]
mod statements;

use std::time::Instant;

use gpu_field::Device;
use gpu_field::hashes::{Poseidon2, Sponge};
use gpu_field_plonky3::Prover;
use p3_dft::Radix2DitParallel;
use p3_keccak_air::KeccakAir;
use p3_matrix::Matrix;

use self::statements::{Cubes, PERMUTATIONS_PER_ROW, baby_bear, koala_bear, permutations};
use super::{Bench, Row, first_use};
use crate::peers::Program;
use crate::report::{Peer, Report, Unit};
use crate::{Result, timing};

const KECCAK_HEIGHT: usize = 1 << 17;

/// One AIR with its trace, on one device.
struct Job {
    /// Gives the trace's commitment, after the stock verifier's verdict if that is asked for.
    prove: Box<dyn Fn(Check) -> Result<Vec<u8>>>,
    extension_bytes: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Check {
    Verify,
    None,
}

macro_rules! job {
    ($device:expr, $field:ident, $air:expr, $trace:expr) => {{
        let (config, air, trace) = ($field::config(Radix2DitParallel::default()), $air, $trace);
        let prover = Prover::new(
            $device,
            config.clone(),
            Sponge::<_, 8>::new(&Poseidon2::standard(16)?, 8)?,
            &$field::fri(),
        )?;
        let extension_bytes = 2 * 4 * trace.height() * trace.width();
        let prove = move |check| {
            let proof = prover.prove(&air, &trace, &[])?;
            if check == Check::Verify {
                p3_uni_stark::verify(&config, &air, &proof, &[])
                    .map_err(|error| format!("{error:?}"))?;
            }
            Ok(postcard::to_allocvec(&proof.commitments.trace)
                .map_err(|error| error.to_string())?)
        };
        Ok(Job { prove: Box::new(prove), extension_bytes })
    }};
}

fn cubes(device: &Device, height: usize) -> Result<Job> {
    job!(device, baby_bear, Cubes, Cubes::trace(height))
}

fn keccak(device: &Device, height: usize) -> Result<Job> {
    job!(device, baby_bear, KeccakAir {}, KeccakAir {}.generate_random_trace_rows(height / 24, 0))
}

fn poseidon2(device: &Device, height: usize) -> Result<Job> {
    job!(
        device,
        koala_bear,
        permutations(),
        permutations().generate_vectorized_trace_rows(height * PERMUTATIONS_PER_ROW, 0)
    )
}

type Statement = fn(&Device, usize) -> Result<Job>;

pub fn rows() -> Vec<Row> {
    let row = |name: &'static str, bits: u32, statement: Statement| {
        Row::new(format!("stark/{name}/2^{bits}"), move |bench| {
            beside_stock(bench, name, 1 << bits, statement)
        })
    };
    vec![
        row("cubes", 14, cubes),
        row("cubes", 20, cubes),
        row("keccak", KECCAK_HEIGHT.ilog2(), keccak),
        row("poseidon2", 16, poseidon2),
        Row::new("stark/scaling/2^24", scaling),
        Row::new("stark/memory/2^20", |bench| memory(bench, 1 << 20)),
        Row::new("stark/memory/2^24", |bench| memory(bench, 1 << 24)),
        first_use::cold_and_warm("stark/first-proof/keccak", first_proof),
    ]
}

impl Job {
    fn seconds(&self) -> Result<f64> {
        timing::call_seconds(
            || (),
            |()| Ok((self.prove)(Check::None).expect("it has proved this before")),
        )
    }
}

fn beside_stock(bench: &Bench, name: &str, height: usize, statement: Statement) -> Result<Report> {
    let job = statement(&bench.device, height)?;
    let (commitment, cost) = ((job.prove)(Check::Verify)?, job.seconds()?);
    bench.show_passes(&bench.device, || Ok((job.prove)(Check::None)))?;
    let peer = Program::Rust { name: "Plonky3" }.time(
        &[&format!("p3-{name}"), &height],
        &[],
        &commitment,
    )?;
    Ok(Report { unit: Unit::Time, cost, peers: vec![peer] })
}

fn scaling(bench: &Bench) -> Result<Report> {
    let seconds = |bits: u32| {
        cubes(&bench.device, 1 << bits)
            .and_then(|job| (job.prove)(Check::Verify).and_then(|_| job.seconds()))
    };
    Ok(Report {
        unit: Unit::Time,
        cost: seconds(24)?,
        peers: vec![Peer::Measured { name: "16 times 2^20", cost: 16.0 * seconds(20)? }],
    })
}

fn memory(bench: &Bench, height: usize) -> Result<Report> {
    let device = bench.builder.clone().gpu()?;
    let job = cubes(&device, height)?;
    (job.prove)(Check::Verify)?;
    Ok(Report {
        unit: Unit::Memory,
        cost: device.memory().peak as f64,
        peers: vec![Peer::Measured {
            name: "the extended trace",
            cost: job.extension_bytes as f64,
        }],
    })
}

fn first_proof(device: &Device) -> Result<f64> {
    let (job, start) = (keccak(device, KECCAK_HEIGHT)?, Instant::now());
    (job.prove)(Check::None)?;
    let seconds = start.elapsed().as_secs_f64();
    (job.prove)(Check::Verify).map(|_| seconds)
}
