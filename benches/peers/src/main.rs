//! Runs one job of a peer, on all cores.
//!
//! As the CUDA peers do, it reads its input from stdin, and writes its result and then the median
//! seconds of one run.

mod arkworks;
mod circle;
mod circuit;
mod groth16;
mod job;
mod plonky3;
mod rings;
mod rns;
mod stark;
mod statements;
mod sumcheck;
mod trees;

use std::io::Write;

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use sha2::Digest;

use crate::circuit::Chains;
use crate::job::Result;

fn main() -> Result<()> {
    let name = std::env::args().nth(1).unwrap_or_default();
    let sizes: Result<Vec<usize>, _> = std::env::args().skip(2).map(|text| text.parse()).collect();
    let timed = match (name.as_str(), &sizes?[..]) {
        ("circle-extend", &[bits, width]) => circle::extend(bits, width),
        ("rns-gpu-product", &[len]) => rns::product(&adele_ring::gpu::GpuBackend::try_init()?, len),
        ("rns-cpu-product", &[len]) => rns::product(&adele_ring::cpu::CpuBackend::new(), len),
        ("rns-reconstruct", &[len, bytes]) => rns::reconstruct(len, bytes),
        ("ark-fft", &[len]) => arkworks::fft(len),
        ("ark-msm", &[len]) => arkworks::msm(len),
        ("ark-products", &[len, rounds]) => arkworks::products(len, rounds),
        ("ark-quotient", &[len]) => arkworks::quotient(len),
        ("ark-witness-map", &[len, inputs, terms]) => arkworks::witness_map(len, inputs, terms),
        ("groth16-circuit-bn254", &[domain, period]) => {
            groth16::from_circuit::<Bn254>(Chains { domain, period })
        }
        ("groth16-assignment-bn254", &[domain, period]) => {
            groth16::from_assignment::<Bn254>(Chains { domain, period })
        }
        ("groth16-assignment-bls12-381", &[domain, period]) => {
            groth16::from_assignment::<Bls12_381>(Chains { domain, period })
        }
        ("blake2-tree", &[height, bytes]) => {
            trees::root(|row| blake2::Blake2s256::digest(row).into(), height, bytes)
        }
        ("blake3-tree", &[height, bytes]) => {
            trees::root(|row| blake3::hash(row).into(), height, bytes)
        }
        ("sha2-tree", &[height, bytes]) => {
            trees::root(|row| sha2::Sha256::digest(row).into(), height, bytes)
        }
        ("sha3-tree", &[height, bytes]) => {
            trees::root(|row| sha3::Keccak256::digest(row).into(), height, bytes)
        }
        ("p3-commit", &[height, width]) => plonky3::commit(height, width),
        ("p3-cubes", &[height]) => stark::cubes(height),
        ("p3-keccak", &[height]) => stark::keccak(height),
        ("p3-poseidon2", &[height]) => stark::poseidon2(height),
        ("p3-lde", &[height, width]) => plonky3::lde(height, width),
        ("p3-sumcheck", &[len]) => sumcheck::prove(len),
        ("tfhe-ntt", &[n, channels, polynomials]) => rings::forward(n, channels, polynomials),
        _ => Err("this program is run by the benchmark".into()),
    }?;
    let mut stdout = std::io::stdout();
    stdout.write_all(&timed.result)?;
    Ok(stdout.write_all(&timed.seconds.to_ne_bytes())?)
}
