//! A caller's own device and buffers.

use std::sync::Arc;

use wgpu::BufferUsages;

use super::queue::{Place, Transfer};
use super::{Gpu, adapter, lock};
use crate::gpu::injection::Event;
use crate::gpu::{Options, Span, Waiting};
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

    /// Runs a copy between a caller's buffer and `spans`, and waits for its proof. It goes alone, so that a
    /// buffer that is mapped, destroyed or another device's takes no other work down with it.
    pub async fn exchange(
        &self,
        foreign: Foreign<'_>,
        spans: &[Span<'_>],
        waiting: Waiting,
    ) -> Result<()> {
        let (driver, Foreign { buffer, mut offset, usage }) = (&self.driver, foreign);
        let words = self.allocate(&[4, 4])?;
        let [stamp, proof] = [0, 1].map(|index| Span { buffer: &words[index], offset: 0, len: 4 });
        self.write(bytemuck::bytes_of(&[1u32, 0]), &[stamp, proof])?;
        self.check_refusals(&[spans, &[stamp, proof]].concat()).await?;
        lock(&self.queue).submit(driver)?;
        let ((), refusal) = driver.in_scopes(|| {
            let mut encoder = driver.device.create_command_encoder(&Default::default());
            for &Span { buffer: ours, offset: start, len } in spans {
                let (theirs, ours) = (Place { buffer: buffer.clone(), offset }, ours.place(start));
                let (source, target) =
                    if usage == BufferUsages::COPY_SRC { (theirs, ours) } else { (ours, theirs) };
                Transfer::Copy { source, target, len }.encode(&mut encoder);
                offset += len;
            }
            let [source, target] = [stamp, proof].map(|word| word.buffer.place(0));
            Transfer::Copy { source, target, len: 4 }.encode(&mut encoder);
            if !driver.is_sabotaged(Event::Transfer) {
                driver.queue.submit([encoder.finish()]);
            }
        });
        let refusal = refusal.await;
        driver.check()?;
        refusal.map_or(Ok(()), |error| Err(Error::BadBuffer { reason: error.to_string() }))?;
        let mut arrived = [0; 4];
        self.read(&[proof], &mut arrived, waiting).await?;
        if arrived == [0; 4] {
            Err(driver.fault.record("the driver reported success, but dropped a copy"))
        } else {
            Ok(())
        }
    }
}
