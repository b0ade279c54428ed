//! The command, as a user runs it. The browser's tests run what it prints.

use std::process::{Command, Output};

fn run(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_gpu-field-wgsl")).args(arguments).output().unwrap()
}

fn printed(arguments: &[&str]) -> String {
    let Output { status, stdout, stderr } = run(arguments);
    assert!(status.success() && stderr.is_empty(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[test]
fn it_prints_the_text_that_the_attribute_embeds() {
    let snapshot = include_str!("../../tests/snapshots/baby_bear_portable.snap");
    let embedded = snapshot.splitn(3, "---\n").last().unwrap();
    let arithmetic = printed(&["--name", "BabyBear", "15*2^27+1"]);
    assert!(embedded.starts_with(&arithmetic) && arithmetic.contains("fn baby_bear_inverse"));
    assert!(!arithmetic.contains("@binding"));
    assert_eq!(printed(&["\u{feff} 2,013,265,921\r\n", "--name=baby_bear"]), arithmetic);

    let batch = printed(&["--batch", "--name", "BabyBear", "0x78000001"]);
    assert!(batch.starts_with("// How to run") && batch.ends_with(embedded));
    assert!(!batch.contains("u64") && printed(&["--wide", "0x78000001"]).contains("u64"));
    assert!(printed(&["--help"]).contains("--batch"));
}

#[test]
fn a_mistake_gets_a_message_and_no_text() {
    for (arguments, words) in [
        (&["91"][..], "the modulus 91 is not prime: 7 divides it"),
        (&["1 << 31 - 1"], "parentheses"),
        (&["2^64", "-", "59"], "in quotes"),
        (&["2^64", "-59"], "needs quotes"),
        (&["--name", "x() {}", "17"], "cannot name a field"),
        (&["--bach", "17"], "--help"),
        (&[], "usage"),
    ] {
        let Output { status, stdout, stderr } = run(arguments);
        let message = String::from_utf8(stderr).unwrap();
        assert!(!status.success() && stdout.is_empty() && message.contains(words), "{message}");
    }
}
