//! Bind groups, and the uniform buffer from which every dispatch takes its parameters.

use std::collections::HashMap;
use std::num::NonZero;
use std::ops::Range;

use gpu_field_templates::kernel::{MAX_PARAMETER_WORDS, ROW_WORKGROUPS, SLICE_BINDING};

use super::queue::Place;
use super::{Driver, Pipeline};
use crate::gpu::injection::Event;

/// A submission is full at this many bytes of parameters.
const MAX_PARAMETER_BYTES: usize = 64 << 10;
/// What each dispatch binds of them, from an offset with the strictest alignment of any adapter.
pub(super) const WINDOW_BYTES: usize = 4 * MAX_PARAMETER_WORDS;
const ALIGNMENT: usize = 256;
/// Nothing is written this far, so it serves as the first workgroup of every first slice. The dispatch
/// that fills a submission can bring its own first workgroup and four serial numbers.
const ZERO_OFFSET: usize = MAX_PARAMETER_BYTES + 2 * WINDOW_BYTES + 5 * ALIGNMENT;
const MAX_BIND_GROUPS: usize = 4096;

pub(super) struct Dispatch {
    pub pipeline: Pipeline,
    bind_group: wgpu::BindGroup,
    /// Of the parameters, and of the first workgroup.
    offsets: [u32; 2],
    workgroups: u32,
}

impl Dispatch {
    pub fn encode(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline.raw);
        pass.set_bind_group(0, &self.bind_group, &self.offsets);
        pass.dispatch_workgroups(
            ROW_WORKGROUPS.min(self.workgroups),
            self.workgroups.div_ceil(ROW_WORKGROUPS),
            1,
        );
    }
}

#[derive(PartialEq, Eq, Hash)]
struct BindGroupKey {
    layout: wgpu::BindGroupLayout,
    buffers: Vec<wgpu::Buffer>,
}

pub(super) struct Binder {
    /// Those of the dispatches that are not yet submitted.
    parameters: Vec<u8>,
    uniform: wgpu::Buffer,
    bind_groups: HashMap<BindGroupKey, wgpu::BindGroup>,
}

impl Binder {
    pub fn new(driver: &Driver) -> Self {
        let uniform = driver.buffer(
            (ZERO_OFFSET + ALIGNMENT) as u64,
            wgpu::BufferUsages::UNIFORM
                | wgpu::BufferUsages::COPY_SRC
                | wgpu::BufferUsages::COPY_DST,
        );
        Self { parameters: Vec::new(), uniform, bind_groups: HashMap::new() }
    }

    pub fn is_full(&self) -> bool {
        self.parameters.len() >= MAX_PARAMETER_BYTES
    }

    /// Sends the parameters ahead of the next submission.
    pub fn flush(&mut self, driver: &Driver) {
        if !self.parameters.is_empty() && !driver.is_sabotaged(Event::Parameters) {
            driver.queue.write_buffer(&self.uniform, 0, &self.parameters);
        }
        self.parameters.clear();
    }

    /// Where the next submission can copy this word from.
    pub fn place(&mut self, word: u32) -> Place {
        Place { offset: self.push(&[word]).into(), buffer: self.uniform.clone() }
    }

    pub fn forget_buffers(&mut self) {
        self.bind_groups.clear();
    }

    pub fn bind(
        &mut self,
        driver: &Driver,
        pipeline: &Pipeline,
        buffers: Vec<wgpu::Buffer>,
        parameters: &[u32],
        workgroups: Range<u32>,
    ) -> Dispatch {
        let first =
            if workgroups.start == 0 { ZERO_OFFSET as u32 } else { self.push(&[workgroups.start]) };
        Dispatch {
            pipeline: pipeline.clone(),
            offsets: [self.push(parameters), first],
            bind_group: self
                .bind_group(driver, BindGroupKey { layout: pipeline.layout.clone(), buffers }),
            workgroups: workgroups.len() as u32,
        }
    }

    /// Returns their offset.
    fn push(&mut self, words: &[u32]) -> u32 {
        let offset = if words.is_empty() { 0 } else { self.parameters.len() };
        self.parameters.extend_from_slice(bytemuck::cast_slice(words));
        self.parameters.resize(self.parameters.len().next_multiple_of(ALIGNMENT), 0);
        offset as u32
    }

    fn bind_group(&mut self, driver: &Driver, key: BindGroupKey) -> wgpu::BindGroup {
        if self.bind_groups.len() >= MAX_BIND_GROUPS {
            self.bind_groups.clear();
        }
        let window = |bytes: usize| {
            let size = NonZero::new(bytes as u64);
            wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer: &self.uniform,
                offset: 0,
                size,
            })
        };
        let create = |BindGroupKey { layout, buffers }: &BindGroupKey| {
            let storage = buffers.iter().map(wgpu::Buffer::as_entire_binding).zip(1..);
            let entries: Vec<_> = storage
                .chain([(window(WINDOW_BYTES), 0), (window(ALIGNMENT), SLICE_BINDING)])
                .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
                .collect();
            driver.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &entries,
            })
        };
        self.bind_groups.entry(key).or_insert_with_key(create).clone()
    }
}
