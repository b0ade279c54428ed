//! Plonky3 proofs with the transforms on a GPU.

use gpu_field::__private::{Injection, has_struck, inject};
use gpu_field::Device;
use gpu_field::plonky3::GpuDft;
use p3_baby_bear::BabyBear;
use p3_dft::Radix2DitParallel;
use p3_uni_stark::{prove, verify};

use super::cubes::{Cubes, config};
use crate::support::{WIDE, counts, eager, open};

const HEIGHT: usize = 64;

fn expected() -> Vec<u8> {
    let (trace, result) = Cubes::trace(HEIGHT);
    postcard::to_allocvec(
        &prove(&config(Radix2DitParallel::default()), &Cubes, trace, &result).unwrap(),
    )
    .unwrap()
}

/// The proof's bytes, after `error` is added to one cell of the trace, and the executor's counts.
fn proof(device: &Device, error: u32) -> (Vec<u8>, [u64; 3]) {
    let (dft, (mut trace, result)) = (GpuDft::new(eager(device)), Cubes::trace(HEIGHT));
    trace.values[1000] += BabyBear::new(error);
    let proof = prove(&config(dft.clone()), &Cubes, trace, &result).unwrap();
    (postcard::to_allocvec(&proof).unwrap(), counts(dft.executor()))
}

fn verifies(proof: &[u8]) -> bool {
    let config = config(Radix2DitParallel::<BabyBear>::default());
    verify(&config, &Cubes, &postcard::from_bytes(proof).unwrap(), &Cubes::trace(HEIGHT).1).is_ok()
}

#[test]
fn the_proof_equals_the_cpus_and_a_false_witness_fails() {
    let [(true_proof, true_counts), (false_proof, false_counts)] =
        [0, 1].map(|error| proof(&WIDE, error));
    // The trace, and the quotient's two chunks.
    assert_eq!([true_counts, false_counts], [[3, 0, 0]; 2]);
    assert!(true_proof == expected());
    assert_eq!([verifies(&true_proof), verifies(&false_proof)], [true, false]);
}

#[test]
fn a_device_that_is_lost_in_the_middle_of_a_read_gives_the_right_proof() {
    // Under this limit the trace's extension takes five submissions to come back.
    let device = open(Device::builder().memory_limit(128 << 10));
    inject(&device, Injection::Destruction, 2);
    let (found, counts) = proof(&device, 0);
    assert!(has_struck(&device) && found == expected());
    assert_eq!(counts, [0, 0, 3]);
}
