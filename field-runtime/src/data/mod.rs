//! Data on a device: untyped storage, and the typed handles on it.

mod column;
mod copy;
mod storage;

pub use column::Column;
pub(crate) use storage::Chunk;
pub use storage::Storage;
