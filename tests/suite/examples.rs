//! The examples that end with a verifier.

#[path = "../../examples/commit.rs"]
mod commit;
#[path = "../../examples/kzg.rs"]
mod kzg;
#[path = "../../examples/sumcheck.rs"]
mod sumcheck;

#[test]
fn a_trees_openings_verify() {
    commit::main().unwrap();
}

#[test]
fn a_pairing_verifies_a_kzg_opening() {
    kzg::main().unwrap();
}

#[test]
fn a_sumcheck_verifies() {
    sumcheck::main().unwrap();
}
