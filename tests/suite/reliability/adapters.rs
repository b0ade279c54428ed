//! Adapters that fall short of WebGPU's default limits.

use gpu_field::__private::{instance_descriptors, with_weak_adapter};
use gpu_field::Error;
use gpu_field::prelude::*;
use gpu_field::wgpu_interop::wgpu;

#[test]
fn a_weak_adapter_is_refused_by_the_limits_name_and_the_next_is_tried() {
    let builder = with_weak_adapter(Device::builder());
    let error = builder.clone().adapter_index(0).gpu().unwrap_err();
    assert!(
        matches!(error, Error::AdapterLimit { found: 1024, required: 16_384, .. })
            && error.is_device_fault()
    );
    assert!(error.to_string().contains("max_compute_workgroup_storage_size"), "{error}");
    assert_eq!(builder.gpu().unwrap().info(), &Device::adapters().unwrap()[0]);
}

#[test]
fn direct3d_gets_a_memory_budget_and_every_api_checks_indirect_calls() {
    for descriptor in instance_descriptors() {
        let budget = descriptor.memory_budget_thresholds.for_resource_creation;
        assert_eq!(budget.is_some(), descriptor.backends.contains(wgpu::Backends::DX12));
        assert!(descriptor.flags.contains(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL));
    }
}
