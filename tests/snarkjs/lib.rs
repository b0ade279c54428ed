//! Runs snarkjs, which npm installs under `target/` at first use. It is under the GPL, so it is only ever run.
//!
//! What it makes stays there too, under a hash of all that went into it.

mod circuits;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub use circuits::{Circuit, Curve, Shape};

const PACKAGE: &str = "snarkjs@0.7.6";
const DOMAIN_BITS: &str = "5";
/// A public source of randomness, and log2 of its rounds of hashing. So the keys are the same every time, and worthless.
const BEACON: [&str; 2] = ["0123456789abcdef", "10"];

/// A file or folder that one thread or process makes, while the others wait for it.
fn made_once(kind: &str, inputs: impl Hash, make: impl FnOnce(&Path)) -> PathBuf {
    let (folder, mut hasher) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/snarkjs"), DefaultHasher::new());
    (PACKAGE, inputs).hash(&mut hasher);
    let path = folder.join(format!("{:016x}.{kind}", hasher.finish()));
    let lock = fs::create_dir_all(&folder)
        .and_then(|()| File::create(path.with_extension("lock")))
        .unwrap();
    lock.lock().unwrap();
    if !path.exists() {
        let unfinished = path.with_extension(format!("unfinished.{kind}"));
        make(&unfinished);
        fs::rename(unfinished, &path).unwrap();
    }
    path
}

fn assert_success(output: Output) {
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

fn snarkjs() -> Command {
    let prefix = made_once("npm", (), |prefix| {
        let install = Command::new("npm")
            .args(["install", "--ignore-scripts", "--no-audit", PACKAGE, "--prefix"])
            .arg(prefix)
            .output();
        assert_success(install.expect("the tests need Node.js and npm"));
    });
    let mut node = Command::new("node");
    node.arg(prefix.join("node_modules/snarkjs/build/cli.cjs"));
    node
}

/// The file that a command writes, whose name stands between `inputs` and `options`.
fn output_of(kind: &str, command: &str, inputs: &[&dyn AsRef<OsStr>], options: &[&str]) -> PathBuf {
    let inputs: Vec<&OsStr> = inputs.iter().map(|input| input.as_ref()).collect();
    made_once(kind, (command, &inputs, options), |path| {
        assert_success(
            snarkjs()
                .args(command.split(' '))
                .args(&inputs)
                .arg(path)
                .args(options)
                .output()
                .unwrap(),
        );
    })
}

impl Circuit {
    /// The path of its `.r1cs` file.
    pub fn r1cs_path(&self) -> PathBuf {
        made_once("r1cs", self.r1cs(), |path| fs::write(path, self.r1cs()).unwrap())
    }

    /// A key's for `groth16` or `plonk`, before any contribution.
    pub fn set_up(&self, protocol: &str) -> PathBuf {
        let new = output_of(
            "ptau",
            "powersoftau new",
            &[&format!("{:?}", self.curve).to_lowercase(), &DOMAIN_BITS],
            &[],
        );
        let random = output_of("ptau", "powersoftau beacon", &[&new], &BEACON);
        let prepared = output_of("ptau", "powersoftau prepare phase2", &[&random], &[]);
        output_of("zkey", &format!("{protocol} setup"), &[&self.r1cs_path(), &prepared], &[])
    }

    /// Its Groth16 key's.
    pub fn zkey_path(&self) -> PathBuf {
        output_of("zkey", "zkey beacon", &[&self.set_up("groth16")], &BEACON)
    }

    /// Whether `snarkjs groth16 verify` accepts these two files.
    pub fn is_proved_by(&self, proof: &Path, public: &Path) -> bool {
        let key = output_of("json", "zkey export verificationkey", &[&self.zkey_path()], &[]);
        let output =
            snarkjs().args(["groth16", "verify"]).args([&key, public, proof]).output().unwrap();
        output.status.success() && String::from_utf8_lossy(&output.stdout).contains("OK!")
    }
}
