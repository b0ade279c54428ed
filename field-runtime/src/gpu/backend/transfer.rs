//! Moves bytes between the host and the device, a piece at a time, through reused staging buffers.
//!
//! While the GPU copies one piece, several threads copy the next. No lock is held meanwhile.

use std::collections::VecDeque;

use futures_channel::oneshot;
use rayon::prelude::*;
use wgpu::MapMode;

use super::memory::Kind;
use super::platform::CAN_BLOCK;
use super::queue::TOKEN_BYTES;
use super::{Buffer, Gpu, lock};
use crate::Result;
use crate::gpu::request::Cursor;
use crate::gpu::{Span, Waiting};

const MAX_PIECE_BYTES: u64 = 16 << 20;
/// Short transfers share one size of buffer.
const SMALL_PIECE_BYTES: u64 = 64 << 10;
const MIN_PIECE_BYTES: u64 = 16;
const PIECES_IN_FLIGHT: u64 = 3;
/// What one thread copies at a time.
const STRIPE_BYTES: usize = 512 << 10;
/// A readback buffer starts with the completion token, and its data a cache line later.
const HEADER_BYTES: u64 = 64;

/// A request to map a staging buffer. Dropping it unmaps the buffer, so a read that is abandoned
/// half way returns its buffers to the pool in a usable state.
struct Mapping {
    raw: wgpu::Buffer,
    outcome: Option<oneshot::Receiver<Result<(), wgpu::BufferAsyncError>>>,
}

impl Mapping {
    fn request(buffer: &Buffer, mode: MapMode) -> Self {
        let (sender, outcome) = oneshot::channel();
        buffer.raw.map_async(mode, .., move |outcome| drop(sender.send(outcome)));
        Self { raw: buffer.raw.clone(), outcome: Some(outcome) }
    }

    async fn ready(&mut self, gpu: &Gpu, buffer: &Buffer, waiting: Waiting) -> Result<()> {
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

struct Staging {
    buffers: VecDeque<Buffer>,
    piece_bytes: usize,
}

/// A piece on its way to the host. The mapping is dropped before its buffer returns to the pool.
struct Arrival<'a> {
    mapping: Mapping,
    buffer: Buffer,
    expected_token: u32,
    target: &'a mut [u8],
}

impl Gpu {
    /// A transfer takes a small share of the room that is left, so none ever waits for another's buffers.
    fn staging(&self, kind: Kind, total: usize, header: u64) -> Result<Staging> {
        let wanted = (total as u64).next_power_of_two().clamp(SMALL_PIECE_BYTES, MAX_PIECE_BYTES);
        let mut piece = wanted;
        let buffers = self.evicting(|| {
            self.allocate_kind(kind, |ledger| {
                piece = wanted.min(1 << (ledger.staging_room() / 8).max(MIN_PIECE_BYTES).ilog2());
                vec![
                    header + piece;
                    (total as u64).div_ceil(piece).clamp(1, PIECES_IN_FLIGHT) as usize
                ]
            })
        })?;
        Ok(Staging { buffers: buffers.into(), piece_bytes: piece as usize })
    }

    /// Queues a copy of `bytes` to `targets`, which are as long in all.
    pub fn write(&self, bytes: &[u8], targets: &[Span]) -> Result<()> {
        if !CAN_BLOCK || bytes.is_empty() {
            return self.write_unstaged(bytes, targets);
        }
        let Staging { mut buffers, piece_bytes } = self.staging(Kind::Upload, bytes.len(), 0)?;
        let mut targets = Cursor::new(targets);
        for piece in bytes.chunks(piece_bytes) {
            let (buffer, len) = (&mut buffers[0], piece.len() as u64);
            let mut mapping = Mapping::request(buffer, MapMode::Write);
            pollster::block_on(mapping.ready(self, buffer, Waiting::Blocking))?;
            let mut view = mapping
                .raw
                .get_mapped_range_mut(..len)
                .map_err(|error| self.driver.fault.record(error))?;
            fill(view.slice(..), piece);
            drop(view);
            drop(mapping);
            let mut queue = lock(&self.queue);
            queue.copy(&self.driver, &[Span { buffer, offset: 0, len }], &targets.take(len))?;
            buffer.last_use = queue.submit(&self.driver)?;
            buffers.rotate_left(1);
        }
        Ok(())
    }

