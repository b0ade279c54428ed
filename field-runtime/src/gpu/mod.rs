//! The only user of wgpu. An operation hands it WGSL, buffers and a count of workgroups.

#[cfg_attr(not(feature = "gpu"), path = "absent.rs")]
mod backend;
mod cache;
mod card;
mod info;
mod injection;
mod origin;
mod request;
mod script;
mod watch;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(feature = "wgpu-interop")]
pub(crate) use backend::foreign::Foreign;
#[cfg(feature = "wgpu-interop")]
pub use backend::instance_descriptors;
pub(crate) use backend::{Buffer, Gpu, Pipeline, adapters};
pub(crate) use cache::{Cache, Key};
pub use info::{DeviceInfo, MemoryUse};
pub(crate) use injection::Injector;
pub use injection::{Injection, Reach};
pub(crate) use origin::Origin;
pub(crate) use request::{AdapterChoice, Bindings, Launch, Limits, Options, Shader, Span, Waiting};
pub use request::{DispatchTime, Safeguards};
pub(crate) use script::{Script, Step};
pub(crate) use watch::Watch;

/// No lock is held while a caller's code runs, so a caller's panic leaves nothing half done.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
