//! Moves bytes between the host and the device, a piece at a time, through reused staging buffers.
//!
//! While the GPU copies one piece, several threads copy the next. No lock is held meanwhile.

use std::collections::VecDeque;

use rayon::prelude::*;
use wgpu::MapMode;

use super::memory::Kind;
use super::platform::CAN_BLOCK;
use super::queue::Uses;
use super::staging::{Mapping, Staging};
use super::token::TOKEN_BYTES;
use super::{Buffer, Gpu, lock};
use crate::Result;
use crate::gpu::request::Cursor;
use crate::gpu::{Span, Waiting};

const PIECES_IN_FLIGHT: u64 = 3;
/// The most that a read stages all at once. The host cannot page such memory out.
#[cfg(any(feature = "arkworks", feature = "plonky3"))]
const MAX_WHOLE_BYTES: u64 = 1 << 30;
/// What one thread copies at a time.
const STRIPE_BYTES: usize = 512 << 10;
/// A readback buffer starts with the completion token, and its data a cache line later.
const HEADER_BYTES: u64 = 64;

/// A piece on its way to the host. The mapping is dropped before its buffer returns to the pool.
struct Arrival<'a> {
    mapping: Mapping,
    buffer: Buffer,
    expected_token: u32,
    target: &'a mut [u8],
}

impl Gpu {
    /// Queues a copy of `bytes` to `targets`, which are as long in all.
    pub fn write(&self, bytes: &[u8], targets: &[Span]) -> Result<()> {
        if !CAN_BLOCK || bytes.is_empty() {
            return self.write_unstaged(bytes, targets);
        }
        let Staging { mut buffers, piece_bytes } =
            self.staging(Kind::Upload, bytes.len(), 0, PIECES_IN_FLIGHT)?;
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
        let (driver, queue) = (&self.driver, &mut lock(&self.queue));
        queue.submit(driver)?;
        for target in targets {
            let (part, rest) = bytes.split_at(target.len as usize);
            driver.recording(
                queue,
                Uses { pipeline: None, buffers: &[target.buffer], writes: 1 },
                |queue| {
                    driver.queue.write_buffer(&target.buffer.raw, target.offset, part);
                    queue.prove_writes(target.buffer.place(0));
                    Ok(())
                },
            )?;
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
        self.check_refusals(sources).await?;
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
            self.staging(Kind::Readback, bytes.len(), HEADER_BYTES, PIECES_IN_FLIGHT)?;
        let mut sources = Cursor::new(sources);
        let nothing = bytes.is_empty().then_some(&mut [][..]);
        let mut pieces = bytes.chunks_mut(piece_bytes).chain(nothing);
        let mut arrivals = VecDeque::new();
        loop {
            while let Some(buffer) = buffers.pop_front() {
                let Some(target) = pieces.next() else { break };
                // The buffer may be new, and the token's total must be settled.
                self.check_refusals(&[Span { buffer: &buffer, offset: 0, len: 0 }]).await?;
                arrivals.push_back(self.request_piece(
                    &sources.take(target.len() as u64),
                    buffer,
                    target,
                )?);
            }
            let Some(mut arrival) = arrivals.pop_front() else { return Ok(()) };
            arrival.mapping.ready(self, &arrival.buffer, waiting).await?;
            deliver(&self.checked_view(&arrival)?, arrival.target);
            drop(arrival.mapping);
            buffers.push_back(arrival.buffer);
        }
    }

    /// Whether there is room for [`Gpu::read_whole`].
    #[cfg(any(feature = "arkworks", feature = "plonky3"))]
    pub fn can_read_whole(&self, bytes: usize) -> bool {
        bytes as u64 <= MAX_WHOLE_BYTES.min(lock(&self.memory).staging_room() / 8)
    }

    /// A blocking [`Gpu::read`] that stages every piece first, and so leaves `bytes` alone after an error.
    #[cfg(any(feature = "arkworks", feature = "plonky3"))]
    pub async fn read_whole(&self, sources: &[Span<'_>], bytes: &mut [u8]) -> Result<()> {
        self.check_verdicts(sources, Waiting::Blocking).await?;
        let Staging { buffers, piece_bytes } =
            self.staging(Kind::Readback, bytes.len(), HEADER_BYTES, u64::MAX)?;
        let (mut sources, mut arrivals) = (Cursor::new(sources), Vec::new());
        for (buffer, target) in buffers.into_iter().zip(bytes.chunks_mut(piece_bytes)) {
            arrivals.push(self.request_piece(
                &sources.take(target.len() as u64),
                buffer,
                target,
            )?);
        }
        let mut views = Vec::new();
        for arrival in &mut arrivals {
            arrival.mapping.ready(self, &arrival.buffer, Waiting::Blocking).await?;
            views.push(self.checked_view(arrival)?);
        }
        let pieces: Vec<_> = views
            .iter()
            .zip(&mut arrivals)
            .map(|(view, arrival)| (&view[..], &mut *arrival.target))
            .collect();
        pieces.into_par_iter().for_each(|(view, target)| deliver(view, target));
        Ok(())
    }

    fn request_piece<'a>(
        &self,
        sources: &[Span],
        mut buffer: Buffer,
        target: &'a mut [u8],
    ) -> Result<Arrival<'a>> {
        let mut queue = lock(&self.queue);
        let data = Span { buffer: &buffer, offset: HEADER_BYTES, len: target.len() as u64 };
        let expected_token = queue.read(&self.driver, sources, data)?;
        buffer.last_use = queue.submit(&self.driver)?;
        Ok(Arrival {
            mapping: Mapping::request(&buffer, MapMode::Read),
            buffer,
            expected_token,
            target,
        })
    }

    /// The mapped bytes, if they arrived and all the work before them ran to its end.
    fn checked_view(&self, arrival: &Arrival) -> Result<wgpu::BufferView> {
        let fault = &self.driver.fault;
        let end = HEADER_BYTES + arrival.target.len() as u64;
        let view =
            arrival.mapping.raw.get_mapped_range(..end).map_err(|error| fault.record(error))?;
        let (token, expected) = (
            bytemuck::pod_read_unaligned::<u32>(&view[..TOKEN_BYTES as usize]),
            arrival.expected_token,
        );
        if token != expected {
            return Err(fault.record(
                "the driver reported success, but dropped a copy or cut a compute pass short",
            ));
        }
        Ok(view)
    }
}

fn deliver(view: &[u8], target: &mut [u8]) {
    let sources = view[HEADER_BYTES as usize..].par_chunks(STRIPE_BYTES);
    let stripes = target.par_chunks_mut(STRIPE_BYTES).zip(sources);
    stripes.for_each(|(target, source)| target.copy_from_slice(source));
}

fn fill(mut target: wgpu::WriteOnly<'_, [u8]>, source: &[u8]) {
    if source.len() <= STRIPE_BYTES {
        return target.copy_from_slice(source);
    }
    let middle = (source.len() / 2).next_multiple_of(STRIPE_BYTES);
    let (left, right) = target.split_at(middle);
    rayon::join(|| fill(left, &source[..middle]), || fill(right, &source[middle..]));
}
