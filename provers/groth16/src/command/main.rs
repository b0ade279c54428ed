//! Proves circom's witnesses, in place of rapidsnark's `prover` or `snarkjs groth16 prove`.

mod arguments;
mod device;
mod output;
mod progress;

use std::fmt::Display;
use std::fs::{self, File};
use std::path::Path;
use std::process::ExitCode;
use std::thread;
use std::time::Instant;

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use ark_std::rand::rngs::OsRng;
use gpu_field::Device;
use gpu_field_groth16::circom::{
    CircomPairing, Curve, Zkey, proof_json, public_json, read_witness,
};
use gpu_field_groth16::{Error, Prover};

use crate::arguments::{Job, Request};
use crate::device::Choice;
use crate::progress::Progress;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Puts a file's name before an error's message.
trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Display> InFile<T> for std::result::Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|error| format!("{}: {error}", path.display()).into())
    }
}

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode> {
    match Request::parse()? {
        Request::Print(text) => output::print(&text).map(|()| ExitCode::SUCCESS),
        Request::Prove { key, jobs } => {
            output::check(jobs.iter().flat_map(|job| [&*job.proof, &job.public]))?;
            match Curve::of_zkey(File::open(&key).in_file(&key)?).in_file(&key)? {
                Curve::Bn254 => prove_all::<Bn254>(&key, &jobs),
                Curve::Bls12_381 => prove_all::<Bls12_381>(&key, &jobs),
            }
        }
    }
}

/// What is still to prove.
struct Batch<'a> {
    key: &'a Path,
    jobs: &'a [Job],
    progress: Progress,
    code: ExitCode,
}

enum Ending {
    Done,
    GpuFailed(Error),
}

fn prove_all<E: CircomPairing>(key: &Path, jobs: &[Job]) -> Result<ExitCode> {
    let mut batch = Batch { key, jobs, progress: Progress::new(), code: ExitCode::SUCCESS };
    if let Ending::GpuFailed(fault) = batch.run::<E>(device::open::<E>)? {
        batch.progress.say(format_args!("the GPU failed: {fault}"));
        batch.run::<E>(|| Ok(Choice { device: Device::cpu(), reason: String::new() }))?;
    }
    Ok(batch.code)
}

impl Batch<'_> {
    /// A bad witness does not hold up the others.
    fn run<E: CircomPairing>(&mut self, open: fn() -> Result<Choice>) -> Result<Ending> {
        let (opening, file) = (thread::spawn(open), File::open(self.key).in_file(self.key)?);
        let zkey = Zkey::<E>::read(self.progress.reading(file)?).in_file(self.key);
        self.progress.step("preparing the device");
        // Even after a bad key, since a driver can crash when the process ends under it.
        let choice = opening.join().map_err(|_| "the device could not be opened")?;
        let (zkey, Choice { device, reason }) = (zkey?, choice?);
        self.progress.say(format_args!("device: {}{reason}", device.info()));
        let is_gpu_fault = |error: &Error| error.is_device_fault() && device.info().is_gpu();
        let prover = match Prover::from_zkey(&device, zkey) {
            Err(fault) if is_gpu_fault(&fault) => return Ok(Ending::GpuFailed(fault)),
            outcome => outcome.in_file(self.key)?,
        };
        while let [job, rest @ ..] = self.jobs {
            self.progress.step("proving");
            let start = Instant::now();
            let texts = match prove(&prover, &job.witness) {
                Err(fault) if is_gpu_fault(&fault) => return Ok(Ending::GpuFailed(fault)),
                outcome => outcome.in_file(&job.witness),
            };
            match texts.and_then(|[proof, public]| {
                output::write([(&job.proof, proof), (&job.public, public)])
            }) {
                Ok(()) => self.progress.say(format_args!(
                    "{}: proved and verified in {:.2?}",
                    job.proof.display(),
                    start.elapsed()
                )),
                Err(error) => {
                    self.progress.say(format_args!("error: {error}"));
                    self.code = ExitCode::FAILURE;
                }
            }
            self.jobs = rest;
        }
        Ok(Ending::Done)
    }
}

/// The JSON of the proof, and of the public signals.
fn prove<E: CircomPairing>(
    prover: &Prover<E>,
    witness: &Path,
) -> gpu_field_groth16::Result<[String; 2]> {
    let assignment = read_witness::<E>(&fs::read(witness)?)?;
    let proof = prover.prove_assignment(&assignment, &mut OsRng)?;
    Ok([proof_json(&proof), public_json(prover.public_inputs(&assignment)?)])
}
