//! A field's WGSL in a wgpu pipeline of your own, between two of gpu-field's operations.

use std::error::Error;

use gpu_field::prelude::*;
use gpu_field::wgpu_interop::{self, wgpu};

#[gpu_field(modulus = "2^251 + 17*2^192 + 1")]
pub struct Felt;

const LEN: usize = 1 << 12;
const WORKGROUP_SIZE: usize = 64;

/// `Felt::WGSL` has no bindings, so these are ours to choose.
const SHADER: &str = "
    @group(0) @binding(0) var<storage, read_write> elements: array<FeltWords>;

    @compute @workgroup_size(64)
    fn cube(@builtin(global_invocation_id) id: vec3<u32>) {
        let x = felt_load(elements[id.x]);
        elements[id.x] = felt_store(felt_mul(felt_square(x), x));
    }
";

fn cube(device: &wgpu::Device, queue: &wgpu::Queue, buffer: &wgpu::Buffer) {
    let source = wgpu::ShaderSource::Wgsl([Felt::WGSL, SHADER].concat().into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: Some("cube"),
        compilation_options: Default::default(),
        cache: None,
    });
    let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }],
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bind_group, &[]);
    pass.dispatch_workgroups((LEN / WORKGROUP_SIZE) as u32, 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);
}

fn main() -> Result<(), Box<dyn Error>> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (own_device, own_queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let buffer = own_device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (LEN * size_of::<Felt>()) as u64,
        usage: wgpu::BufferUsages::STORAGE
            | wgpu::BufferUsages::COPY_SRC
            | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });

    let device = wgpu_interop::from_wgpu(Device::builder(), &own_device, &own_queue)?;
    println!("device: {}", device.info());
    let xs: Vec<Felt> = (1..=LEN as u64).map(Felt::from).collect();
    wgpu_interop::copy_to_buffer(&device.upload(&xs)?.inverse()?, &buffer, 0)?;
    cube(&own_device, &own_queue, &buffer);
    let sum = wgpu_interop::copy_from_buffer::<Felt>(&device, &buffer, 0, LEN)?.sum()?.read()?;

    if sum != xs.iter().map(|x| Felt::ONE / x.pow(&[3])).sum() {
        return Err("the device and the host disagree on the sum".into());
    }
    println!("the sum of 1 / x^3 for x from 1 to {LEN} is {sum}, as on the host");
    Ok(())
}
