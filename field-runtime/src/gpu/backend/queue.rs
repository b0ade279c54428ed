//! Records commands, and submits many at a time.

use std::collections::{HashMap, VecDeque};
use std::num::NonZero;

use gpu_field_templates::kernel::{MAIN, MAX_PARAMETER_WORDS, ROW_WORKGROUPS, TOKEN};
use wgpu::BufferUsages;

use super::pipeline;
use super::platform::Submission;
use super::profile::Profile;
use super::{Buffer, Driver, Gpu, Pipeline, lock};
use crate::Result;
use crate::gpu::request::Cursor;
use crate::gpu::{Bindings, Launch, Span};

/// A submission is full at this many commands, or at this much of [`Launch::work`].
const MAX_COMMANDS: usize = 256;
const MAX_WORK: u64 = 1 << 33;
/// It is also full at this many bytes of parameters.
const MAX_PARAMETER_BYTES: usize = 64 << 10;
/// What each dispatch binds of them, from an offset with the strictest alignment of any adapter.
const PARAMETER_WINDOW_BYTES: usize = 4 * MAX_PARAMETER_WORDS;
const PARAMETER_ALIGNMENT: usize = 256;
/// A caller that queues more submissions than this waits for the oldest.
const MAX_IN_FLIGHT: usize = 8;
const MAX_BIND_GROUPS: usize = 4096;

pub(super) const TOKEN_BYTES: u64 = 4;

struct Dispatch {
    pipeline: Pipeline,
    bind_group: wgpu::BindGroup,
    parameter_offset: u32,
    workgroups: u32,
}

impl Dispatch {
    fn encode(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline.raw);
        pass.set_bind_group(0, &self.bind_group, &[self.parameter_offset]);
        pass.dispatch_workgroups(
            ROW_WORKGROUPS.min(self.workgroups),
            self.workgroups.div_ceil(ROW_WORKGROUPS),
            1,
        );
    }
}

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

#[derive(PartialEq, Eq, Hash)]
struct BindGroupKey {
    layout: wgpu::BindGroupLayout,
    buffers: Vec<wgpu::Buffer>,
}

/// What is recorded and not yet submitted.
#[derive(Default)]
struct Batch {
    commands: Vec<Command>,
    parameters: Vec<u8>,
    len: usize,
    work: u64,
}

pub(super) struct Queue {
    batch: Batch,
    parameters: wgpu::Buffer,
    bind_groups: HashMap<BindGroupKey, wgpu::BindGroup>,
    in_flight: VecDeque<Submission>,
    /// Counts the compute passes that ran to their end.
    token: wgpu::Buffer,
    token_pipeline: Pipeline,
    /// The compute passes that were recorded, modulo 2^32.
    passes: u32,
    profile: Option<Profile>,
}

impl Gpu {
    pub fn dispatch(&self, pipeline: &Pipeline, launch: Launch) -> Result<()> {
        self.inherit_verdicts(&launch.buffers[..pipeline.bindings.writes], launch.buffers);
        lock(&self.queue).dispatch(&self.driver, pipeline, launch)
    }

    pub fn clear(&self, buffer: &Buffer) -> Result<()> {
        let mut queue = lock(&self.queue);
        queue.batch.commands.push(Command::Clear(buffer.raw.clone()));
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
    pub fn new(driver: &Driver, pipelines: &pipeline::Cache) -> Result<Self> {
        let buffer = |size, usage| {
            driver.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size,
                usage,
                mapped_at_creation: false,
            })
        };
        let module = pipeline::parse(driver, TOKEN.into())?;
        let queue = Self {
            batch: Batch::default(),
            parameters: buffer(
                (MAX_PARAMETER_BYTES + PARAMETER_WINDOW_BYTES) as u64,
                BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            ),
            bind_groups: HashMap::new(),
            in_flight: VecDeque::new(),
            token: buffer(TOKEN_BYTES, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            token_pipeline: pipelines.compile(
                driver,
                &module,
                MAIN,
                "Token",
                Bindings { writes: 2, reads: 0 },
            )?,
            passes: 0,
            profile: None,
        };
        driver.fault.check().map(|()| queue)
    }

    fn dispatch(&mut self, driver: &Driver, pipeline: &Pipeline, launch: Launch) -> Result<()> {
        let buffers: Vec<wgpu::Buffer> =
            launch.buffers.iter().map(|buffer| buffer.raw.clone()).collect();
        let written = buffers[0].clone();
        let offset = self.batch.parameters.len();
        let dispatch = Dispatch {
            parameter_offset: offset as u32,
            workgroups: launch.workgroups,
            ..self.bind(driver, pipeline, buffers)
        };
        let parameters = &mut self.batch.parameters;
        parameters.extend_from_slice(bytemuck::cast_slice(launch.parameters));
        parameters.resize(parameters.len().next_multiple_of(PARAMETER_ALIGNMENT), 0);
        if let Some(Command::Pass { dispatches, last_written }) = self.batch.commands.last_mut() {
            dispatches.push(dispatch);
            *last_written = written;
        } else {
            self.batch
                .commands
                .push(Command::Pass { dispatches: vec![dispatch], last_written: written });
            self.passes = self.passes.wrapping_add(1);
        }
        self.count(driver, launch.work)
    }

