//! Records commands, and submits many at a time.

use std::collections::VecDeque;
use std::ops::Range;

use super::binding::{Binder, Dispatch};
use super::pipeline::Pipelines;
use super::platform::{CAN_BLOCK, Submission};
use super::profile::Profile;
use super::token::Token;
use super::{Buffer, Driver, Gpu, Pipeline, lock};
use crate::gpu::injection::{Event, Miscompilation};
use crate::gpu::request::Cursor;
use crate::gpu::{Bindings, Launch, Limits, Shader, Span};
use crate::{Error, Result};

/// A submission is full at this many commands, or at this much of [`Launch::work`].
const MAX_COMMANDS: usize = 256;
const MAX_WORK: u64 = 1 << 33;
/// A caller that queues more submissions than this waits for the oldest.
const MAX_IN_FLIGHT: usize = 8;
/// One that cannot wait is refused after this many commands since its last read.
const MAX_UNREAD: usize = 1 << 20;

/// A place in a buffer.
#[derive(Clone)]
pub(super) struct Place {
    pub buffer: wgpu::Buffer,
    pub offset: u64,
}

pub(super) enum Transfer {
    Copy { source: Place, target: Place, len: u64 },
    Clear(wgpu::Buffer),
}

/// Commands that a driver runs, or drops, together.
enum Run {
    Pass(Vec<Dispatch>),
    Transfers(Vec<Transfer>),
}

/// What is recorded and not yet submitted.
#[derive(Default)]
struct Batch {
    runs: Vec<Run>,
    /// What the last run wrote last, until that run has its proof.
    unproven: Option<Place>,
    len: usize,
    work: u64,
}

/// What one command depends on.
#[derive(Clone, Copy)]
#[cfg_attr(not(target_family = "wasm"), expect(dead_code, reason = "only a browser refuses late"))]
pub(super) struct Uses<'a> {
    pub pipeline: Option<&'a Pipeline>,
    pub buffers: &'a [&'a Buffer],
    /// How many of the first buffers it writes.
    pub writes: usize,
}

pub(super) struct Queue {
    batch: Batch,
    max_work: u64,
    binder: Binder,
    in_flight: VecDeque<Submission>,
    /// The commands since the last read.
    unread: usize,
    pub token: Token,
    profile: Option<Profile>,
}

impl Gpu {
    /// An error unless an operation may start now.
    pub fn check_ready(&self) -> Result<()> {
        if !CAN_BLOCK && lock(&self.queue).unread > MAX_UNREAD {
            return Err(Error::WouldBlock { twin: "wait_async" });
        }
        self.check()
    }

    /// Long work goes in slices, each to a submission of its own.
    pub fn dispatch(&self, pipeline: &Pipeline, launch: Launch) -> Result<()> {
        let Launch { parameters, buffers, workgroups, work } = launch;
        self.inherit_verdicts(&buffers[..pipeline.bindings.writes], buffers);
        let group_work = (work / u64::from(workgroups.max(1))).max(1);
        // Only a dispatch's last slice may be rounded up to whole rows.
        let each = 1 << (self.limits.card.slice_work / group_work).clamp(1, 1 << 30).ilog2();
        let each = if work <= self.limits.card.slice_work { workgroups.max(1) } else { each };
        for first in (0..workgroups).step_by(each as usize) {
            let slice = first..workgroups.min(first + each);
            let work = group_work * slice.len() as u64;
            lock(&self.queue).dispatch(&self.driver, pipeline, buffers, parameters, slice, work)?;
        }
        let event = Event::Dispatch { flavour: self.limits.flavour, is_self_test: self.is_probe };
        if self.driver.is_sabotaged(event) {
            let (shader, bindings) = (Miscompilation, Bindings { writes: 1, reads: 0 });
            let pipeline = self.watched(None).pipeline(&shader, shader.entry(), bindings)?;
            lock(&self.queue).dispatch(&self.driver, &pipeline, &buffers[..1], &[], 0..1, 1)?;
        }
        Ok(())
    }

    pub fn clear(&self, buffer: &Buffer) -> Result<()> {
        let uses = Uses { pipeline: None, buffers: &[buffer], writes: 1 };
        self.driver.recording(&mut lock(&self.queue), uses, |queue| {
            queue.transfer(&self.driver, Transfer::Clear(buffer.raw.clone()), buffer.place(0));
            queue.count(&self.driver, buffer.raw.size())
        })
    }

