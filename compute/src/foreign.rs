//! A caller's own wgpu device and buffers.

pub use wgpu;
use wgpu::BufferUsages;

use crate::driver::{self, Handle, Place, Run, Transfer, Usage};
use crate::{BufferRange, Error, Gpu, Options, Result, Waiting, transfer};

/// A [`Gpu`] on this device, whose handlers stay the caller's.
pub fn adopt(device: &wgpu::Device, queue: &wgpu::Queue, options: &Options) -> Result<Gpu> {
    Gpu::new(driver::adopt(device, queue, options)?, options)
}

/// The device and the queue behind a [`Gpu`].
pub fn handles(gpu: &Gpu) -> (&wgpu::Device, &wgpu::Queue) {
    gpu.memory.link.handles()
}

/// One end of a copy, in a caller's buffer.
#[derive(Debug)]
pub struct Foreign<'a> {
    buffer: &'a wgpu::Buffer,
    offset: u64,
    len: u64,
    usage: BufferUsages,
}

impl<'a> Foreign<'a> {
    /// Bytes that are read.
    pub fn source(buffer: &'a wgpu::Buffer, offset: u64, len: u64) -> Result<Self> {
        Self { buffer, offset, len, usage: BufferUsages::COPY_SRC }.checked()
    }

    /// Bytes that are written.
    pub fn target(buffer: &'a wgpu::Buffer, offset: u64, len: u64) -> Result<Self> {
        Self { buffer, offset, len, usage: BufferUsages::COPY_DST }.checked()
    }

    fn checked(self) -> Result<Self> {
        let Self { buffer, offset, len, usage } = self;
        let reason = if !buffer.usage().contains(usage) {
            format!("it lacks {usage:?}")
        } else if !offset.is_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT) {
            format!("the offset {offset} is no multiple of {}", wgpu::COPY_BUFFER_ALIGNMENT)
        } else if offset.saturating_add(len) > buffer.size() {
            format!(
                "it has {} bytes, and the copy takes {len} from the offset {offset}",
                buffer.size()
            )
        } else {
            return Ok(self);
        };
        Err(Error::BadBuffer { reason })
    }

    /// Runs the copy from or to `ranges`, after the queued work has ended without a fault in them, and waits for its
    /// proof. It goes alone, so that a buffer that is mapped, destroyed or another device's takes no other work down with it.
    pub async fn exchange(self, gpu: &Gpu, ranges: &[BufferRange], waiting: Waiting) -> Result<()> {
        let (Self { buffer, mut offset, len, usage }, link) = (self, &gpu.memory.link);
        let is_source = usage == BufferUsages::COPY_SRC;
        gpu.check_ranges(ranges, is_source, len)?;
        let [stamp, proof] = [gpu.upload(&[1])?, gpu.upload(&[0])?].map(|word| word.range(0..4));
        transfer::check(&gpu.memory, &[ranges, &[stamp.clone(), proof.clone()]].concat(), waiting)
            .await?;
        gpu.read(&[], &mut [], waiting).await?;
        let buffer = Handle::new(buffer.clone());
        let copies = ranges.iter().map(|ours| {
            let theirs =
                Place { buffer: buffer.clone(), usage: Usage::Storage, offset, len: ours.len };
            offset += ours.len;
            let (source, target) =
                if is_source { (theirs, ours.place()) } else { (ours.place(), theirs) };
            Transfer::Copy { source, target }
        });
        let copies = copies
            .chain([Transfer::Copy { source: stamp.place(), target: proof.place() }])
            .collect();
        let refusal = link.caught(|| link.submit(vec![Run::Transfers(copies)])).1.await;
        link.check()?;
        refusal.map_or(Ok(()), |reason| Err(Error::BadBuffer { reason }))?;
        let mut arrived = [0; 4];
        gpu.read(&[proof], &mut arrived, waiting).await?;
        if arrived == [0; 4] {
            Err(link.lose("the driver reported success, but dropped a copy"))
        } else {
            Ok(())
        }
    }
}
