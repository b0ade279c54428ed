//! The buffers through which bytes pass between the host and the device.

use std::collections::VecDeque;

use futures_channel::oneshot;
use wgpu::MapMode;

use super::memory::Kind;
use super::{Buffer, Gpu};
use crate::Result;
use crate::gpu::Waiting;

const MAX_PIECE_BYTES: u64 = 32 << 20;
/// Short transfers share one size of buffer.
const SMALL_PIECE_BYTES: u64 = 64 << 10;
const MIN_PIECE_BYTES: u64 = 16;

/// A request to map a staging buffer. Dropping it unmaps the buffer, so a read that is abandoned
/// half way returns its buffers to the pool in a usable state.
pub(super) struct Mapping {
    pub raw: wgpu::Buffer,
    outcome: Option<oneshot::Receiver<Result<(), wgpu::BufferAsyncError>>>,
}

impl Mapping {
    pub fn request(buffer: &Buffer, mode: MapMode) -> Self {
        let (sender, outcome) = oneshot::channel();
        buffer.raw.map_async(mode, .., move |outcome| drop(sender.send(outcome)));
        Self { raw: buffer.raw.clone(), outcome: Some(outcome) }
    }

    pub async fn ready(&mut self, gpu: &Gpu, buffer: &Buffer, waiting: Waiting) -> Result<()> {
        let driver = &gpu.driver;
        if let Some(outcome) = self.outcome.take() {
            driver
                .receive(buffer.last_use, outcome, waiting)
                .await?
                .map_err(|error| driver.fault.record(error))?;
        }
        driver.check()
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.raw.unmap();
    }
}

pub(super) struct Staging {
    pub buffers: VecDeque<Buffer>,
    pub piece_bytes: usize,
}

impl Gpu {
    /// A transfer takes a small share of the room that is left, so none ever waits for another's buffers.
    pub(super) fn staging(
        &self,
        kind: Kind,
        total: usize,
        header: u64,
        max_pieces: u64,
    ) -> Result<Staging> {
        let wanted = (total as u64).next_power_of_two().clamp(SMALL_PIECE_BYTES, MAX_PIECE_BYTES);
        let mut piece = wanted;
        let buffers = self.evicting(|| {
            self.allocate_kind(kind, |ledger| {
                piece = wanted.min(1 << (ledger.staging_room() / 8).max(MIN_PIECE_BYTES).ilog2());
                vec![header + piece; (total as u64).div_ceil(piece).clamp(1, max_pieces) as usize]
            })
        })?;
        Ok(Staging { buffers: buffers.into(), piece_bytes: piece as usize })
    }
}
