//! How an adapter is opened, and the limits that follow.

use crate::Card;

/// Which adapter to open.
#[derive(Clone, Debug, Default)]
pub enum AdapterChoice {
    /// Hardware first.
    #[default]
    Best,
    /// A position in [`adapters`](crate::adapters).
    Index(usize),
    /// A part of the name, in either case.
    Name(String),
}

/// The options of [`Gpu::open`](crate::Gpu::open).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The adapter.
    pub adapter: AdapterChoice,
    /// Whether to keep to standard WGSL and WebGPU's default limits.
    pub portable: bool,
    /// The most bytes in a binding, below the adapter's own limit.
    pub max_binding_size: Option<usize>,
    /// The most bytes in all buffers.
    pub memory_limit: Option<usize>,
    /// Whether kernels with [`Checks::none`](crate::Checks::none) report an index out of range too.
    pub checked: bool,
    #[doc(hidden)]
    pub safeguards: Safeguards,
    /// For tests: the best adapter is listed twice, first with too little workgroup memory.
    #[doc(hidden)]
    pub has_weak_adapter: bool,
    /// For tests: the card counts as one with many registers and no cache.
    #[doc(hidden)]
    pub has_large_tiles: bool,
}

/// What a device checks. Only tests and benchmarks turn any of it off.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Safeguards {
    #[default]
    All,
    WithoutSpotChecks,
    /// No self-tests or spot checks, so that a test sees a wrong kernel for itself.
    WithoutSelfTests,
    /// Nor any proof that work ran, nor slicing of long dispatches.
    None,
}

/// What kernels and their dispatches must stay within.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// Whether kernels may use 64-bit integers, as the wide flavour does.
    pub has_u64: bool,
    /// The most bytes in one binding, a multiple of 16.
    pub binding_bytes: u64,
    /// A workgroup's memory.
    pub workgroup_bytes: u32,
    /// The storage buffers that one kernel can bind. A kernel that reports its indices takes one more than it declares.
    pub buffers: usize,
    /// What suits this card.
    pub card: Card,
}

impl Default for Limits {
    /// WebGPU's own, on a card that was not measured.
    fn default() -> Self {
        Self {
            has_u64: false,
            binding_bytes: 128 << 20,
            workgroup_bytes: 16 << 10,
            buffers: 8,
            card: Card::OTHER,
        }
    }
}

/// How a call waits for the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waiting {
    /// In the driver, on the caller's thread.
    Blocking,
    /// By yielding to the caller's executor.
    Async,
}
