//! The devices that the tests share.

use std::sync::LazyLock;

use gpu_field::__private::{Safeguards, with_large_tiles, with_safeguards};
use gpu_field::prelude::*;

use super::SMALL_BINDING;

/// A failed self-test would put the portable flavour in the place of the one under test.
pub fn open(builder: gpu_field::DeviceBuilder) -> Device {
    let opened = with_safeguards(builder, Safeguards::WithoutSelfTests).gpu();
    opened.expect("the tests need an adapter; tests/run.sh installs a software one")
}

pub static CPU: LazyLock<Device> = LazyLock::new(Device::cpu);
pub static WIDE: LazyLock<Device> = LazyLock::new(|| open(Device::builder()));
pub static PORTABLE: LazyLock<Device> = LazyLock::new(|| open(Device::builder().portable(true)));
/// Its kernels report any index out of range.
pub static WIDE_SPLIT: LazyLock<Device> =
    LazyLock::new(|| open(Device::builder().max_binding_size(SMALL_BINDING).checked(true)));
pub static LARGE_TILES: LazyLock<Device> =
    LazyLock::new(|| open(with_large_tiles(Device::builder().checked(true))));
/// This one runs the self-tests and spot checks, which must pass for every field.
pub static PORTABLE_SPLIT: LazyLock<Device> = LazyLock::new(|| {
    Device::builder().portable(true).max_binding_size(SMALL_BINDING).gpu().unwrap()
});

/// The CPU back end and both flavours, each also with 64 KiB bindings.
pub fn all_devices() -> [&'static Device; 5] {
    [&CPU, &WIDE, &PORTABLE, &WIDE_SPLIT, &PORTABLE_SPLIT]
}

/// An executor that takes this device at every size.
pub fn eager(device: &Device) -> Executor {
    Executor::new(device.clone()).threshold(0).allow_software(true)
}

/// The GPU's runs, the CPU's, and the fallbacks.
pub fn counts(executor: &Executor) -> [u64; 3] {
    let counts = executor.counts();
    [counts.gpu_runs, counts.cpu_runs, counts.fallbacks]
}

/// Whether tests take all their sizes and devices, as `tests/thorough.sh` asks, and not a sample.
pub fn is_thorough() -> bool {
    std::env::var_os("GPU_FIELD_THOROUGH").is_some()
}
