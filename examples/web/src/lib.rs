//! Builds packages for the browser, and serves them with their static files.

use std::collections::HashMap;
use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;
use tiny_http::{Header, Request, Response};
use wasm_bindgen_cli_support::Bindgen;

/// What the calls here return.
pub type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const TARGET: &str = "wasm32-unknown-unknown";

/// Files by their names, which are all that a request can reach.
#[derive(Default)]
pub struct Site(pub HashMap<String, Vec<u8>>);

impl Site {
    /// Each package's wasm and bindings, built in this Cargo profile, and its folder `static`.
    pub fn build(packages: &[&str], profile: &str) -> Result<Self> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--lib", "--target", TARGET, "--profile", profile]);
        cargo.args(packages.iter().flat_map(|package| ["--package", package]));
        cargo.arg("--message-format=json-render-diagnostics");
        let build =
            cargo.current_dir(env!("CARGO_MANIFEST_DIR")).stderr(Stdio::inherit()).output()?;
        if !build.status.success() {
            return Err(format!("the build failed; it needs `rustup target add {TARGET}`").into());
        }
        let mut site = Self::default();
        for message in serde_json::Deserializer::from_slice(&build.stdout).into_iter::<Value>() {
            let message = message?;
            let [file, manifest] = [&message["filenames"][0], &message["manifest_path"]]
                .map(|path| Path::new(path.as_str().unwrap_or_default()));
            if message["target"]["kind"][0] == "cdylib" {
                let bindings = file.with_extension("bindings");
                Bindgen::new()
                    .input_path(file)
                    .web(true)?
                    .omit_default_module_path(false)
                    .remove_name_section(profile != "dev")
                    .generate(&bindings)?;
                site.add_folder(&bindings)?;
                site.add_folder(&manifest.with_file_name("static"))?;
            }
        }
        Ok(site)
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            self.0.insert(entry.file_name().to_string_lossy().into(), fs::read(entry.path())?);
        }
        Ok(())
    }

    /// Sends the file that is asked for. A browser that has gone away is no error.
    pub fn answer(&self, request: Request) {
        let path = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
        let name = if path.is_empty() { "index.html" } else { path };
        let kind = match name.rsplit('.').next() {
            Some("css") => "text/css",
            Some("html") => "text/html",
            Some("js") => "text/javascript",
            Some("wasm") => "application/wasm",
            _ => "text/plain",
        };
        let response = match (self.0.get(name), Header::from_bytes("Content-Type", kind)) {
            (Some(bytes), Ok(header)) => Response::from_data(bytes.clone()).with_header(header),
            _ => Response::from_string("no such file").with_status_code(404),
        };
        let _ = request.respond(response);
    }
}
