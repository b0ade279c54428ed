//! Compiles shaders, once for each description and entry point.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::{Driver, Gpu, lock};
use crate::gpu::{Bindings, Shader};
use crate::{Error, Result};

/// The bytes of one dispatch's parameters, which is also the strictest alignment of their offset.
pub(super) const PARAMETER_BYTES: u64 = 256;

#[derive(Clone)]
pub(crate) struct Pipeline {
    pub(super) raw: wgpu::ComputePipeline,
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) label: Arc<str>,
}

struct Module {
    raw: wgpu::ShaderModule,
    entries: Mutex<HashMap<&'static str, Pipeline>>,
}

#[cfg(not(target_family = "wasm"))]
type Shelf = Box<dyn Any + Send>;
#[cfg(target_family = "wasm")]
type Shelf = Box<dyn Any>;

#[derive(Default)]
pub(super) struct Cache {
    /// For each type `S` of shader, a `HashMap<S, Arc<Module>>`.
    modules: Mutex<HashMap<TypeId, Shelf>>,
    layouts: Mutex<HashMap<Bindings, wgpu::BindGroupLayout>>,
}

impl Gpu {
    /// An entry point of a generated module. Other threads go on while one compiles.
    pub fn pipeline<S: Shader>(
        &self,
        shader: &S,
        entry: &'static str,
        bindings: Bindings,
    ) -> Result<Pipeline> {
        self.driver.fault.check()?;
        let cache = &self.pipelines;
        let module = match cache.with_shelf::<S, _>(|shelf| shelf.get(shader).cloned()) {
            Some(module) => module,
            None => {
                let raw = parse(&self.driver, shader.source(self.limits.flavour)?)?;
                let module = Arc::new(Module { raw, entries: Mutex::default() });
                cache.with_shelf(|shelf| shelf.entry(shader.clone()).or_insert(module).clone())
            }
        };
        if let Some(pipeline) = lock(&module.entries).get(entry) {
            return Ok(pipeline.clone());
        }
        let pipeline =
            cache.compile(&self.driver, &module.raw, entry, &shader.label(entry), bindings)?;
        Ok(lock(&module.entries).entry(entry).or_insert(pipeline).clone())
    }
}

fn refusal(error: wgpu::Error) -> Error {
    Error::Kernel { reason: error.to_string() }
}

#[expect(unsafe_code, reason = "wgpu's checks cost a kernel with loops threefold")]
pub(super) fn parse(driver: &Driver, text: Cow<str>) -> Result<wgpu::ShaderModule> {
    let _span = tracing::debug_span!("parse", bytes = text.len()).entered();
    let descriptor =
        wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(text) };
    // SAFETY: the text is generated, and `Shader` requires its indices to be in range and its loops to end.
    let create = || unsafe {
        driver
            .device
            .create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked())
    };
    driver.catching(create).map_err(refusal)
}

impl Cache {
    fn with_shelf<S: Shader, T>(&self, visit: impl FnOnce(&mut HashMap<S, Arc<Module>>) -> T) -> T {
        let mut modules = lock(&self.modules);
        let shelf = modules
            .entry(TypeId::of::<S>())
            .or_insert_with(|| Box::new(HashMap::<S, Arc<Module>>::new()));
        visit(shelf.downcast_mut().expect("a shelf is filed under its own type"))
    }

    pub fn compile(
        &self,
        driver: &Driver,
        module: &wgpu::ShaderModule,
        entry: &str,
        label: &str,
        bindings: Bindings,
    ) -> Result<Pipeline> {
        let _span = tracing::debug_span!("compile", label).entered();
        let device = &driver.device;
        let layout =
            lock(&self.layouts).entry(bindings).or_insert_with(|| layout(device, bindings)).clone();
        let create = || {
            let layouts = wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&layout)],
                ..Default::default()
            };
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(label),
                layout: Some(&device.create_pipeline_layout(&layouts)),
                module,
                entry_point: Some(entry),
                // Generated kernels write each workgroup slot before they read it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        };
        let raw = driver.catching(create).map_err(refusal)?;
        Ok(Pipeline { raw, layout, label: label.into() })
    }
}

fn layout(device: &wgpu::Device, Bindings { writes, reads }: Bindings) -> wgpu::BindGroupLayout {
    let entry = |binding: usize| {
        let ty = match binding {
            0 => wgpu::BufferBindingType::Uniform,
            _ => wgpu::BufferBindingType::Storage { read_only: binding > writes },
        };
        wgpu::BindGroupLayoutEntry {
            binding: binding as u32,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty,
                has_dynamic_offset: binding == 0,
                min_binding_size: None,
            },
            count: None,
        }
    };
    let entries: Vec<_> = (0..=writes + reads).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}
