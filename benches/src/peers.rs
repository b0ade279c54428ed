//! Builds and runs the peers that are programs of their own: `peers/`, and those in `cuda/`, which
//! are built against the sources in their crates.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rayon::prelude::*;

use crate::report::Peer;
use crate::{Result, data};

const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");
/// The files that decide what a peer's program is. `cuda/Cargo.toml` pins the versions of the CUDA libraries.
const CUDA_INPUTS: &[&str] = &["cuda", "src/peers.rs"];
const RUST_INPUTS: &[&str] = &["peers/src", "peers/Cargo.toml", "peers/Cargo.lock", "src/peers.rs"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Program {
    Memcpy(HostMemory),
    SpparkBabyBear,
    SpparkGoldilocks,
    SpparkBn254,
    SpparkBls12_381,
    SpparkMsmBn254,
    SpparkMsmBn254G2,
    SpparkMsmBls12_381,
    SpparkMsmBls12_381G2,
    OpenVm,
    OpenVmTree,
    /// One program has all the peers that are in Rust, and takes the name of a job first.
    Rust {
        name: &'static str,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HostMemory {
    Pageable,
    Pinned,
}

impl HostMemory {
    pub fn argument(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

pub fn build_all() -> Result<()> {
    use Program::*;
    [
        Memcpy(HostMemory::Pageable),
        SpparkBabyBear,
        SpparkGoldilocks,
        SpparkBn254,
        SpparkBls12_381,
        SpparkMsmBn254,
        SpparkMsmBn254G2,
        SpparkMsmBls12_381,
        SpparkMsmBls12_381G2,
        OpenVm,
        OpenVmTree,
        Rust { name: "" },
    ]
    .into_par_iter()
    .try_for_each(|program| program.build().map_err(|error| error.to_string()))?;
    Ok(())
}

impl Program {
    /// Runs a job, checks its result, and returns its time.
    pub fn time(
        self,
        arguments: &[&dyn ToString],
        inputs: &[&[u8]],
        expected: &[u8],
    ) -> Result<Peer> {
        let name = match self {
            Self::Memcpy(HostMemory::Pageable) => "cudaMemcpy",
            Self::Memcpy(HostMemory::Pinned) => "cudaMemcpy, pinned",
            Self::OpenVm | Self::OpenVmTree => "OpenVM",
            Self::Rust { name } => name,
            _ => "sppark",
        };
        let binary = self.binary()?;
        if !binary.exists() {
            if !matches!(self, Self::Rust { .. })
                && Command::new("nvcc").arg("--version").output().is_err()
            {
                return Ok(Peer::Skipped { name, reason: "no nvcc" });
            }
            self.build()?;
        }
        let mut command = Command::new(binary);
        command.args(arguments.iter().map(|argument| argument.to_string()));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut stdin = child.stdin.take().ok_or("the peer has no input")?;
        inputs.iter().try_for_each(|input| stdin.write_all(input))?;
        let output = child.wait_with_output()?;
        match output.stdout.split_last_chunk() {
            Some((result, seconds)) if output.status.success() => {
                data::check(name, result, expected)?;
                Ok(Peer::Measured { name, cost: f64::from_ne_bytes(*seconds) })
            }
            _ => Err(format!("{name} ended with {}", output.status).into()),
        }
    }

    /// Its name ends in a hash of all that it is built from, so a stale one is never found.
    fn binary(self) -> Result<PathBuf> {
        let package = Path::new(PACKAGE);
        let folder = std::env::var_os("GPU_FIELD_PEERS")
            .map_or_else(|| package.join("target/peers"), PathBuf::from);
        let (stem, inputs, flags) = match self {
            Self::Rust { .. } => ("Rust".to_owned(), RUST_INPUTS, "RUSTFLAGS"),
            Self::Memcpy(_) => ("Memcpy".to_owned(), CUDA_INPUTS, "NVCC_APPEND_FLAGS"),
            _ => (format!("{self:?}"), CUDA_INPUTS, "NVCC_APPEND_FLAGS"),
        };
        let mut hasher = DefaultHasher::new();
        std::env::var_os(flags).hash(&mut hasher);
        inputs.iter().try_for_each(|input| hash_files(&package.join(input), &mut hasher))?;
        Ok(folder.join(format!("{stem}-{:016x}", hasher.finish())))
    }

    fn build(self) -> Result<()> {
        let binary = self.binary()?;
        eprintln!("building {}", binary.display());
        fs::create_dir_all(binary.parent().ok_or("the peers have no folder")?)?;
        let mut nvcc = Command::new("nvcc");
        // nvcc takes the last `-arch`, so NVCC_APPEND_FLAGS can name another.
        nvcc.args(["-O3", "-std=c++17", "-arch=native", "-o"]).arg(&binary);
        let own = |file: &str| Path::new(PACKAGE).join("cuda").join(file);
        let sppark = |nvcc: &mut Command, file: &str, defines: &[&str]| -> Result<()> {
            let (sppark, blst) = (sources("sppark")?.join("sppark"), sources("blst")?.join("blst"));
            nvcc.args(defines).args(cfg!(target_arch = "x86_64").then_some("-D__ADX__"));
            nvcc.arg("-I").arg(&sppark).arg("-I").arg(blst.join("src"));
            nvcc.args([own(file), sppark.join("util/all_gpus.cpp"), blst.join("src/server.c")]);
            nvcc.arg("-Xcompiler")
                .arg("-w")
                .arg(assembled(&blst.join("build/assembly.S"), &binary)?);
            Ok(())
        };
        match self {
            Self::Rust { .. } => return build_rust(&binary),
            Self::Memcpy(_) => drop(nvcc.arg(own("memcpy.cu"))),
            Self::SpparkBabyBear => {
                sppark(&mut nvcc, "sppark.cu", &["-DFEATURE_BABY_BEAR", "-DBABY_BEAR_CANONICAL"])?
            }
            Self::SpparkGoldilocks => sppark(&mut nvcc, "sppark.cu", &["-DFEATURE_GOLDILOCKS"])?,
            Self::SpparkBn254 => sppark(&mut nvcc, "sppark.cu", &["-DFEATURE_BN254"])?,
            Self::SpparkBls12_381 => sppark(&mut nvcc, "sppark.cu", &["-DFEATURE_BLS12_381"])?,
            Self::SpparkMsmBn254 => sppark(&mut nvcc, "sppark_msm.cu", &["-DFEATURE_BN254"])?,
            Self::SpparkMsmBn254G2 => {
                sppark(&mut nvcc, "sppark_msm.cu", &["-DFEATURE_BN254", "-DSECOND_GROUP"])?
            }
            Self::SpparkMsmBls12_381 => {
                sppark(&mut nvcc, "sppark_msm.cu", &["-DFEATURE_BLS12_381"])?
            }
            Self::SpparkMsmBls12_381G2 => {
                sppark(&mut nvcc, "sppark_msm.cu", &["-DFEATURE_BLS12_381", "-DSECOND_GROUP"])?
            }
            Self::OpenVm => {
                let supra = sources("openvm-cuda-backend")?.join("cuda/supra");
                for folder in
                    [supra.join("include"), supra, sources("openvm-cuda-common")?.join("include")]
                {
                    nvcc.arg("-I").arg(folder);
                }
                nvcc.args(["--expt-relaxed-constexpr", "-rdc=true"]).arg(own("openvm.cu"));
            }
            Self::OpenVmTree => {
                let cuda = sources("openvm-cuda-backend")?.join("cuda");
                for folder in [
                    cuda.join("src"),
                    cuda.join("include"),
                    sources("openvm-cuda-common")?.join("include"),
                ] {
                    nvcc.arg("-I").arg(folder);
                }
                nvcc.arg("--expt-relaxed-constexpr").arg(own("openvm_tree.cu"));
            }
        }
        succeed(&mut nvcc).map(drop)
    }
}

/// Takes in a file, or every file under a folder.
fn hash_files(path: &Path, hasher: &mut DefaultHasher) -> Result<()> {
    if !path.is_dir() {
        fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?.hash(hasher);
        return Ok(());
    }
    let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    entries.collect::<Result<BTreeSet<_>>>()?.iter().try_for_each(|path| hash_files(path, hasher))
}

/// Plonky3 and arkworks use their fastest instructions only in a build for the processor.
fn build_rust(binary: &Path) -> Result<()> {
    let target = Path::new(PACKAGE).join("target/rust-peers");
    let flags = std::env::var("RUSTFLAGS").unwrap_or_else(|_| "-C target-cpu=native".to_owned());
    let mut cargo = Command::new("cargo");
    cargo
        .args(["build", "--release", "--locked", "--target-dir"])
        .arg(&target)
        .env("RUSTFLAGS", flags);
    succeed(cargo.current_dir(Path::new(PACKAGE).join("peers")))?;
    let built = target.join("release/rust-peers").with_extension(std::env::consts::EXE_EXTENSION);
    Ok(fs::copy(built, binary).map(drop)?)
}

/// nvcc does not take assembly, so the C compiler makes an object of it beside `binary`.
fn assembled(source: &Path, binary: &Path) -> Result<PathBuf> {
    let object = binary.with_extension("o");
    succeed(
        Command::new("cc")
            .args(cfg!(target_arch = "x86_64").then_some("-D__ADX__"))
            .arg("-c")
            .arg(source)
            .arg("-o")
            .arg(&object),
    )?;
    Ok(object)
}

/// The folder in which Cargo unpacked a crate.
fn sources(name: &str) -> Result<PathBuf> {
    let metadata = succeed(
        Command::new("cargo")
            .args(["metadata", "--format-version=1"])
            .current_dir(Path::new(PACKAGE).join("cuda")),
    )?;
    let metadata: serde_json::Value = serde_json::from_slice(&metadata)?;
    let package = metadata["packages"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|package| package["name"] == name);
    let manifest = package
        .and_then(|package| package["manifest_path"].as_str())
        .ok_or(format!("Cargo has no {name}"))?;
    Ok(Path::new(manifest).with_file_name(""))
}

/// A command's output, or its messages as an error.
pub fn succeed(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("{program}: {error}"))?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(format!("{program}: {}", String::from_utf8_lossy(&output.stderr)).into())
    }
}
