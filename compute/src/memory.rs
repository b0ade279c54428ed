//! Allocates buffers within a limit, reuses them, and keeps tables until their memory is needed.

use std::sync::{Arc, Mutex};

use crate::buffer::{Allocation, Class, Idle, Pool, Tally};
use crate::driver::{Capacity, Usage};
use crate::queue::Queue;
use crate::refusals::Link;
use crate::{Buffer, BufferRange, Cache, Error, MemoryUse, Result, lock};

/// The pool may always hold this much, and beyond it as much as was ever in use at once.
const POOL_FLOOR_BYTES: u64 = 256 << 20;
/// Storage leaves this much of the limit, or an eighth of a small one, so that it can be read.
const TRANSFER_RESERVE_BYTES: u64 = 64 << 10;
const MAX_TABLES: usize = 1024;
/// Of those that are over `SMALL_TABLE_BYTES`.
const MAX_LARGE_TABLES: u64 = 64;
const SMALL_TABLE_BYTES: u64 = 256 << 10;
/// Room for two tables that each fill the largest buffer.
const MAX_TABLE_BYTES: u64 = 4 << 30;

/// What a table counts against `MAX_TABLE_BYTES`.
pub(crate) fn table_weight(bytes: u64) -> u64 {
    if bytes > SMALL_TABLE_BYTES { bytes.max(MAX_TABLE_BYTES / MAX_LARGE_TABLES) } else { bytes }
}

/// Locks are taken in the order `tables`, `pool`, `queue`.
pub(crate) struct Memory {
    pub link: Arc<Link>,
    pub queue: Arc<Mutex<Queue>>,
    pub tables: Mutex<Cache<Buffer>>,
    pool: Arc<Mutex<Pool>>,
    limit: u64,
}

impl Memory {
    pub fn new(link: Arc<Link>, queue: Arc<Mutex<Queue>>, limit: Option<usize>) -> Arc<Self> {
        let (tables, limit) = (
            Mutex::new(Cache::new(MAX_TABLES, MAX_TABLE_BYTES)),
            limit.map_or(u64::MAX, |bytes| bytes as u64),
        );
        Arc::new(Self { link, queue, tables, pool: Arc::default(), limit })
    }

    /// Other memory on the same device, with no limit.
    pub fn unlimited(&self) -> Arc<Self> {
        Self::new(self.link.clone(), self.queue.clone(), None)
    }

    pub fn usage(&self) -> MemoryUse {
        let (pool, size) =
            (lock(&self.pool), |bytes: u64| usize::try_from(bytes).unwrap_or(usize::MAX));
        let limit = (self.limit < u64::MAX).then(|| size(self.limit));
        MemoryUse {
            in_use: size(pool.live.all),
            pooled: size(pool.pooled.all),
            peak: size(pool.peak),
            limit,
        }
    }

    /// The bytes that further staging buffers may take.
    pub fn staging_room(&self) -> u64 {
        self.staging_room_in(&lock(&self.pool))
    }

    pub fn check_room(&self, requested: u64, capacity: Capacity) -> Result<()> {
        self.link.check()?;
        self.evicting(|| {
            self.admit(&lock(&self.pool), Usage::Storage, requested)?;
            let could_fit = match capacity {
                Capacity::Heaps(bytes) => requested <= bytes,
                Capacity::Host => host_could_allocate(requested),
                Capacity::Unknown => true,
            };
            if could_fit { Ok(()) } else { Err(Error::OutOfMemory { requested }) }
        })
    }

    /// All of the buffers, or none. `sizes` gets the staging room as it is when they are taken.
    pub fn allocate(
        &self,
        usage: Usage,
        mut sizes: impl FnMut(u64) -> Vec<u64>,
    ) -> Result<Vec<Buffer>> {
        self.evicting(|| {
            self.link.check()?;
            // Declared first, so that on an error the lock is released before these are dropped.
            let mut buffers = Vec::new();
            let mut pool = lock(&self.pool);
            let sizes = sizes(self.staging_room_in(&pool));
            let requested = sizes.iter().fold(0, |sum: u64, &bytes| sum.saturating_add(bytes));
            self.admit(&pool, usage, requested)?;
            for class in sizes.into_iter().map(|bytes| Class { usage, bytes }) {
                let Idle { raw, last_use, standing } =
                    self.obtain(&mut pool, class)?.ok_or(Error::OutOfMemory { requested })?;
                pool.live.add(class);
                let (link, pool, (fault_words, contents)) =
                    (self.link.clone(), self.pool.clone(), Default::default());
                let last_use = Mutex::new(last_use);
                buffers.push(Buffer(Arc::new(Allocation {
                    raw,
                    class,
                    last_use,
                    fault_words,
                    standing,
                    contents,
                    link,
                    pool,
                })));
            }
            pool.peak_live = pool.peak_live.max(pool.live.all);
            pool.peak = pool.peak.max(pool.live.all + pool.pooled.all);
            Ok(buffers)
        })
    }

