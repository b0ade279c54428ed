//! Elements of some size, in the host's memory or in a list of buffers.

use std::borrow::Cow;
use std::ops::Range;

use gpu_field_compute::{Buffer, BufferRange, Gpu, Limits, Recorder, Waiting};
use rayon::prelude::*;

use crate::field::{Plain, plain};
use crate::{Device, Error, Result};

/// More than any GPU holds. A larger request is a mistake, and is refused before any allocation.
const MAX_BYTES: u64 = if usize::BITS < 64 { usize::MAX as u64 } else { 1 << 40 };

/// What one thread of the host copies at a time.
const STRIPE_BYTES: usize = 1 << 20;

/// One of a column's buffers.
#[derive(Debug)]
pub struct Chunk {
    /// It is small enough to bind, and padded to a multiple of 16 bytes.
    pub buffer: Buffer,
    /// The count of elements in it, which is never zero.
    pub len: usize,
}

/// What a column is without its type.
pub struct Storage {
    device: Device,
    len: usize,
    element_bytes: usize,
    memory: Memory,
}

enum Memory {
    Host {
        /// They align any element.
        words: Vec<u64>,
        /// What a read gives, if the elements come from a fault. A GPU's buffers keep their own.
        fault: Option<Error>,
    },
    Gpu(Vec<Chunk>),
}

/// The largest power-of-two count of items of this size that one binding holds.
pub fn per_binding(limits: &Limits, what: &'static str, bytes: usize) -> Result<usize> {
    let (bytes, binding_bytes) = (bytes as u64, limits.binding_bytes);
    match (binding_bytes / bytes.max(1)).checked_ilog2() {
        Some(log) => Ok(1 << log),
        None => Err(Error::ExceedsBinding { what, bytes, binding_bytes }),
    }
}

/// `total` in runs of `each`, and a last shorter one.
fn runs(total: usize, each: usize) -> impl Iterator<Item = usize> + Clone {
    (0..total).step_by(each).map(move |start| each.min(total - start))
}

/// As in [`Gpu::write_from`].
trait Source: Fn(Range<usize>, &mut dyn FnMut(&[u8])) + Sync {}

impl<S: Fn(Range<usize>, &mut dyn FnMut(&[u8])) + Sync> Source for S {}

fn source_of(bytes: &[u8]) -> impl Source {
    |range, copy| copy(&bytes[range])
}

fn copy_in_stripes(source: impl Source, target: &mut [u8]) {
    target.par_chunks_mut(STRIPE_BYTES).enumerate().for_each(|(index, stripe)| {
        let start = index * STRIPE_BYTES;
        source(start..start + stripe.len(), &mut |bytes| stripe.copy_from_slice(bytes));
    });
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.device.count_host_memory(-(size_of_val(self.host_words()) as isize));
    }
}

impl Storage {
    /// `len` elements with unspecified values, in buffers of one power-of-two count but for the last. Their size is a
    /// multiple of 4.
    pub fn new(device: &Device, len: usize, element_bytes: usize) -> Result<Self> {
        Self::chunked(device, len, element_bytes, |gpu| {
            Ok(runs(len, per_binding(gpu.limits(), "an element", element_bytes)?).collect())
        })
    }

    /// Storage of the same shape, with unspecified values.
    pub fn like(&self) -> Result<Self> {
        Self::chunked(&self.device, self.len, self.element_bytes, |_| {
            Ok(self.chunks().iter().map(|chunk| chunk.len).collect())
        })
    }

    /// `len` elements with unspecified values. On a GPU, `chunk_lens` says how many each buffer holds.
    pub(super) fn chunked(
        device: &Device,
        len: usize,
        element_bytes: usize,
        chunk_lens: impl FnOnce(&Gpu) -> Result<Vec<usize>>,
    ) -> Result<Self> {
        let bytes = Self::check_size(len, element_bytes)?;
        let memory = if let Some(gpu) = device.as_gpu() {
            gpu.check_room(bytes)?;
            let lens = chunk_lens(gpu)?;
            let sizes: Vec<u64> = lens.iter().map(|len| (len * element_bytes) as u64).collect();
            Memory::Gpu(
                gpu.allocate_all(&sizes)?
                    .into_iter()
                    .zip(lens)
                    .map(|(buffer, len)| Chunk { buffer, len })
                    .collect(),
            )
        } else {
            let words: Vec<u64> =
                plain::zeros(usize::try_from(bytes.div_ceil(8)).unwrap_or(usize::MAX))?;
            device.count_host_memory(size_of_val(&words[..]) as isize);
            Memory::Host { words, fault: None }
        };
        Ok(Self { device: device.clone(), len, element_bytes, memory })
    }

