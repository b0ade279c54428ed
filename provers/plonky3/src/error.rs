//! The error type.

use std::fmt;

/// The result of every fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no proof. Rows, constraints and instances count from 0, and constraints in the order of the AIR's assertions.
#[derive(thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message describes its variant and the fields")]
pub enum Error {
    #[error("row {row} of {} breaks constraint {constraint}", instance.map_or("the trace".to_owned(), |index| format!("instance {index}")))]
    BrokenConstraint { instance: Option<usize>, row: usize, constraint: usize },
    #[error(
        "the lookups do not balance: some tuple is received more or less often than it is sent"
    )]
    UnbalancedLookups,
    #[error("this config makes hiding proofs, and a device's prover does not hide its trace")]
    Hiding,
    #[error("{reason}")]
    BadConfig { reason: String },
    #[error("{reason}")]
    BadInput { reason: String },
    #[error("the proof needs up to {} MiB of the device's memory: {source}", needed.div_ceil(1 << 20))]
    Memory { needed: usize, source: gpu_field::Error },
    #[error(
        "{what}, though the trace meets every constraint; the AIR's hints are wrong, or the device has miscomputed"
    )]
    Inconsistent { what: &'static str },
    #[error(transparent)]
    Device(#[from] gpu_field::Error),
}

pub(crate) fn require(holds: bool, otherwise: impl fmt::Display) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::BadInput { reason: otherwise.to_string() }) }
}

/// The message, since `unwrap` and a failing `main` print this.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
