//! Buffers, the pool that reuses them, and the accounting for `memory_limit`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use wgpu::BufferUsages;

use super::platform::{Standing, Submission};
use super::queue::Place;
use super::verdict::Verdict;
use super::{Gpu, lock};
use crate::gpu::injection::Event;
use crate::gpu::{MemoryUse, Span};
use crate::{Error, Result};

/// The pool may always hold this much, and beyond it as much as was ever in use at once.
const POOL_FLOOR_BYTES: u64 = 256 << 20;
/// Columns leave this much of the limit, or an eighth of a small one, so that they can be read.
const TRANSFER_RESERVE_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Storage,
    Upload,
    Readback,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Class {
    kind: Kind,
    bytes: u64,
}

/// A buffer that returns to the pool when dropped. Commands run in the order that they were
/// recorded, so its next owner can use it at once.
pub(crate) struct Buffer {
    pub(super) raw: wgpu::Buffer,
    /// The submission that must end before a staging buffer can be mapped.
    pub(super) last_use: Submission,
    /// On the operations that its contents depend on.
    pub(super) verdicts: Mutex<Vec<Arc<Verdict>>>,
    pub(super) standing: Standing,
    pub(super) contents: Standing,
    class: Class,
    ledger: Arc<Mutex<Ledger>>,
}

struct Idle {
    raw: wgpu::Buffer,
    last_use: Submission,
    standing: Standing,
}

impl Buffer {
    pub(super) fn place(&self, offset: u64) -> Place {
        Place { buffer: self.raw.clone(), offset }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let mut ledger = lock(&self.ledger);
        ledger.live.remove(self.class);
        ledger.pooled.add(self.class);
        ledger.pool.entry(self.class).or_default().push(Idle {
            raw: self.raw.clone(),
            last_use: self.last_use,
            standing: self.standing.clone(),
        });
    }
}

#[derive(Default)]
struct Tally {
    all: u64,
    staging: u64,
}

impl Tally {
    fn add(&mut self, class: Class) {
        self.all += class.bytes;
        self.staging += if class.kind == Kind::Storage { 0 } else { class.bytes };
    }

    fn remove(&mut self, class: Class) {
        self.all -= class.bytes;
        self.staging -= if class.kind == Kind::Storage { 0 } else { class.bytes };
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    limit: u64,
    live: Tally,
    pooled: Tally,
    peak_live: u64,
    peak: u64,
    pool: HashMap<Class, Vec<Idle>>,
}

impl Ledger {
    pub fn new(limit: Option<usize>) -> Arc<Mutex<Self>> {
        let limit = limit.map_or(u64::MAX, |bytes| bytes as u64);
        Arc::new(Mutex::new(Self { limit, ..Self::default() }))
    }

    /// The bytes that further staging buffers may take.
    pub fn staging_room(&self) -> u64 {
        (self.limit - self.live.all).min(self.limit / 2 - self.live.staging)
    }

    fn admit(&self, kind: Kind, requested: u64) -> Result<()> {
        let reserved =
            if kind == Kind::Storage { TRANSFER_RESERVE_BYTES.min(self.limit / 8) } else { 0 };
        let room = match kind {
            Kind::Storage => (self.limit - self.live.all)
                .saturating_sub(reserved.saturating_sub(self.live.staging)),
            Kind::Upload | Kind::Readback => self.staging_room(),
        };
        if requested > room {
            return Err(Error::MemoryLimit {
                requested,
                in_use: self.live.all,
                reserved,
                limit: self.limit,
            });
        }
        Ok(())
    }

    fn must_empty_pool_for(&self, class: Class) -> bool {
        let over_half = class.kind != Kind::Storage
            && self.live.staging + self.pooled.staging + class.bytes > self.limit / 2;
        over_half
            || self.live.all + self.pooled.all + class.bytes > self.limit
            || self.pooled.all > self.peak_live.max(POOL_FLOOR_BYTES)
    }
}

impl Gpu {
    pub fn memory_use(&self) -> MemoryUse {
        let ledger = lock(&self.memory);
        let size = |bytes: u64| usize::try_from(bytes).unwrap_or(usize::MAX);
        MemoryUse {
            in_use: size(ledger.live.all),
            pooled: size(ledger.pooled.all),
            peak: size(ledger.peak),
            limit: (ledger.limit < u64::MAX).then(|| size(ledger.limit)),
        }
    }

    /// Refuses storage that cannot fit, before any time goes into planning its buffers.
    pub fn check_room(&self, requested: u64) -> Result<()> {
        self.driver.check()?;
        self.evicting(|| {
            lock(&self.memory).admit(Kind::Storage, requested)?;
            let has_room = !self.info.is_software() || host_could_allocate(requested);
            if has_room { Ok(()) } else { Err(Error::OutOfMemory { requested }) }
        })
    }

