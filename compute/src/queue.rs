//! Collects commands, and submits many at a time.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::buffer::{BatchNumber, Cursor};
use crate::driver::{CAN_BLOCK, Fence, Launch, Place, Run, Transfer};
use crate::refusals::{Link, Standing, Uses};
use crate::token::Token;
use crate::uniforms::Uniforms;
use crate::{Buffer, BufferRange, Error, Limits, Result, lock};

/// A submission is full at this many commands, or at this much work.
const MAX_COMMANDS: usize = 256;
const MAX_WORK: u64 = 1 << 33;
/// After a read the GPU is idle, so the first is full at this many, and each later one at as many as went before it.
const MIN_COMMANDS: usize = 32;
/// One is also full at this many uploads, since each keeps a staging buffer.
const MAX_UPLOADS: usize = 8;
/// A caller that queues more submissions than this waits for the oldest.
const MAX_IN_FLIGHT: usize = 8;
/// One that cannot wait is refused after this many commands since its last read.
const MAX_UNREAD: usize = 1 << 20;

/// What is collected and not yet submitted.
#[derive(Default)]
struct Batch {
    runs: Vec<Run>,
    /// What the last run wrote last, until that run has its proof.
    unproven: Option<Place>,
    len: usize,
    uploads: usize,
    work: u64,
}

pub(crate) struct Queue {
    link: Arc<Link>,
    batch: Batch,
    max_work: u64,
    uniforms: Uniforms,
    /// That of `batch`.
    pub number: BatchNumber,
    in_flight: VecDeque<(BatchNumber, Fence)>,
    /// The commands since the last read.
    unread: usize,
    token: Token,
}

/// `buffers` says of each whether the command writes it.
pub(crate) fn uses<'a>(
    pipeline: &'a [Standing],
    buffers: impl Iterator<Item = (&'a Buffer, bool)> + Clone,
) -> Uses {
    let objects = pipeline.iter().chain(buffers.clone().map(|(buffer, _)| &buffer.0.standing));
    Uses::new(objects, buffers.map(|(buffer, is_written)| (&buffer.0.contents, is_written)))
}

impl Queue {
    pub fn new(link: Arc<Link>, limits: Limits, has_proofs: bool) -> Result<Self> {
        let (uniforms, token) = (Uniforms::new(&***link), Token::new(&***link, has_proofs));
        link.check()?;
        let max_work = MAX_WORK.min(limits.card.slice_work);
        Ok(Self {
            link,
            batch: Batch::default(),
            max_work,
            uniforms,
            number: BatchNumber(1),
            in_flight: VecDeque::new(),
            unread: 0,
            token,
        })
    }

    /// An error unless more work may be queued now.
    pub fn check_room(&self) -> Result<()> {
        if !CAN_BLOCK && self.unread > MAX_UNREAD {
            Err(Error::WouldBlock { twin: "wait_async" })
        } else {
            Ok(())
        }
    }

    pub fn dispatch(
        &mut self,
        uses: Uses,
        work: u64,
        launch: impl FnOnce(&mut Uniforms) -> Launch,
    ) -> Result<()> {
        self.recording(uses, |queue| {
            let launch = launch(&mut queue.uniforms);
            queue
                .pass(launch.first_written().cloned().unwrap_or_else(|| queue.token.no_result()))
                .push(launch);
            queue.count(work)
        })
    }

    pub fn clear(&mut self, target: &BufferRange) -> Result<()> {
        self.recording(uses(&[], [(&target.buffer, true)].into_iter()), |queue| {
            queue.transfer(Transfer::Clear(target.place()), target.place());
            queue.count(target.len)
        })
    }

    /// Copies the bytes of `sources`, one after another, to `targets`, which are as long in all.
    pub fn copy(&mut self, sources: &[BufferRange], targets: &[BufferRange]) -> Result<()> {
        let mut targets = Cursor::new(targets);
        for source in sources {
            let mut start = 0;
            for target in targets.take(source.len) {
                let copy = Transfer::Copy {
                    source: source.slice(start..start + target.len).place(),
                    target: target.place(),
                };
                self.recording(
                    uses(&[], [(&target.buffer, true), (&source.buffer, false)].into_iter()),
                    |queue| {
                        queue.transfer(copy, target.place());
                        queue.count(target.len)
                    },
                )?;
                start += target.len;
            }
        }
        self.link.check()
    }

    /// Queues a copy from a staging buffer, which stays in use until its batch has run.
    pub fn upload(&mut self, staged: &BufferRange, targets: &[BufferRange]) -> Result<()> {
        let outcome = self.copy(std::slice::from_ref(staged), targets);
        *lock(&staged.buffer.0.last_use) = self.number;
        self.batch.uploads += 1;
        if self.batch.uploads >= MAX_UPLOADS {
            outcome.and(self.submit().map(drop))
        } else {
            outcome
        }
    }

