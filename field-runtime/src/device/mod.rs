//! A GPU or the CPU back end, behind one cheap handle.

mod builder;
mod guard;
pub mod hooks;
mod shared;
mod spot_checks;

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::{Arc, Mutex};

pub use builder::DeviceBuilder;
use gpu_field_compute::{
    self as compute, BufferRange, Cache, DeviceInfo, Gpu, Key, MemoryUse, Recorder, Waiting, lock,
};
pub(crate) use guard::Guard;
pub use guard::SelfTest;
use guard::Settings;
pub use guard::TEST_WAITING;
pub use spot_checks::Judge;
pub(crate) use spot_checks::SpotCheck;

use crate::{Error, Result};

/// Steers [`Device::new`].
const DEVICE_VARIABLE: &str = "GPU_FIELD_DEVICE";

/// The CPU back end's twiddles.
const MAX_HOST_TABLES: usize = 64;
const MAX_HOST_TABLE_BYTES: u64 = 256 << 20;

enum Backend {
    Cpu {
        info: DeviceInfo,
        memory: Mutex<MemoryUse>,
        tables: Box<Mutex<Cache<Arc<dyn Any + Send + Sync>>>>,
    },
    Gpu(Box<Guard>),
}

/// Where columns live and are computed with.
///
/// A clone is the same device, and each opening makes a distinct one. Operations only queue their
/// work; reads and [`Device::wait`] wait for it.
///
/// ```
/// use gpu_field::prelude::*;
///
/// let device = Device::new()?;
/// println!("running on {}", device.info());
/// assert_eq!(device.upload(&[7u32, 8])?.to_vec()?, [7, 8]);
/// # Ok::<(), gpu_field::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(Arc<Backend>);

impl Device {
    /// The best adapter, hardware first, or the CPU back end if there is none.
    ///
    /// The variable `GPU_FIELD_DEVICE` overrides the choice: `cpu`, or a part of an adapter's name.
    /// A name that matches no adapter is an error.
    pub fn new() -> Result<Self> {
        block("Device::new_async", Self::new_async())
    }

    /// [`Device::new`] without blocking.
    pub async fn new_async() -> Result<Self> {
        let variable = std::env::var_os(DEVICE_VARIABLE).unwrap_or_default();
        // `set NAME="value"` on Windows keeps the quotes.
        match variable.to_string_lossy().trim().trim_matches(['"', '\'']) {
            "" => Ok(Self::gpu_async().await.unwrap_or_else(|error| {
                tracing::warn!(%error, "using the CPU back end");
                Self::cpu()
            })),
            name if name.eq_ignore_ascii_case("cpu") => Ok(Self::cpu()),
            name => {
                Self::builder().adapter_name(name).gpu_async().await.map_err(|error| match error {
                    Error::UnknownAdapter { wanted, available } => Error::UnknownAdapter {
                        wanted: format!("{wanted} in {DEVICE_VARIABLE}"),
                        available,
                    },
                    other => other,
                })
            }
        }
    }

    /// The best adapter or an error, never the CPU back end.
    pub fn gpu() -> Result<Self> {
        block("Device::gpu_async", Self::gpu_async())
    }

    /// [`Device::gpu`] without blocking.
    pub async fn gpu_async() -> Result<Self> {
        Self::builder().gpu_async().await
    }

    /// The CPU back end, which runs each operation at once on rayon's threads.
    pub fn cpu() -> Self {
        let tables = Box::new(Mutex::new(Cache::new(MAX_HOST_TABLES, MAX_HOST_TABLE_BYTES)));
        Self::with_backend(Backend::Cpu {
            info: DeviceInfo::cpu(),
            memory: Mutex::default(),
            tables,
        })
    }

    /// Options for opening an adapter.
    pub fn builder() -> DeviceBuilder {
        DeviceBuilder::default()
    }

    /// The adapters, best first, in the order that [`DeviceBuilder::adapter_index`] counts.
    pub fn adapters() -> Result<Vec<DeviceInfo>> {
        block("Device::adapters_async", Self::adapters_async())
    }

    /// [`Device::adapters`] without blocking.
    pub async fn adapters_async() -> Result<Vec<DeviceInfo>> {
        Ok(compute::adapters().await)
    }

    /// What this device is.
    pub fn info(&self) -> &DeviceInfo {
        match &*self.0 {
            Backend::Cpu { info, .. } => info,
            Backend::Gpu(guard) => guard.gpu().info(),
        }
    }

    /// How the wide flavour failed a self-test, if this device has gone over to the portable one.
    pub fn demotion(&self) -> Option<&Error> {
        self.guard().and_then(|guard| guard.demotion.get())
    }

    /// The memory that this device holds now, its peak and its limit.
    pub fn memory(&self) -> MemoryUse {
        match &*self.0 {
            Backend::Cpu { memory, .. } => *lock(memory),
            Backend::Gpu(guard) => guard.gpu().memory_use(),
        }
    }

    /// Waits until all queued work is done, and reports any fault in it.
    pub fn wait(&self) -> Result<()> {
        self.block("wait_async", self.read_ranges(&[], &mut [], Waiting::Blocking))
    }

