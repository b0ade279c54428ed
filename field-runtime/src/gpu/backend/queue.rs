//! Records commands, and submits many at a time.

use std::collections::VecDeque;
use std::ops::Range;

use gpu_field_templates::kernel::{MAIN, TOKEN};
use wgpu::BufferUsages;

use super::binding::{Binder, Dispatch};
use super::pipeline::{self, Pipelines};
use super::platform::{CAN_BLOCK, Submission};
use super::profile::Profile;
use super::{Buffer, Driver, Gpu, Pipeline, lock};
use crate::gpu::injection::Event;
use crate::gpu::request::Cursor;
use crate::gpu::{Bindings, Launch, Limits, Span};
use crate::{Error, Result};

/// A submission is full at this many commands, or at this much of [`Launch::work`].
const MAX_COMMANDS: usize = 256;
const MAX_WORK: u64 = 1 << 33;
/// A caller that queues more submissions than this waits for the oldest.
const MAX_IN_FLIGHT: usize = 8;
/// One that cannot wait is refused after this many since its last read.
const MAX_UNREAD: usize = 4096;

pub(super) const TOKEN_BYTES: u64 = 4;

enum Command {
    /// Dispatches in one compute pass, and the buffer that the last of them writes.
    Pass {
        dispatches: Vec<Dispatch>,
        last_written: wgpu::Buffer,
    },
    Copy {
        source: wgpu::Buffer,
        source_offset: u64,
        target: wgpu::Buffer,
        target_offset: u64,
        len: u64,
    },
    Clear(wgpu::Buffer),
}

/// What is recorded and not yet submitted.
#[derive(Default)]
struct Batch {
    commands: Vec<Command>,
    len: usize,
    work: u64,
}

