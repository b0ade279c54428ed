//! The way into a config's own types.
//!
//! A config hides the types of its commitments and its opening proof, but for their serde traits. So these twins have the same
//! fields in the same order, and `Prover::new` proves that by a proof which the config's verifier accepts.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// `p3_fri::FriProof`, for digests `W`.
#[derive(Serialize)]
pub(crate) struct FriProof<F, E, W> {
    pub batch_pow_witness: F,
    pub commit_phase_commits: Vec<Vec<W>>,
    pub commit_pow_witnesses: Vec<F>,
    pub input_openings: Vec<Openings<Vec<F>, W>>,
    pub commit_phase_openings: Vec<Openings<E, W>>,
    pub final_poly: Vec<E>,
    pub query_pow_witness: F,
}

/// `BatchMultiOpening`, whose queries have a row of each matrix, and `CommitPhaseMultiStep`, whose queries have their siblings.
#[derive(Serialize)]
pub(crate) struct Openings<T, W> {
    pub queries: Vec<Vec<T>>,
    pub pruned_paths: Vec<W>,
}

pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_allocvec(value).map_err(foreign)
}

pub(crate) fn recode<T: DeserializeOwned>(twin: &impl Serialize) -> Result<T> {
    postcard::from_bytes(&encode(twin)?).map_err(foreign)
}

fn foreign(_: postcard::Error) -> Error {
    Error::BadConfig { reason: "the config's commitments are not those of `TwoAdicFriPcs` over a binary `MerkleTreeMmcs` with this hasher".to_owned() }
}
