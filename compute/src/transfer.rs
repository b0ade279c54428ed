//! Moves bytes between the host and the device, a piece at a time, through reused staging buffers.
//!
//! While one piece is submitted and the GPU copies it, several threads copy the next. They hold no lock.

use std::collections::VecDeque;

use rayon::prelude::*;

use crate::buffer::{Cursor, FAULT_WORD_BYTES, FaultWord};
use crate::driver::{CAN_BLOCK, Mapping, Source, Usage, alongside};
use crate::memory::Memory;
use crate::token::TOKEN_BYTES;
use crate::{Buffer, BufferRange, Result, Waiting, lock};

const PIECES_IN_FLIGHT: u64 = 3;
const MAX_PIECE_BYTES: u64 = 32 << 20;
/// Short transfers share one size of buffer.
const SMALL_PIECE_BYTES: u64 = 64 << 10;
const MIN_PIECE_BYTES: u64 = 16;
/// A shorter upload goes with the work after it. Alone, its submission and proof would take longer than its copy.
const MAX_BATCHED_BYTES: usize = 1 << 20;
/// A shorter piece is not worth handing to other threads.
const MIN_OVERLAPPED_BYTES: usize = 1 << 20;
/// The most that a read stages all at once. The host cannot page such memory out.
const MAX_WHOLE_BYTES: u64 = 1 << 30;
/// What one thread copies at a time.
const STRIPE_BYTES: usize = 512 << 10;
/// A readback buffer starts with the token, and its data a cache line later.
const HEADER_BYTES: u64 = 64;

struct Staging {
    buffers: VecDeque<Buffer>,
    piece_bytes: usize,
}

impl Staging {
    /// A transfer takes a small share of the room that is left, so none ever waits for another's buffers.
    fn new(memory: &Memory, usage: Usage, total: usize, max_pieces: u64) -> Result<Self> {
        let wanted = (total as u64).next_power_of_two().clamp(SMALL_PIECE_BYTES, MAX_PIECE_BYTES);
        let (mut piece, header) = (wanted, if usage == Usage::Readback { HEADER_BYTES } else { 0 });
        let buffers = memory.allocate(usage, |room| {
            piece = wanted.min(1 << (room / 8).max(MIN_PIECE_BYTES).ilog2());
            vec![header + piece; (total as u64).div_ceil(piece).clamp(1, max_pieces) as usize]
        })?;
        Ok(Self { buffers: buffers.into(), piece_bytes: piece as usize })
    }
}

fn map(memory: &Memory, Buffer(buffer): &Buffer) -> Result<Box<dyn Mapping>> {
    let last_use = *lock(&buffer.last_use);
    let fence = lock(&memory.queue).fence(last_use)?;
    Ok(buffer.link.map(&buffer.raw, buffer.class.usage, fence))
}

/// A piece on its way to the host. The mapping is dropped before its buffer returns to the pool.
struct Arrival<'a> {
    mapping: Box<dyn Mapping>,
    buffer: Buffer,
    expected_token: u32,
    target: &'a mut [u8],
}

impl<'a> Arrival<'a> {
    async fn request(
        memory: &Memory,
        sources: &mut Cursor,
        buffer: Buffer,
        target: &'a mut [u8],
    ) -> Result<Self> {
        let data = buffer.range(HEADER_BYTES..HEADER_BYTES + target.len() as u64);
        // The buffer may be new, and the token's total must be settled.
        memory.check_refusals(std::slice::from_ref(&data)).await?;
        let mut queue = lock(&memory.queue);
        let expected_token = queue.read(&sources.take(data.len), data)?;
        *lock(&buffer.0.last_use) = queue.number;
        queue.submit()?;
        drop(queue);
        Ok(Self { mapping: map(memory, &buffer)?, buffer, expected_token, target })
    }

    /// The mapped bytes, if they arrived and all the work before them ran to its end.
    fn view(&self) -> Result<Box<dyn AsRef<[u8]>>> {
        let view = self.mapping.view(HEADER_BYTES + self.target.len() as u64)?;
        match (*view).as_ref()[..TOKEN_BYTES as usize] == self.expected_token.to_le_bytes() {
            true => Ok(view),
            false => Err(self.buffer.0.link.lose(
                "the driver reported success, but dropped a copy or cut a compute pass short",
            )),
        }
    }
}

/// `targets` have `len` bytes in all.
pub(crate) fn write(
    memory: &Memory,
    source: Source,
    len: usize,
    targets: &[BufferRange],
) -> Result<()> {
    if !CAN_BLOCK || len == 0 {
        return write_unstaged(memory, source, targets);
    }
    let Staging { mut buffers, piece_bytes } =
        Staging::new(memory, Usage::Upload, len, PIECES_IN_FLIGHT)?;
    let mut targets = Cursor::new(targets);
    let mut send = |filled: Option<BufferRange>| {
        let Some(staged) = filled else { return Ok(()) };
        let mut queue = lock(&memory.queue);
        queue.upload(&staged, &targets.take(staged.len))?;
        if len > MAX_BATCHED_BYTES { queue.submit().map(drop) } else { Ok(()) }
    };
    let (mut next, mut filled, mut start) = (Some(writable(memory, &buffers[0])?), None, 0);
    while let Some(mut mapping) = next.take() {
        let end = len.min(start + piece_bytes);
        let mut fill = || mapping.fill(source, start..end);
        let mut advance = || {
            send(filled.take())?;
            next = (end < len).then(|| writable(memory, &buffers[1])).transpose()?;
            Ok(())
        };
        if len > piece_bytes && piece_bytes >= MIN_OVERLAPPED_BYTES {
            // Not the other way round: on a lost device, a submission waits for the thread that is filling.
            alongside(&mut fill, &mut advance)?;
        } else {
            fill().and_then(|()| advance())?;
        }
        (filled, start) = (Some(buffers[0].range(0..(end - start) as u64)), end);
        // They return to the pool in this order too, so the next upload starts with the one that is free first.
        buffers.rotate_left(1);
    }
    send(filled)
}

