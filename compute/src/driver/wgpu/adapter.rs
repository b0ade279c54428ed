//! Finds adapters, and opens one with the limits that its flavour needs.

use std::sync::{Mutex, Once};

use wgpu::{Adapter, Backends, DeviceType, Features};

use super::connection::Connection;
use super::implementation::Wgpu;
use crate::card::Kind;
use crate::driver::{Capacity, Later, Opened};
use crate::info::AdapterInfo;
use crate::{
    AdapterChoice, Card, DeviceInfo, Error, Limits, MAX_PARAMETER_WORDS, Options, Result,
    Safeguards, lock,
};

/// Keeps every index and byte offset within a buffer inside a `u32`.
const MAX_BINDING_BYTES: u64 = 1 << 31;

/// Metal has 31 slots for buffers of all kinds, and each binding costs the host time.
const MAX_BUFFERS: usize = 24;

/// The share of the system's budget that buffers may take under Direct3D.
const BUDGET_PERCENT: u8 = 95;

/// The limits that kernels rely on. Those on textures and rendering do not matter.
fn compute_limits(limits: &wgpu::Limits) -> Vec<(&'static str, u64)> {
    macro_rules! named {
        ($($name:ident),*) => { vec![$((stringify!($name), limits.$name.into())),*] };
    }
    named!(
        max_buffer_size,
        max_storage_buffer_binding_size,
        max_storage_buffers_per_shader_stage,
        max_uniform_buffer_binding_size,
        max_uniform_buffers_per_shader_stage,
        max_dynamic_uniform_buffers_per_pipeline_layout,
        max_compute_workgroup_storage_size,
        max_compute_invocations_per_workgroup,
        max_compute_workgroup_size_x,
        max_compute_workgroups_per_dimension
    )
}

/// WebGPU's defaults, but for uniforms: a kernel binds its parameters and its first workgroup.
fn required_limits() -> wgpu::Limits {
    wgpu::Limits {
        max_uniform_buffer_binding_size: 4 * MAX_PARAMETER_WORDS as u64,
        max_uniform_buffers_per_shader_stage: 2,
        max_dynamic_uniform_buffers_per_pipeline_layout: 2,
        ..wgpu::Limits::default()
    }
}

fn card(info: &wgpu::AdapterInfo, options: &Options) -> Card {
    let kind =
        if info.device_type == DeviceType::DiscreteGpu { Kind::Discrete } else { Kind::Other };
    let mut card = Card::named(&info.name, kind);
    if options.safeguards == Safeguards::None {
        card.slice_work = u64::MAX;
    }
    if options.has_large_tiles {
        (card.large_tile_len, card.cached_table_bytes, card.scattered_bytes) = (0, 0, 256);
    }
    card
}

/// How each group of APIs is opened.
pub fn instance_descriptors() -> [wgpu::InstanceDescriptor; 2] {
    // Direct3D pages a full card's memory out, where the others refuse. Under Vulkan a budget would also
    // refuse staging buffers that can move to another heap.
    let budgets =
        [(Backends::PRIMARY - Backends::DX12, None), (Backends::DX12, Some(BUDGET_PERCENT))];
    budgets.map(|(backends, budget)| {
        // wgpu's debug flags would slow a user's debug build, unless its variables ask for them.
        let flags = wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
        let mut descriptor = wgpu::InstanceDescriptor {
            flags,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        }
        .with_env();
        descriptor.backends &= backends;
        descriptor.memory_budget_thresholds.for_resource_creation = budget;
        descriptor
    })
}

/// NVIDIA's driver can crash if two threads load or unload it together, as making or dropping an instance does.
/// Outside a browser that work never waits.
async fn one_at_a_time<T>(work: impl Future<Output = T>) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    if cfg!(target_family = "wasm") {
        return work.await;
    }
    let _turn = lock(&TURN);
    pollster::block_on(work)
}

