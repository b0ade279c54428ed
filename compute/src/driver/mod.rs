//! The few things that are asked of a graphics API. wgpu is the one implementation, behind the feature `gpu`.

mod commands;
mod handle;
mod seam;
#[cfg(feature = "gpu")]
mod wgpu;

pub(crate) use commands::*;
pub(crate) use handle::Handle;
pub(crate) use seam::Seam;
pub use seam::{Flavours, Injection};

#[cfg(feature = "wgpu-interop")]
pub(crate) use self::wgpu::adapter::adopt;
#[cfg(feature = "gpu")]
pub(crate) use self::wgpu::adapter::open;
#[cfg(feature = "gpu")]
pub use self::wgpu::adapter::{adapters, instance_descriptors};

/// The adapters, best first.
#[cfg(not(feature = "gpu"))]
pub async fn adapters() -> Vec<crate::DeviceInfo> {
    Vec::new()
}

#[cfg(not(feature = "gpu"))]
pub(crate) async fn open(_: &crate::Options) -> crate::Result<Opened> {
    Err(crate::Error::NoAdapter {
        reason: "gpu-field was built without its `gpu` feature".to_owned(),
    })
}