    /// Leaves the staging to the browser.
    fn write_unstaged(&self, mut bytes: &[u8], targets: &[Span]) -> Result<()> {
        // wgpu runs these writes before the next submission, so earlier commands must go first.
        lock(&self.queue).submit(&self.driver)?;
        for target in targets {
            let (part, rest) = bytes.split_at(target.len as usize);
            self.driver.queue.write_buffer(&target.buffer.raw, target.offset, part);
            bytes = rest;
        }
        self.driver.check()
    }

    /// Copies `sources` to `bytes`, once all queued work is done. With no bytes it only waits.
    pub async fn read(
        &self,
        sources: &[Span<'_>],
        bytes: &mut [u8],
        waiting: Waiting,
    ) -> Result<()> {
        self.check_verdicts(sources, waiting).await?;
        self.read_staged(sources, bytes, waiting).await
    }

    pub(super) async fn read_staged(
        &self,
        sources: &[Span<'_>],
        bytes: &mut [u8],
        waiting: Waiting,
    ) -> Result<()> {
        let Staging { mut buffers, piece_bytes } =
            self.staging(Kind::Readback, bytes.len(), HEADER_BYTES)?;
        let mut sources = Cursor::new(sources);
        let nothing = bytes.is_empty().then_some(&mut [][..]);
        let mut pieces = bytes.chunks_mut(piece_bytes).chain(nothing);
        let mut arrivals = VecDeque::new();
        loop {
            while let Some(buffer) = buffers.pop_front() {
                let Some(target) = pieces.next() else { break };
                arrivals.push_back(self.request_piece(
                    &sources.take(target.len() as u64),
                    buffer,
                    target,
                )?);
            }
            let Some(mut arrival) = arrivals.pop_front() else { return Ok(()) };
            arrival.mapping.ready(self, &arrival.buffer, waiting).await?;
            self.deliver(&mut arrival)?;
            drop(arrival.mapping);
            buffers.push_back(arrival.buffer);
        }
    }

    fn request_piece<'a>(
        &self,
        sources: &[Span],
        mut buffer: Buffer,
        target: &'a mut [u8],
    ) -> Result<Arrival<'a>> {
        let mut queue = lock(&self.queue);
        queue.copy(
            &self.driver,
            sources,
            &[Span { buffer: &buffer, offset: HEADER_BYTES, len: target.len() as u64 }],
        )?;
        let expected_token = queue.copy_token(&buffer, 0);
        buffer.last_use = queue.submit(&self.driver)?;
        Ok(Arrival {
            mapping: Mapping::request(&buffer, MapMode::Read),
            buffer,
            expected_token,
            target,
        })
    }

    fn deliver(&self, arrival: &mut Arrival) -> Result<()> {
        let fault = &self.driver.fault;
        let end = HEADER_BYTES + arrival.target.len() as u64;
        let view =
            arrival.mapping.raw.get_mapped_range(..end).map_err(|error| fault.record(error))?;
        let (token, expected) = (
            bytemuck::pod_read_unaligned::<u32>(&view[..TOKEN_BYTES as usize]),
            arrival.expected_token,
        );
        if token != expected {
            return Err(fault.record(format_args!(
                "the driver ran only {token} of {expected} compute passes to their end"
            )));
        }
        let stripes = arrival
            .target
            .par_chunks_mut(STRIPE_BYTES)
            .zip(view[HEADER_BYTES as usize..].par_chunks(STRIPE_BYTES));
        stripes.for_each(|(target, source)| target.copy_from_slice(source));
        Ok(())
    }
}

fn fill(mut target: wgpu::WriteOnly<'_, [u8]>, source: &[u8]) {
    if source.len() <= STRIPE_BYTES {
        return target.copy_from_slice(source);
    }
    let middle = (source.len() / 2).next_multiple_of(STRIPE_BYTES);
    let (left, right) = target.split_at(middle);
    rayon::join(|| fill(left, &source[..middle]), || fill(right, &source[middle..]));
}
