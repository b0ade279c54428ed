//! Each of a driver's calls, in wgpu's terms.

use std::sync::Mutex;

use wgpu::BufferUsages;

use super::bindings::{Bindings, Pipeline};
use super::connection::Connection;
use super::mapping::Request;
use crate::driver::{
    Driver, Fence, Handle, Later, Launch, MAX_TIMED_DISPATCHES, Mapping, Place, Role, Run,
    Transfer, Usage,
};
use crate::kernel::Layout;
use crate::{Checks, Error, Result, lock};

pub(super) struct Wgpu {
    connection: Connection,
    bindings: Mutex<Bindings>,
    profile: Mutex<Option<Profile>>,
}

struct Profile {
    timestamps: wgpu::QuerySet,
    labels: Vec<String>,
}

impl Profile {
    /// Where the compute pass of one more dispatch writes its start and end.
    fn next(&mut self, launch: &Launch) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let index = Some(self.labels.len() as u32)
            .filter(|&index| index < MAX_TIMED_DISPATCHES && launch.role != Role::Bookkeeping)?;
        self.labels.push(launch.pipeline.label.clone());
        Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.timestamps,
            beginning_of_pass_write_index: Some(2 * index),
            end_of_pass_write_index: Some(2 * index + 1),
        })
    }
}

impl Wgpu {
    pub fn boxed(connection: Connection) -> Box<dyn Driver> {
        Box::new(Self { connection, bindings: Mutex::default(), profile: Mutex::default() })
    }

    fn buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.connection.own_handle().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    fn encode_pass(&self, encoder: &mut wgpu::CommandEncoder, launches: Vec<Launch>) {
        let (device, mut bindings) = (&self.connection.device, lock(&self.bindings));
        // Only a whole compute pass can be timed.
        if let Some(profile) = &mut *lock(&self.profile) {
            return launches.into_iter().for_each(|launch| {
                let descriptor = wgpu::ComputePassDescriptor {
                    label: None,
                    timestamp_writes: profile.next(&launch),
                };
                bindings.encode(device, &mut encoder.begin_compute_pass(&descriptor), launch);
            });
        }
        let mut pass = encoder.begin_compute_pass(&Default::default());
        launches.into_iter().for_each(|launch| bindings.encode(device, &mut pass, launch));
    }
}

impl Driver for Wgpu {
    fn check(&self) -> Result<()> {
        self.connection.check()
    }

    fn lose(&self, reason: &str) -> Error {
        self.connection.lose(reason)
    }

    fn destroy(&self) {
        self.connection.destroy();
    }

    fn reopened(&self) -> Box<dyn Driver> {
        let Connection { device, queue, .. } = self.connection.clone();
        Self::boxed(Connection::new(device, queue).watching())
    }