    pub fn allocate_one(&self, usage: Usage, bytes: u64) -> Result<Buffer> {
        Ok(self.allocate(usage, |_| vec![padded(bytes)])?.remove(0))
    }

    /// An error if a refusal that came late has spoiled these. One for lack of memory costs the pool.
    pub async fn check_refusals(&self, ranges: &[BufferRange]) -> Result<()> {
        let standings = ranges
            .iter()
            .flat_map(|range| [range.buffer.0.standing.clone(), range.buffer.0.contents.clone()]);
        let outcome = self.link.check_refusals(standings.collect()).await;
        if let Err(Error::OutOfMemory { .. }) = outcome {
            self.empty(&mut lock(&self.pool))?;
        }
        outcome
    }

    fn staging_room_in(&self, pool: &Pool) -> u64 {
        (self.limit - pool.live.all).min(self.limit / 2 - pool.live.staging)
    }

    fn admit(&self, pool: &Pool, usage: Usage, requested: u64) -> Result<()> {
        let (reserved, room) = match usage {
            Usage::Upload | Usage::Readback => (0, self.staging_room_in(pool)),
            _ => {
                let reserved = TRANSFER_RESERVE_BYTES.min(self.limit / 8);
                (
                    reserved,
                    (self.limit - pool.live.all)
                        .saturating_sub(reserved.saturating_sub(pool.live.staging)),
                )
            }
        };
        match requested <= room {
            true => Ok(()),
            false => Err(Error::MemoryLimit {
                requested,
                in_use: pool.live.all,
                reserved,
                limit: self.limit,
            }),
        }
    }

    /// A pooled buffer or a new one, or `None` if the driver has no memory for it.
    fn obtain(&self, pool: &mut Pool, class: Class) -> Result<Option<Idle>> {
        // Mapping a staging buffer that the open batch uses would submit that, and wait for it.
        let open = (class.usage == Usage::Upload).then(|| lock(&self.queue).number);
        let take = |idle: &mut Vec<Idle>| match open {
            Some(open) => {
                idle.iter().position(|idle| idle.last_use < open).map(|oldest| idle.remove(oldest))
            }
            None => idle.pop(),
        };
        while let Some(idle) = pool.idle.get_mut(&class).and_then(take) {
            pool.pooled.remove(class);
            if idle.standing.check().is_ok() {
                return Ok(Some(idle));
            }
        }
        let refusal = move |_| Error::OutOfMemory { requested: class.bytes };
        let create = || {
            let (raw, standing) = self
                .link
                .create(refusal, || self.link.create_buffer(class.usage, class.bytes))
                .ok()?;
            Some(Idle { raw: raw?, last_use: Default::default(), standing })
        };
        let (live, pooled) = (&pool.live, &pool.pooled);
        let is_crowded = (class.staging_bytes() > 0
            && live.staging + pooled.staging + class.bytes > self.limit / 2)
            || live.all + pooled.all + class.bytes > self.limit
            || pooled.all > pool.peak_live.max(POOL_FLOOR_BYTES);
        let mut created = if is_crowded { None } else { create() };
        if created.is_none() {
            self.empty(pool)?;
            created = create();
        }
        self.link.check().map(|()| created)
    }

    /// Repeats a request that lacks memory, dropping one idle table each time, the oldest first. Before it is
    /// refused, the queued work ends and the pool is given up too.
    fn evicting<T>(&self, mut request: impl FnMut() -> Result<T>) -> Result<T> {
        loop {
            let outcome = request();
            if !outcome.as_ref().is_err_and(Error::lacks_memory) {
                return outcome;
            }
            if !lock(&self.tables).forget_oldest(|table| Arc::strong_count(&table.0) == 1) {
                return self.empty(&mut lock(&self.pool)).and(outcome);
            }
        }
    }

    /// Gives the pooled buffers back to the driver, once the work that uses them is done.
    fn empty(&self, pool: &mut Pool) -> Result<()> {
        let fence = lock(&self.queue).submit()?;
        self.link.destroy_buffers(
            pool.idle.drain().flat_map(|(_, buffers)| buffers).map(|idle| idle.raw).collect(),
        );
        pool.pooled = Tally::default();
        self.link.wait(fence)
    }
}

/// Kernels move 16 bytes at a time, and a binding cannot be empty.
pub(crate) fn padded(bytes: u64) -> u64 {
    bytes.clamp(1, u64::MAX - 15).next_multiple_of(16)
}

/// A software adapter's buffers are the host's pages. Taken one at a time they are never refused, and the system
/// ends the process when they are touched; one request for all of them is refused.
fn host_could_allocate(bytes: u64) -> bool {
    let mut probe = Vec::<u8>::new();
    let granted = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    std::hint::black_box(&probe);
    granted
}