    pub fn copy(&mut self, driver: &Driver, sources: &[Span], targets: &[Span]) -> Result<()> {
        let mut targets = Cursor::new(targets);
        for source in sources {
            let mut source_offset = source.offset;
            for Span { buffer, offset: target_offset, len } in targets.take(source.len) {
                let (source, target) = (source.buffer.raw.clone(), buffer.raw.clone());
                self.batch.commands.push(Command::Copy {
                    source,
                    source_offset,
                    target,
                    target_offset,
                    len,
                });
                source_offset += len;
                self.count(driver, len)?;
            }
        }
        driver.fault.check()
    }

    /// Copies the token to an offset in `target`, and returns the value that it must have there.
    pub fn copy_token(&mut self, target: &Buffer, target_offset: u64) -> u32 {
        let (source, target) = (self.token.clone(), target.raw.clone());
        self.batch.commands.push(Command::Copy {
            source,
            source_offset: 0,
            target,
            target_offset,
            len: TOKEN_BYTES,
        });
        self.passes
    }

    /// Submits what is recorded, and forgets every buffer, so that idle ones can be destroyed.
    pub fn release_buffers(&mut self, driver: &Driver) -> Result<Submission> {
        let submission = self.submit(driver)?;
        self.bind_groups.clear();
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
        let Batch { commands, parameters, .. } = std::mem::take(&mut self.batch);
        driver.fault.check()?;
        if !commands.is_empty() {
            if !parameters.is_empty() {
                driver.queue.write_buffer(&self.parameters, 0, &parameters);
            }
            let mut encoder = driver.device.create_command_encoder(&Default::default());
            commands.into_iter().for_each(|command| self.encode(driver, &mut encoder, command));
            self.in_flight.push_back(driver.submit(encoder.finish())?);
        }
        if self.in_flight.len() > MAX_IN_FLIGHT {
            driver.wait(self.in_flight.pop_front().unwrap_or_default())?;
        }
        Ok(self.in_flight.back().copied().unwrap_or_default())
    }

    fn count(&mut self, driver: &Driver, work: u64) -> Result<()> {
        self.batch.len += 1;
        self.batch.work += work;
        let is_full = self.batch.len >= MAX_COMMANDS
            || self.batch.work >= MAX_WORK
            || self.batch.parameters.len() >= MAX_PARAMETER_BYTES;
        if is_full { self.submit(driver).map(drop) } else { driver.fault.check() }
    }

    fn encode(&mut self, driver: &Driver, encoder: &mut wgpu::CommandEncoder, command: Command) {
        match command {
            Command::Clear(buffer) => encoder.clear_buffer(&buffer, 0, None),
            Command::Copy { source, source_offset, target, target_offset, len } => {
                encoder.copy_buffer_to_buffer(&source, source_offset, &target, target_offset, len);
            }
            Command::Pass { mut dispatches, last_written } => {
                // Binding the last result makes the token's dispatch wait for it.
                let token = self.bind(
                    driver,
                    &self.token_pipeline.clone(),
                    vec![self.token.clone(), last_written],
                );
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
                dispatches.iter().chain([&token]).for_each(|dispatch| dispatch.encode(&mut pass));
            }
        }
    }

    /// A dispatch of one workgroup on these buffers.
    fn bind(
        &mut self,
        driver: &Driver,
        pipeline: &Pipeline,
        buffers: Vec<wgpu::Buffer>,
    ) -> Dispatch {
        if self.bind_groups.len() >= MAX_BIND_GROUPS {
            self.bind_groups.clear();
        }
        let key = BindGroupKey { layout: pipeline.layout.clone(), buffers };
        let bind_group =
            self.bind_groups.entry(key).or_insert_with_key(|BindGroupKey { layout, buffers }| {
                let window = wgpu::BufferBinding {
                    buffer: &self.parameters,
                    offset: 0,
                    size: NonZero::new(PARAMETER_WINDOW_BYTES as u64),
                };
                let resources = [wgpu::BindingResource::Buffer(window)]
                    .into_iter()
                    .chain(buffers.iter().map(wgpu::Buffer::as_entire_binding));
                let entries: Vec<_> = resources
                    .zip(0..)
                    .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
                    .collect();
                driver.device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: None,
                    layout,
                    entries: &entries,
                })
            });
        Dispatch {
            pipeline: pipeline.clone(),
            bind_group: bind_group.clone(),
            parameter_offset: 0,
            workgroups: 1,
        }
    }
}
