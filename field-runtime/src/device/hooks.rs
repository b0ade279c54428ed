//! What tests and benchmarks do to a device.

use gpu_field_compute::testing::Injection;
use gpu_field_compute::{DispatchTime, Gpu, Safeguards};

use super::{Backend, Device, DeviceBuilder, block};
use crate::Result;

/// How many kernels a device has compiled.
pub fn compilations(device: &Device) -> usize {
    device.as_gpu().map_or(0, Gpu::compilations)
}

/// How often it has waited for kernels to compile.
pub fn compile_rounds(device: &Device) -> usize {
    device.as_gpu().map_or(0, Gpu::compile_rounds)
}

/// Destroys a device, as a driver's reset would.
pub fn lose(device: &Device) {
    device.as_gpu().into_iter().for_each(Gpu::destroy);
}

/// Provokes a fault, after `delay` events of its kind have gone well.
pub fn inject(device: &Device, injection: Injection, delay: usize) {
    if let Some(gpu) = device.as_gpu() {
        gpu.inject(injection, delay);
    }
}

/// Whether the injected fault has happened.
pub fn has_struck(device: &Device) -> bool {
    device.as_gpu().is_some_and(Gpu::has_struck)
}

/// A new device that has this one's options and compiled kernels. It takes over the driver's reports.
pub fn reopen(device: &Device) -> Result<Device> {
    let Backend::Gpu(guard) = &*device.0 else { return Ok(Device::cpu()) };
    Ok(Device::with_gpu(guard.gpu().reopened(&guard.settings.options)?, guard.settings.clone()))
}

/// Turns some of a device's checks off.
pub fn with_safeguards(mut builder: DeviceBuilder, safeguards: Safeguards) -> DeviceBuilder {
    builder.0.options.safeguards = safeguards;
    builder
}

/// Lists an adapter that falls short of a limit before the real ones.
pub fn with_weak_adapter(mut builder: DeviceBuilder) -> DeviceBuilder {
    builder.0.options.has_weak_adapter = true;
    builder
}

/// Gives every transform the tiles and the computed twiddles of a measured card's large ones, and an MSM's sort its bands.
pub fn with_large_tiles(mut builder: DeviceBuilder) -> DeviceBuilder {
    builder.0.options.has_large_tiles = true;
    builder
}

/// The GPU's time for each dispatch that `queue_work` queues, where the device has timestamps.
pub fn profile(
    device: &Device,
    queue_work: impl FnOnce() -> Result<()>,
) -> Result<Vec<DispatchTime>> {
    match device.as_gpu() {
        Some(gpu) => block("wait_async", async {
            let mut outcome = Ok(());
            let times = gpu.profile(|| outcome = queue_work()).await?;
            outcome.map(|()| times)
        }),
        None => queue_work().map(|()| Vec::new()),
    }
}
