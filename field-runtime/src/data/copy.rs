//! Copies of whole storage, on a GPU and on the host.

use std::borrow::Cow;

use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::kernel::movement::Movement;
use gpu_field_templates::spec::Flavour;
use rayon::prelude::*;

use super::{Job, Storage};
use crate::Result;
use crate::gpu::{Buffer, Gpu, Script, Shader, Step};

/// What one thread of the host copies at a time.
const STRIPE_BYTES: usize = 1 << 20;

impl Shader for Movement {
    fn source(&self, _: Flavour) -> Result<Cow<'static, str>> {
        Ok(self.module().into())
    }

    fn label(&self, _: &str) -> String {
        format!("{self:?}")
    }
}

/// A dispatch of threads that each move a unit of up to 16 bytes.
pub(crate) fn movement_step<'a>(
    parameters: Vec<u32>,
    writes: Vec<&'a Buffer>,
    reads: Vec<&'a Buffer>,
    threads: u32,
) -> Step<'a> {
    Step {
        parameters,
        writes,
        reads,
        workgroups: threads.div_ceil(WORKGROUP_SIZE),
        work: 64 * u64::from(threads),
    }
}

impl Storage {
    pub(crate) fn try_clone(&self) -> Result<Self> {
        let mut clone = self.like()?;
        let job = Job {
            name: "try_clone",
            inputs: &[self],
            plan: &|gpu, clone| on_gpu(gpu, self, &clone[0]),
            host: &|source, clone| clone[0].copy_on_host(source[0]),
        };
        job.run(&(), &mut clone).map(|()| clone)
    }
}

/// Both have buffers of the same sizes.
fn on_gpu(gpu: &Gpu, source: &Storage, target: &Storage) -> Result<()> {
    let mut script = Script::new(gpu);
    for (from, to) in source.chunks().iter().zip(target.chunks()) {
        let vectors = (from.len * source.element_bytes()).div_ceil(16) as u32;
        script.push(
            &Movement::Copy,
            movement_step(vec![vectors], vec![&to.buffer], vec![&from.buffer], vectors),
        )?;
    }
    script.run()
}

pub(super) fn on_host(source: &[u8], target: &mut [u8]) {
    let stripes = target.par_chunks_mut(STRIPE_BYTES).zip(source.par_chunks(STRIPE_BYTES));
    stripes.for_each(|(target, source)| target.copy_from_slice(source));
}
