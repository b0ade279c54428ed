//! A STARK over BabyBear, with Plonky3's own DFT and with the GPU's.

use gpu_field::plonky3::GpuDft;
use gpu_field_provers::stark::{Cubes, config};
use gpu_field_provers::{Result, size, timed};
use p3_dft::Radix2DitParallel;
use p3_uni_stark::{prove, verify};

fn main() -> Result<()> {
    let (height, dft) = (size(18)?, GpuDft::default());
    let (trace, result) = Cubes::trace(height);
    let device = dft.executor().device_for(trace.values.len())?;
    println!("{height} rows of {}, with the transforms on: {}", trace.width, device.info());

    let on_cpu = config(Radix2DitParallel::default());
    // The one line that a prover changes.
    let on_gpu = config(dft.clone());
    timed("without the GPU", || Ok(prove(&on_cpu, &Cubes, trace.clone(), &result)?))?;
    let proof = timed("with the GPU", || Ok(prove(&on_gpu, &Cubes, trace.clone(), &result)?))?;

    // A verifier has only the proof's bytes, and knows nothing of the GPU.
    verify(&on_cpu, &Cubes, &postcard::from_bytes(&postcard::to_allocvec(&proof)?)?, &result)?;
    println!("the proof verifies; {:?}", dft.executor().counts());
    Ok(())
}
