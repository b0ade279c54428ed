//! Whole Groth16 proofs. Ours verify themselves, and ark-groth16's must equal them.

#[path = "../../../peers/src/circuit.rs"]
mod circuit;
mod command;
mod keys;

use std::time::Instant;

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use ark_groth16::Proof;
use ark_serialize::CanonicalSerialize;
use ark_std::rand::SeedableRng;
use ark_std::rand::rngs::StdRng;
use gpu_field::Device;
use gpu_field::curves::{Bls12_381G1, Bls12_381G2, Bn254G1, Bn254G2};
use gpu_field::fields::{Bls12_381Fr, Bn254Fr};
use gpu_field_groth16::{DevicePairing, Prover};

use self::circuit::Chains;
use self::keys::{Format, SetUp};
use super::{Bench, Row, first_use, msm, transforms};
use crate::peers::Program;
use crate::report::{Peer, Report, Unit};
use crate::{Result, timing};

const MEMORY_LIMIT: usize = 2 << 30;
const MULTIPLES_BYTES: usize = 6 << 30;

trait BenchPairing: DevicePairing {
    const NAME: &str;

    /// An MSM in each group, and an NTT.
    fn sppark(bench: &Bench, len: usize) -> Result<[Peer; 3]>;
}

impl BenchPairing for Bn254 {
    const NAME: &str = "bn254";

    fn sppark(bench: &Bench, len: usize) -> Result<[Peer; 3]> {
        Ok([
            msm::sppark::<Bn254G1>(bench, len, Program::SpparkMsmBn254)?,
            msm::sppark::<Bn254G2>(bench, len, Program::SpparkMsmBn254G2)?,
            transforms::sppark::<Bn254Fr>(bench, len.ilog2(), Program::SpparkBn254)?,
        ])
    }
}

impl BenchPairing for Bls12_381 {
    const NAME: &str = "bls12-381";

    fn sppark(bench: &Bench, len: usize) -> Result<[Peer; 3]> {
        Ok([
            msm::sppark::<Bls12_381G1>(bench, len, Program::SpparkMsmBls12_381)?,
            msm::sppark::<Bls12_381G2>(bench, len, Program::SpparkMsmBls12_381G2)?,
            transforms::sppark::<Bls12_381Fr>(bench, len.ilog2(), Program::SpparkBls12_381)?,
        ])
    }
}

pub fn rows() -> Vec<Row> {
    fn row<E: BenchPairing>(
        kind: &str,
        circuit: Chains,
        measure: fn(&Bench, Chains) -> Result<Report>,
    ) -> Row {
        let witness = if circuit.period == 1 { "full" } else { "bits" };
        Row::new(
            format!("groth16/{kind}/{}/2^{}/{witness}", E::NAME, circuit.domain.ilog2()),
            move |bench| measure(bench, circuit),
        )
    }
    let witnesses = |bits: u32| [1, 10].map(|period| Chains { domain: 1 << bits, period });
    let mut rows: Vec<Row> = [16, 20, 22]
        .into_iter()
        .flat_map(witnesses)
        .map(|circuit| row::<Bn254>("assignment", circuit, from_assignment::<Bn254>))
        .collect();
    rows.extend(
        witnesses(20)
            .map(|circuit| row::<Bls12_381>("assignment", circuit, from_assignment::<Bls12_381>)),
    );
    rows.extend(witnesses(20).map(|circuit| row::<Bn254>("circuit", circuit, from_circuit)));
    rows.extend(
        [16, 20]
            .into_iter()
            .flat_map(witnesses)
            .map(|circuit| row::<Bn254>("command", circuit, command::time)),
    );
    let [full, _] = witnesses(20);
    rows.extend([
        row::<Bn254>("multiples", full, with_multiples),
        row::<Bn254>("host-memory", full, command::memory),
        row::<Bn254>("device-memory", full, device_memory),
        first_use::cold_and_warm("groth16/first-proof/bn254/2^20/full", first_proof),
    ]);
    rows
}

/// The peer's too.
fn rng() -> StdRng {
    StdRng::seed_from_u64(0)
}

fn bytes(value: &impl CanonicalSerialize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Ok(value.serialize_uncompressed(&mut bytes).map(|()| bytes)?)
}

