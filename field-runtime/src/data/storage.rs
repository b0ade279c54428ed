//! Elements of some size, in the host's memory or in a list of buffers.

use super::copy;

use crate::field::{Plain, plain};
use crate::gpu::{Buffer, Gpu, Span, Waiting};
use crate::{Device, Error, Result};

/// More than any GPU holds. A larger request is a mistake, and is refused before any allocation.
const MAX_BYTES: u64 = 1 << 40;

/// A buffer that is small enough to bind, and the count of elements in it, which is never zero.
pub(crate) struct Chunk {
    pub buffer: Buffer,
    pub len: usize,
}

/// What a column is without its type.
pub struct Storage {
    device: Device,
    len: usize,
    element_bytes: usize,
    /// The elements on the CPU back end, in words that align any of them. Empty on a GPU.
    memory: Vec<u64>,
    /// The elements on a GPU, in order. Empty on the CPU back end.
    chunks: Vec<Chunk>,
    /// What a read gives on the CPU back end, if the elements come from a fault. A GPU's buffers keep their own.
    pub(crate) fault: Option<Error>,
}

/// The largest power-of-two count of items of this size that one binding holds.
pub(crate) fn per_binding(gpu: &Gpu, what: &'static str, bytes: usize) -> Result<usize> {
    let (bytes, binding_bytes) = (bytes as u64, gpu.limits().binding_bytes);
    match (binding_bytes / bytes.max(1)).checked_ilog2() {
        Some(log) => Ok(1 << log),
        None => Err(Error::ExceedsBinding { what, bytes, binding_bytes }),
    }
}

/// `total` in runs of `each`, and a last shorter one.
fn runs(total: usize, each: usize) -> impl Iterator<Item = usize> + Clone {
    (0..total).step_by(each).map(move |start| each.min(total - start))
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.device.count_host_memory(-(size_of_val(&self.memory[..]) as isize));
    }
}

impl Storage {
    /// `len` elements with unspecified values, in buffers of one power-of-two count but for the last.
    pub(crate) fn new(device: &Device, len: usize, element_bytes: usize) -> Result<Self> {
        Self::chunked(device, len, element_bytes, |gpu| {
            Ok(runs(len, per_binding(gpu, "an element", element_bytes)?).collect())
        })
    }

    /// Storage of the same shape, with unspecified values.
    pub(crate) fn like(&self) -> Result<Self> {
        Self::chunked(&self.device, self.len, self.element_bytes, |_| {
            Ok(self.chunks.iter().map(|chunk| chunk.len).collect())
        })
    }

    /// `len` elements with unspecified values. On a GPU, `chunk_lens` says how many each buffer holds.
    pub(crate) fn chunked(
        device: &Device,
        len: usize,
        element_bytes: usize,
        chunk_lens: impl FnOnce(&Gpu) -> Result<Vec<usize>>,
    ) -> Result<Self> {
        let bytes = (len as u64).saturating_mul(element_bytes.max(1) as u64);
        if bytes > MAX_BYTES {
            return Err(Error::TooLarge { len, element_bytes, max_bytes: MAX_BYTES });
        }
        let mut storage = Self {
            device: device.clone(),
            len,
            element_bytes,
            memory: Vec::new(),
            chunks: Vec::new(),
            fault: None,
        };
        if let Some(gpu) = device.as_gpu() {
            gpu.check_room(bytes)?;
            let lens = chunk_lens(gpu)?;
            let sizes: Vec<u64> = lens.iter().map(|len| (len * element_bytes) as u64).collect();
            storage.chunks = gpu
                .allocate(&sizes)?
                .into_iter()
                .zip(lens)
                .map(|(buffer, len)| Chunk { buffer, len })
                .collect();
        } else {
            storage.memory =
                plain::zeros(usize::try_from(bytes.div_ceil(8)).unwrap_or(usize::MAX))?;
            device.count_host_memory(size_of_val(&storage.memory[..]) as isize);
        }
        Ok(storage)
    }