    /// The bytes of so many elements, or an error if no column can have them.
    pub(crate) fn check_size(len: usize, element_bytes: usize) -> Result<u64> {
        let bytes = (len as u64).saturating_mul(element_bytes.max(1) as u64);
        if bytes > MAX_BYTES {
            Err(Error::TooLarge { len, element_bytes, max_bytes: MAX_BYTES })
        } else {
            Ok(bytes)
        }
    }

    /// A copy of elements of this size, which is a multiple of 4.
    pub fn upload(device: &Device, bytes: &[u8], element_bytes: usize) -> Result<Self> {
        let mut storage = Self::new(device, bytes.len() / element_bytes, element_bytes)?;
        storage.write(bytes).map(|()| storage)
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.check_holds(bytes)?;
        self.write_from(source_of(bytes))
    }

    /// It reduces another library's elements on their way.
    pub(crate) fn write_elements<T: Plain>(&mut self, elements: &[T]) -> Result<()> {
        self.check_holds(plain::bytes(elements))?;
        self.write_from(|range, copy| {
            // The check is quicker once the copy has brought them into the cache.
            copy(&plain::bytes(elements)[range.clone()]);
            if let Cow::Owned(reduced) = plain::reduced_bytes(elements, range) {
                copy(&reduced);
            }
        })
    }

    /// The same for some columns of rows that are `width` long. It has one element for each of their cells.
    pub(crate) fn write_columns<T: Plain>(
        &mut self,
        elements: &[T],
        width: usize,
        columns: Range<usize>,
    ) -> Result<()> {
        if columns.len() == width || elements.is_empty() {
            return self.write_elements(elements);
        }
        let row_bytes = columns.len() * size_of::<T>();
        self.write_from(|range, copy| {
            let mut bytes = Vec::with_capacity(range.len());
            for row in range.start / row_bytes..range.end.div_ceil(row_bytes) {
                let start = row * row_bytes;
                let own = range.start.saturating_sub(start)..row_bytes.min(range.end - start);
                bytes.extend_from_slice(&plain::reduced_bytes(
                    &elements[row * width..][columns.clone()],
                    own,
                ));
            }
            copy(&bytes);
        })
    }

    fn write_from(&mut self, source: impl Source) -> Result<()> {
        let bytes = self.len() * self.element_bytes();
        let _span = tracing::debug_span!("upload", bytes).entered();
        match self.device.as_gpu() {
            Some(gpu) => gpu.write_from(source, bytes, &self.ranges())?,
            None => copy_in_stripes(source, self.host_bytes_mut()),
        }
        Ok(())
    }

    /// Zeroes new storage. The CPU back end's is zero already.
    pub fn zeroed(self) -> Result<Self> {
        if let Some(gpu) = self.device.as_gpu() {
            let mut recorder = Recorder::new(gpu);
            self.chunks().iter().for_each(|chunk| recorder.clear(&chunk.buffer));
            recorder.submit()?;
        }
        Ok(self)
    }

    /// Copies every element to the host.
    pub async fn read(&self, bytes: &mut [u8], waiting: Waiting) -> Result<()> {
        self.check_holds(bytes)?;
        let span = tracing::debug_span!("read", bytes = bytes.len());
        match self.memory {
            Memory::Gpu(_) => {
                tracing::Instrument::instrument(
                    self.device.read_ranges(&self.ranges(), bytes, waiting),
                    span,
                )
                .await
            }
            Memory::Host { .. } => self
                .check_on_host()
                .map(|()| span.in_scope(|| copy_in_stripes(source_of(self.host_bytes()), bytes))),
        }
    }

    /// A copy on the CPU back end.
    pub(crate) async fn on_cpu(&self, cpu: &Device, waiting: Waiting) -> Result<Self> {
        let mut copy = Self::new(cpu, self.len, self.element_bytes)?;
        self.read(copy.host_bytes_mut(), waiting).await.map(|()| copy)
    }

    /// Lends it out with every `count` neighbouring elements as one. An error if a buffer ends within such a group.
    pub fn grouped(
        &mut self,
        count: usize,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        struct Restore<'a>(&'a mut Storage, usize);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                self.0.set_element_bytes(self.1);
            }
        }
        let (own, bytes) = (self.element_bytes, self.element_bytes * count);
        if let Some(chunk) = self.chunks().iter().find(|chunk| !chunk.len.is_multiple_of(count)) {
            let (bytes, binding_bytes) = (bytes as u64, (chunk.len * own) as u64);
            return Err(Error::ExceedsBinding {
                what: "a group of elements",
                bytes,
                binding_bytes,
            });
        }
        Error::check_len(
            self.len.next_multiple_of(count),
            self.len,
            "the data must be whole groups",
        )?;
        self.set_element_bytes(bytes);
        let lent = Restore(self, own);
        work(lent.0)
    }

    fn set_element_bytes(&mut self, bytes: usize) {
        let before = std::mem::replace(&mut self.element_bytes, bytes);
        self.len = self.len * before / bytes;
        if let Memory::Gpu(chunks) = &mut self.memory {
            chunks.iter_mut().for_each(|chunk| chunk.len = chunk.len * before / bytes);
        }
    }

    /// An error unless both are on one device and equally long.
    pub fn check_matches(&self, other: &Self) -> Result<()> {
        self.device.check_same(&other.device)?;
        Error::check_same_len(self.len, other.len)
    }

    fn check_holds(&self, bytes: &[u8]) -> Result<()> {
        Error::check_len(
            self.len * self.element_bytes,
            bytes.len(),
            "the slice must have as many bytes as the data",
        )
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The count of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The size of each.
    pub fn element_bytes(&self) -> usize {
        self.element_bytes
    }
}

