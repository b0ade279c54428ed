//! Buffers, kernels, transfers and faults on any GPU. This crate knows no fields, and is gpu-field's only user
//! of wgpu.
//!
//! A [`Gpu`] is an open adapter. A [`Recorder`] takes dispatches of [`Kernel`]s, copies and clears, checks them
//! all, and only then queues them. It slices long work for the system's watchdog, and every read proves that the
//! work before it ran.
//!
//! Each module uses only those before it: `error`, `cache`, `card`, `options`, `info`, `kernel`, `driver`,
//! `refusals`, `uniforms`, `token`, `buffer`, `queue`, `memory`, `pipelines`, `transfer`, `gpu`, `step`,
//! `bookkeeping`, `recorder`, `foreign`.

#![cfg_attr(
    target_family = "wasm",
    allow(clippy::arc_with_non_send_sync, reason = "a browser's device has one thread")
)]
#![cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "without wgpu no adapter opens"))]

mod bookkeeping;
mod buffer;
mod cache;
mod card;
mod driver;
mod error;
#[cfg(feature = "wgpu-interop")]
pub mod foreign;
mod gpu;
mod info;
mod kernel;
mod memory;
mod options;
mod pipelines;
mod queue;
mod recorder;
#[cfg_attr(all(target_family = "wasm", feature = "gpu"), path = "refusals/late.rs")]
#[cfg_attr(not(all(target_family = "wasm", feature = "gpu")), path = "refusals/immediate.rs")]
mod refusals;
mod step;
mod token;
mod transfer;
mod uniforms;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use buffer::{Buffer, BufferRange, Origin};
pub use cache::{Cache, Key};
pub use card::Card;
pub use driver::adapters;
pub use error::{Error, Result};
pub use gpu::{DispatchTime, Gpu};
pub use info::{DeviceInfo, MemoryUse};
pub use kernel::{
    Checks, Kernel, MAX_PARAMETER_WORDS, Member, Parameters, ROW_WORKGROUPS, SLICE_BINDING,
};
pub use options::{AdapterChoice, Limits, Options, Safeguards, Waiting};
pub use pipelines::NewPipelines;
pub use recorder::{EntryPoint, Recorder};
pub use step::{Dispatch, Grid};

/// What tests need.
#[doc(hidden)]
pub mod testing {
    #[cfg(feature = "gpu")]
    pub use crate::driver::instance_descriptors;
    pub use crate::driver::{Flavours, Injection};

    /// This crate's own modules, by name.
    pub const MODULES: [(&str, &str); 3] = [
        ("indirect", include_str!("../wgsl/indirect.wgsl")),
        ("merge", include_str!("../wgsl/merge.wgsl")),
        ("token", include_str!("../wgsl/token.wgsl")),
    ];
}

/// For the maps on every dispatch's way. With the default hasher they took a fifth of the host's time.
#[doc(hidden)]
pub type FastMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;

/// A word that differs from call to call, and from process to process.
#[doc(hidden)]
pub fn random_word() -> u64 {
    // In a browser the hasher's keys are the same at every load.
    #[cfg(all(target_family = "wasm", feature = "gpu"))]
    let seed = [(); 2].map(|()| js_sys::Math::random().to_bits());
    #[cfg(not(all(target_family = "wasm", feature = "gpu")))]
    let seed = 0;
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), seed)
}

/// No lock is held while a caller's code runs, so a caller's panic leaves nothing half done.
#[doc(hidden)]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
