//! The trait of a driver, and the commands that it takes.

use std::ops::Range;
use std::pin::Pin;
use std::sync::Arc;

use super::Handle;
use crate::kernel::Layout;
use crate::{Checks, DeviceInfo, Error, Limits, Result, Waiting};

/// Whether a thread may wait for the GPU.
pub(crate) const CAN_BLOCK: bool = !cfg!(target_family = "wasm");

#[cfg(not(all(target_family = "wasm", feature = "gpu")))]
mod threads {
    use crate::Result;

    pub(crate) trait Shared: Send + Sync {}
    impl<T: Send + Sync> Shared for T {}
    pub(crate) type Later<'a, T> = super::Pin<Box<dyn Future<Output = T> + Send + 'a>>;

    /// Runs `pooled` in rayon's pool, and meanwhile `own` on this thread.
    pub(crate) fn alongside(
        pooled: &mut (dyn FnMut() -> Result<()> + Send),
        own: &mut dyn FnMut() -> Result<()>,
    ) -> Result<()> {
        let mut outcome = Ok(());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| outcome = pooled());
            own()
        })?;
        outcome
    }
}

/// A browser's objects stay on one thread.
#[cfg(all(target_family = "wasm", feature = "gpu"))]
mod threads {
    use crate::Result;

    pub(crate) trait Shared {}
    impl<T> Shared for T {}
    pub(crate) type Later<'a, T> = super::Pin<Box<dyn Future<Output = T> + 'a>>;

    pub(crate) fn alongside(
        pooled: &mut dyn FnMut() -> Result<()>,
        own: &mut dyn FnMut() -> Result<()>,
    ) -> Result<()> {
        pooled().and_then(|()| own())
    }
}

pub(crate) use threads::*;

/// What a buffer is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Usage {
    Storage,
    /// The slices of an indirect dispatch.
    Grid,
    Parameters,
    Upload,
    Readback,
}

/// A place in the queue, where the driver reveals one. The default is its start.
#[derive(Clone, Copy, Default)]
#[cfg_attr(target_family = "wasm", allow(dead_code, reason = "a browser reveals none"))]
pub(crate) struct Fence(pub Option<u64>);

/// Some bytes of a buffer.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub buffer: Handle,
    pub usage: Usage,
    pub offset: u64,
    pub len: u64,
}

impl Place {
    pub fn first_word(&self) -> Self {
        Self { len: 4, ..self.clone() }
    }
}

pub(crate) enum Transfer {
    /// Both are equally long.
    Copy {
        source: Place,
        target: Place,
    },
    Clear(Place),
}

/// An entry point as the driver has compiled it.
pub(crate) struct Compiled {
    pub raw: Handle,
    pub layout: Layout,
    pub label: String,
}

/// Why a dispatch runs, as far as injected faults and profiles tell dispatches apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Work { has_u64: bool, is_self_test: bool },
    Bookkeeping,
}

pub(crate) enum Workgroups {
    Direct(u32),
    Indirect(Place),
}

pub(crate) struct Launch {
    pub pipeline: Arc<Compiled>,
    /// One for each of the layout's slots.
    pub buffers: Vec<Place>,
    pub parameters: Place,
    pub slice: Place,
    pub workgroups: Workgroups,
    pub role: Role,
}

impl Launch {
    pub fn first_written(&self) -> Option<&Place> {
        self.buffers
            .iter()
            .zip(&self.pipeline.layout.slots)
            .find(|(_, slot)| slot.is_written)
            .map(|(place, _)| place)
    }
}

/// Commands that a driver runs, or drops, together.
pub(crate) enum Run {
    Pass(Vec<Launch>),
    Transfers(Vec<Transfer>),
}

pub(crate) struct Opened {
    pub driver: Box<dyn Driver>,
    pub info: DeviceInfo,
    pub limits: Limits,
    pub capacity: Capacity,
}

/// What is known of the most that a device's buffers can hold in all.
#[derive(Clone, Copy)]
pub(crate) enum Capacity {
    /// Its heaps have so many bytes, those in the host's memory included.
    Heaps(u64),
    /// Its buffers are this process's pages.
    Host,
    Unknown,
}

/// Gives any range of an upload's bytes to a function that copies them, and gives them again if it finds them wanting.
pub(crate) type Source<'a> = &'a (dyn Fn(Range<usize>, &mut dyn FnMut(&[u8])) + Sync);

/// A staging buffer on its way into the host's memory. Dropping this unmaps it, so a read that is abandoned half
/// way leaves the buffer usable.
pub(crate) trait Mapping: Shared {
    fn ready(&mut self, waiting: Waiting) -> Later<'_, Result<()>>;

    fn view(&self, len: u64) -> Result<Box<dyn AsRef<[u8]>>>;

    /// Copies that range of the source to its start.
    fn fill(&mut self, source: Source, range: Range<usize>) -> Result<()>;
}

pub(crate) trait Driver: Shared {
    /// An error if the device is known to be lost.
    fn check(&self) -> Result<()>;

    /// Counts the device as lost. Returns the error of the first cause, which stays.
    fn lose(&self, reason: &str) -> Error;

    /// Destroys the device, as a reset would.
    fn destroy(&self);

    /// The same device, as if it were opened again.
    fn reopened(&self) -> Box<dyn Driver>;

    /// Runs `calls`, and gives the first error that they cause. Any other error counts as a loss.
    fn catching(&self, calls: &mut dyn FnMut()) -> Later<'static, Option<String>>;

    fn create_buffer(&self, usage: Usage, bytes: u64) -> Handle;

    /// Frees these once the work that uses them is done.
    fn destroy_buffers(&self, buffers: Vec<Handle>);

    /// `module` saves parsing the text again.
    fn create_module(&self, text: &str, module: Option<naga::Module>, checks: Checks) -> Handle;

    fn create_pipeline(
        &self,
        module: &Handle,
        entry: &str,
        layout: &Layout,
        checks: Checks,
    ) -> Handle;

    /// The bytes arrive ahead of the next submission.
    fn write(&self, target: &Place, bytes: &[u8]);

    /// `None` if it was refused.
    fn submit(&self, runs: Vec<Run>) -> Option<Fence>;

    /// Blocks until the fence is passed, where a thread can.
    fn wait(&self, fence: Fence) -> Result<()>;

    /// Maps a staging buffer, whose last use ends at `fence`.
    fn map(&self, buffer: &Handle, usage: Usage, fence: Fence) -> Box<dyn Mapping>;

    /// Times the dispatches of later submissions, if the adapter has timestamps.
    fn start_profile(&self);

    /// Writes each one's first and last tick to `target`. Returns their labels, and the seconds in a tick.
    fn end_profile(&self, target: &Handle) -> (Vec<String>, f64);

    #[cfg(feature = "wgpu-interop")]
    fn handles(&self) -> (&wgpu::Device, &wgpu::Queue);
}

/// Later dispatches are not timed.
pub(crate) const MAX_TIMED_DISPATCHES: u32 = 512;