/// On a GPU. The CPU back end has no buffers.
impl Storage {
    /// Its buffers, in order.
    pub fn chunks(&self) -> &[Chunk] {
        if let Memory::Gpu(chunks) = &self.memory { chunks } else { &[] }
    }

    /// The buffer that has this element of a column, and its position there.
    pub fn locate(&self, index: usize) -> (&Buffer, u32) {
        let each = self.chunks()[0].len;
        (&self.chunks()[index / each].buffer, (index % each) as u32)
    }

    /// A range of a column's elements, cut where its buffers end.
    pub fn within_buffers(
        &self,
        Range { start, end }: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> + use<> {
        let each = self.chunks().first().map_or(1, |chunk| chunk.len);
        (start / each..end.div_ceil(each))
            .map(move |index| start.max(index * each)..end.min((index + 1) * each))
    }

    /// The bytes of all elements.
    pub fn ranges(&self) -> Vec<BufferRange> {
        self.ranges_of(0..self.len * self.element_bytes)
    }

    /// Some of those bytes.
    pub fn ranges_of(&self, bytes: Range<usize>) -> Vec<BufferRange> {
        let mut end = 0;
        let part = |Chunk { buffer, len }: &Chunk| {
            let start = end;
            end += len * self.element_bytes;
            let [from, to] =
                [bytes.start, bytes.end].map(|byte| (byte.clamp(start, end) - start) as u64);
            (from < to).then(|| buffer.range(from..to))
        };
        self.chunks().iter().filter_map(part).collect()
    }
}

/// On the CPU back end. On a GPU, those that give elements panic.
impl Storage {
    /// The elements.
    pub(crate) fn host<T: Plain>(&self) -> &[T] {
        plain::view(self.host_words(), self.len * self.element_bytes / size_of::<T>().max(1))
    }

    /// The elements, or their coordinates or words.
    pub(crate) fn host_mut<T: Plain>(&mut self) -> &mut [T] {
        let len = self.len * self.element_bytes / size_of::<T>().max(1);
        plain::view_mut(
            if let Memory::Host { words, .. } = &mut self.memory { words } else { &mut [] },
            len,
        )
    }

    /// The elements, to compute with.
    ///
    /// # Safety
    /// As for [`Storage::elements_mut`].
    #[expect(unsafe_code, reason = "storage has no type to keep its elements reduced")]
    pub unsafe fn elements<T: Plain>(&self) -> &[T] {
        self.host()
    }

    /// The elements, or their coordinates, to compute with.
    ///
    /// # Safety
    /// The words of each field element in a `T` are below its modulus.
    #[expect(unsafe_code, reason = "storage has no type to keep its elements reduced")]
    pub unsafe fn elements_mut<T: Plain>(&mut self) -> &mut [T] {
        self.host_mut()
    }

    /// Their bytes.
    pub fn host_bytes(&self) -> &[u8] {
        plain::bytes(self.host::<u32>())
    }

    /// Their bytes.
    pub fn host_bytes_mut(&mut self) -> &mut [u8] {
        plain::bytes_mut(self.host_mut::<u32>())
    }

    /// Both are of one size.
    pub(crate) fn copy_on_host(&mut self, source: &Self) {
        copy_in_stripes(source_of(source.host_bytes()), self.host_bytes_mut());
    }

    /// The index of an element. Both are equally long.
    pub(crate) fn first_difference(&self, other: &Self) -> Option<usize> {
        self.host_bytes()
            .iter()
            .zip(other.host_bytes())
            .position(|(x, y)| x != y)
            .map(|byte| byte / self.element_bytes)
    }

    /// Makes reading it an error, unless it is one already.
    pub fn spoil_on_host(&mut self, error: Error) {
        if let Memory::Host { fault, .. } = &mut self.memory {
            fault.get_or_insert(error);
        }
    }

    pub(crate) fn check_on_host(&self) -> Result<()> {
        if let Memory::Host { fault: Some(fault), .. } = &self.memory {
            Err(fault.clone())
        } else {
            Ok(())
        }
    }

    fn host_words(&self) -> &[u64] {
        if let Memory::Host { words, .. } = &self.memory { words } else { &[] }
    }
}
