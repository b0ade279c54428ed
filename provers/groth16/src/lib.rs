//! Groth16 proofs on any GPU. A [`Prover`] keeps a key of ark-groth16, or one from a [`circom`] file, on a device.
//!
//! The manual's page on Groth16 has a whole program for each, and describes the command.

mod bases;
pub mod circom;
mod circuit;
mod error;
mod pairing;
mod prover;
mod qap;

pub use error::{Error, Result};
pub use pairing::DevicePairing;
pub use prover::Prover;
