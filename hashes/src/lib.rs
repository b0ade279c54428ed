//! Poseidon2, byte hashes, Merkle trees and grinding. Use them through the `gpu-field` crate.
//!
//! Below the public types everything is words: a [`Function`](kernel::Function) hashes a message of them, and knows no Rust type.

mod bytes;
mod fri;
mod function;
mod grind;
mod hasher;
pub mod kernel;
mod leaves;
mod poseidon2;
mod self_test;
mod sponge;
mod tree;

pub use bytes::{Blake2s, Blake3, Keccak256, KeccakSponge, Sha256};
pub use fri::{FriAnswers, FriLayer};
pub use hasher::{Absorbs, RowHasher, Rows};
pub use poseidon2::{ExternalBlock, Poseidon2, Poseidon2Parameters, WitnessPlaces};
pub use sponge::Sponge;
pub use tree::{Indices, MerkleTree, Node, Opening};
