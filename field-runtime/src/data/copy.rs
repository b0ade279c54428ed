//! Copies of whole storage, on a GPU and on the host.

use std::borrow::Cow;

use gpu_field_templates::kernel::{self, MAIN, WORKGROUP_SIZE};
use gpu_field_templates::spec::Flavour;
use rayon::prelude::*;

use super::Storage;
use crate::Result;
use crate::gpu::{Bindings, Gpu, Launch, Shader};

/// What one thread of the host copies at a time.
const STRIPE_BYTES: usize = 1 << 20;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Copy;

impl Shader for Copy {
    fn source(&self, _: Flavour) -> Result<Cow<'static, str>> {
        Ok(kernel::copy_module().into())
    }
}

/// Both have the same buffers' sizes.
pub(super) fn on_gpu(gpu: &Gpu, source: &Storage, target: &Storage) -> Result<()> {
    let pipeline = gpu.pipeline(&Copy, MAIN, Bindings { writes: 1, reads: 1 })?;
    for (from, to) in source.chunks().iter().zip(target.chunks()) {
        let bytes = (from.len * source.element_bytes()) as u64;
        let vectors = bytes.div_ceil(16) as u32;
        let workgroups = vectors.div_ceil(WORKGROUP_SIZE);
        gpu.dispatch(
            &pipeline,
            Launch {
                parameters: &[vectors],
                buffers: &[&to.buffer, &from.buffer],
                workgroups,
                work: 4 * bytes,
            },
        )?;
    }
    Ok(())
}

pub(super) fn on_host(source: &[u8], target: &mut [u8]) {
    let stripes = target.par_chunks_mut(STRIPE_BYTES).zip(source.par_chunks(STRIPE_BYTES));
    stripes.for_each(|(target, source)| target.copy_from_slice(source));
}
