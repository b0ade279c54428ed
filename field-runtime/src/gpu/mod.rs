//! The only user of wgpu. An operation hands it WGSL, buffers and a count of workgroups.

#[cfg_attr(not(feature = "gpu"), path = "absent.rs")]
mod backend;
mod info;
mod request;
mod script;

pub(crate) use backend::{Buffer, Gpu, Pipeline, adapters};
pub use info::DeviceInfo;
pub use request::DispatchTime;
pub(crate) use request::{AdapterChoice, Bindings, Launch, Limits, Options, Shader, Span, Waiting};
pub(crate) use script::{Script, Step};
