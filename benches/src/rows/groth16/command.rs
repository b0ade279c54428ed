//! The command, from its start to its exit.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::circuit::Chains;
use super::keys::{Format, SetUp};
use crate::peers::succeed;
use crate::report::{Peer, Report, Unit};
use crate::rows::Bench;
use crate::rows::first_use::NO_SHADER_CACHE;
use crate::{Result, timing};

const NAME: &str = "gpu-field-groth16";

struct Files {
    program: PathBuf,
    folder: TempDir,
    key_bytes: usize,
}

impl Files {
    fn new(bench: &Bench, circuit: Chains) -> Result<Self> {
        let (package, folder) = (PathBuf::from(env!("CARGO_MANIFEST_DIR")), TempDir::new()?);
        let (target, mut cargo) = (package.join("target/command"), Command::new("cargo"));
        succeed(
            cargo
                .args(["build", "--release", "--locked", "--target-dir"])
                .arg(&target)
                .args(["--package", NAME])
                .current_dir(package.join("..")),
        )?;
        let set_up = SetUp::new(&bench.device, circuit, Format::Circom)?;
        let zkey = set_up.zkey()?;
        fs::write(folder.path().join("zkey"), &zkey)?;
        fs::write(folder.path().join("wtns"), set_up.wtns())?;
        Ok(Self { program: target.join("release").join(NAME), folder, key_bytes: zkey.len() })
    }

    /// It verifies its own proof.
    fn command(&self, device: &str) -> Command {
        let mut command = Command::new(&self.program);
        command
            .args(["zkey", "wtns", "proof", "public"])
            .env("GPU_FIELD_DEVICE", device)
            .current_dir(&self.folder);
        command
    }
}

fn seconds(command: &mut Command) -> Result<f64> {
    let (start, output) = (Instant::now(), command.output()?);
    let messages = String::from_utf8_lossy(&output.stderr);
    if output.status.success() && !messages.contains("failed") {
        Ok(start.elapsed().as_secs_f64())
    } else {
        Err(messages.into())
    }
}

/// The median of three runs after a first, beside one run of each slower kind.
pub fn time(bench: &Bench, circuit: Chains) -> Result<Report> {
    let (files, gpu) = (Files::new(bench, circuit)?, bench.device.info().name());
    let cached = || seconds(&mut files.command(gpu));
    let cost = cached().and_then(|_| timing::median(3, cached))?;
    let peers = vec![
        Peer::Measured {
            name: "with no shader cached",
            cost: seconds(files.command(gpu).envs(NO_SHADER_CACHE))?,
        },
        Peer::Measured { name: "on the CPU", cost: seconds(&mut files.command("cpu"))? },
    ];
    Ok(Report { unit: Unit::Time, cost, peers })
}

/// Its peak in the host's memory, which only Linux tells.
pub fn memory(bench: &Bench, circuit: Chains) -> Result<Report> {
    let files = Files::new(bench, circuit)?;
    let (mut child, mut peak) =
        (files.command(bench.device.info().name()).stderr(Stdio::null()).spawn()?, None);
    while child.try_wait()?.is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        peak = status
            .lines()
            .find_map(|line| {
                line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<f64>().ok()
            })
            .or(peak);
        std::thread::sleep(Duration::from_millis(2));
    }
    let kib = peak
        .filter(|_| child.wait().is_ok_and(|status| status.success()))
        .ok_or("the command failed, or this is not Linux")?;
    Ok(Report {
        unit: Unit::Memory,
        cost: 1024.0 * kib,
        peers: vec![Peer::Measured { name: "the key's file", cost: files.key_bytes as f64 }],
    })
}
