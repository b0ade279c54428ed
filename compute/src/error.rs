//! What can go wrong on a GPU.

use std::sync::Arc;

/// The result of every fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal or a fault. It converts to gpu-field's own error, which has the variant of the same name.
#[derive(Clone, Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message describes its variant and the fields")]
pub enum Error {
    #[error("no adapter opened: {reason}")]
    NoAdapter { reason: String },

    #[error("{wanted} matches none of {available:?}")]
    UnknownAdapter { wanted: String, available: Vec<String> },

    #[error("{limit} is {found} on {adapter}, and not {required}")]
    AdapterLimit { adapter: String, limit: &'static str, found: u64, required: u64 },

    #[error("{requested} bytes, with {in_use} in use and {reserved} reserved, are over {limit}")]
    MemoryLimit { requested: u64, in_use: u64, reserved: u64, limit: u64 },

    #[error("the driver refused {requested} bytes")]
    OutOfMemory { requested: u64 },

    #[error("the driver refused a kernel: {reason}")]
    Kernel { reason: String },

    #[error("a kernel or its dispatch is wrong: {report}")]
    Wgsl { report: String },

    #[error("a buffer cannot be used: {reason}")]
    BadBuffer { reason: String },

    #[error("{function} used an index out of range at {place}")]
    WgslIndex { function: String, place: String },

    #[error("the driver ended a loop of {function} early")]
    LoopCutShort { function: String },

    #[error("{function} was to run {count} workgroups, and has a bound of {max}")]
    TooManyWorkgroups { function: String, count: u32, max: u32 },

    #[error("nothing can block here, so call `{twin}`")]
    WouldBlock { twin: &'static str },

    #[error("the device is lost: {reason}")]
    DeviceLost { reason: String },

    /// From a [`Kernel`](crate::Kernel) or an [`Origin`](crate::Origin) of a higher layer.
    #[error(transparent)]
    Other(Arc<dyn std::error::Error + Send + Sync>),
}

impl Error {
    pub(crate) fn wgsl(report: impl ToString) -> Self {
        Self::Wgsl { report: report.to_string() }
    }

    pub(crate) fn lacks_memory(&self) -> bool {
        matches!(self, Self::MemoryLimit { .. } | Self::OutOfMemory { .. })
    }
}