/// The adapters that can run compute shaders, best first.
async fn ranked() -> Vec<Adapter> {
    let mut adapters = Vec::new();
    for descriptor in instance_descriptors() {
        let backends = descriptor.backends & wgpu::Instance::enabled_backend_features();
        if backends.is_empty() {
            continue;
        }
        let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor).await;
        if cfg!(target_family = "wasm") {
            // A browser shows one adapter, and without a preference that is a laptop's weak one.
            let power_preference = wgpu::PowerPreference::HighPerformance;
            let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
            adapters.extend(instance.request_adapter(&options).await);
        } else {
            adapters.extend(instance.enumerate_adapters(backends).await);
        }
    }
    // A device can be dropped on any thread at any time, and must not be the one to unload the driver.
    static KEPT: Once = Once::new();
    KEPT.call_once(|| std::mem::forget(adapters.clone()));
    adapters.retain(|adapter| {
        adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
    });
    adapters.sort_by_cached_key(|adapter| {
        let kind = match adapter.get_info().device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        };
        (kind, !adapter.features().contains(Features::SHADER_INT64))
    });
    adapters
}

fn describe(info: wgpu::AdapterInfo, limits: &wgpu::Limits, has_u64: bool) -> DeviceInfo {
    let adapter = AdapterInfo {
        api: format!("{:?}", info.backend),
        driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
        has_u64,
        is_software: info.device_type == DeviceType::Cpu,
        limits: compute_limits(limits),
    };
    // A browser may withhold it.
    let name = if info.name.is_empty() { "unnamed".to_owned() } else { info.name };
    DeviceInfo { name, adapter: Some(adapter) }
}

/// The adapters, best first.
pub async fn adapters() -> Vec<DeviceInfo> {
    let info = |adapter: &Adapter| {
        describe(
            adapter.get_info(),
            &adapter.limits(),
            adapter.features().contains(Features::SHADER_INT64),
        )
    };
    let listing: Later<_> =
        Box::pin(one_at_a_time(async move { ranked().await.iter().map(info).collect() }));
    listing.await
}

/// The positions of the adapters to try, in order.
fn candidates(adapters: &[Adapter], choice: &AdapterChoice) -> Result<Vec<usize>> {
    let available: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    let all = 0..adapters.len();
    let (matches, wanted): (Vec<usize>, _) = match choice {
        AdapterChoice::Best => return Ok(all.collect()),
        AdapterChoice::Index(index) => {
            (all.filter(|position| position == index).collect(), format!("the index {index}"))
        }
        AdapterChoice::Name(part) => {
            let needle = part.trim().to_lowercase();
            let has_it = |&position: &usize| available[position].to_lowercase().contains(&needle);
            (all.filter(has_it).collect(), format!("the name {part:?}"))
        }
    };
    if matches.is_empty() { Err(Error::UnknownAdapter { wanted, available }) } else { Ok(matches) }
}

/// The box keeps wgpu's types out of its callers' futures, for the reason that a `Handle` does.
pub(crate) fn open(options: &Options) -> Later<'_, Result<Opened>> {
    Box::pin(open_first(options))
}

/// The first candidate that opens, or why the best one did not.
async fn open_first(options: &Options) -> Result<Opened> {
    let (mut adapters, mut refusal) = (one_at_a_time(ranked()).await, None);
    if options.has_weak_adapter {
        adapters.splice(..0, adapters.first().cloned());
    }
    for position in candidates(&adapters, &options.adapter)? {
        let mut limits = adapters[position].limits();
        if options.has_weak_adapter && position == 0 {
            limits.max_compute_workgroup_storage_size = 1 << 10;
        }
        match request(&adapters[position], limits, options).await {
            Ok(opened) => return Ok(opened),
            Err(error) => {
                tracing::warn!(%error, "passing over an adapter");
                refusal.get_or_insert(error);
            }
        }
    }
    let reason = "found no Vulkan, Metal, Direct3D 12 or WebGPU driver".to_owned();
    Err(refusal.unwrap_or(Error::NoAdapter { reason }))
}

fn check_limits(info: &DeviceInfo) -> Result<()> {
    let mut pairs = info.limits().zip(compute_limits(&required_limits()));
    pairs.try_for_each(|((limit, found), (_, required))| match found >= required {
        true => Ok(()),
        false => Err(Error::AdapterLimit { adapter: info.name.clone(), limit, found, required }),
    })
}

