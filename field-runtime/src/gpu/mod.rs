//! The only user of wgpu. An operation hands it WGSL, buffers and a count of workgroups.

#[cfg_attr(not(feature = "gpu"), path = "absent.rs")]
mod backend;
mod info;
mod request;

pub(crate) use backend::{Buffer, Gpu, adapters};
pub use info::DeviceInfo;
pub(crate) use request::{AdapterChoice, Bindings, Launch, Limits, Options, Shader, Span, Waiting};
