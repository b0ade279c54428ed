//! An open adapter: its memory, and the ways on and off it.

use std::fmt;
use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use crate::driver::{self, Capacity, Injection, MAX_TIMED_DISPATCHES, Opened, Seam, Usage};
use crate::memory::{Memory, padded};
use crate::pipelines::{Compiler, Pipelines};
use crate::queue::Queue;
use crate::refusals::Link;
use crate::{
    Buffer, BufferRange, DeviceInfo, Error, Limits, MemoryUse, Options, Result, Safeguards,
    Waiting, lock, transfer,
};

const MIN_PROBE_BINDING_BYTES: u64 = 1 << 20;

/// One view of an open adapter. Its clones and its other views share one queue, on which work runs in order.
#[derive(Clone)]
pub struct Gpu {
    pub(crate) memory: Arc<Memory>,
    /// For what the checks on some work need, which the limit does not count.
    pub(crate) spare_memory: Arc<Memory>,
    pub(crate) is_probe: bool,
    pipelines: Arc<Pipelines>,
    info: Arc<DeviceInfo>,
    limits: Limits,
    capacity: Capacity,
}

/// What one dispatch took on the GPU.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct DispatchTime {
    pub label: String,
    /// Between the GPU's own timestamps.
    pub seconds: f64,
}

impl Gpu {
    /// Opens the first adapter that matches and works.
    pub async fn open(options: &Options) -> Result<Self> {
        Self::new(driver::open(options).await?, options)
    }

    pub(crate) fn new(opened: Opened, options: &Options) -> Result<Self> {
        let Opened { driver, info, limits, capacity } = opened;
        let link = Arc::new(Link::new(Seam::new(driver)));
        let queue = Queue::new(link.clone(), limits, options.safeguards != Safeguards::None)?;
        let memory = Memory::new(link, Arc::new(Mutex::new(queue)), options.memory_limit);
        let pipelines = Arc::new(Pipelines::new(options.checked));
        Ok(Self {
            spare_memory: memory.unlimited(),
            memory,
            is_probe: false,
            pipelines,
            info: Arc::new(info),
            limits,
            capacity,
        })
    }

    /// The view whose kernels have no 64-bit integers.
    #[must_use]
    pub fn portable(&self) -> Self {
        let mut info = self.info().clone();
        info.adapter.iter_mut().for_each(|adapter| adapter.has_u64 = false);
        Self {
            info: Arc::new(info),
            limits: Limits { has_u64: false, ..self.limits },
            ..self.clone()
        }
    }

    /// The view for a check's few buffers, which the memory limit does not count.
    #[must_use]
    pub fn unlimited(&self) -> Self {
        Self { memory: self.spare_memory.clone(), ..self.clone() }
    }

    /// A view for a self-test, with memory and tables of its own. Its data need not fit a binding that the caller made small.
    #[must_use]
    pub fn probe(&self) -> Self {
        let limits = Limits {
            binding_bytes: self.limits.binding_bytes.max(MIN_PROBE_BINDING_BYTES),
            ..self.limits
        };
        Self { memory: self.memory.unlimited(), limits, is_probe: true, ..self.clone() }
    }

    /// What the adapter is.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// What kernels must stay within.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The memory that it holds now, its peak and its limit.
    pub fn memory_use(&self) -> MemoryUse {
        self.memory.usage()
    }

    /// An error if the device is known to be lost, or if a browser has too much work queued.
    pub fn check(&self) -> Result<()> {
        if !driver::CAN_BLOCK {
            lock(&self.memory.queue).check_room()?;
        }
        self.memory.link.check()
    }

    /// An error if so many bytes cannot fit, before any time goes into planning their buffers.
    pub fn check_room(&self, bytes: u64) -> Result<()> {
        self.memory.check_room(bytes, self.capacity)
    }

    /// A buffer with unspecified contents.
    pub fn allocate(&self, bytes: u64) -> Result<Buffer> {
        self.memory.allocate_one(Usage::Storage, bytes)
    }

    /// Such buffers of these sizes: all of them, or none.
    pub fn allocate_all(&self, sizes: &[u64]) -> Result<Vec<Buffer>> {
        self.memory.allocate(Usage::Storage, |_| sizes.iter().copied().map(padded).collect())
    }

    /// A buffer that starts with these words.
    pub fn upload(&self, words: &[u32]) -> Result<Buffer> {
        let len = size_of_val(words) as u64;
        let buffer = self.allocate(len)?;
        self.write(bytemuck::cast_slice(words), &[buffer.range(0..len)]).map(|()| buffer)
    }

    /// Queues a copy of `bytes` to `targets`, which are as long in all.
    pub fn write(&self, bytes: &[u8], targets: &[BufferRange]) -> Result<()> {
        self.write_from(|range, copy| copy(&bytes[range]), bytes.len(), targets)
    }

