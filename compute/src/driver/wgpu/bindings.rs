//! Bind groups and their layouts, each made once.

use std::num::NonZero;

use wgpu::BufferBindingType::{Storage, Uniform};

use crate::driver::{Launch, Place, Workgroups};
use crate::kernel::{Layout, ROW_WORKGROUPS};
use crate::{FastMap, SLICE_BINDING};

const MAX_GROUPS: usize = 4096;

pub(super) struct Pipeline {
    pub raw: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
}

#[derive(Default)]
pub(super) struct Bindings {
    layouts: FastMap<Vec<wgpu::BindGroupLayoutEntry>, wgpu::BindGroupLayout>,
    groups: FastMap<(wgpu::BindGroupLayout, Vec<Place>), wgpu::BindGroup>,
}

impl Bindings {
    pub fn layout(
        &mut self,
        device: &wgpu::Device,
        Layout { parameters, slots }: &Layout,
    ) -> wgpu::BindGroupLayout {
        let storage =
            slots.iter().map(|slot| (slot.binding, Storage { read_only: !slot.is_written }));
        let entries = storage.chain([(*parameters, Uniform), (SLICE_BINDING, Uniform)]).map(
            |(binding, ty)| {
                let ty = wgpu::BindingType::Buffer {
                    ty,
                    has_dynamic_offset: ty == Uniform,
                    min_binding_size: None,
                };
                wgpu::BindGroupLayoutEntry {
                    binding,
                    visibility: wgpu::ShaderStages::COMPUTE,
                    ty,
                    count: None,
                }
            },
        );
        let create = |entries: &Vec<_>| {
            device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        };
        self.layouts.entry(entries.collect()).or_insert_with_key(create).clone()
    }

    pub fn forget_buffers(&mut self) {
        self.groups.clear();
    }

    pub fn encode(&mut self, device: &wgpu::Device, pass: &mut wgpu::ComputePass, launch: Launch) {
        let Launch { pipeline, mut buffers, parameters, slice, workgroups, .. } = launch;
        let (Pipeline { raw, layout }, offsets) =
            (pipeline.raw.get(), [parameters.offset as u32, slice.offset as u32]);
        buffers.extend([parameters, slice].map(|uniform| Place { offset: 0, ..uniform }));
        if self.groups.len() >= MAX_GROUPS {
            self.groups.clear();
        }
        let group =
            self.groups.entry((layout.clone(), buffers)).or_insert_with_key(|(layout, buffers)| {
                let numbers = pipeline
                    .layout
                    .slots
                    .iter()
                    .map(|slot| slot.binding)
                    .chain([pipeline.layout.parameters, SLICE_BINDING]);
                let entries =
                    numbers.zip(buffers).map(|(binding, Place { buffer, offset, len, .. })| {
                        let range = wgpu::BufferBinding {
                            buffer: buffer.get(),
                            offset: *offset,
                            size: NonZero::new(*len),
                        };
                        wgpu::BindGroupEntry {
                            binding,
                            resource: wgpu::BindingResource::Buffer(range),
                        }
                    });
                device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: None,
                    layout,
                    entries: &entries.collect::<Vec<_>>(),
                })
            });
        pass.set_pipeline(raw);
        pass.set_bind_group(0, &*group, &offsets);
        match workgroups {
            Workgroups::Direct(count) => pass.dispatch_workgroups(
                ROW_WORKGROUPS.min(count),
                count.div_ceil(ROW_WORKGROUPS),
                1,
            ),
            Workgroups::Indirect(grid) => {
                pass.dispatch_workgroups_indirect(grid.buffer.get(), grid.offset)
            }
        }
    }
}