    /// [`Device::wait`] without blocking.
    pub async fn wait_async(&self) -> Result<()> {
        self.read_ranges(&[], &mut [], Waiting::Async).await
    }

    /// Starts recording work of your own, which queues behind the operations so far. It needs an adapter.
    pub fn recorder(&self) -> Result<Recorder<'_>> {
        Ok(Recorder::new(self.tested(&())?.ok_or(Error::NeedsGpu)?))
    }

    /// The way off a GPU, which settles every check that the bytes may depend on. With none it only waits.
    pub(crate) async fn read_ranges(
        &self,
        sources: &[BufferRange],
        bytes: &mut [u8],
        waiting: Waiting,
    ) -> Result<()> {
        let Some(guard) = self.guard() else { return Ok(()) };
        guard.run_deferred().await?;
        guard.gpu().read(sources, bytes, waiting).await?;
        guard.spot_checks.settle(guard.gpu(), waiting).await
    }

    /// Notes that the CPU back end's columns have grown or shrunk by so many bytes.
    pub(crate) fn count_host_memory(&self, change: isize) {
        if let Backend::Cpu { memory, .. } = &*self.0 {
            let MemoryUse { in_use, peak, .. } = &mut *lock(memory);
            *in_use = in_use.saturating_add_signed(change);
            *peak = (*peak).max(*in_use);
        }
    }

    /// A table in the host's memory, which the CPU back end keeps for later calls.
    #[doc(hidden)]
    pub fn host_table<T: Send + Sync + 'static>(
        &self,
        key: impl Key,
        build: impl FnOnce() -> Vec<T>,
    ) -> Arc<Vec<T>> {
        let Backend::Cpu { tables, .. } = &*self.0 else { return Arc::new(build()) };
        let key = (key, TypeId::of::<T>());
        let known = lock(tables).get(&key);
        known.and_then(|table| table.downcast().ok()).unwrap_or_else(|| {
            let table = Arc::new(build());
            let bytes = size_of_val(&table[..]) as u64;
            if bytes <= MAX_HOST_TABLE_BYTES {
                lock(tables).insert(&key, table.clone(), bytes);
            }
            table
        })
    }

    fn with_gpu(gpu: Gpu, settings: Settings) -> Self {
        Self::with_backend(Backend::Gpu(Box::new(Guard::new(gpu, settings))))
    }

    #[cfg_attr(
        target_family = "wasm",
        allow(clippy::arc_with_non_send_sync, reason = "a browser's device has one thread")
    )]
    fn with_backend(backend: Backend) -> Self {
        Self(Arc::new(backend))
    }

    pub(crate) fn guard(&self) -> Option<&Guard> {
        match &*self.0 {
            Backend::Cpu { .. } => None,
            Backend::Gpu(guard) => Some(guard),
        }
    }

    /// The GPU, for its memory and transfers. Arithmetic needs [`Device::tested`].
    pub(crate) fn as_gpu(&self) -> Option<&Gpu> {
        self.guard().map(Guard::gpu)
    }

    /// The GPU, in a flavour that has passed `test`.
    #[doc(hidden)]
    pub fn tested(&self, test: &impl SelfTest) -> Result<Option<&Gpu>> {
        self.tested_with(test, &|_| Ok(()))
    }

    /// The same. Before the test's first run, whatever `work` records is compiled beside its kernels, and not run.
    #[doc(hidden)]
    pub fn tested_with(
        &self,
        test: &impl SelfTest,
        work: &dyn Fn(&mut Recorder) -> Result<()>,
    ) -> Result<Option<&Gpu>> {
        self.guard().map(|guard| guard.tested(test, work)).transpose()
    }

    /// Whether it spot-checks the first result of each pipeline.
    #[doc(hidden)]
    pub fn spot_checks(&self) -> bool {
        self.guard().is_some_and(|guard| {
            !guard.settings.verify && guard.settings.options.safeguards == compute::Safeguards::All
        })
    }

    /// Whether it compares first results with the CPU back end's.
    #[doc(hidden)]
    pub fn verifies(&self) -> bool {
        self.guard().is_some_and(|guard| guard.settings.verify)
    }

    /// An error if it is lost, or has given a wrong result.
    pub(crate) fn check(&self) -> Result<()> {
        self.guard().map_or(Ok(()), Guard::check)
    }

    /// An error unless both are one device.
    #[doc(hidden)]
    pub fn check_same(&self, other: &Self) -> Result<()> {
        if self == other {
            return Ok(());
        }
        Err(Error::DeviceMismatch {
            left: self.info().to_string(),
            right: other.info().to_string(),
        })
    }

    /// Runs a call that may wait for this device. The CPU back end never waits, even in a browser.
    #[doc(hidden)]
    pub fn block<T>(&self, twin: &'static str, call: impl Future<Output = Result<T>>) -> Result<T> {
        if self.as_gpu().is_some() { block(twin, call) } else { pollster::block_on(call) }
    }
}

fn block<T>(twin: &'static str, call: impl Future<Output = Result<T>>) -> Result<T> {
    if cfg!(all(target_family = "wasm", feature = "gpu")) {
        Err(Error::WouldBlock { twin })
    } else {
        pollster::block_on(call)
    }
}

/// Two handles are equal if they are clones of one opening.
impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({})", self.info())
    }
}