    /// A copy of elements of this size, which is a multiple of 4.
    pub(crate) fn upload(device: &Device, bytes: &[u8], element_bytes: usize) -> Result<Self> {
        let mut storage = Self::new(device, bytes.len() / element_bytes, element_bytes)?;
        storage.write(bytes)?;
        Ok(storage)
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let _span = tracing::debug_span!("upload", bytes = bytes.len()).entered();
        self.check_holds(bytes)?;
        match self.device.as_gpu() {
            Some(gpu) => gpu.write(bytes, &self.spans())?,
            None => copy::on_host(bytes, self.host_bytes_mut()),
        }
        Ok(())
    }

    /// Zeroes new storage. The CPU back end's is zero already.
    pub(crate) fn zeroed(self) -> Result<Self> {
        if let Some(gpu) = self.device.as_gpu() {
            self.chunks.iter().try_for_each(|chunk| gpu.clear(&chunk.buffer))?;
        }
        Ok(self)
    }

    /// Copies every element to the host.
    pub(crate) async fn read(&self, bytes: &mut [u8], waiting: Waiting) -> Result<()> {
        self.check_holds(bytes)?;
        self.fault.clone().map_or(Ok(()), Err)?;
        let span = tracing::debug_span!("read", bytes = bytes.len());
        match self.device.as_gpu() {
            Some(_) => {
                tracing::Instrument::instrument(
                    self.device.read(&self.spans(), bytes, waiting),
                    span,
                )
                .await?
            }
            None => span.in_scope(|| copy::on_host(self.host_bytes(), bytes)),
        }
        Ok(())
    }

    /// Both are on the CPU back end, and of one size.
    pub(crate) fn copy_on_host(&mut self, source: &Self) {
        copy::on_host(source.host_bytes(), self.host_bytes_mut());
    }

    /// An error unless both are on one device and equally long.
    pub(crate) fn check_matches(&self, other: &Self) -> Result<()> {
        self.device.check_same(&other.device)?;
        Error::check_same_len(self.len, other.len)
    }

    fn check_holds(&self, bytes: &[u8]) -> Result<()> {
        let rule = "the slice must have as many bytes as the data";
        Error::check_len(self.len * self.element_bytes, bytes.len(), rule)
    }

    /// Kernels run unchecked, so an untyped plan's elements must have its size.
    pub(crate) fn check_element_bytes(&self, bytes: usize) -> Result<()> {
        Error::check_len(
            bytes,
            self.element_bytes,
            "an element must have its field's count of bytes",
        )
    }

    /// The elements' words on the CPU back end.
    pub(crate) fn host_words_mut(&mut self) -> &mut [u32] {
        plain::view_mut(&mut self.memory, self.len * self.element_bytes / 4)
    }

    /// A copy on the CPU back end.
    pub(crate) async fn on_cpu(&self, cpu: &Device, waiting: Waiting) -> Result<Self> {
        let mut copy = Self::new(cpu, self.len, self.element_bytes)?;
        self.read(copy.host_bytes_mut(), waiting).await.map(|()| copy)
    }

    /// The elements' bytes on the CPU back end.
    pub(crate) fn host_bytes(&self) -> &[u8] {
        &plain::bytes(&self.memory)[..self.len * self.element_bytes]
    }

    /// The elements' bytes on the CPU back end.
    pub(crate) fn host_bytes_mut(&mut self) -> &mut [u8] {
        &mut plain::bytes_mut(&mut self.memory)[..self.len * self.element_bytes]
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn element_bytes(&self) -> usize {
        self.element_bytes
    }

    pub(crate) fn chunks(&self) -> &[Chunk] {
        &self.chunks
    }

    /// The buffer that has this element of a column, and its position there.
    pub(crate) fn locate(&self, index: usize) -> (&Buffer, u32) {
        let each = self.chunks[0].len;
        (&self.chunks[index / each].buffer, (index % each) as u32)
    }

    /// The elements on the CPU back end.
    pub(crate) fn host<T: Plain>(&self) -> &[T] {
        plain::view(&self.memory, self.len)
    }

    /// The elements on the CPU back end.
    pub(crate) fn host_mut<T: Plain>(&mut self) -> &mut [T] {
        plain::view_mut(&mut self.memory, self.len)
    }

    pub(crate) fn spans(&self) -> Vec<Span<'_>> {
        self.chunks
            .iter()
            .map(|chunk| Span {
                buffer: &chunk.buffer,
                offset: 0,
                len: (chunk.len * self.element_bytes) as u64,
            })
            .collect()
    }
}
