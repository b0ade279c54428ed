//! A Groth16 proof from the visitor's two files. It has a wasm of its own, so that the other page loads no curves.

#![cfg(target_family = "wasm")]

use std::fmt::Display;
use std::io::{self, Read, Seek, SeekFrom};

use ark_std::rand::SeedableRng;
use ark_std::rand::rngs::StdRng;
use gpu_field::Device;
use gpu_field_groth16::Prover;
use gpu_field_groth16::circom::{
    CircomPairing, Curve, Zkey, proof_json, public_json, read_witness,
};
use wasm_bindgen::prelude::*;

/// Each file's reading, the device's set-up and the proof get so much of the bar.
const STEP: u32 = 100;
const STEPS: u32 = 4 * STEP;

#[wasm_bindgen]
extern "C" {
    /// The browser's.
    pub type File;
    #[wasm_bindgen(method, getter)]
    fn name(this: &File) -> String;
    #[wasm_bindgen(method, getter)]
    fn size(this: &File) -> f64;
}

#[wasm_bindgen(raw_module = "./files.js")]
extern "C" {
    #[wasm_bindgen(catch)]
    fn read(file: &File, start: f64, into: &mut [u8]) -> Result<(), JsValue>;
}

#[wasm_bindgen(raw_module = "./report.js")]
extern "C" {
    fn progress(done: u32, steps: u32, text: &str);
}

struct Reader<'a> {
    file: &'a File,
    position: u64,
    /// The bytes read so far, and where the bar stood before.
    total: u64,
    first_step: u32,
}

impl File {
    fn reader(&self, first_step: u32) -> Reader<'_> {
        Reader { file: self, position: 0, total: 0, first_step }
    }

    fn blame(&self, error: impl Display) -> JsError {
        JsError::new(&format!("{}: {error}", self.name()))
    }
}

impl Read for Reader<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let size = self.file.size() as u64;
        let len = size.saturating_sub(self.position).min(bytes.len() as u64);
        read(self.file, self.position as f64, &mut bytes[..len as usize]).map_err(|_| {
            io::Error::other("the browser cannot read it; if it has changed, choose it again")
        })?;
        (self.position, self.total) = (self.position + len, self.total + len);
        let share = u64::from(STEP) * self.total / size.max(1);
        progress(self.first_step + share as u32, STEPS, &format!("Reading {}", self.file.name()));
        Ok(len as usize)
    }
}

impl Seek for Reader<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::End(offset) => (self.file.size() as u64).saturating_add_signed(offset),
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
        };
        Ok(self.position)
    }
}

/// The JSON of the proof and of its public signals. `device` is "gpu" or "cpu", and `seed` is 32 random bytes. It posts its progress.
#[wasm_bindgen]
pub async fn prove(
    device: &str,
    zkey: &File,
    wtns: &File,
    seed: &[u8],
) -> Result<Vec<String>, JsError> {
    let device = &if device == "gpu" { Device::new_async().await? } else { Device::cpu() };
    let seed = seed.try_into()?;
    match Curve::of_zkey(zkey.reader(0)).map_err(|error| zkey.blame(error))? {
        Curve::Bn254 => prove_on::<ark_bn254::Bn254>(device, zkey, wtns, seed).await,
        Curve::Bls12_381 => prove_on::<ark_bls12_381::Bls12_381>(device, zkey, wtns, seed).await,
    }
}

async fn prove_on<E: CircomPairing>(
    device: &Device,
    zkey: &File,
    wtns: &File,
    seed: [u8; 32],
) -> Result<Vec<String>, JsError> {
    let mut bytes = Vec::new();
    wtns.reader(0).read_to_end(&mut bytes).map_err(|error| wtns.blame(error))?;
    let assignment = read_witness::<E>(&bytes).map_err(|error| wtns.blame(error))?;
    drop(bytes);
    let key = Zkey::<E>::read(zkey.reader(STEP)).map_err(|error| zkey.blame(error))?;
    progress(2 * STEP, STEPS, &format!("Preparing {}", device.info()));
    let prover = Prover::from_zkey(device, key).map_err(|error| zkey.blame(error))?;
    progress(3 * STEP, STEPS, "Proving");
    let proof = prover.prove_assignment_async(&assignment, &mut StdRng::from_seed(seed)).await;
    let proof = proof
        .map_err(|error| if error.is_device_fault() { error.into() } else { wtns.blame(error) })?;
    Ok(vec![proof_json(&proof), public_json(prover.public_inputs(&assignment)?)])
}
