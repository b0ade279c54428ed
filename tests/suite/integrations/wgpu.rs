//! A caller's own wgpu device and buffers.

use gpu_field::__private::{Injection, has_struck, inject};
use gpu_field::fields::{BabyBear, Bn254Fr, Qm31};
use gpu_field::prelude::*;
use gpu_field::wgpu_interop::{self, copy_from_buffer, copy_to_buffer, wgpu};
use gpu_field::{Error, Result};
use wgpu::BufferUsages;

use crate::support::{
    CPU, PORTABLE, SMALL_BINDING, WIDE, assert_refused, assert_same, open, random,
};

const BOTH_WAYS: BufferUsages = BufferUsages::COPY_SRC.union(BufferUsages::COPY_DST);

fn buffer(device: &Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    wgpu_interop::device(device).unwrap().create_buffer(&descriptor)
}

fn own_device(required_limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue) {
    let descriptor = wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let adapter =
        pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&Default::default()))
            .unwrap();
    pollster::block_on(
        adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }),
    )
    .unwrap()
}

#[test]
fn columns_go_through_a_callers_buffer_on_a_callers_device() {
    let (raw, queue) = own_device(wgpu::Limits::default());
    let device =
        wgpu_interop::from_wgpu(Device::builder().max_binding_size(SMALL_BINDING), &raw, &queue)
            .unwrap();
    assert!(device.info().is_portable() && wgpu_interop::device(&device) == Some(&raw));

    let (xs, shared) = (random::<BabyBear>(40_000, 1), buffer(&device, 200_000, BOTH_WAYS));
    copy_to_buffer(&device.upload(&xs).unwrap().square().unwrap(), &shared, 12).unwrap();
    queue.write_buffer(&shared, 8, bytemuck::bytes_of(&xs[0]));
    let column = copy_from_buffer::<BabyBear>(&device, &shared, 8, 40_001).unwrap();
    let expected: Vec<BabyBear> = [xs[0]].into_iter().chain(xs.iter().map(|x| x * x)).collect();
    assert_same(&column.to_vec().unwrap(), &expected, "the copy");

    raw.destroy();
    assert!(matches!(column.to_vec(), Err(Error::DeviceLost { .. })));
    assert!(matches!(copy_to_buffer(&column, &shared, 0), Err(Error::DeviceLost { .. })));
}

#[test]
fn a_device_below_the_default_limits_is_refused() {
    let (raw, queue) =
        own_device(wgpu::Limits { max_compute_workgroup_storage_size: 1024, ..Default::default() });
    let outcome = wgpu_interop::from_wgpu(Device::builder(), &raw, &queue);
    assert!(matches!(
        outcome,
        Err(Error::AdapterLimit { limit: "max_compute_workgroup_storage_size", .. })
    ));
}

#[test]
fn a_device_with_only_the_uniforms_that_kernels_use_works() {
    let (raw, queue) = own_device(wgpu::Limits {
        max_uniform_buffer_binding_size: 4096,
        max_uniform_buffers_per_shader_stage: 2,
        max_dynamic_uniform_buffers_per_pipeline_layout: 2,
        ..Default::default()
    });
    let (device, xs) = (
        wgpu_interop::from_wgpu(Device::builder(), &raw, &queue).unwrap(),
        random::<BabyBear>(9, 1),
    );
    assert_eq!(
        device.upload(&xs).unwrap().scale(xs[0]).unwrap().to_vec(),
        Ok(xs.iter().map(|x| x * xs[0]).collect())
    );
}

#[test]
fn a_lost_copy_to_a_callers_buffer_is_an_error() {
    for delay in 0.. {
        let device = open(Device::builder());
        let (column, shared) = (device.upload(&[7u32; 4]).unwrap(), buffer(&device, 16, BOTH_WAYS));
        inject(&device, Injection::LostTransfer, delay);
        let outcome = copy_to_buffer(&column, &shared, 0);
        if !has_struck(&device) {
            return assert!(outcome.is_ok() && delay > 2);
        }
        assert!(matches!(outcome, Err(Error::DeviceLost { .. })), "{delay}: {outcome:?}");
    }
}

#[test]
fn unreduced_words_spoil_what_depends_on_them() {
    let shared = buffer(&WIDE, 128, BOTH_WAYS);
    wgpu_interop::queue(&WIDE).unwrap().write_buffer(&shared, 124, &[0xff; 4]);
    let is_unreduced = |outcome: Result<()>| matches!(outcome, Err(Error::UnreducedWords { .. }));
    let column = copy_from_buffer::<Bn254Fr>(&WIDE, &shared, 0, 4).unwrap();
    assert!(is_unreduced(column.square().unwrap().to_vec().map(drop)));
    assert!(is_unreduced(copy_to_buffer(&column, &shared, 0)));
    assert!(is_unreduced(
        copy_from_buffer::<[[Qm31; 2]; 1]>(&WIDE, &shared, 0, 4).unwrap().to_vec().map(drop)
    ));
    assert_eq!(
        copy_from_buffer(&WIDE, &shared, 0, 3).unwrap().to_vec(),
        Ok(vec![Bn254Fr::ZERO; 3])
    );
    assert_eq!(copy_from_buffer(&WIDE, &shared, 120, 2).unwrap().to_vec(), Ok(vec![0, u32::MAX]));
}

#[test]
fn a_bad_buffer_is_refused_and_harms_nothing() {
    let (column, good, destroyed) = (
        WIDE.upload(&[7u32; 4]).unwrap(),
        buffer(&WIDE, 16, BOTH_WAYS),
        buffer(&WIDE, 16, BOTH_WAYS),
    );
    destroyed.destroy();
    assert_refused(
        copy_to_buffer(&column, &buffer(&WIDE, 16, BufferUsages::COPY_SRC), 0),
        "COPY_DST",
    );
    assert_refused(copy_to_buffer(&column, &good, 4), "it has 16 bytes");
    assert_refused(copy_to_buffer(&column, &destroyed, 0), "destroyed");
    assert_refused(copy_from_buffer::<u32>(&WIDE, &good, 2, 1), "no multiple of 4");
    assert_refused(copy_from_buffer::<u64>(&WIDE, &good, 0, usize::MAX), "it has 16 bytes");
    assert_refused(
        copy_from_buffer::<u32>(&WIDE, &buffer(&PORTABLE, 16, BOTH_WAYS), 0, 4),
        "Device",
    );
    assert_refused(copy_from_buffer::<u32>(&CPU, &good, 0, 4), "the CPU back end");
    assert_eq!(column.to_vec(), Ok(vec![7; 4]));
}
