//! Any bytes as a `.wtns` and as a `.zkey`. Give it the keys that the tests leave in `target/snarkjs` as its corpus.

#![cfg_attr(feature = "link", no_main)]

use std::io::Cursor;

use ark_bn254::{Bn254, Fr};
use ark_std::rand::SeedableRng;
use ark_std::rand::rngs::StdRng;
use gpu_field::Device;
use gpu_field_groth16::circom::{Zkey, read_witness};
use gpu_field_groth16::{Error, Prover};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(assignment) = read_witness::<Bn254>(bytes) {
        assert!(32 * assignment.len() < bytes.len());
    }
    let Ok(prover) = Zkey::<Bn254>::read(Cursor::new(bytes))
        .and_then(|key| Prover::from_zkey(&Device::cpu(), key))
    else {
        return;
    };
    let Err(Error::WitnessLength { expected, .. }) = prover.public_inputs(&[]) else {
        panic!("a key has no signal")
    };
    let outcome =
        prover.prove_assignment(&vec![Fr::from(1); expected], &mut StdRng::seed_from_u64(0));
    assert!(matches!(outcome, Ok(_) | Err(Error::FalseWitness)), "{outcome:?}");
});

#[cfg(not(feature = "link"))]
fn main() -> Result<(), &'static str> {
    Err("run this with `cargo +nightly fuzz run --features link circom`")
}
