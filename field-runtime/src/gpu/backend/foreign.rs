//! A caller's own device and buffers.

use std::sync::Arc;

use wgpu::BufferUsages;

use super::{Gpu, adapter, lock};
use crate::gpu::{Options, Span};
use crate::{Error, Result};

/// One end of a copy, in a caller's buffer.
pub(crate) struct Foreign<'a> {
    buffer: &'a wgpu::Buffer,
    offset: u64,
    usage: BufferUsages,
}

impl<'a> Foreign<'a> {
    pub fn source(buffer: &'a wgpu::Buffer, offset: u64, len: u64) -> Result<Self> {
        Self { buffer, offset, usage: BufferUsages::COPY_SRC }.holding(len)
    }

    pub fn target(buffer: &'a wgpu::Buffer, offset: u64, len: u64) -> Result<Self> {
        Self { buffer, offset, usage: BufferUsages::COPY_DST }.holding(len)
    }

    fn holding(self, len: u64) -> Result<Self> {
        let Self { buffer, offset, usage } = self;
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
}

impl Gpu {
    pub fn adopt(device: &wgpu::Device, queue: &wgpu::Queue, options: &Options) -> Result<Self> {
        Self::new(adapter::adopt(device, queue, options)?, Arc::default(), options)
    }

    pub fn raw_device(&self) -> &wgpu::Device {
        &self.driver.device
    }

    pub fn raw_queue(&self) -> &wgpu::Queue {
        &self.driver.queue
    }

    /// Submits a copy between a caller's buffer and `spans`. It goes alone, so that a buffer that is
    /// mapped, destroyed or another device's takes no other work down with it.
    pub async fn exchange(&self, foreign: Foreign<'_>, spans: &[Span<'_>]) -> Result<()> {
        let (driver, Foreign { buffer, mut offset, usage }) = (&self.driver, foreign);
        lock(&self.queue).submit(driver)?;
        let refusal = {
            let scope = driver.device.push_error_scope(wgpu::ErrorFilter::Validation);
            let mut encoder = driver.device.create_command_encoder(&Default::default());
            for span in spans {
                if usage == BufferUsages::COPY_SRC {
                    encoder.copy_buffer_to_buffer(
                        buffer,
                        offset,
                        &span.buffer.raw,
                        span.offset,
                        span.len,
                    );
                } else {
                    encoder.copy_buffer_to_buffer(
                        &span.buffer.raw,
                        span.offset,
                        buffer,
                        offset,
                        span.len,
                    );
                }
                offset += span.len;
            }
            driver.queue.submit([encoder.finish()]);
            scope.pop()
        };
        let refusal = refusal.await;
        driver.check()?;
        refusal.map_or(Ok(()), |error| Err(Error::BadBuffer { reason: error.to_string() }))
    }
}