    /// Storage buffers of these sizes with unspecified contents: all of them, or none.
    pub fn allocate(&self, sizes: &[u64]) -> Result<Vec<Buffer>> {
        // Kernels move 16 bytes at a time, and a binding cannot be empty.
        let sizes: Vec<u64> =
            sizes.iter().map(|&bytes| bytes.max(1).next_multiple_of(16)).collect();
        self.evicting(|| self.allocate_kind(Kind::Storage, |_| sizes.clone()))
    }

    /// `sizes` sees the ledger as it is when the buffers are taken.
    pub(super) fn allocate_kind(
        &self,
        kind: Kind,
        sizes: impl FnOnce(&Ledger) -> Vec<u64>,
    ) -> Result<Vec<Buffer>> {
        self.driver.check()?;
        // Declared first, so that on an error the lock is released before these are dropped.
        let mut buffers = Vec::new();
        let mut ledger = lock(&self.memory);
        let sizes = sizes(&ledger);
        let requested = sizes.iter().sum();
        ledger.admit(kind, requested)?;
        for bytes in sizes {
            let class = Class { kind, bytes };
            let Idle { raw, last_use, standing } =
                self.obtain(&mut ledger, class)?.ok_or(Error::OutOfMemory { requested })?;
            ledger.live.add(class);
            let (verdicts, contents) = Default::default();
            buffers.push(Buffer {
                raw,
                last_use,
                verdicts,
                standing,
                contents,
                class,
                ledger: self.memory.clone(),
            });
        }
        ledger.peak_live = ledger.peak_live.max(ledger.live.all);
        ledger.peak = ledger.peak.max(ledger.live.all + ledger.pooled.all);
        Ok(buffers)
    }

    /// A pooled buffer or a new one, or `None` if the driver has no memory for it.
    fn obtain(&self, ledger: &mut Ledger, class: Class) -> Result<Option<Idle>> {
        if self.driver.is_sabotaged(Event::Allocation) {
            return Ok(None);
        }
        while let Some(idle) = ledger.pool.get_mut(&class).and_then(Vec::pop) {
            ledger.pooled.remove(class);
            if idle.standing.check().is_ok() {
                return Ok(Some(idle));
            }
        }
        let usage = match class.kind {
            Kind::Storage => {
                BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST
            }
            Kind::Upload => BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
            Kind::Readback => BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        };
        let refusal = move |_| Error::OutOfMemory { requested: class.bytes };
        let create = || self.driver.create(refusal, || self.driver.buffer(class.bytes, usage)).ok();
        let mut raw = if ledger.must_empty_pool_for(class) { None } else { create() };
        if raw.is_none() {
            self.empty_pool(ledger)?;
            raw = create();
        }
        self.driver.check()?;
        Ok(raw.map(|(raw, standing)| Idle { raw, last_use: Submission::default(), standing }))
    }

    /// Repeats a request that lacks memory, dropping one idle table each time, the oldest first. Before
    /// it is refused, the queued work ends and the pool is given up too.
    pub(super) fn evicting<T>(&self, mut request: impl FnMut() -> Result<T>) -> Result<T> {
        loop {
            let outcome = request();
            if !matches!(outcome, Err(Error::MemoryLimit { .. } | Error::OutOfMemory { .. })) {
                return outcome;
            }
            if !lock(&self.tables).forget_oldest(|table| Arc::strong_count(table) == 1) {
                return self.empty_pool(&mut lock(&self.memory)).and(outcome);
            }
        }
    }

    /// An error if a refusal that came late has spoiled these. One for lack of memory costs the pool.
    pub(super) async fn check_refusals(&self, spans: &[Span<'_>]) -> Result<()> {
        let outcome = self.driver.check_refusals(spans).await;
        if let Err(Error::OutOfMemory { .. }) = outcome {
            self.empty_pool(&mut lock(&self.memory))?;
        }
        outcome
    }

    /// Gives the pooled buffers back to the driver, once the work that uses them is done.
    fn empty_pool(&self, ledger: &mut Ledger) -> Result<()> {
        let submission = lock(&self.queue).release_buffers(&self.driver)?;
        ledger.pool.drain().flat_map(|(_, buffers)| buffers).for_each(|idle| idle.raw.destroy());
        ledger.pooled = Tally::default();
        self.driver.wait(submission)
    }
}

/// A software adapter's buffers are the host's pages. Taken one at a time they are never refused,
/// and the system ends the process when they are touched; one request for all of them is refused.
fn host_could_allocate(bytes: u64) -> bool {
    let mut probe = Vec::<u8>::new();
    let granted = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    std::hint::black_box(&probe);
    granted
}
