//! Finds adapters, and opens one with the limits that its flavour needs.

use gpu_field_templates::spec::Flavour;
use wgpu::{Adapter, DeviceType, Features};

use crate::gpu::info::AdapterInfo;
use crate::gpu::{AdapterChoice, DeviceInfo, Limits, Options};
use crate::{Error, Result};

/// Keeps every index and byte offset within a buffer inside a `u32`.
const MAX_BINDING_BYTES: u64 = 1 << 31;

/// Metal has 31 slots for buffers of all kinds, and each binding costs the host time.
const MAX_BUFFERS: usize = 24;

pub(super) struct Opened {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: DeviceInfo,
    pub limits: Limits,
}

/// The adapters that can run compute shaders, best first.
async fn ranked() -> Vec<Adapter> {
    // wgpu's debug flags would slow a user's debug build, unless its variables ask for them.
    let descriptor = wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor.with_env()).await;
    let mut adapters = instance.enumerate_adapters(wgpu::Backends::PRIMARY).await;
    adapters.retain(|adapter| {
        adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
    });
    adapters.sort_by_key(|adapter| {
        let kind = match adapter.get_info().device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        };
        (kind, best_flavour(adapter) == Flavour::Portable)
    });
    adapters
}

fn best_flavour(adapter: &Adapter) -> Flavour {
    if adapter.features().contains(Features::SHADER_INT64) {
        Flavour::Wide
    } else {
        Flavour::Portable
    }
}

fn describe(adapter: &Adapter, flavour: Flavour) -> DeviceInfo {
    let info = adapter.get_info();
    let adapter = AdapterInfo {
        api: format!("{:?}", info.backend),
        driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
        flavour,
        is_software: info.device_type == DeviceType::Cpu,
    };
    DeviceInfo { name: info.name, adapter: Some(adapter) }
}

pub(crate) async fn adapters() -> Vec<DeviceInfo> {
    ranked().await.iter().map(|adapter| describe(adapter, best_flavour(adapter))).collect()
}

fn choose<'a>(adapters: &'a [Adapter], choice: &AdapterChoice) -> Result<&'a Adapter> {
    let available: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    let (index, wanted) = match choice {
        AdapterChoice::Best => {
            let reason = "found no Vulkan, Metal, Direct3D 12 or WebGPU driver".to_owned();
            return adapters.first().ok_or(Error::NoAdapter { reason });
        }
        AdapterChoice::Index(index) => (Some(*index), format!("the index {index}")),
        AdapterChoice::Name(part) => {
            let needle = part.trim().to_lowercase();
            (
                available.iter().position(|name| name.to_lowercase().contains(&needle)),
                format!("the name {part:?}"),
            )
        }
    };
    index.and_then(|index| adapters.get(index)).ok_or(Error::UnknownAdapter { wanted, available })
}

pub(super) async fn open(options: &Options) -> Result<Opened> {
    let adapters = ranked().await;
    let adapter = choose(&adapters, &options.adapter)?;
    let (flavour, required_limits) = if options.portable {
        (Flavour::Portable, wgpu::Limits::default().or_worse_values_from(&adapter.limits()))
    } else {
        (best_flavour(adapter), adapter.limits())
    };
    let info = describe(adapter, flavour);
    let binding_bytes = MAX_BINDING_BYTES
        .min(required_limits.max_storage_buffer_binding_size)
        .min(required_limits.max_buffer_size)
        .min(options.max_binding_size.map_or(u64::MAX, |bytes| bytes as u64));
    let limits = Limits {
        flavour,
        binding_bytes: binding_bytes & !15,
        workgroup_bytes: required_limits.max_compute_workgroup_storage_size,
        buffers: MAX_BUFFERS.min(required_limits.max_storage_buffers_per_shader_stage as usize),
    };
    let integers =
        if flavour == Flavour::Wide { Features::SHADER_INT64 } else { Features::empty() };
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("gpu-field"),
        required_features: integers | (adapter.features() & Features::TIMESTAMP_QUERY),
        required_limits,
        // The pool already reuses buffers, so large blocks would only hold memory back.
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    };
    match adapter.request_device(&descriptor).await {
        Ok((device, queue)) => Ok(Opened { device, queue, info, limits }),
        Err(error) => Err(Error::NoAdapter { reason: format!("{info} would not open: {error}") }),
    }
}
