//! The error type.

use std::{fmt, io};

use ark_relations::gr1cs::SynthesisError;

/// The result of every fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no proof. No message shows a value of the witness.
#[derive(thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message describes its variant and the fields")]
pub enum Error {
    #[error("the witness is false: the first constraint that it breaks has the index {index}")]
    BrokenConstraint { index: usize },
    #[error(
        "the proof does not verify, so the witness breaks a constraint or is another circuit's, or the key is damaged, or the device has miscomputed; `snarkjs wtns check` names a broken constraint"
    )]
    FalseWitness,
    #[error(
        "the witness meets every constraint, but its proof does not verify, so the key was made for another circuit or is damaged, or the device has miscomputed"
    )]
    ForeignKey,
    #[error(
        "the witness has {found} values, and the key's circuit has {expected}, the leading 1 included"
    )]
    WitnessLength { expected: usize, found: usize },
    #[error("the witness does not start with 1, which comes before the public inputs")]
    NoLeadingOne,
    #[error(
        "the circuit does not fit the key: it has {in_circuit} {what}, and the key is for {in_key}"
    )]
    CircuitMismatch { what: &'static str, in_circuit: usize, in_key: usize },
    #[error("the circuit has constraints of the predicate {label:?}, and Groth16 proves only R1CS")]
    OtherPredicate { label: String },
    #[error("the circuit failed: {0}")]
    Synthesis(#[from] SynthesisError),
    #[error("the key is damaged: {reason}")]
    DamagedKey { reason: &'static str },
    #[error("{reason}")]
    BadFile { reason: String },
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Device(gpu_field::Error),
}

impl Error {
    /// Whether the device failed or lacked memory, so that the same call could succeed on another.
    pub fn is_device_fault(&self) -> bool {
        matches!(self, Self::Device(error) if error.is_device_fault())
    }

    pub(crate) fn bad_file(reason: impl fmt::Display) -> Self {
        Self::BadFile { reason: reason.to_string() }
    }
}

impl From<gpu_field::Error> for Error {
    fn from(error: gpu_field::Error) -> Self {
        match error {
            // Its index counts the bases as the device has them, which would mislead.
            gpu_field::Error::NotOnCurve { .. } => {
                Self::DamagedKey { reason: "one of its points is not on the curve" }
            }
            other => Self::Device(other),
        }
    }
}

/// The message, since `unwrap` and a failing `main` print this.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