async fn request(adapter: &Adapter, limits: wgpu::Limits, options: &Options) -> Result<Opened> {
    let has_u64 = !options.portable && adapter.features().contains(Features::SHADER_INT64);
    let info = describe(adapter.get_info(), &limits, has_u64);
    check_limits(&info)?;
    let integers = if has_u64 { Features::SHADER_INT64 } else { Features::empty() };
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("gpu-field"),
        required_features: integers | (adapter.features() & Features::TIMESTAMP_QUERY),
        required_limits: usable(&limits, options),
        // The pool already reuses buffers, so large blocks would only hold memory back.
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    };
    match adapter.request_device(&descriptor).await {
        Ok((device, queue)) => {
            let limits =
                plan_limits(&adapter.get_info(), &descriptor.required_limits, has_u64, options);
            Ok(Opened {
                capacity: capacity(&device, &info),
                driver: Wgpu::boxed(Connection::new(device, queue).watching()),
                info,
                limits,
            })
        }
        Err(error) => Err(Error::NoAdapter { reason: format!("{info} would not open: {error}") }),
    }
}

/// A caller's device, whose handlers stay the caller's.
#[cfg(feature = "wgpu-interop")]
pub(crate) fn adopt(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    options: &Options,
) -> Result<Opened> {
    let has_u64 = !options.portable && device.features().contains(Features::SHADER_INT64);
    let info = describe(device.adapter_info(), &device.limits(), has_u64);
    check_limits(&info)?;
    let limits =
        plan_limits(&device.adapter_info(), &usable(&device.limits(), options), has_u64, options);
    let driver = Wgpu::boxed(Connection::new(device.clone(), queue.clone()));
    Ok(Opened { capacity: capacity(device, &info), driver, info, limits })
}

fn capacity(device: &wgpu::Device, info: &DeviceInfo) -> Capacity {
    // A browser keeps buffers in another process.
    if info.is_software() && !cfg!(target_family = "wasm") {
        return Capacity::Host;
    }
    vulkan_heap_bytes(device).map_or(Capacity::Unknown, Capacity::Heaps)
}

#[cfg(any(windows, target_os = "linux", target_os = "android"))]
#[expect(unsafe_code, reason = "wgpu does not tell a card's size")]
fn vulkan_heap_bytes(device: &wgpu::Device) -> Option<u64> {
    // SAFETY: the handles belong to a live device, and the query changes nothing.
    let memory = unsafe {
        let device = device.as_hal::<wgpu::hal::api::Vulkan>()?;
        let instance = device.shared_instance().raw_instance();
        instance.get_physical_device_memory_properties(device.raw_physical_device())
    };
    Some(memory.memory_heaps_as_slice().iter().map(|heap| heap.size).sum())
}

#[cfg(not(any(windows, target_os = "linux", target_os = "android")))]
fn vulkan_heap_bytes(_: &wgpu::Device) -> Option<u64> {
    None
}

fn usable(limits: &wgpu::Limits, options: &Options) -> wgpu::Limits {
    if options.portable {
        let mut portable = wgpu::Limits::default();
        portable.max_storage_buffers_per_shader_stage += u32::from(options.checked);
        portable.or_worse_values_from(limits)
    } else {
        limits.clone()
    }
}

fn plan_limits(
    info: &wgpu::AdapterInfo,
    limits: &wgpu::Limits,
    has_u64: bool,
    options: &Options,
) -> Limits {
    let binding_bytes = MAX_BINDING_BYTES
        .min(limits.max_storage_buffer_binding_size)
        .min(limits.max_buffer_size)
        .min(options.max_binding_size.map_or(u64::MAX, |bytes| bytes as u64));
    Limits {
        has_u64,
        binding_bytes: binding_bytes & !15,
        workgroup_bytes: limits.max_compute_workgroup_storage_size,
        buffers: MAX_BUFFERS.min(
            limits.max_storage_buffers_per_shader_stage as usize - usize::from(options.checked),
        ),
        card: card(info, options),
    }
}
