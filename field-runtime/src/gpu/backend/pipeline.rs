//! Compiles shaders, once for each description and entry point.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

#[cfg(not(target_family = "wasm"))]
use rayon::prelude::*;

use super::{Driver, Gpu, lock};
use crate::gpu::{Bindings, Shader};
use crate::{Error, Result};

#[derive(Clone)]
pub(crate) struct Pipeline {
    pub(super) raw: wgpu::ComputePipeline,
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) label: Arc<str>,
    pub(super) bindings: Bindings,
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
    compilations: AtomicUsize,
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
                let _span = tracing::debug_span!("generate").entered();
                let parse = if S::IS_TRUSTED { parse_trusted } else { parse };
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

    pub fn compilations(&self) -> usize {
        self.pipelines.compilations.load(Ordering::Relaxed)
    }

    /// The pipelines of several shaders, compiled side by side where there are threads.
    pub fn pipelines(&self, shaders: &[(&impl Shader, Bindings)]) -> Result<Vec<Pipeline>> {
        #[cfg(not(target_family = "wasm"))]
        let shaders = shaders.par_iter();
        #[cfg(target_family = "wasm")]
        let shaders = shaders.iter();
        shaders.map(|&(shader, bindings)| self.pipeline(shader, shader.entry(), bindings)).collect()
    }
}

fn refusal(error: wgpu::Error) -> Error {
    Error::Kernel { reason: error.to_string() }
}

/// A module that runs with wgpu's checks on its indices, loops and divisions.
pub(super) fn parse(driver: &Driver, text: Cow<str>) -> Result<wgpu::ShaderModule> {
    driver.catching(|| driver.device.create_shader_module(descriptor(text))).map_err(refusal)
}

#[expect(unsafe_code, reason = "wgpu's checks cost a kernel with loops threefold")]
fn parse_trusted(driver: &Driver, text: Cow<str>) -> Result<wgpu::ShaderModule> {
    let checks = wgpu::ShaderRuntimeChecks::unchecked();
    // SAFETY: `Shader::IS_TRUSTED` requires its indices to be in range and its loops to end.
    let create = || unsafe { driver.device.create_shader_module_trusted(descriptor(text), checks) };
    driver.catching(create).map_err(refusal)
}

fn descriptor(text: Cow<str>) -> wgpu::ShaderModuleDescriptor {
    wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(text) }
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
        self.compilations.fetch_add(1, Ordering::Relaxed);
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
        Ok(Pipeline { raw, layout, label: label.into(), bindings })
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