fn writable(memory: &Memory, buffer: &Buffer) -> Result<Box<dyn Mapping>> {
    let mut mapping = map(memory, buffer)?;
    pollster::block_on(mapping.ready(Waiting::Blocking))?;
    Ok(mapping)
}

fn write_unstaged(memory: &Memory, source: Source, targets: &[BufferRange]) -> Result<()> {
    // The driver runs these writes before the next submission, so earlier commands must go first.
    let (mut queue, mut start) = (lock(&memory.queue), 0);
    queue.submit()?;
    for target in targets.iter().filter(|target| target.len > 0) {
        let (end, mut outcome) = (start + target.len as usize, Ok(()));
        source(start..end, &mut |bytes| outcome = queue.write(target, bytes));
        outcome?;
        start = end;
    }
    memory.link.check()
}

/// An error if a refusal or a fault in some kernel's data has spoiled any of these.
pub(crate) async fn check(memory: &Memory, ranges: &[BufferRange], waiting: Waiting) -> Result<()> {
    memory.check_refusals(ranges).await?;
    let words = FaultWord::open(ranges.iter().map(|range| &range.buffer));
    if words.is_empty() {
        return Ok(());
    }
    let ranges: Vec<_> = words.iter().map(|word| word.word.range(0..FAULT_WORD_BYTES)).collect();
    let mut faults = vec![[0u32; 2]; words.len()];
    read(memory, &ranges, bytemuck::cast_slice_mut(&mut faults), waiting).await?;
    words.iter().zip(faults).try_for_each(|(word, fault)| word.conclude(fault))
}

/// With no bytes it only waits.
pub(crate) async fn read(
    memory: &Memory,
    sources: &[BufferRange],
    bytes: &mut [u8],
    waiting: Waiting,
) -> Result<()> {
    let Staging { mut buffers, piece_bytes } =
        Staging::new(memory, Usage::Readback, bytes.len(), PIECES_IN_FLIGHT)?;
    let (mut sources, mut arrivals) = (Cursor::new(sources), VecDeque::new());
    let nothing = bytes.is_empty().then_some(&mut [][..]);
    let mut pieces = bytes.chunks_mut(piece_bytes).chain(nothing);
    loop {
        while let Some(buffer) = buffers.pop_front() {
            let Some(target) = pieces.next() else { break };
            arrivals.push_back(Arrival::request(memory, &mut sources, buffer, target).await?);
        }
        let Some(mut arrival) = arrivals.pop_front() else { return Ok(()) };
        arrival.mapping.ready(waiting).await?;
        deliver((*arrival.view()?).as_ref(), arrival.target);
        drop(arrival.mapping);
        buffers.push_back(arrival.buffer);
    }
}

pub(crate) fn can_read_whole(memory: &Memory, bytes: usize) -> bool {
    bytes as u64 <= MAX_WHOLE_BYTES.min(memory.staging_room() / 8)
}

/// Stages every piece first, and so leaves `bytes` alone after an error.
pub(crate) async fn read_whole(
    memory: &Memory,
    sources: &[BufferRange],
    bytes: &mut [u8],
) -> Result<()> {
    let Staging { buffers, piece_bytes } =
        Staging::new(memory, Usage::Readback, bytes.len(), u64::MAX)?;
    let (mut sources, mut arrivals) = (Cursor::new(sources), Vec::new());
    for (buffer, target) in buffers.into_iter().zip(bytes.chunks_mut(piece_bytes)) {
        arrivals.push(Arrival::request(memory, &mut sources, buffer, target).await?);
    }
    for arrival in &mut arrivals {
        arrival.mapping.ready(Waiting::Blocking).await?;
    }
    let views = arrivals.iter().map(Arrival::view).collect::<Result<Vec<_>>>()?;
    let pieces: Vec<_> = views
        .iter()
        .zip(&mut arrivals)
        .map(|(view, arrival)| ((**view).as_ref(), &mut *arrival.target))
        .collect();
    pieces.into_par_iter().for_each(|(view, target)| deliver(view, target));
    Ok(())
}

fn deliver(view: &[u8], target: &mut [u8]) {
    let sources = view[HEADER_BYTES as usize..].par_chunks(STRIPE_BYTES);
    target
        .par_chunks_mut(STRIPE_BYTES)
        .zip(sources)
        .for_each(|(target, source)| target.copy_from_slice(source));
}
