//! Buffers, their ranges, and the faults that their contents depend on.
//!
//! A kernel notes a fault in its data in a *fault word*. Buffers inherit those words through every dispatch and
//! copy, and a read looks at them first. So a fault spoils what depends on it, and nothing else.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use crate::driver::{Handle, Place, Usage};
use crate::refusals::{Link, Standing};
use crate::{Error, FastMap, Result, lock};

/// Memory on a GPU. A clone is the same buffer, which returns to a pool when the last is dropped.
#[derive(Clone)]
pub struct Buffer(pub(crate) Arc<Allocation>);

/// Commands that are submitted together are numbered from 1 up. The default stands for none.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BatchNumber(pub u64);

/// Commands run in the order that they were queued, so its next owner can use it at once.
pub(crate) struct Allocation {
    pub raw: Handle,
    pub class: Class,
    /// What must end before a staging buffer can be mapped.
    pub last_use: Mutex<BatchNumber>,
    pub fault_words: Mutex<Vec<Arc<FaultWord>>>,
    pub standing: Standing,
    pub contents: Standing,
    pub link: Arc<Link>,
    pub pool: Arc<Mutex<Pool>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Class {
    pub usage: Usage,
    pub bytes: u64,
}

impl Class {
    pub fn staging_bytes(self) -> u64 {
        if matches!(self.usage, Usage::Upload | Usage::Readback) { self.bytes } else { 0 }
    }
}

pub(crate) struct Idle {
    pub raw: Handle,
    pub last_use: BatchNumber,
    pub standing: Standing,
}

#[derive(Default)]
pub(crate) struct Tally {
    pub all: u64,
    pub staging: u64,
}

impl Tally {
    pub fn add(&mut self, class: Class) {
        self.all += class.bytes;
        self.staging += class.staging_bytes();
    }

    pub fn remove(&mut self, class: Class) {
        self.all -= class.bytes;
        self.staging -= class.staging_bytes();
    }
}

#[derive(Default)]
pub(crate) struct Pool {
    pub live: Tally,
    pub pooled: Tally,
    pub peak_live: u64,
    pub peak: u64,
    pub idle: FastMap<Class, Vec<Idle>>,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let idle = Idle {
            raw: self.raw.clone(),
            last_use: *lock(&self.last_use),
            standing: self.standing.clone(),
        };
        let mut pool = lock(&self.pool);
        pool.live.remove(self.class);
        pool.pooled.add(self.class);
        pool.idle.entry(self.class).or_default().push(idle);
    }
}

impl Buffer {
    /// Its size, which is rounded up to a multiple of 16.
    pub fn bytes(&self) -> u64 {
        self.0.class.bytes
    }

    /// Some of its bytes. Whatever uses them refuses a range that is not whole words within the buffer.
    pub fn range(&self, bytes: Range<u64>) -> BufferRange {
        BufferRange::from(self).slice(bytes)
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({} bytes)", self.bytes())
    }
}

/// Some bytes of a [`Buffer`], which it keeps alive.
#[derive(Clone, Debug)]
pub struct BufferRange {
    pub(crate) buffer: Buffer,
    pub(crate) offset: u64,
    pub(crate) len: u64,
    pub(crate) element_bytes: Option<u32>,
    is_writable: bool,
    is_inside: bool,
}

impl From<&Buffer> for BufferRange {
    fn from(buffer: &Buffer) -> Self {
        Self {
            buffer: buffer.clone(),
            offset: 0,
            len: buffer.bytes(),
            element_bytes: None,
            is_writable: true,
            is_inside: true,
        }
    }
}

impl From<&Self> for BufferRange {
    fn from(range: &Self) -> Self {
        range.clone()
    }
}

impl BufferRange {
    /// Its size.
    pub fn bytes(&self) -> u64 {
        self.len
    }

    /// Some of these bytes, counted from their start. A range that is bound starts at a multiple of 256 in its buffer.
    #[must_use]
    pub fn slice(&self, Range { start, end }: Range<u64>) -> Self {
        let is_inside =
            self.is_inside && start <= end && end <= self.len && (start | end).is_multiple_of(4);
        Self {
            offset: self.offset.saturating_add(start),
            len: end.saturating_sub(start),
            is_inside,
            ..self.clone()
        }
    }