    /// Copies the bytes of `sources`, one after another, to `targets`, which are as long in all.
    pub fn copy(&self, sources: &[Span], targets: &[Span]) -> Result<()> {
        let buffers: Vec<&Buffer> = targets.iter().chain(sources).map(|span| span.buffer).collect();
        self.inherit_verdicts(&buffers[..targets.len()], &buffers);
        lock(&self.queue).copy(&self.driver, sources, targets)
    }
}

impl Queue {
    pub fn new(
        driver: &Driver,
        pipelines: &Pipelines,
        limits: Limits,
        has_proofs: bool,
    ) -> Result<Self> {
        let queue = Self {
            batch: Batch::default(),
            max_work: MAX_WORK.min(limits.card.slice_work),
            binder: Binder::new(driver),
            in_flight: VecDeque::new(),
            unread: 0,
            token: Token::new(driver, pipelines, has_proofs)?,
            profile: None,
        };
        driver.check().map(|()| queue)
    }

    fn dispatch(
        &mut self,
        driver: &Driver,
        pipeline: &Pipeline,
        buffers: &[&Buffer],
        parameters: &[u32],
        workgroups: Range<u32>,
        work: u64,
    ) -> Result<()> {
        driver.check()?;
        let uses = Uses { pipeline: Some(pipeline), buffers, writes: pipeline.bindings.writes };
        driver.recording(self, uses, |queue| {
            let raw = buffers.iter().map(|buffer| buffer.raw.clone()).collect();
            let dispatch = queue.binder.bind(driver, pipeline, raw, parameters, workgroups);
            queue.pass(buffers[0].place(0)).push(dispatch);
            queue.count(driver, work)
        })
    }

    pub fn copy(&mut self, driver: &Driver, sources: &[Span], targets: &[Span]) -> Result<()> {
        let mut targets = Cursor::new(targets);
        for &Span { buffer: source, mut offset, len } in sources {
            for Span { buffer, offset: target_offset, len } in targets.take(len) {
                let (uses, target) = (
                    Uses { pipeline: None, buffers: &[buffer, source], writes: 1 },
                    buffer.place(target_offset),
                );
                let copy =
                    Transfer::Copy { source: source.place(offset), target: target.clone(), len };
                driver.recording(self, uses, |queue| {
                    queue.transfer(driver, copy, target);
                    queue.count(driver, len)
                })?;
                offset += len;
            }
        }
        driver.check()
    }

    /// Submits a copy of `sources` to a readback buffer, and of the token to that buffer's start. Returns the
    /// value that the token must have there, which no earlier read has left.
    pub fn read(&mut self, driver: &Driver, sources: &[Span], target: Span) -> Result<u32> {
        if self.token.is_unchanged() {
            self.open_pass();
        }
        self.copy(driver, sources, &[target])?;
        let header = target.buffer.place(0);
        self.transfer(driver, self.token.copy_to(header.clone()), header);
        // The token's own arrival is the proof of this run.
        (self.batch.unproven, self.unread) = (None, 0);
        Ok(self.token.read().wrapping_sub(driver.refused_serials()))
    }

    /// Gives the next submission a pass that depends on `written`. Its parameters travel behind the queue's
    /// earlier writes, and so prove them.
    pub fn prove_writes(&mut self, written: Place) {
        self.pass(written);
    }

    /// Opens a pass, unless one is open.
    fn open_pass(&mut self) {
        if self.batch.unproven.is_none() || !matches!(self.batch.runs.last(), Some(Run::Pass(_))) {
            self.pass(self.token.no_result());
        }
    }

    /// Submits what is recorded, and forgets every buffer, so that idle ones can be destroyed.
    pub fn release_buffers(&mut self, driver: &Driver) -> Result<Submission> {
        let submission = self.submit(driver)?;
        self.binder.forget_buffers();
        Ok(submission)
    }

    /// Submits what is recorded, and times later dispatches with `profile`.
    pub fn replace_profile(
        &mut self,
        driver: &Driver,
        profile: Option<Profile>,
    ) -> Result<Option<Profile>> {
        self.submit(driver)?;
        Ok(std::mem::replace(&mut self.profile, profile))
    }

