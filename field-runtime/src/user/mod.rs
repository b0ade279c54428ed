//! Users' own WGSL, run on each row of some columns.

mod call;
mod code;
#[cfg(feature = "wgpu-interop")]
mod identity;
mod plan;
mod results;

pub use call::Call;
pub use code::Wgsl;
#[cfg(feature = "wgpu-interop")]
pub(crate) use identity::checked;
pub use results::Results;
