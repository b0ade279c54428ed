//! Options for opening an adapter.

use gpu_field_compute::{AdapterChoice, Gpu};

use super::guard::Settings;
use super::{Device, block};
use crate::{Error, Result};

/// The least value of either option that is in bytes.
const MIN_BYTES: usize = 4 << 10;

/// Made by [`Device::builder`]. No option fails: [`DeviceBuilder::gpu`] checks them.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DeviceBuilder(pub(super) Settings);

impl DeviceBuilder {
    /// Uses standard WGSL and WebGPU's default limits, as a browser would, even if the adapter has more.
    pub fn portable(mut self, portable: bool) -> Self {
        self.0.options.portable = portable;
        self
    }

    /// Splits columns into buffers of at most this many bytes, from 4 KiB up. The adapter's own
    /// limit still holds.
    pub fn max_binding_size(mut self, bytes: usize) -> Self {
        self.0.options.max_binding_size = Some(bytes);
        self
    }

    /// Keeps columns, pooled buffers and staging buffers within this many bytes, from 4 KiB up.
    ///
    /// Staging takes at most half. Columns leave it 64 KiB, or an eighth of a smaller limit than
    /// 512 KiB, so that a full device can still be read.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.0.options.memory_limit = Some(bytes);
        self
    }

    /// Has every generated kernel report an index out of range, as an error at the read. They run slower.
    pub fn checked(mut self, checked: bool) -> Self {
        self.0.options.checked = checked;
        self
    }

    /// Compares the whole first result of each generated kernel with the CPU back end's, in place of a spot
    /// check, and returns an error if they differ.
    ///
    /// Such a first call waits, and takes as long as on the CPU. A browser refuses the option.
    pub fn verify(mut self, verify: bool) -> Self {
        self.0.verify = verify;
        self
    }

    /// Opens the adapter at this position in [`Device::adapters`].
    pub fn adapter_index(mut self, index: usize) -> Self {
        self.0.options.adapter = AdapterChoice::Index(index);
        self
    }

    /// Opens the best adapter whose name contains `part`, in upper or lower case.
    pub fn adapter_name(mut self, part: impl Into<String>) -> Self {
        self.0.options.adapter = AdapterChoice::Name(part.into());
        self
    }

    /// Opens an adapter. Never gives the CPU back end.
    pub fn gpu(self) -> Result<Device> {
        block("DeviceBuilder::gpu_async", self.gpu_async())
    }

    /// [`DeviceBuilder::gpu`] without blocking.
    pub async fn gpu_async(self) -> Result<Device> {
        self.check()?;
        Ok(Device::with_gpu(Gpu::open(&self.0.options).await?, self.0))
    }

    #[cfg(feature = "wgpu-interop")]
    pub(crate) fn open_with(
        self,
        open: impl FnOnce(&gpu_field_compute::Options) -> gpu_field_compute::Result<Gpu>,
    ) -> Result<Device> {
        self.check()?;
        Ok(Device::with_gpu(open(&self.0.options)?, self.0))
    }

    pub(super) fn check(&self) -> Result<()> {
        let Settings { options, verify } = &self.0;
        for (option, bytes) in
            [("max_binding_size", options.max_binding_size), ("memory_limit", options.memory_limit)]
        {
            if let Some(bytes @ ..MIN_BYTES) = bytes {
                return Err(Error::OptionTooSmall { option, bytes, min_bytes: MIN_BYTES });
            }
        }
        if *verify && cfg!(target_family = "wasm") {
            return Err(Error::Unsupported {
                what: "`verify`",
                context: "a browser, where no operation can wait",
            });
        }
        Ok(())
    }
}
