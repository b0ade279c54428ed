//! Sharing a device and buffers with your own wgpu code.

pub use gpu_field_compute::foreign::wgpu;
use gpu_field_compute::foreign::{self, Foreign};
use gpu_field_compute::{Gpu, Waiting};

use crate::data::Storage;
use crate::{Column, Device, DeviceBuilder, Element, Error, Result, user};

/// A [`Device`] on your wgpu device and queue, with the builder's options but for its choice of adapter.
///
/// Its flavour is wide if you asked for `SHADER_INT64`. Its limits must be WebGPU's defaults or better.
/// Your handlers for errors and for a loss stay in place.
pub fn from_wgpu(
    builder: DeviceBuilder,
    device: &wgpu::Device,
    queue: &wgpu::Queue,
) -> Result<Device> {
    builder.open_with(|options| foreign::adopt(device, queue, options))
}

/// The wgpu device behind a [`Device`]. The CPU back end has none.
///
/// If gpu-field opened it, then an error of yours that no error scope catches counts as its loss.
pub fn device(device: &Device) -> Option<&wgpu::Device> {
    device.as_gpu().map(|gpu| foreign::handles(gpu).0)
}

/// The queue that belongs to [`device`].
pub fn queue(device: &Device) -> Option<&wgpu::Queue> {
    device.as_gpu().map(|gpu| foreign::handles(gpu).1)
}

/// A column of the `len` elements that start `offset` bytes into your buffer, which needs `COPY_SRC`.
///
/// It sees the work that you have submitted so far, and waits for the copy. If an element's words are p or more, then reading
/// the column, or anything computed from it, is [`Error::UnreducedWords`].
pub fn copy_from_buffer<T: Element>(
    device: &Device,
    buffer: &wgpu::Buffer,
    offset: u64,
    len: usize,
) -> Result<Column<T>> {
    device.block("copy_from_buffer_async", copy_in(device, buffer, offset, len, Waiting::Blocking))
}

/// [`copy_from_buffer`] without blocking.
pub async fn copy_from_buffer_async<T: Element>(
    device: &Device,
    buffer: &wgpu::Buffer,
    offset: u64,
    len: usize,
) -> Result<Column<T>> {
    copy_in(device, buffer, offset, len, Waiting::Async).await
}

async fn copy_in<T: Element>(
    device: &Device,
    buffer: &wgpu::Buffer,
    offset: u64,
    len: usize,
    waiting: Waiting,
) -> Result<Column<T>> {
    T::__check()?;
    let (gpu, bytes) = (gpu_of(device)?, (len as u64).saturating_mul(size_of::<T>() as u64));
    let source = Foreign::source(buffer, offset, bytes)?;
    let storage = Storage::new(device, len, size_of::<T>())?;
    source.exchange(gpu, &storage.ranges(), waiting).await?;
    user::checked(&storage, "copy_from_buffer")
}

/// Copies a column to your buffer, which needs `COPY_DST`, from `offset` bytes into it.
///
/// Like a read, it first waits for the queued work and reports any fault in it. Work that you submit
/// afterwards sees the copy.
pub fn copy_to_buffer<T: Element>(
    column: &Column<T>,
    buffer: &wgpu::Buffer,
    offset: u64,
) -> Result<()> {
    column
        .device()
        .block("copy_to_buffer_async", copy_out(&column.storage, buffer, offset, Waiting::Blocking))
}

/// [`copy_to_buffer`] without blocking.
pub async fn copy_to_buffer_async<T: Element>(
    column: &Column<T>,
    buffer: &wgpu::Buffer,
    offset: u64,
) -> Result<()> {
    copy_out(&column.storage, buffer, offset, Waiting::Async).await
}

async fn copy_out(
    storage: &Storage,
    buffer: &wgpu::Buffer,
    offset: u64,
    waiting: Waiting,
) -> Result<()> {
    let gpu = gpu_of(storage.device())?;
    let target = Foreign::target(buffer, offset, (storage.len() * storage.element_bytes()) as u64)?;
    storage.device().read_ranges(&[], &mut [], waiting).await?;
    Ok(target.exchange(gpu, &storage.ranges(), waiting).await?)
}

fn gpu_of(device: &Device) -> Result<&Gpu> {
    device.as_gpu().ok_or(Error::Unsupported {
        what: "a copy with a wgpu buffer",
        context: "the CPU back end",
    })
}
