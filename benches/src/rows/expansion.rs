//! What one `#[gpu_field]` adds to a user's debug build, in which Cargo does not optimise macros.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use super::Row;
use crate::peers::succeed;
use crate::report::{Report, Unit};
use crate::{Result, timing};

/// Dense primes, since a limb of p that is zero saves code.
const MODULI: [(u32, &str); 3] =
    [(256, "5^110 + 256"), (512, "2 * 5^220 + 173"), (1024, "5^441 + 254")];

pub fn rows() -> Vec<Row> {
    MODULI
        .map(|(bits, modulus)| Row::new(format!("macro/{bits}"), move |_| measure(bits, modulus)))
        .into()
}

fn measure(bits: u32, modulus: &str) -> Result<Report> {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let project = package.join("target/user");
    std::fs::create_dir_all(project.join("src"))?;
    std::fs::copy(package.join("Cargo.lock"), project.join("Cargo.lock"))?;
    let manifest = "[package]\nname = \"user\"\nedition = \"2024\"\n[workspace]\n\
        [dependencies]\ngpu-field = { path = \"../../..\", default-features = false }\n";
    std::fs::write(project.join("Cargo.toml"), manifest)?;

    let build = |source: &str| {
        std::fs::write(project.join("src/lib.rs"), source)?;
        let start = Instant::now();
        succeed(Command::new("cargo").arg("build").current_dir(&project))?;
        Ok(start.elapsed().as_secs_f64())
    };
    let field = format!(
        "#[gpu_field::gpu_field(modulus = {modulus})] pub struct Felt;
        const _: () = assert!(<Felt as gpu_field::PrimeField>::BITS == {bits});"
    );
    build(&field)?;
    let seconds = timing::median(3, || build(&field))?
        - timing::median(3, || build("pub use gpu_field::Field;"))?;
    Ok(Report { unit: Unit::Time, cost: seconds, peers: Vec::new() })
}
