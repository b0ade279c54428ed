//! The command, as a user runs it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use gpu_field::Device;
use gpu_field_snarkjs::{Circuit, Curve, Shape};
use tempfile::TempDir;

use crate::{patched, section};

const USUAL: &str = "circuit.zkey witness.wtns proof.json public.json";

struct Folder(TempDir);

struct Outcome {
    is_success: bool,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new(circuit: &Circuit) -> Self {
        let folder = Self(tempfile::Builder::new().prefix("naïve folder ").tempdir().unwrap());
        fs::copy(circuit.zkey_path(), folder.path("circuit.zkey")).unwrap();
        folder.write("witness.wtns", circuit.wtns());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn contents(&self) -> std::collections::BTreeMap<PathBuf, Vec<u8>> {
        fs::read_dir(&self.0)
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .map(|path| (path.clone(), fs::read(path).unwrap()))
            .collect()
    }

    fn run_on(&self, device: &str, arguments: &str) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gpu-field-groth16"));
        let output = command
            .args(arguments.split_whitespace())
            .env("GPU_FIELD_DEVICE", device)
            .current_dir(&self.0)
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { is_success: output.status.success(), stdout, stderr }
    }

    fn run(&self, arguments: &str) -> Outcome {
        self.run_on("cpu", arguments)
    }

    fn assert_proves(&self, circuit: &Circuit, proof: &str, public: &str) {
        let expected: Vec<String> =
            circuit.witness[1..=circuit.public].iter().map(ToString::to_string).collect();
        assert_eq!(serde_json::from_slice::<Vec<String>>(&self.read(public)).unwrap(), expected);
        assert!(circuit.is_proved_by(&self.path(proof), &self.path(public)));
    }

    /// Nothing in the folder may change.
    fn assert_refused(&self, arguments: &str, words: &[&str]) -> String {
        let (before, Outcome { is_success, stdout, stderr }) =
            (self.contents(), self.run(arguments));
        assert!(
            !is_success && stdout.is_empty() && words.iter().all(|words| stderr.contains(words)),
            "{words:?}: {stderr}"
        );
        assert!(self.contents() == before, "{words:?}");
        stderr
    }
}

fn usual() -> Circuit {
    Circuit::new(Curve::Bn128, Shape::Random, 1)
}

#[test]
fn snarkjs_accepts_a_gpus_proofs_on_both_curves() {
    let adapter = Device::adapters().unwrap().remove(0);
    for curve in [Curve::Bn128, Curve::Bls12381] {
        // A software adapter takes minutes to compile BLS12-381's second group.
        let device =
            if curve == Curve::Bls12381 && adapter.is_software() { "CPU" } else { adapter.name() };
        let circuit = Circuit::new(curve, Shape::Random, 1);
        let folder = Folder::new(&circuit);
        let Outcome { is_success, stderr, .. } = folder.run_on(device, USUAL);
        assert!(
            is_success
                && stderr.starts_with(&format!("device: {device}"))
                && !stderr.contains("failed"),
            "{stderr}"
        );
        folder.assert_proves(&circuit, "proof.json", "public.json");
    }
}

#[test]
fn circuits_without_private_or_public_signals() {
    let has_gpu = Device::adapters().unwrap().iter().any(|adapter| !adapter.is_software());
    for shape in [Shape::NoPrivateSignal, Shape::NoPublicSignal] {
        let circuit = Circuit::new(Curve::Bn128, shape, 1);
        let folder = Folder::new(&circuit);
        let Outcome { is_success, stderr, .. } = folder.run_on("", USUAL);
        assert!(
            is_success && stderr.contains("CPU back end, since there is no GPU") != has_gpu,
            "{stderr}"
        );
        folder.assert_proves(&circuit, "proof.json", "public.json");
    }
}

#[test]
fn one_key_proves_many_witnesses_past_a_bad_one() {
    let (first, last) = (usual(), Circuit::new(Curve::Bn128, Shape::Random, 2));
    let folder = Folder::new(&first);
    folder.write("last.wtns", last.wtns());
    folder.write("p1", "an older proof");
    let outcome = folder.run(
        "circuit.zkey witness.wtns p1 s1 missing.wtns p2 s2 last.wtns p3 s3 witness.wtns p4 s4",
    );
    assert!(
        !outcome.is_success && outcome.stderr.contains("error: missing.wtns"),
        "{}",
        outcome.stderr
    );
    assert_eq!(outcome.stderr.matches("device:").count(), 1);
    assert!(!folder.path("p2").exists() && !folder.path("s2").exists());
    folder.assert_proves(&first, "p1", "s1");
    folder.assert_proves(&last, "p3", "s3");
    assert!(!first.is_proved_by(&folder.path("p1"), &folder.path("s3")));
    assert!(folder.read("p1") != folder.read("p4"), "r and s must be new each time");
}

