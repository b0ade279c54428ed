//! The command line.

use std::path::{Path, PathBuf};

use lexopt::Arg::{Long, Short, Value};

use crate::Result;

const USAGE: &str = "usage: gpu-field-groth16 circuit.zkey witness.wtns proof.json public.json [witness.wtns proof.json public.json]...";
const HELP: &str = "\
Makes a Groth16 proof on a GPU, or else on the CPU, verifies it, and writes it as snarkjs does.

  circuit.zkey   a key from `snarkjs groth16 setup`, on BN254 or BLS12-381
  witness.wtns   from circom's witness calculator
  proof.json     where the proof goes
  public.json    where the public signals go

Three more paths prove another witness with the same loaded key. A witness that fails writes nothing,
the others are still proved, and the exit status is 1.

  --help         print this
  --version      print the version

GPU_FIELD_DEVICE=cpu picks the CPU, and a part of an adapter's name picks that adapter.";

pub struct Job {
    pub witness: PathBuf,
    pub proof: PathBuf,
    pub public: PathBuf,
}

impl Job {
    /// `snarkjs groth16 verify` takes the two outputs in the other order.
    fn checked(self) -> Result<Self> {
        let is_named = |path: &Path, name: &str| path.file_name().is_some_and(|own| own == name);
        if is_named(&self.proof, "public.json") && is_named(&self.public, "proof.json") {
            return Err(format!("proof.json comes before public.json\n{USAGE}").into());
        }
        Ok(self)
    }
}

pub enum Request {
    Print(String),
    Prove { key: PathBuf, jobs: Vec<Job> },
}

impl Request {
    pub fn parse() -> Result<Self> {
        let (mut parser, mut paths) = (lexopt::Parser::from_env(), Vec::new());
        while let Some(argument) = parser.next()? {
            match argument {
                Long("help") | Short('h') => {
                    return Ok(Self::Print(format!("{USAGE}\n\n{HELP}\n")));
                }
                Long("version") | Short('V') => {
                    return Ok(Self::Print(format!(
                        "gpu-field-groth16 {}\n",
                        env!("CARGO_PKG_VERSION")
                    )));
                }
                Value(path) => paths.push(PathBuf::from(path)),
                other => {
                    return Err(format!("{}; --help lists the options", other.unexpected()).into());
                }
            }
        }
        match paths.split_first().map(|(key, rest)| (key, rest.as_chunks())) {
            Some((key, (jobs @ [_, ..], []))) => {
                let jobs = jobs.iter().cloned().map(|[witness, proof, public]| Job {
                    witness,
                    proof,
                    public,
                });
                let jobs = jobs.map(Job::checked).collect::<Result<_>>()?;
                Ok(Self::Prove { key: key.clone(), jobs })
            }
            _ => Err(format!(
                "give a key, and three paths for each witness; the count of arguments is {}\n{USAGE}",
                paths.len()
            )
            .into()),
        }
    }
}
