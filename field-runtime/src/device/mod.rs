//! A GPU or the CPU back end, behind one cheap handle.

mod builder;
mod shared;

use std::fmt;
use std::sync::Arc;

pub use builder::DeviceBuilder;

use crate::gpu::{self, DeviceInfo, DispatchTime, Gpu, Waiting};
use crate::{Error, Result};

/// Steers [`Device::new`].
const DEVICE_VARIABLE: &str = "GPU_FIELD_DEVICE";

enum Backend {
    Cpu(DeviceInfo),
    Gpu(Box<Gpu>),
}

/// Where columns live and are computed with.
///
/// A clone is the same device, and each opening makes a distinct one. Operations only queue their
/// work; reads and [`Device::wait`] wait for it.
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
        Self::with_backend(Backend::Cpu(DeviceInfo::cpu()))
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
        Ok(gpu::adapters().await)
    }

    /// What this device is.
    pub fn info(&self) -> &DeviceInfo {
        match &*self.0 {
            Backend::Cpu(info) => info,
            Backend::Gpu(gpu) => gpu.info(),
        }
    }

    /// Waits until all queued work is done, and reports any fault in it.
    pub fn wait(&self) -> Result<()> {
        self.block("wait_async", self.drain(Waiting::Blocking))
    }

    /// [`Device::wait`] without blocking.
    pub async fn wait_async(&self) -> Result<()> {
        self.drain(Waiting::Async).await
    }

    async fn drain(&self, waiting: Waiting) -> Result<()> {
        match self.as_gpu() {
            Some(gpu) => gpu.read(&[], &mut [], waiting).await,
            None => Ok(()),
        }
    }

    #[cfg_attr(
        target_family = "wasm",
        allow(clippy::arc_with_non_send_sync, reason = "a browser's device has one thread")
    )]
    fn with_backend(backend: Backend) -> Self {
        Self(Arc::new(backend))
    }

    pub(crate) fn as_gpu(&self) -> Option<&Gpu> {
        match &*self.0 {
            Backend::Cpu(_) => None,
            Backend::Gpu(gpu) => Some(gpu),
        }
    }

    pub(crate) fn check_same(&self, other: &Self) -> Result<()> {
        if self == other {
            return Ok(());
        }
        Err(Error::DeviceMismatch {
            left: self.info().to_string(),
            right: other.info().to_string(),
        })
    }

    /// Runs a call that may wait for this device. The CPU back end never waits, even in a browser.
    pub(crate) fn block<T>(
        &self,
        twin: &'static str,
        call: impl Future<Output = Result<T>>,
    ) -> Result<T> {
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

/// How many kernels a device has compiled.
pub fn compilations(device: &Device) -> usize {
    device.as_gpu().map_or(0, Gpu::compilations)
}

/// Destroys a device, as a driver's reset would.
pub fn lose(device: &Device) {
    if let Some(gpu) = device.as_gpu() {
        gpu.destroy();
    }
}

/// The GPU's time for each dispatch that `queue_work` queues, where the device has timestamps.
pub fn profile(
    device: &Device,
    queue_work: impl FnOnce() -> Result<()>,
) -> Result<Vec<DispatchTime>> {
    match device.as_gpu() {
        Some(gpu) => block("wait_async", gpu.profile(queue_work)),
        None => queue_work().map(|()| Vec::new()),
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