    /// The same bytes, which nothing may write through this range.
    #[must_use]
    pub fn read_only(self) -> Self {
        Self { is_writable: false, ..self }
    }

    /// The same bytes, which only an array of elements of this size may bind.
    #[must_use]
    pub fn of_elements(self, bytes: u32) -> Self {
        Self { element_bytes: Some(bytes), ..self }
    }

    /// Whether a browser is known to have refused its buffer, or work that wrote it.
    pub fn is_refused(&self) -> bool {
        self.buffer.0.standing.check().and(self.buffer.0.contents.check()).is_err()
    }

    /// Why it cannot be used on this device, if it cannot.
    pub(crate) fn check(&self, link: &Arc<Link>, is_written: bool) -> Result<()> {
        let reason = match () {
            () if !Arc::ptr_eq(link, &self.buffer.0.link) => "it is on another device",
            () if !self.is_inside => "its range is not whole words within it",
            () if is_written && !self.is_writable => {
                "it is written, and its range is only for reading"
            }
            () => return Ok(()),
        };
        Err(Error::BadBuffer { reason: reason.to_owned() })
    }

    pub(crate) fn place(&self) -> Place {
        let Allocation { raw, class, .. } = &*self.buffer.0;
        Place { buffer: raw.clone(), usage: class.usage, offset: self.offset, len: self.len }
    }
}

/// Hands out consecutive runs of the bytes in some ranges.
pub(crate) struct Cursor(VecDeque<BufferRange>);

impl Cursor {
    pub fn new(ranges: &[BufferRange]) -> Self {
        Self(ranges.iter().filter(|range| range.len > 0).cloned().collect())
    }

    pub fn take(&mut self, mut len: u64) -> Vec<BufferRange> {
        let mut taken = Vec::new();
        while let Some(range) = self.0.pop_front_if(|_| len > 0) {
            let part = range.len.min(len);
            taken.push(range.slice(0..part));
            len -= part;
            if part < range.len {
                self.0.push_front(range.slice(part..range.len));
            }
        }
        taken
    }
}

/// Work whose kernels can find a fault in their data.
pub trait Origin: Send + Sync + 'static {
    /// What a code that they noted means. It is not zero.
    fn error(&self, code: u32) -> Error;
}

/// A `Fault` of `merge.wgsl`.
pub(crate) const FAULT_WORD_BYTES: u64 = 8;

pub(crate) struct FaultWord {
    pub word: Buffer,
    /// What the word said, once it was read.
    outcome: OnceLock<Result<()>>,
    /// What it covers, by a hash that is never zero.
    pub origins: BTreeMap<u32, Arc<dyn Origin>>,
    /// The hash of its one origin, or zero if the word has it.
    pub own_origin: u32,
}

impl FaultWord {
    pub fn new(
        word: Buffer,
        origins: BTreeMap<u32, Arc<dyn Origin>>,
        own_origin: u32,
    ) -> Arc<Self> {
        Arc::new(Self { word, outcome: OnceLock::new(), origins, own_origin })
    }

    /// The distinct ones that these buffers depend on, but for those that are known to be clean.
    pub fn open<'a>(buffers: impl Iterator<Item = &'a Buffer>) -> Vec<Arc<Self>> {
        let mut words = Vec::new();
        buffers.for_each(|buffer| words.extend_from_slice(&lock(&buffer.0.fault_words)));
        words.retain(|word| !matches!(word.outcome.get(), Some(Ok(()))));
        words.sort_by_key(Arc::as_ptr);
        words.dedup_by_key(|word| Arc::as_ptr(word));
        words
    }

    /// No work that writes it may be queued later.
    pub fn conclude(&self, [code, origin]: [u32; 2]) -> Result<()> {
        let origin = self.origins.get(&origin).or(self.origins.values().next());
        self.outcome
            .get_or_init(|| {
                origin.filter(|_| code != 0).map_or(Ok(()), |origin| Err(origin.error(code)))
            })
            .clone()
    }
}
