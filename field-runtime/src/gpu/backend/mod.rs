//! An open adapter, through wgpu.

#![cfg_attr(
    target_family = "wasm",
    expect(clippy::arc_with_non_send_sync, reason = "a browser's device has one thread")
)]

mod adapter;
mod binding;
mod fault;
#[cfg(feature = "wgpu-interop")]
pub(super) mod foreign;
mod memory;
mod pipeline;
#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "native.rs")]
mod platform;
mod profile;
mod queue;
mod staging;
mod tables;
mod token;
mod transfer;
mod verdict;

use std::sync::{Arc, Mutex};

pub(crate) use adapter::adapters;
#[cfg(feature = "wgpu-interop")]
pub use adapter::instance_descriptors;
use gpu_field_templates::spec::Flavour;
pub(crate) use memory::Buffer;
pub(crate) use pipeline::Pipeline;

use super::injection::Event;
use super::{Cache, DeviceInfo, Injector, Limits, Options, Safeguards, Watch, lock};
use crate::Result;

/// One view of an open adapter. An operation keeps to one view, and so to one flavour.
///
/// Locks are taken in the order `tables`, `memory`, `queue`.
#[derive(Clone)]
pub(crate) struct Gpu {
    driver: Driver,
    info: Arc<DeviceInfo>,
    limits: Limits,
    memory: Arc<Mutex<memory::Ledger>>,
    pipelines: Arc<pipeline::Pipelines>,
    queue: Arc<Mutex<queue::Queue>>,
    tables: Arc<Mutex<Cache<Arc<Buffer>>>>,
    is_probe: bool,
    watch: Option<Arc<Watch>>,
}

/// wgpu's handles, and what has gone wrong with them.
#[derive(Clone)]
struct Driver {
    device: wgpu::Device,
    queue: wgpu::Queue,
    fault: fault::Fault,
    injector: Arc<Mutex<Injector>>,
    #[cfg(target_family = "wasm")]
    refusals: std::rc::Rc<std::cell::RefCell<platform::Refusals>>,
}

/// The first error that some calls caused.
#[cfg(not(target_family = "wasm"))]
type Answer = std::pin::Pin<Box<dyn Future<Output = Option<wgpu::Error>> + Send>>;
#[cfg(target_family = "wasm")]
type Answer = std::pin::Pin<Box<dyn Future<Output = Option<wgpu::Error>>>>;

impl Driver {
    fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.own_handle().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Runs `calls`, and gives the first error that they cause.
    fn in_scopes<T>(&self, calls: impl FnOnce() -> T) -> (T, Answer) {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes =
            [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let outcome = calls();
        let answers: Vec<_> = scopes.into_iter().rev().map(|scope| scope.pop()).collect();
        let first = async {
            for answer in answers {
                if let Some(error) = answer.await {
                    return Some(error);
                }
            }
            None
        };
        (outcome, Box::pin(first))
    }

    fn is_sabotaged(&self, event: Event) -> bool {
        lock(&self.injector).strikes(event)
    }
}

impl Gpu {
    pub async fn open(options: &Options) -> Result<Self> {
        Self::new(adapter::open(options).await?, Arc::default(), options)
    }

    /// As if the adapter were opened again, but with the kernels that it has compiled.
    pub fn reopened(&self, options: &Options) -> Result<Self> {
        let Driver { device, queue, .. } = self.driver.clone();
        let opened = adapter::Opened {
            fault: fault::Fault::watching(&device),
            device,
            queue,
            info: self.info().clone(),
            limits: self.limits,
        };
        Self::new(opened, self.pipelines.clone(), options)
    }

    fn new(
        opened: adapter::Opened,
        pipelines: Arc<pipeline::Pipelines>,
        options: &Options,
    ) -> Result<Self> {
        let adapter::Opened { device, queue, fault, info, limits } = opened;
        let driver = Driver {
            fault,
            device,
            queue,
            injector: Arc::default(),
            #[cfg(target_family = "wasm")]
            refusals: Default::default(),
        };
        let has_proofs = options.safeguards != Safeguards::None;
        Ok(Self {
            queue: Arc::new(Mutex::new(queue::Queue::new(
                &driver, &pipelines, limits, has_proofs,
            )?)),
            memory: memory::Ledger::new(options.memory_limit),
            tables: tables::cache(),
            info: Arc::new(info),
            is_probe: false,
            watch: None,
            driver,
            limits,
            pipelines,
        })
    }

    /// The view whose kernels are in the portable flavour.
    pub fn portable(&self) -> Self {
        let (mut info, flavour) = (self.info().clone(), Flavour::Portable);
        info.adapter.iter_mut().for_each(|adapter| adapter.flavour = flavour);
        Self { info: Arc::new(info), limits: Limits { flavour, ..self.limits }, ..self.clone() }
    }

    /// A view for a self-test, with memory of its own, so that a full device can still run one.
    pub fn probe(&self) -> Self {
        Self {
            memory: memory::Ledger::new(None),
            tables: tables::cache(),
            is_probe: true,
            ..self.clone()
        }
    }

    /// A view that tells `watch` of each pipeline that is asked for.
    pub fn watched(&self, watch: Option<&Arc<Watch>>) -> Self {
        Self { watch: watch.cloned(), ..self.clone() }
    }

    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// An error if the device is known to be lost.
    pub fn check(&self) -> Result<()> {
        self.driver.check()
    }

    pub fn destroy(&self) {
        self.driver.destroy();
    }

    pub fn injector(&self) -> &Mutex<Injector> {
        &self.driver.injector
    }
}
