//! This crate's own kernels, and the faults that it finds in others'.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::buffer::{FAULT_WORD_BYTES, FaultWord};
use crate::driver::{Role, Usage};
use crate::kernel::{Faults, Values};
use crate::pipelines::{AnyKernel, Wanted};
use crate::step::Checked;
use crate::uniforms::ALIGNMENT;
use crate::{
    Buffer, BufferRange, Checks, Dispatch, Error, Gpu, Kernel, Limits, Origin, ROW_WORKGROUPS,
    Result, lock,
};

/// More unread fault words than this are merged, so that a long run of dispatches takes linear time.
const MAX_FAULT_WORDS: usize = 16;

crate::parameters! {
    #[derive(Clone, Default, PartialEq, Eq, Hash)]
    struct Merge {
        origin: u32,
    }

    #[derive(Clone, Default, PartialEq, Eq, Hash)]
    struct Indirect {
        index: u32,
        max: u32,
        slice_len: u32,
        row_len: u32,
    }
}

impl Kernel for Merge {
    type Parameters = Self;
    const CHECKS: Checks = Checks::CLAMPED;

    fn source(&self, _: &Limits) -> Result<Cow<'static, str>> {
        Ok(include_str!("../wgsl/merge.wgsl").into())
    }
}

impl Kernel for Indirect {
    type Parameters = Self;
    const CHECKS: Checks = Checks::CLAMPED;

    fn source(&self, _: &Limits) -> Result<Cow<'static, str>> {
        Ok(include_str!("../wgsl/indirect.wgsl").into())
    }
}

/// The default value stands for the kernel.
fn checked<K: Kernel + crate::Parameters + Default>(
    gpu: &Gpu,
    parameters: K,
    workgroups: u32,
    buffers: &[(&'static str, &Buffer)],
) -> Result<Checked> {
    let (compiler, kernel) = (gpu.compiler(), K::default());
    let pipeline = compiler
        .known(&kernel, "main")
        .map_or_else(|| Wanted::new(kernel).compile(compiler, "main"), Ok)?;
    let mut dispatch = Dispatch::new(0, Values::of(&parameters), workgroups.into());
    buffers.iter().fold(dispatch.work(1), |dispatch, &(name, buffer)| dispatch.bind(name, buffer));
    dispatch.checked(gpu, pipeline, None)
}

/// The dispatch that writes the slices of an indirect one, which it gives them. It notes too great a count in `excess`.
pub(crate) fn slicing(
    gpu: &Gpu,
    dispatch: &mut Checked,
    count: &BufferRange,
    excess: &Buffer,
) -> Result<Checked> {
    gpu.check_ranges(std::slice::from_ref(count), false, 4)?;
    let (max, slice_len) = (dispatch.max, dispatch.slice_len);
    let len = max.div_ceil(slice_len).max(1);
    let slices = dispatch
        .slices
        .insert(gpu.spare_memory.allocate_one(Usage::Grid, u64::from(len) * ALIGNMENT as u64)?);
    let parameters =
        Indirect { index: (count.offset / 4) as u32, max, slice_len, row_len: ROW_WORKGROUPS };
    checked(
        gpu,
        parameters,
        len,
        &[("slices", slices), ("excess", excess), ("counts", &count.buffer)],
    )
}

/// Makes what a command writes depend on `noted`, and on the faults of all its buffers, since it may leave a part of
/// one as it was.
pub(crate) fn inherit<'a>(
    gpu: &Gpu,
    buffers: impl Iterator<Item = (&'a Buffer, bool)> + Clone,
    noted: &[Arc<FaultWord>],
) {
    let mut words = FaultWord::open(buffers.clone().map(|(buffer, _)| buffer));
    // If there is no room to merge them, the longer list serves as well.
    if words.len() > MAX_FAULT_WORDS
        && let Ok(merged) = merge(gpu, &words)
    {
        words = vec![merged];
    }
    let is_noted = |buffer: &Buffer| noted.iter().find(|noted| noted.word.is(buffer));
    words.extend(buffers.clone().filter_map(|(buffer, _)| is_noted(buffer)).cloned());
    // What a word inherited would keep itself and every earlier one alive.
    for (buffer, _) in
        buffers.filter(|&(buffer, is_written)| is_written && is_noted(buffer).is_none())
    {
        let earlier = std::mem::replace(&mut *lock(&buffer.0.fault_words), words.clone());
        drop(earlier);
    }
}

fn merge(gpu: &Gpu, words: &[Arc<FaultWord>]) -> Result<Arc<FaultWord>> {
    let merged = gpu.spare_memory.allocate_one(Usage::Storage, FAULT_WORD_BYTES)?;
    lock(&gpu.memory.queue).clear(&(&merged).into())?;
    for word in words {
        checked(
            gpu,
            Merge { origin: word.own_origin },
            1,
            &[("merged", &merged), ("noted", &word.word)],
        )?
        .queue(gpu, Role::Bookkeeping)?;
    }
    Ok(FaultWord::new(merged, words.iter().flat_map(|word| word.origins.clone()).collect(), 0))
}

/// A kernel that reports its indices.
pub(crate) struct Indices {
    pub label: String,
    pub faults: Arc<dyn Faults>,
}

impl Hash for Indices {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.label, Arc::as_ptr(&self.faults).addr()).hash(state);
    }
}

impl Origin for Indices {
    fn error(&self, code: u32) -> Error {
        self.faults.error(&self.label, code)
    }
}

/// An indirect dispatch's bound.
#[derive(Hash)]
pub(crate) struct Excess {
    pub label: String,
    pub max: u32,
}

impl Origin for Excess {
    fn error(&self, count: u32) -> Error {
        Error::TooManyWorkgroups { function: format!("`{}`", self.label), count, max: self.max }
    }
}
