//! Plonky3 0.8's STARK proofs, made on any GPU. A [`Prover`] gives the proofs of `p3_uni_stark` and `p3_batch_stark`, byte for byte.
//!
//! The manual's page on Plonky3 shows the lines that change in a program.

mod batch;
mod challenger;
mod config;
mod error;
mod evaluated;
mod fri;
mod graph;
mod hasher;
mod lookups;
mod memory;
mod opening;
mod pcs;
mod prover;
mod quotient;
mod rows;
mod shadow;
mod single;
mod statement;
mod table;
mod threads;
mod trace;
mod warm_up;
mod wire;

pub use batch::Instance;
pub use challenger::StarkChallenger;
pub use config::{DeviceConfig, ExtensionOf, StarkField};
pub use error::{Error, Result};
pub use hasher::StarkHasher;
pub use prover::{Preprocessed, Prover};
pub use trace::Trace;
