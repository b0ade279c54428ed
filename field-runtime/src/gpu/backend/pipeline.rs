//! Compiles shaders, once for each description and entry point.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use gpu_field_templates::kernel::SLICE_BINDING;
use gpu_field_templates::wgsl::expand_aliases;
#[cfg(not(target_family = "wasm"))]
use rayon::prelude::*;

use super::platform::Standing;
use super::{Driver, Gpu, lock};
use crate::gpu::{Bindings, Cache, Shader};
use crate::{Error, Result};

/// The modules that are kept, and the bytes of their WGSL in all.
const MAX_MODULES: usize = 1024;
const MAX_TEXT_BYTES: u64 = 64 << 20;

#[derive(Clone)]
pub(crate) struct Pipeline {
    pub(super) raw: wgpu::ComputePipeline,
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) label: Arc<str>,
    pub(super) bindings: Bindings,
    /// Its module's and its own.
    pub(super) standings: [Standing; 2],
    is_verified: Arc<AtomicBool>,
}

pub(super) struct Module {
    raw: wgpu::ShaderModule,
    standing: Standing,
    entries: Mutex<HashMap<&'static str, Pipeline>>,
}

pub(super) struct Pipelines {
    modules: Mutex<Cache<Arc<Module>>>,
    layouts: Mutex<HashMap<Bindings, wgpu::BindGroupLayout>>,
    compilations: AtomicUsize,
}

impl Default for Pipelines {
    fn default() -> Self {
        let modules = Mutex::new(Cache::new(MAX_MODULES, MAX_TEXT_BYTES));
        Self { modules, layouts: Mutex::default(), compilations: AtomicUsize::new(0) }
    }
}

impl Gpu {
    /// An entry point of a generated module. Other threads go on while one compiles.
    pub fn pipeline<S: Shader>(
        &self,
        shader: &S,
        entry: &'static str,
        bindings: Bindings,
    ) -> Result<Pipeline> {
        self.driver.check()?;
        let module = lock(&self.pipelines.modules).get(shader, self.limits.flavour);
        let module = module.filter(|module| module.standing.check().is_ok());
        let known = module.as_ref().and_then(|module| lock(&module.entries).get(entry).cloned());
        let build = || {
            let module = module.map_or_else(|| self.module(shader), Ok)?;
            let pipeline = self.pipelines.compile(
                &self.driver,
                &module,
                entry,
                &shader.label(entry),
                bindings,
            )?;
            lock(&module.entries).insert(entry, pipeline.clone());
            Ok::<_, Error>(pipeline)
        };
        let pipeline = match known
            .filter(|known| known.standings.iter().all(|standing| standing.check().is_ok()))
        {
            Some(pipeline) => pipeline,
            #[cfg(not(target_family = "wasm"))]
            None if !S::IS_TRUSTED => gpu_field_templates::user::with_deep_stack(build)??,
            None => build()?,
        };
        self.watch.as_ref().map_or(Ok(()), |watch| watch.note(&pipeline.is_verified))?;
        Ok(pipeline)
    }

    fn module<S: Shader>(&self, shader: &S) -> Result<Arc<Module>> {
        let (modules, flavour) = (&self.pipelines.modules, self.limits.flavour);
        let _span = tracing::debug_span!("generate").entered();
        let (text, parse) =
            (shader.source(flavour)?, if S::IS_TRUSTED { parse_trusted } else { parse });
        let bytes = text.len() as u64;
        let module = Arc::new(parse(&self.driver, &text)?);
        lock(modules).insert(shader, flavour, module.clone(), bytes);
        Ok(module)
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

impl Module {
    fn new(driver: &Driver, create: impl FnOnce() -> wgpu::ShaderModule) -> Result<Self> {
        let (raw, standing) = driver.create(refusal, create)?;
        Ok(Self { raw, standing, entries: Mutex::default() })
    }
}

/// A module that runs with wgpu's checks on its indices, loops and divisions.
pub(super) fn parse(driver: &Driver, text: &str) -> Result<Module> {
    Module::new(driver, || driver.device.create_shader_module(descriptor(text)))
}

#[expect(unsafe_code, reason = "wgpu's checks cost a kernel with loops threefold")]
fn parse_trusted(driver: &Driver, text: &str) -> Result<Module> {
    let checks = wgpu::ShaderRuntimeChecks::unchecked();
    // SAFETY: `Shader::IS_TRUSTED` requires its indices to be in range and its loops to end.
    let create = || unsafe { driver.device.create_shader_module_trusted(descriptor(text), checks) };
    Module::new(driver, create)
}

fn descriptor(text: &str) -> wgpu::ShaderModuleDescriptor<'static> {
    let source = wgpu::ShaderSource::Wgsl(expand_aliases(text).into());
    wgpu::ShaderModuleDescriptor { label: None, source }
}

impl Pipelines {
    pub fn compile(
        &self,
        driver: &Driver,
        module: &Module,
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
                module: &module.raw,
                entry_point: Some(entry),
                // Generated kernels write each workgroup slot before they read it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        };
        let (raw, standing) = driver.create(refusal, create)?;
        let standings = [module.standing.clone(), standing];
        Ok(Pipeline {
            raw,
            layout,
            label: label.into(),
            bindings,
            standings,
            is_verified: Arc::default(),
        })
    }
}

fn layout(device: &wgpu::Device, Bindings { writes, reads }: Bindings) -> wgpu::BindGroupLayout {
    let entry = |binding: u32| {
        let is_uniform = binding == 0 || binding == SLICE_BINDING;
        let ty = match is_uniform {
            true => wgpu::BufferBindingType::Uniform,
            false => wgpu::BufferBindingType::Storage { read_only: binding as usize > writes },
        };
        wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty,
                has_dynamic_offset: is_uniform,
                min_binding_size: None,
            },
            count: None,
        }
    };
    let entries: Vec<_> = (0..=(writes + reads) as u32).chain([SLICE_BINDING]).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}