fn beside_arkworks<E: BenchPairing>(
    job: &str,
    circuit: Chains,
    set_up: &SetUp<E>,
    prove: impl Fn() -> gpu_field_groth16::Result<Proof<E>>,
) -> Result<Report> {
    let (proof, cost) = (
        prove()?,
        timing::call_seconds(|| (), |()| Ok(prove().expect("it has proved this before")))?,
    );
    let arguments: [&dyn ToString; 3] =
        [&format!("groth16-{job}-{}", E::NAME), &circuit.domain, &circuit.period];
    let peer = Program::Rust { name: "ark-groth16" }.time(
        &arguments,
        &[&bytes(&set_up.key)?],
        &bytes(&proof)?,
    )?;
    Ok(Report { unit: Unit::Time, cost, peers: vec![peer] })
}

fn from_assignment<E: BenchPairing>(bench: &Bench, circuit: Chains) -> Result<Report> {
    let set_up = SetUp::<E>::new(&bench.device, circuit, Format::Arkworks)?;
    let prover = Prover::new(&bench.device, &set_up.key, circuit)?;
    let prove = || prover.prove_assignment(&set_up.assignment, &mut rng());
    let mut report = beside_arkworks("assignment", circuit, &set_up, prove)?;
    bench.show_passes(&bench.device, || Ok(prove()))?;
    if circuit.period == 1 {
        let name = "sppark's five MSMs and six NTTs";
        report.peers.push(match E::sppark(bench, circuit.domain)? {
            [
                Peer::Measured { cost: g1, .. },
                Peer::Measured { cost: g2, .. },
                Peer::Measured { cost: ntt, .. },
            ] => Peer::Measured { name, cost: 4.0 * g1 + g2 + 6.0 * ntt },
            _ => Peer::Skipped { name, reason: "no nvcc" },
        });
    }
    Ok(report)
}

/// The peer is the same proof without them.
fn with_multiples(bench: &Bench, circuit: Chains) -> Result<Report> {
    let set_up = SetUp::<Bn254>::new(&bench.device, circuit, Format::Arkworks)?;
    let seconds = |max_bytes| -> Result<f64> {
        let prover = Prover::with_multiples(&bench.device, &set_up.key, circuit, max_bytes)?;
        let prove = || prover.prove_assignment(&set_up.assignment, &mut rng());
        prove()?;
        timing::call_seconds(|| (), |()| Ok(prove().expect("it has proved this before")))
    };
    let peers = vec![Peer::Measured { name: "without multiples", cost: seconds(0)? }];
    Ok(Report { unit: Unit::Time, cost: seconds(MULTIPLES_BYTES)?, peers })
}

fn from_circuit(bench: &Bench, circuit: Chains) -> Result<Report> {
    let set_up = SetUp::<Bn254>::new(&bench.device, circuit, Format::Arkworks)?;
    let prover = Prover::new(&bench.device, &set_up.key, circuit)?;
    beside_arkworks("circuit", circuit, &set_up, || prover.prove(circuit, &mut rng()))
}

/// Another device makes the key. Loading it is not timed.
fn first_proof(device: &Device) -> Result<f64> {
    let circuit = Chains { domain: 1 << 20, period: 1 };
    let set_up = SetUp::<Bn254>::new(&Device::gpu()?, circuit, Format::Arkworks)?;
    let prover = Prover::new(device, &set_up.key, circuit)?;
    device.wait()?;
    let start = Instant::now();
    prover.prove_assignment(&set_up.assignment, &mut rng())?;
    Ok(start.elapsed().as_secs_f64())
}

fn device_memory(bench: &Bench, circuit: Chains) -> Result<Report> {
    let (set_up, device) = (
        SetUp::<Bn254>::new(&bench.device, circuit, Format::Arkworks)?,
        bench.builder.clone().memory_limit(MEMORY_LIMIT).gpu()?,
    );
    Prover::new(&device, &set_up.key, circuit)?.prove_assignment(&set_up.assignment, &mut rng())?;
    let memory = device.memory();
    Ok(Report {
        unit: Unit::Memory,
        cost: memory.peak as f64,
        peers: vec![Peer::Measured { name: "the limit", cost: MEMORY_LIMIT as f64 }],
    })
}