#[test]
fn a_bad_witness_is_named_and_not_shown() {
    let (circuit, folder) = (usual(), Folder::new(&usual()));
    folder.write("proof.json", "an older proof");
    let changed = |signal: usize, value| {
        let mut changed = circuit.clone();
        changed.witness[signal] = value;
        changed.wtns()
    };
    let (good, order) = (circuit.wtns(), Curve::Bn128.order());
    let cases = [
        (changed(20, &circuit.witness[20] + 1u32), "breaks a constraint"),
        (changed(0, 2u32.into()), "does not start with 1"),
        (changed(7, &circuit.witness[7] + order), "index 7 is not below the prime"),
        (
            Circuit::new(Curve::Bn128, Shape::NoPublicSignal, 1).wtns(),
            "has 3 values, and the key's circuit has 30",
        ),
        (
            Circuit::new(Curve::Bls12381, Shape::Random, 1).wtns(),
            "is for BLS12-381, and the key for the curve BN254",
        ),
        (good[..good.len() - 1].to_vec(), "cut short"),
        (patched(&good, section(&good, 1).end - 4, &[0xff; 4]), "4294967295 items"),
        (folder.read("circuit.zkey"), "this is a .zkey file, where a .wtns"),
        (b"[\"1\", \"2\"]".to_vec(), "no .wtns file"),
        (Vec::new(), "empty"),
    ];
    for (bytes, words) in cases {
        folder.write("witness.wtns", bytes);
        let message = folder.assert_refused(USUAL, &["error: witness.wtns: ", words]);
        assert!(
            circuit.witness[1..].iter().all(|value| !message.contains(&value.to_string()[..12])),
            "{message}"
        );
    }
}

#[test]
fn a_bad_key_is_named() {
    let folder = Folder::new(&usual());
    let good = folder.read("circuit.zkey");
    let cases = [
        (
            fs::read(Circuit::new(Curve::Bn128, Shape::NoPublicSignal, 1).set_up("plonk")).unwrap(),
            "for PLONK, not Groth16",
        ),
        (good[..good.len() / 2].to_vec(), "cut short"),
        (
            patched(&good, section(&good, 7).start + 5 * 128, &[1; 8]),
            "B in G2) is damaged: the item at index 5 is no point",
        ),
        (usual().r1cs(), "this is a .r1cs file, where a .zkey"),
    ];
    for (bytes, words) in cases {
        folder.write("circuit.zkey", bytes);
        folder.assert_refused(USUAL, &["error: circuit.zkey: ", words]);
    }
    folder.assert_refused(
        "missing.zkey witness.wtns proof.json public.json",
        &["error: missing.zkey: "],
    );
}

#[test]
fn no_output_overwrites_an_input_or_the_other() {
    let folder = Folder::new(&usual());
    folder.write("second.wtns", usual().wtns());
    for (outputs, words) in [
        ("second.wtns public.json", "second.wtns: this is a .wtns file"),
        ("proof.json ./circuit.zkey", "circuit.zkey: this is a .zkey file"),
        ("both.json ./both.json", "named for two outputs"),
        ("proof.json missing/public.json", "missing/public.json: "),
        ("proof.json .", "this is a folder"),
        ("proof.json", "usage:"),
        ("public.json proof.json", "proof.json comes before public.json"),
        ("proof.json public.json --fast", "--help lists the options"),
    ] {
        folder.assert_refused(&format!("circuit.zkey witness.wtns {outputs}"), &[words]);
    }
    assert!(folder.run("--help").stdout.contains("GPU_FIELD_DEVICE"));
}

#[cfg(unix)]
#[test]
fn an_output_may_be_a_stream_or_a_link() {
    let folder = Folder::new(&usual());
    folder.write("target.json", "");
    std::os::unix::fs::symlink("target.json", folder.path("link.json")).unwrap();
    folder
        .write("proof.json", folder.run("circuit.zkey witness.wtns /dev/stdout link.json").stdout);
    folder.assert_proves(&usual(), "proof.json", "target.json");
}

#[cfg(unix)]
#[test]
fn a_log_behind_the_standard_output_keeps_its_lines() {
    let folder = Folder::new(&usual());
    folder.write("log", "earlier\n");
    let mut command = Command::new(env!("CARGO_BIN_EXE_gpu-field-groth16"));
    command
        .args(["circuit.zkey", "witness.wtns", "/dev/stdout", "public.json"])
        .env("GPU_FIELD_DEVICE", "cpu")
        .current_dir(&folder.0);
    let log = fs::File::options().append(true).open(folder.path("log")).unwrap();
    assert!(command.stdout(log).output().unwrap().status.success());
    folder.write("proof.json", folder.read("log").strip_prefix(b"earlier\n").unwrap());
    folder.assert_proves(&usual(), "proof.json", "public.json");
}