    fn catching(&self, calls: &mut dyn FnMut()) -> Later<'static, Option<String>> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory]
            .map(|filter| self.connection.device.push_error_scope(filter));
        calls();
        let answers: Vec<_> = scopes.into_iter().rev().map(|scope| scope.pop()).collect();
        Box::pin(async {
            for answer in answers {
                if let Some(error) = answer.await {
                    return Some(error.to_string());
                }
            }
            None
        })
    }

    fn create_buffer(&self, usage: Usage, bytes: u64) -> Handle {
        let copies = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let usages = match usage {
            Usage::Storage => BufferUsages::STORAGE | copies,
            Usage::Grid => BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::INDIRECT,
            Usage::Parameters => BufferUsages::UNIFORM | copies,
            Usage::Upload => BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
            Usage::Readback => BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        };
        Handle::new(self.buffer(bytes, usages))
    }

    fn destroy_buffers(&self, buffers: Vec<Handle>) {
        lock(&self.bindings).forget_buffers();
        buffers.iter().map(Handle::get).for_each(wgpu::Buffer::destroy);
    }

    #[expect(unsafe_code, reason = "wgpu's checks cost a kernel with loops threefold")]
    fn create_module(&self, text: &str, module: Option<naga::Module>, checks: Checks) -> Handle {
        // A browser needs the text, and so does an error that shows a line.
        let source = match module.filter(|_| !cfg!(target_family = "wasm") && !checks.is_safe) {
            Some(module) => wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(module)),
            None => wgpu::ShaderSource::Wgsl(text.into()),
        };
        let (device, descriptor) =
            (&self.connection.device, wgpu::ShaderModuleDescriptor { label: None, source });
        if checks.is_safe {
            return Handle::new(device.create_shader_module(descriptor));
        }
        // SAFETY: only `Checks::none` is not safe, and its caller vouches for the indices, loops and divisions.
        Handle::new(unsafe {
            device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked())
        })
    }

    fn create_pipeline(
        &self,
        module: &Handle,
        entry: &str,
        layout: &Layout,
        checks: Checks,
    ) -> Handle {
        let device = &self.connection.device;
        let layout = lock(&self.bindings).layout(device, layout);
        let layouts = wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        };
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: Some(&device.create_pipeline_layout(&layouts)),
            module: module.get(),
            entry_point: Some(entry),
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: checks.is_safe,
                ..Default::default()
            },
            cache: None,
        });
        Handle::new(Pipeline { raw: pipeline, layout })
    }

    fn write(&self, target: &Place, bytes: &[u8]) {
        self.connection.queue.write_buffer(target.buffer.get(), target.offset, bytes);
    }

    fn submit(&self, runs: Vec<Run>) -> Option<Fence> {
        let mut encoder = self.connection.device.create_command_encoder(&Default::default());
        for run in runs {
            match run {
                Run::Pass(launches) => self.encode_pass(&mut encoder, launches),
                Run::Transfers(transfers) => {
                    transfers.into_iter().for_each(|transfer| match transfer {
                        Transfer::Clear(target) => encoder.clear_buffer(
                            target.buffer.get(),
                            target.offset,
                            Some(target.len),
                        ),
                        Transfer::Copy { source, target } => encoder.copy_buffer_to_buffer(
                            source.buffer.get(),
                            source.offset,
                            target.buffer.get(),
                            target.offset,
                            target.len,
                        ),
                    })
                }
            }
        }
        self.connection.submit(encoder.finish())
    }

    fn wait(&self, fence: Fence) -> Result<()> {
        self.connection.wait(fence)
    }

    fn map(&self, buffer: &Handle, usage: Usage, fence: Fence) -> Box<dyn Mapping> {
        let mode = if usage == Usage::Upload { wgpu::MapMode::Write } else { wgpu::MapMode::Read };
        Box::new(Request::new(&self.connection, buffer.get(), mode, fence))
    }

    fn start_profile(&self) {
        let device = &self.connection.device;
        let descriptor = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2 * MAX_TIMED_DISPATCHES,
        };
        *lock(&self.profile) =
            (device.features().contains(wgpu::Features::TIMESTAMP_QUERY)).then(|| Profile {
                timestamps: device.create_query_set(&descriptor),
                labels: Vec::new(),
            });
    }

    fn end_profile(&self, target: &Handle) -> (Vec<String>, f64) {
        let profile = lock(&self.profile).take().filter(|profile| !profile.labels.is_empty());
        let Some(Profile { timestamps, labels }) = profile else { return Default::default() };
        let count = 2 * labels.len() as u32;
        let resolved = self.buffer(
            (count * wgpu::QUERY_SIZE).into(),
            BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
        );
        let mut encoder = self.connection.device.create_command_encoder(&Default::default());
        encoder.resolve_query_set(&timestamps, 0..count, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, target.get(), 0, resolved.size());
        self.connection.submit(encoder.finish());
        (labels, f64::from(self.connection.queue.get_timestamp_period()) * 1e-9)
    }

    #[cfg(feature = "wgpu-interop")]
    fn handles(&self) -> (&wgpu::Device, &wgpu::Queue) {
        (&self.connection.device, &self.connection.queue)
    }
}
