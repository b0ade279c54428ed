//! Runs an elementwise kernel over each buffer of some storage.

use std::borrow::Cow;

use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::kernel::elementwise::{Stretch, parameters};
use gpu_field_templates::spec::{FieldSpec, Flavour};

use crate::Result;
use crate::data::{Chunk, Storage};
use crate::field::Description;
use crate::gpu::{Bindings, Gpu, Launch, Shader};

/// As a shader, a field is its batch module.
impl Shader for Description {
    fn source(&self, flavour: Flavour) -> Result<Cow<'static, str>> {
        self.batch_module(flavour)
    }
}

pub(super) struct Elementwise<'a, S> {
    pub spec: &'a FieldSpec,
    pub shader: &'a S,
    pub entry: &'static str,
    pub elements_per_thread: usize,
    /// The field products for each element.
    pub products: u64,
    pub operand: &'a [u32],
    pub stretch: Stretch,
}

impl<S: Shader> Elementwise<'_, S> {
    pub fn run(&self, gpu: &Gpu, results: &Storage, inputs: &[&Storage]) -> Result<()> {
        let _span =
            tracing::debug_span!("elementwise", entry = self.entry, len = results.len()).entered();
        let pipeline =
            gpu.pipeline(self.shader, self.entry, Bindings { writes: 1, reads: inputs.len() })?;
        for (index, Chunk { buffer, len }) in results.chunks().iter().enumerate() {
            let buffers: Vec<_> = [buffer]
                .into_iter()
                .chain(inputs.iter().map(|input| &input.chunks()[index].buffer))
                .collect();
            let threads = len.div_ceil(self.elements_per_thread) as u32;
            let launch = Launch {
                parameters: &parameters(threads, self.stretch, self.operand),
                buffers: &buffers,
                workgroups: threads.div_ceil(WORKGROUP_SIZE),
                work: Launch::work(self.spec, *len, self.products),
            };
            gpu.dispatch(&pipeline, launch)?;
        }
        Ok(())
    }
}
