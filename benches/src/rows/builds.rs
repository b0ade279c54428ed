//! What gpu-field adds to a user's debug build, in which Cargo does not optimise macros.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use super::Row;
use crate::peers::succeed;
use crate::report::{Peer, Report, Unit};
use crate::{Result, timing};

/// Dense primes, since a limb of p that is zero saves code.
const MODULI: [(u32, &str); 3] =
    [(256, "5^110 + 256"), (512, "2 * 5^220 + 173"), (1024, "5^441 + 254")];

const GPU_FIELD: &str = "gpu-field = { path = \"../../..\" }\nfastrand = \"2\"";
const WGPU: &str = "wgpu = \"31\"\npollster = \"1\"";
const LEAN_WGPU: &str = "pollster = \"1\"
    [dependencies.wgpu]
    version = \"31\"
    default-features = false
    features = [\"std\", \"wgsl\", \"vulkan\", \"metal\", \"dx12\", \"webgpu\"]";

const QUICKSTART: &str = include_str!("../../../examples/quickstart.rs");
const OPEN_WGPU: &str = "fn main() {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()));
    println!(\"{:?}\", pollster::block_on(adapter.unwrap().request_device(&Default::default())));
}";

pub fn rows() -> Vec<Row> {
    let edits = MODULI.map(|(bits, modulus)| {
        Row::new(format!("build/edit/{bits}"), move |_| after_an_edit(bits, modulus))
    });
    [Row::new("build/cold", |_| cold())].into_iter().chain(edits).collect()
}

struct Project(PathBuf);

impl Project {
    fn new(name: &str, dependencies: &str) -> Result<Self> {
        let package = Path::new(env!("CARGO_MANIFEST_DIR"));
        let project = Self(package.join("target").join(name));
        fs::create_dir_all(project.0.join("src"))?;
        fs::copy(package.join("../Cargo.lock"), project.0.join("Cargo.lock"))?;
        let header = "[package]\nname = \"user\"\nedition = \"2024\"\n[workspace]\n[dependencies]";
        fs::write(project.0.join("Cargo.toml"), format!("{header}\n{dependencies}\n"))?;
        fs::write(project.0.join("src/main.rs"), "")?;
        project.cargo("fetch").map(|_| project)
    }

    /// Returns its seconds.
    fn cargo(&self, command: &str) -> Result<f64> {
        let (mut cargo, start) = (Command::new("cargo"), Instant::now());
        succeed(cargo.arg(command).current_dir(&self.0).env("CARGO_TARGET_DIR", "target"))?;
        Ok(start.elapsed().as_secs_f64())
    }

    fn build(&self, source: &str) -> Result<f64> {
        fs::write(self.0.join("src/main.rs"), source)?;
        self.cargo("build")
    }

    fn build_cold(&self, source: &str) -> Result<f64> {
        self.cargo("clean").and_then(|_| self.build(source))
    }
}

fn cold() -> Result<Report> {
    let baseline = |name, dependencies| -> Result<Peer> {
        let cost = Project::new("wgpu-user", dependencies)?.build_cold(OPEN_WGPU)?;
        Ok(Peer::Measured { name, cost })
    };
    Ok(Report {
        unit: Unit::Time,
        cost: Project::new("user", GPU_FIELD)?.build_cold(QUICKSTART)?,
        peers: vec![baseline("only wgpu", WGPU)?, baseline("without its OpenGL", LEAN_WGPU)?],
    })
}

fn after_an_edit(bits: u32, modulus: &str) -> Result<Report> {
    let project = Project::new("user", GPU_FIELD)?;
    let rebuild = |declaration: &str, operation: &str| {
        let mut programs = (0..).map(|edit| {
            format!(
                "{declaration}
                fn main() -> gpu_field::Result<()> {{
                    let xs = gpu_field::Device::new()?.upload(&[Felt::from({edit}u64)])?;
                    Ok(println!(\"{{:?}}\", xs.{operation}()?.to_vec()?))
                }}"
            )
        });
        let mut build = || project.build(&programs.next().unwrap_or_default());
        build().and_then(|_| timing::median(5, build))
    };
    let cost = rebuild(
        &format!(
            "#[gpu_field::gpu_field(modulus = {modulus})] struct Felt;
        const _: () = assert!(<Felt as gpu_field::PrimeField>::BITS == {bits});"
        ),
        "square",
    )?;
    let baseline = rebuild("type Felt = u64;", "try_clone")?;
    let peers = vec![Peer::Measured { name: "no field", cost: baseline }];
    Ok(Report { unit: Unit::Time, cost, peers })
}