    /// What ends no sooner than this batch, which is submitted if it is still open.
    pub fn fence(&mut self, batch: BatchNumber) -> Result<Fence> {
        if batch == self.number {
            return self.submit();
        }
        // One that is no longer in flight was waited for.
        Ok(self
            .in_flight
            .iter()
            .find(|(number, _)| *number == batch)
            .map(|&(_, fence)| fence)
            .unwrap_or_default())
    }

    /// Leaves the staging to the driver. The next submission gets a pass that depends on the target, and whose
    /// parameters travel behind these bytes, and so prove them.
    pub fn write(&mut self, target: &BufferRange, bytes: &[u8]) -> Result<()> {
        self.recording(uses(&[], [(&target.buffer, true)].into_iter()), |queue| {
            queue.link.write(&target.place(), bytes);
            queue.pass(target.place());
            Ok(())
        })
    }

    /// Queues a copy of `sources` to a readback buffer, and of the token to that buffer's start. Returns the value
    /// that the token must have there, which no earlier read has left.
    pub fn read(&mut self, sources: &[BufferRange], target: BufferRange) -> Result<u32> {
        if self.token.is_unchanged() {
            self.open_pass();
        }
        let header = target.buffer.range(0..4).place();
        self.copy(sources, &[target])?;
        self.transfer(self.token.copy_to(header.clone()), header);
        // The token's own arrival is the proof of this run.
        (self.batch.unproven, self.unread) = (None, 0);
        Ok(self.token.read().wrapping_sub(self.link.refused_serials()))
    }

    /// Submits what is collected, and returns the latest submission.
    pub fn submit(&mut self) -> Result<Fence> {
        if self.batch.unproven.is_some() && self.token.is_on() {
            self.open_pass();
            self.end_pass();
        }
        let (runs, link) = (std::mem::take(&mut self.batch).runs, &self.link);
        link.check()?;
        if !runs.is_empty() {
            let number = self.number;
            self.number.0 += 1;
            self.uniforms.flush(link);
            let fence = link.submit(runs);
            link.check()?;
            self.in_flight
                .push_back((number, fence.ok_or_else(|| link.lose("a submission was refused"))?));
        }
        if self.in_flight.len() > MAX_IN_FLIGHT {
            link.wait(self.in_flight.pop_front().unwrap_or_default().1)?;
        }
        Ok(self.in_flight.back().copied().unwrap_or_default().1)
    }

    fn recording(
        &mut self,
        uses: Uses,
        record: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.link.clone().recording(
            self,
            uses,
            |queue| queue.submit().map(|_| queue.token.total),
            record,
        )
    }

    /// Opens a pass, unless one is open.
    fn open_pass(&mut self) {
        if self.batch.unproven.is_none() || !matches!(self.batch.runs.last(), Some(Run::Pass(_))) {
            self.pass(self.token.no_result());
        }
    }

    /// The open pass, whose next dispatch writes `written`.
    fn pass(&mut self, written: Place) -> &mut Vec<Launch> {
        let Batch { runs, unproven, .. } = &mut self.batch;
        match (runs.last_mut(), unproven.replace(written)) {
            (Some(Run::Pass(_)), Some(_)) => {}
            (Some(Run::Transfers(transfers)), Some(last)) => {
                transfers.extend(self.token.stamp(&mut self.uniforms, last));
                runs.push(Run::Pass(Vec::new()));
            }
            _ => runs.push(Run::Pass(Vec::new())),
        }
        let Some(Run::Pass(launches)) = runs.last_mut() else { unreachable!("a pass is open") };
        launches
    }

    fn end_pass(&mut self) {
        if let Some(Run::Pass(launches)) = self.batch.runs.last_mut()
            && let Some(last) = self.batch.unproven.take()
        {
            launches.extend(self.token.count(&mut self.uniforms, &last));
        }
    }

    fn transfer(&mut self, transfer: Transfer, written: Place) {
        self.end_pass();
        match (self.batch.runs.last_mut(), self.batch.unproven.replace(written)) {
            (Some(Run::Transfers(transfers)), Some(_)) => transfers.push(transfer),
            _ => self.batch.runs.push(Run::Transfers(vec![transfer])),
        }
    }

    fn count(&mut self, work: u64) -> Result<()> {
        self.batch.len += 1;
        self.unread += 1;
        self.batch.work = self.batch.work.saturating_add(work);
        let is_full = self.batch.len
            >= self.unread.saturating_sub(self.batch.len).clamp(MIN_COMMANDS, MAX_COMMANDS)
            || self.batch.work >= self.max_work
            || self.uniforms.is_full();
        if is_full { self.submit().map(drop) } else { self.link.check() }
    }
}
