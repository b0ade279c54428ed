//! circom's and snarkjs's files: a `.zkey` and a `.wtns` in, and a proof's JSON out.

mod curve;
mod json;
mod sections;
mod stored;
mod wtns;
mod zkey;

pub use curve::{CircomPairing, Curve};
pub use json::{proof_json, public_json};
pub use wtns::read_witness;
pub use zkey::Zkey;
