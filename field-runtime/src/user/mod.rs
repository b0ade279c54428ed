//! Users' own WGSL: functions that run on each row of some columns, and whole shaders.

mod bindings;
mod call;
mod cast;
mod code;
mod reduce;
mod results;
mod shader;
mod slices;

pub use call::Call;
#[cfg(feature = "wgpu-interop")]
pub(crate) use cast::checked;
pub use code::Wgsl;
pub use results::Results;
pub use shader::Shader;