    /// Submits what is recorded, and returns the latest submission.
    pub fn submit(&mut self, driver: &Driver) -> Result<Submission> {
        if self.batch.unproven.is_some() && self.token.is_on() {
            self.open_pass();
            self.end_pass(driver);
        }
        let runs = std::mem::take(&mut self.batch).runs;
        driver.check()?;
        if !runs.is_empty() {
            self.binder.flush(driver);
            let mut encoder = driver.device.create_command_encoder(&Default::default());
            runs.into_iter().for_each(|run| self.encode(driver, &mut encoder, run));
            if driver.is_sabotaged(Event::Submission) {
                driver.destroy();
            }
            self.in_flight.push_back(driver.submit(encoder.finish())?);
        }
        if self.in_flight.len() > MAX_IN_FLIGHT {
            driver.wait(self.in_flight.pop_front().unwrap_or_default())?;
        }
        Ok(self.in_flight.back().copied().unwrap_or_default())
    }

    /// The open pass, whose next dispatch writes `written`.
    fn pass(&mut self, written: Place) -> &mut Vec<Dispatch> {
        let Batch { runs, unproven, .. } = &mut self.batch;
        match (runs.last_mut(), unproven.replace(written)) {
            (Some(Run::Pass(_)), Some(_)) => {}
            (Some(Run::Transfers(transfers)), Some(last)) => {
                transfers.extend(self.token.stamp(&mut self.binder, last));
                runs.push(Run::Pass(Vec::new()));
            }
            _ => runs.push(Run::Pass(Vec::new())),
        }
        let Some(Run::Pass(dispatches)) = runs.last_mut() else { unreachable!("a pass is open") };
        dispatches
    }

    fn end_pass(&mut self, driver: &Driver) {
        if let Some(Run::Pass(dispatches)) = self.batch.runs.last_mut()
            && let Some(last) = self.batch.unproven.take()
        {
            dispatches.extend(self.token.count(driver, &mut self.binder, last.buffer));
        }
    }

    fn transfer(&mut self, driver: &Driver, transfer: Transfer, written: Place) {
        self.end_pass(driver);
        match (self.batch.runs.last_mut(), self.batch.unproven.replace(written)) {
            (Some(Run::Transfers(transfers)), Some(_)) => transfers.push(transfer),
            _ => self.batch.runs.push(Run::Transfers(vec![transfer])),
        }
    }

    fn count(&mut self, driver: &Driver, work: u64) -> Result<()> {
        self.batch.len += 1;
        self.unread += 1;
        self.batch.work = self.batch.work.saturating_add(work);
        let is_full = self.batch.len >= MAX_COMMANDS
            || self.batch.work >= self.max_work
            || self.binder.is_full();
        if is_full { self.submit(driver).map(drop) } else { driver.check() }
    }

    fn encode(&mut self, driver: &Driver, encoder: &mut wgpu::CommandEncoder, run: Run) {
        match run {
            Run::Transfers(_) if driver.is_sabotaged(Event::Transfer) => {}
            Run::Transfers(transfers) => {
                transfers.into_iter().for_each(|transfer| transfer.encode(encoder))
            }
            Run::Pass(mut dispatches) => {
                if driver.is_sabotaged(Event::Pass) {
                    dispatches.truncate(dispatches.len() / 2);
                }
                // Only a whole compute pass can be timed.
                if let Some(profile) = &mut self.profile {
                    for dispatch in dispatches
                        .drain(..dispatches.len().saturating_sub(self.token.is_on().into()))
                    {
                        let timestamp_writes = profile.next(&dispatch.pipeline.label);
                        let descriptor =
                            wgpu::ComputePassDescriptor { label: None, timestamp_writes };
                        dispatch.encode(&mut encoder.begin_compute_pass(&descriptor));
                    }
                }
                let mut pass = encoder.begin_compute_pass(&Default::default());
                dispatches.iter().for_each(|dispatch| dispatch.encode(&mut pass));
            }
        }
    }
}

impl Transfer {
    pub fn encode(self, encoder: &mut wgpu::CommandEncoder) {
        match self {
            Self::Clear(buffer) => encoder.clear_buffer(&buffer, 0, None),
            Self::Copy { source, target, len } => {
                encoder.copy_buffer_to_buffer(
                    &source.buffer,
                    source.offset,
                    &target.buffer,
                    target.offset,
                    len,
                );
            }
        }
    }
}
