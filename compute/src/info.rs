//! What a device is.

use std::fmt;

/// An adapter, or the CPU back end. `Display` gives its name, API and flavour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    pub(crate) name: String,
    pub(crate) adapter: Option<AdapterInfo>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct AdapterInfo {
    pub api: String,
    pub driver: String,
    pub has_u64: bool,
    pub is_software: bool,
    pub limits: Vec<(&'static str, u64)>,
}

/// A device's memory in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// What columns, tables and running transfers hold.
    pub in_use: usize,
    /// What is kept for reuse, and given up when it is needed.
    pub pooled: usize,
    /// The greatest sum of those two so far.
    pub peak: usize,
    /// The `memory_limit`, if one was set.
    pub limit: Option<usize>,
}

impl DeviceInfo {
    #[doc(hidden)]
    pub fn cpu() -> Self {
        Self { name: "CPU back end".to_owned(), adapter: None }
    }

    /// The adapter's name, such as `NVIDIA H100 80GB HBM3`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The graphics API, such as `Vulkan`. The CPU back end has none.
    pub fn api(&self) -> Option<&str> {
        self.adapter.as_ref().map(|adapter| adapter.api.as_str())
    }

    /// The driver's name and version, where the adapter tells them.
    pub fn driver(&self) -> Option<&str> {
        self.adapter
            .as_ref()
            .map(|adapter| adapter.driver.as_str())
            .filter(|driver| !driver.is_empty())
    }

    /// The adapter's own limits that matter to kernels, each with its name in wgpu.
    pub fn limits(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.adapter.iter().flat_map(|adapter| adapter.limits.iter().copied())
    }

    /// The adapter and its driver, for an error.
    #[doc(hidden)]
    pub fn in_full(&self) -> String {
        format!("{self} with the driver {}", self.driver().unwrap_or("(unknown)"))
    }

    /// Whether this is an adapter, a software one included, and not the CPU back end.
    pub fn is_gpu(&self) -> bool {
        self.adapter.is_some()
    }

    /// Whether this is an adapter that runs shaders on the CPU, such as lavapipe.
    pub fn is_software(&self) -> bool {
        self.adapter.as_ref().is_some_and(|adapter| adapter.is_software)
    }

    /// Whether kernels run in the portable flavour, without 64-bit integers.
    pub fn is_portable(&self) -> bool {
        self.adapter.as_ref().is_some_and(|adapter| !adapter.has_u64)
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(api) = self.api() else { return f.pad(&self.name) };
        let software = if self.is_software() { ", software" } else { "" };
        let flavour = if self.is_portable() { "portable" } else { "wide" };
        f.pad(&format!("{} ({api}{software}, {flavour} flavour)", self.name))
    }
}
