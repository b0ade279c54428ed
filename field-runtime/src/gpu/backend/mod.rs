//! An open adapter, through wgpu.

#![cfg_attr(
    target_family = "wasm",
    expect(clippy::arc_with_non_send_sync, reason = "a browser's device has one thread")
)]

mod adapter;
mod fault;
mod memory;
mod pipeline;
#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "native.rs")]
mod platform;
mod profile;
mod queue;
mod tables;
mod transfer;
mod verdict;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use adapter::adapters;
pub(crate) use memory::Buffer;
pub(crate) use pipeline::Pipeline;

use super::{DeviceInfo, Limits, Options};
use crate::Result;

/// Locks are taken in the order `tables`, `memory`, `queue`.
pub(crate) struct Gpu {
    driver: Driver,
    info: DeviceInfo,
    limits: Limits,
    memory: Arc<Mutex<memory::Ledger>>,
    pipelines: pipeline::Cache,
    queue: Mutex<queue::Queue>,
    /// The most recently used comes first.
    tables: Mutex<Vec<tables::Entry>>,
}

/// wgpu's handles, and what has gone wrong with them.
#[derive(Clone)]
struct Driver {
    device: wgpu::Device,
    queue: wgpu::Queue,
    fault: fault::Fault,
}

impl Gpu {
    pub async fn open(options: &Options) -> Result<Self> {
        let adapter::Opened { device, queue, info, limits } = adapter::open(options).await?;
        let driver = Driver { fault: fault::Fault::watching(&device), device, queue };
        let pipelines = pipeline::Cache::default();
        let queue = Mutex::new(queue::Queue::new(&driver, &pipelines)?);
        let memory = Arc::new(Mutex::new(memory::Ledger::new(options.memory_limit)));
        Ok(Self { driver, info, limits, memory, pipelines, queue, tables: Mutex::default() })
    }

    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// An error if the device is known to be lost.
    #[cfg_attr(
        target_family = "wasm",
        expect(dead_code, reason = "a browser has no shared device")
    )]
    pub fn check(&self) -> Result<()> {
        self.driver.fault.check()
    }

    pub fn destroy(&self) {
        self.driver.device.destroy();
    }
}

/// No lock is held while a caller's code runs, so a caller's panic leaves nothing half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
