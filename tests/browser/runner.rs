//! Serves the tests and the page to headless Chromium, and prints what it reports.
//!
//! An argument picks the tests with that in their name. Further ones are flags for Chromium.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, io};

use gpu_field_snarkjs::{Circuit, Curve, Shape};
use gpu_field_web::{Result, Site};
use tiny_http::{Method, Response, Server};

const PATIENCE: Duration = Duration::from_secs(300);
const FLAGS: [&str; 5] = [
    "--headless",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];
const WEBGPU_FLAGS: [&str; 2] = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];

fn main() -> Result<()> {
    let mut site =
        Site::build(&["gpu-field-page", "gpu-field-prover-page", env!("CARGO_PKG_NAME")], "dev")?;
    site.0.insert("snapshots.json".to_owned(), serde_json::to_vec(&portable_snapshots()?)?);
    site.0.insert("circuit.zkey".to_owned(), fs::read(circuit().zkey_path())?);
    site.0.insert("witness.wtns".to_owned(), circuit().wtns());
    let outcomes = [visit(&site, "with", &WEBGPU_FLAGS)?, visit(&site, "without", &[])?].concat();
    let passed = outcomes.iter().filter(|line| line.starts_with("ok")).count();
    println!("{passed} of {} tests passed in Chromium", outcomes.len());
    if passed == outcomes.len().max(1) { Ok(()) } else { Err("a test failed, or none ran".into()) }
}

fn circuit() -> Circuit {
    Circuit::new(Curve::Bn128, Shape::Random, 1)
}

/// snarkjs's verdict on the JSON of a proof and its public signals.
fn verify(texts: &str) -> Result<bool> {
    let texts: [String; 2] = serde_json::from_str(texts)?;
    let runner = env::current_exe()?;
    let [proof, public] = ["proof.json", "public.json"].map(|name| runner.with_file_name(name));
    fs::write(&proof, &texts[0]).and_then(|()| fs::write(&public, &texts[1]))?;
    Ok(circuit().is_proved_by(&proof, &public))
}

fn portable_snapshots() -> Result<BTreeMap<String, String>> {
    let mut shaders = BTreeMap::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../snapshots"))? {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_string_lossy().strip_suffix("_portable.snap") {
            // The text follows a header between two lines of dashes.
            let snapshot = fs::read_to_string(entry.path())?;
            shaders.insert(name.to_owned(), snapshot.splitn(3, "---\n").skip(2).collect());
        }
    }
    Ok(shaders)
}

/// A line for each test of a browser with or without WebGPU.
fn visit(site: &Site, webgpu: &str, flags: &[&str]) -> Result<Vec<String>> {
    let (server, mut arguments) = (Server::http("127.0.0.1:0")?, env::args().skip(1));
    let filter = arguments.next().unwrap_or_default();
    let is_thorough = env::var_os("GPU_FIELD_THOROUGH").is_some();
    let profile = env::current_exe()?.with_file_name(format!("chromium-{webgpu}-webgpu"));
    let mut browser = Command::new("chromium")
        .args(FLAGS)
        .args(flags)
        .args(arguments)
        .args(["--incognito", &format!("--user-data-dir={}", profile.display())])
        .arg(format!(
            "http://{}/tests.html?webgpu={webgpu}&filter={filter}&thorough={is_thorough}",
            server.server_addr()
        ))
        .stderr(Stdio::null())
        .spawn()?;
    let outcomes = collect(site, &server);
    browser.kill().and(browser.wait())?;
    outcomes
}

/// The page posts each outcome, and then an empty line.
fn collect(site: &Site, server: &Server) -> Result<Vec<String>> {
    let mut outcomes = Vec::new();
    loop {
        let mut request = server.recv_timeout(PATIENCE)?.ok_or("Chromium has fallen silent")?;
        if request.url() == "/verify" {
            let verdict = verify(&io::read_to_string(request.as_reader())?)?;
            request.respond(Response::from_string(verdict.to_string()))?;
            continue;
        }
        if *request.method() == Method::Post {
            let outcome = io::read_to_string(request.as_reader())?;
            if outcome.is_empty() {
                return Ok(outcomes);
            }
            println!("{outcome}");
            outcomes.push(outcome);
        }
        site.answer(request);
    }
}
