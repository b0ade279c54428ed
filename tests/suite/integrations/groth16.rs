//! Groth16 proofs with the quotient on a GPU.

use std::cell::RefCell;

use ark_bls12_381::Bls12_381;
use ark_bn254::{Bn254, Fr};
use ark_groth16::r1cs_to_qap::{LibsnarkReduction, R1CSToQAP};
use ark_groth16::{Groth16, prepare_verifying_key};
use ark_poly::{EvaluationDomain, GeneralEvaluationDomain, MixedRadixEvaluationDomain};
use ark_std::rand::SeedableRng;
use ark_std::rand::rngs::StdRng;
use gpu_field::__private::{Injection, has_struck, inject};
use gpu_field::arkworks::{ExecutorSource, GpuReduction};
use gpu_field::prelude::*;

use super::arkworks::{BabyBear, Goldilocks, random};
use super::mimc::Preimage;
use crate::support::{PORTABLE, WIDE, assert_same, counts, eager, open};

thread_local!(static EXECUTOR: RefCell<Executor> = RefCell::default());

/// The executor that this thread's test has set.
struct Local;

impl ExecutorSource for Local {
    fn executor() -> Executor {
        EXECUTOR.with_borrow(Executor::clone)
    }
}

/// Proves on each device in turn, and gives the counts.
macro_rules! prove {
    ($curve:ty, $devices:expr) => {{
        let [secret, r, s] = random(3, 1)[..] else { unreachable!() };
        let circuit = Preimage::new(secret, 64);
        let rng = &mut StdRng::seed_from_u64(1);
        let key =
            Groth16::<$curve, GpuReduction<Local>>::generate_random_parameters_with_reduction(
                circuit, rng,
            )
            .unwrap();
        let expected = Groth16::<$curve>::create_proof_with_reduction(circuit, &key, r, s).unwrap();
        let verifies = |image| {
            Groth16::<$curve>::verify_proof(&prepare_verifying_key(&key.vk), &expected, &[image])
        };
        assert_eq!([circuit.image, secret].map(verifies), [Ok(true), Ok(false)]);
        $devices.map(|device| {
            EXECUTOR.set(eager(device));
            let proof = Groth16::<$curve, GpuReduction<Local>>::create_proof_with_reduction(
                circuit, &key, r, s,
            );
            assert_eq!(proof.as_ref(), Ok(&expected));
            counts(&Local::executor())
        })
    }};
}

#[test]
fn the_proof_equals_arkworks_own_on_bn254() {
    let doomed = open(Device::builder());
    inject(&doomed, Injection::PassCutShort, 2);
    assert_eq!(prove!(Bn254, [&*WIDE, &Device::cpu(), &doomed]), [[1, 0, 0], [0, 1, 0], [0, 0, 1]]);
}

#[test]
fn the_proof_equals_arkworks_own_on_bls12_381() {
    assert_eq!(prove!(Bls12_381, [&*WIDE]), [[1, 0, 0]]);
}

/// Compares the reductions on random matrices, which no witness satisfies, and gives the counts.
fn reduce<F: ark_ff::PrimeField, D: EvaluationDomain<F>>(
    device: &Device,
    constraints: usize,
) -> [u64; 3] {
    let (inputs, assignment, mut rng) = (3, random::<F>(20, 1), fastrand::Rng::with_seed(2));
    let mut row =
        || random(rng.usize(..4), rng.u64(..)).into_iter().map(|x| (x, rng.usize(..20))).collect();
    let matrices = [(); 3].map(|()| (0..constraints).map(|_| row()).collect());
    EXECUTOR.set(eager(device));
    assert_same(
        &GpuReduction::<Local>::witness_map_from_matrices::<F, D>(
            &matrices,
            inputs,
            constraints,
            &assignment,
        )
        .unwrap(),
        &LibsnarkReduction::witness_map_from_matrices::<F, D>(
            &matrices,
            inputs,
            constraints,
            &assignment,
        )
        .unwrap(),
        device.info(),
    );
    counts(&Local::executor())
}

#[test]
fn the_reduction_takes_any_field_and_domain() {
    assert_eq!(reduce::<Goldilocks, GeneralEvaluationDomain<_>>(&PORTABLE, 61), [1, 0, 0]);
    assert_eq!(reduce::<BabyBear, GeneralEvaluationDomain<_>>(&WIDE, 40), [1, 0, 0]);
    // This domain has 3 * 16 points.
    assert_eq!(reduce::<Fr, MixedRadixEvaluationDomain<_>>(&WIDE, 40), [0, 0, 1]);
}

#[test]
fn a_device_that_is_lost_in_the_middle_of_a_read_changes_nothing() {
    // Under this limit the read has several pieces, and each is a submission.
    let builder = Device::builder().memory_limit(24 << 10);
    let (domain, xs) =
        (ark_poly::Radix2EvaluationDomain::new(512).unwrap(), random::<BabyBear>(512, 1));
    let attempt = |builder: &gpu_field::DeviceBuilder, delay: usize| {
        let device = open(builder.clone());
        inject(&device, Injection::Destruction, delay);
        let (executor, mut values) = (eager(&device), xs.clone());
        gpu_field::arkworks::fft_in_place(&executor, &domain, &mut values);
        assert_same(&values, &domain.fft(&xs), delay);
        assert_eq!(counts(&executor), if has_struck(&device) { [0, 0, 1] } else { [1, 0, 0] });
        has_struck(&device)
    };
    assert!((0..).take_while(|&delay| attempt(&builder, delay)).count() >= 4);
    // With room to stage it whole, the result is read into the input's own memory.
    assert!((0..).take_while(|&delay| attempt(&Device::builder(), delay)).count() >= 1);
}