    /// The same, from a source that passes any range of `len` bytes to a function that copies them. If it does so again,
    /// the last bytes count. Several threads ask it for short ranges. It must not use the device.
    #[doc(hidden)]
    pub fn write_from(
        &self,
        source: impl Fn(Range<usize>, &mut dyn FnMut(&[u8])) + Sync,
        len: usize,
        targets: &[BufferRange],
    ) -> Result<()> {
        self.check_ranges(targets, true, len as u64)?;
        transfer::write(&self.memory, &source, len, targets)
    }

    /// Copies `sources` to `bytes`, which are as long in all, once the queued work is done. It is an error if that
    /// work met a fault, or if a kernel found one in data that the sources depend on.
    pub async fn read(
        &self,
        sources: &[BufferRange],
        bytes: &mut [u8],
        waiting: Waiting,
    ) -> Result<()> {
        self.check_ranges(sources, false, bytes.len() as u64)?;
        transfer::check(&self.memory, sources, waiting).await?;
        transfer::read(&self.memory, sources, bytes, waiting).await
    }

    /// Whether there is room for [`Gpu::read_whole`].
    pub fn can_read_whole(&self, bytes: usize) -> bool {
        transfer::can_read_whole(&self.memory, bytes)
    }

    /// A blocking [`Gpu::read`] that leaves `bytes` alone after an error.
    pub async fn read_whole(&self, sources: &[BufferRange], bytes: &mut [u8]) -> Result<()> {
        self.check_ranges(sources, false, bytes.len() as u64)?;
        transfer::check(&self.memory, sources, Waiting::Blocking).await?;
        transfer::read_whole(&self.memory, sources, bytes).await
    }

    /// Drops the tables, for when a kernel that built one may have been wrong.
    pub fn forget_tables(&self) {
        while lock(&self.memory.tables).forget_oldest(|_| true) {}
    }

    pub(crate) fn check_ranges(
        &self,
        ranges: &[BufferRange],
        is_written: bool,
        bytes: u64,
    ) -> Result<()> {
        ranges.iter().try_for_each(|range| range.check(&self.memory.link, is_written))?;
        match ranges.iter().map(BufferRange::bytes).sum::<u64>() {
            total if total == bytes => Ok(()),
            total => Err(Error::BadBuffer {
                reason: format!("one side of a copy has {total} bytes, and the other {bytes}"),
            }),
        }
    }

    pub(crate) fn compiler(&self) -> Compiler<'_> {
        Compiler { pipelines: &self.pipelines, link: &self.memory.link, limits: &self.limits }
    }
}

/// What tests and benchmarks do to it.
#[doc(hidden)]
impl Gpu {
    /// As if the adapter were opened again, but with the kernels that it has compiled.
    pub fn reopened(&self, options: &Options) -> Result<Self> {
        let opened = Opened {
            driver: self.memory.link.reopened(),
            info: self.info().clone(),
            limits: self.limits,
            capacity: self.capacity,
        };
        Ok(Self { pipelines: self.pipelines.clone(), ..Self::new(opened, options)? })
    }

    pub fn compilations(&self) -> usize {
        self.pipelines.compilations.load(Ordering::Relaxed)
    }

    pub fn compile_rounds(&self) -> usize {
        self.pipelines.rounds.load(Ordering::Relaxed)
    }

    pub fn destroy(&self) {
        self.memory.link.destroy();
    }

    /// Provokes a fault in later work, after `delay` events of its kind have gone well.
    pub fn inject(&self, injection: Injection, delay: usize) {
        self.flush();
        self.memory.link.inject(injection, delay);
    }

    pub fn has_struck(&self) -> bool {
        self.flush();
        self.memory.link.has_struck()
    }

    /// Times the dispatches that `queue_work` queues. There are none where the adapter has no timestamps.
    pub async fn profile(&self, queue_work: impl FnOnce()) -> Result<Vec<DispatchTime>> {
        let mut ticks = vec![[0u64; 2]; MAX_TIMED_DISPATCHES as usize];
        let (gpu, link) = (self.unlimited(), &self.memory.link);
        let buffer = gpu.allocate(size_of_val(&ticks[..]) as u64)?;
        self.flush();
        link.start_profile();
        queue_work();
        self.flush();
        let (labels, tick_seconds) = link.end_profile(&buffer.0.raw);
        gpu.read(&[(&buffer).into()], bytemuck::cast_slice_mut(&mut ticks), Waiting::Blocking)
            .await?;
        let time = |(label, [start, end]): (String, [u64; 2])| DispatchTime {
            label,
            seconds: end.saturating_sub(start) as f64 * tick_seconds,
        };
        Ok(labels.into_iter().zip(ticks).map(time).collect())
    }

    /// A loss stays, for the next call to report.
    fn flush(&self) {
        let _ = lock(&self.memory.queue).submit();
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Gpu({})", self.info)
    }
}