pub(super) struct Queue {
    batch: Batch,
    max_work: u64,
    binder: Binder,
    in_flight: VecDeque<Submission>,
    /// The submissions since the last read.
    unread: usize,
    /// Counts the compute passes that ran to their end.
    token: wgpu::Buffer,
    token_pipeline: Pipeline,
    /// What the token's kernel binds in a pass that has no result.
    no_result: wgpu::Buffer,
    counts_passes: bool,
    /// The compute passes that were recorded, modulo 2^32.
    passes: u32,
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
            let (work, raw) =
                (group_work * slice.len() as u64, buffers.iter().map(|buffer| buffer.raw.clone()));
            lock(&self.queue).dispatch(
                &self.driver,
                pipeline,
                raw.collect(),
                parameters,
                slice,
                work,
            )?;
        }
        if self.driver.is_sabotaged(Event::Dispatch {
            flavour: self.limits.flavour,
            is_self_test: self.is_probe,
        }) {
            // The token's kernel adds one to a buffer's first word.
            let mut queue = lock(&self.queue);
            let (pipeline, token) = (queue.token_pipeline.clone(), queue.token.clone());
            queue.dispatch(
                &self.driver,
                &pipeline,
                vec![buffers[0].raw.clone(), token],
                &[],
                0..1,
                1,
            )?;
        }
        Ok(())
    }

    pub fn clear(&self, buffer: &Buffer) -> Result<()> {
        let mut queue = lock(&self.queue);
        queue.record(Command::Clear(buffer.raw.clone()));
        queue.count(&self.driver, buffer.raw.size())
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
        counts_passes: bool,
    ) -> Result<Self> {
        let (module, bindings) =
            (pipeline::parse(driver, TOKEN)?, Bindings { writes: 2, reads: 0 });
        let queue = Self {
            batch: Batch::default(),
            max_work: MAX_WORK.min(limits.card.slice_work),
            binder: Binder::new(driver),
            in_flight: VecDeque::new(),
            unread: 0,
            token: driver.buffer(TOKEN_BYTES, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            no_result: driver.buffer(TOKEN_BYTES, BufferUsages::STORAGE),
            token_pipeline: pipelines.compile(driver, &module, MAIN, "Token", bindings)?,
            counts_passes,
            passes: 0,
            profile: None,
        };
        driver.check().map(|()| queue)
    }

    fn dispatch(
        &mut self,
        driver: &Driver,
        pipeline: &Pipeline,
        buffers: Vec<wgpu::Buffer>,
        parameters: &[u32],
        workgroups: Range<u32>,
        work: u64,
    ) -> Result<()> {
        driver.check()?;
        let written = buffers[0].clone();
        let dispatch = self.binder.bind(driver, pipeline, buffers, parameters, workgroups);
        if let Some(Command::Pass { dispatches, last_written }) = self.batch.commands.last_mut() {
            dispatches.push(dispatch);
            *last_written = written;
        } else {
            self.record(Command::Pass { dispatches: vec![dispatch], last_written: written });
        }
        self.count(driver, work)
    }

    pub fn copy(&mut self, driver: &Driver, sources: &[Span], targets: &[Span]) -> Result<()> {
        let mut targets = Cursor::new(targets);
        for source in sources {
            let mut source_offset = source.offset;
            for Span { buffer, offset: target_offset, len } in targets.take(source.len) {
                let (source, target) = (source.buffer.raw.clone(), buffer.raw.clone());
                self.record(Command::Copy { source, source_offset, target, target_offset, len });
                source_offset += len;
                self.count(driver, len)?;
            }
        }
        driver.check()
    }

    /// Copies the token to an offset in `target`, and returns the value that it must have there.
    pub fn copy_token(&mut self, target: &Buffer, target_offset: u64) -> u32 {
        let (source, target) = (self.token.clone(), target.raw.clone());
        self.record(Command::Copy {
            source,
            source_offset: 0,
            target,
            target_offset,
            len: TOKEN_BYTES,
        });
        self.unread = 0;
        self.passes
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
        let commands = std::mem::take(&mut self.batch).commands;
        driver.check()?;
        if !commands.is_empty() {
            self.binder.flush(driver);
            let mut encoder = driver.device.create_command_encoder(&Default::default());
            commands.into_iter().for_each(|command| self.encode(driver, &mut encoder, command));
            if driver.is_sabotaged(Event::Submission) {
                driver.destroy();
            }
            self.unread += 1;
            self.in_flight.push_back(driver.submit(encoder.finish())?);
        }
        if self.in_flight.len() > MAX_IN_FLIGHT {
            driver.wait(self.in_flight.pop_front().unwrap_or_default())?;
        }
        Ok(self.in_flight.back().copied().unwrap_or_default())
    }

    fn record(&mut self, command: Command) {
        if matches!(command, Command::Pass { .. }) {
            self.passes = self.passes.wrapping_add(self.counts_passes.into());
        } else if !CAN_BLOCK && self.batch.commands.is_empty() {
            // A browser drops a whole submission over one bad buffer, and may say so only after the
            // next read. With a pass in each, that read finds the count short.
            self.record(Command::Pass {
                dispatches: Vec::new(),
                last_written: self.no_result.clone(),
            });
        }
        self.batch.commands.push(command);
    }

    fn count(&mut self, driver: &Driver, work: u64) -> Result<()> {
        self.batch.len += 1;
        self.batch.work = self.batch.work.saturating_add(work);
        let is_full = self.batch.len >= MAX_COMMANDS
            || self.batch.work >= self.max_work
            || self.binder.is_full();
        if is_full { self.submit(driver).map(drop) } else { driver.check() }
    }

    fn encode(&mut self, driver: &Driver, encoder: &mut wgpu::CommandEncoder, command: Command) {
        match command {
            Command::Clear(buffer) => encoder.clear_buffer(&buffer, 0, None),
            Command::Copy { source, source_offset, target, target_offset, len } => {
                encoder.copy_buffer_to_buffer(&source, source_offset, &target, target_offset, len);
            }
            Command::Pass { mut dispatches, last_written } => {
                // Binding the last result makes the token's dispatch wait for it.
                let buffers = vec![self.token.clone(), last_written];
                let mut token = self
                    .counts_passes
                    .then(|| self.binder.bind(driver, &self.token_pipeline, buffers, &[], 0..1));
                if driver.is_sabotaged(Event::Pass) {
                    dispatches.truncate(dispatches.len() / 2);
                    token = None;
                }
                // Only a whole compute pass can be timed.
                if let Some(profile) = &mut self.profile {
                    for dispatch in dispatches.drain(..) {
                        let timestamp_writes = profile.next(&dispatch.pipeline.label);
                        dispatch.encode(&mut encoder.begin_compute_pass(
                            &wgpu::ComputePassDescriptor { label: None, timestamp_writes },
                        ));
                    }
                }
                let mut pass = encoder.begin_compute_pass(&Default::default());
                dispatches.iter().chain(&token).for_each(|dispatch| dispatch.encode(&mut pass));
            }
        }
    }
}
