//! A Groth16 proof over BN254, with arkworks' own quotient and with the GPU's.

use ark_bn254::{Bn254, Fr};
use ark_ff::UniformRand;
use ark_groth16::{Groth16, prepare_verifying_key};
use ark_std::rand::rngs::OsRng;
use gpu_field::arkworks::{ExecutorSource, GpuReduction, SharedExecutor};
use gpu_field_provers::mimc::Preimage;
use gpu_field_provers::{Result, size, timed};

type OnCpu = Groth16<Bn254>;
// The one line that a prover changes.
type OnGpu = Groth16<Bn254, GpuReduction>;

fn main() -> Result<()> {
    let (size, executor) = (size(16)?, SharedExecutor::executor());
    println!(
        "a domain of {size} points, with the quotient on: {}",
        executor.device_for(size)?.info()
    );
    let circuit = Preimage::new(Fr::rand(&mut OsRng), size);
    let key = OnCpu::generate_random_parameters_with_reduction(circuit, &mut OsRng)?;

    let [r, s] = [(); 2].map(|()| Fr::rand(&mut OsRng));
    let expected =
        timed("without the GPU", || Ok(OnCpu::create_proof_with_reduction(circuit, &key, r, s)?))?;
    let proof =
        timed("with the GPU", || Ok(OnGpu::create_proof_with_reduction(circuit, &key, r, s)?))?;

    if proof != expected
        || !OnCpu::verify_proof(&prepare_verifying_key(&key.vk), &proof, &[circuit.image])?
    {
        return Err("the proof differs from arkworks' own, or does not verify".into());
    }
    println!("the proofs are equal, and verify; {:?}", executor.counts());
    Ok(())
}
