//! Dispatches of the kernels that move or count words.

use std::borrow::Cow;
use std::marker::PhantomData;

use gpu_field_compute::{
    self as compute, Checks, Dispatch, Kernel, Key, Limits, Parameters, Recorder,
};
use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::kernel::movement::Movement;

use crate::kernel::source;

#[derive(Clone, PartialEq, Eq, Hash)]
struct MovementKernel<P>(Movement, PhantomData<P>);

impl<P: Parameters + Key> Kernel for MovementKernel<P> {
    type Parameters = P;

    #[expect(unsafe_code, reason = "checks would slow a copy")]
    // SAFETY: only this crate's operations dispatch these, with positions from their storage's own partition, and each
    // compares any index from its data. Their loops count words or up to a constant, and they divide only by constants.
    const CHECKS: Checks = unsafe { Checks::none() };

    fn source(&self, _: &Limits) -> compute::Result<Cow<'static, str>> {
        source(Ok(self.0.module()))
    }

    fn label(&self, _: &str) -> String {
        format!("{:?}", self.0)
    }
}

/// Records a dispatch of threads that each move a unit of up to 16 bytes.
pub(crate) fn record_movement<'r>(
    recorder: &'r mut Recorder,
    movement: Movement,
    parameters: &(impl Parameters + Key),
    threads: u32,
) -> &'r mut Dispatch {
    record_workgroups(recorder, movement, parameters, threads.div_ceil(WORKGROUP_SIZE))
        .work(64 * u64::from(threads))
}

/// The same for a kernel that counts workgroups.
pub(crate) fn record_workgroups<'r, P: Parameters + Key>(
    recorder: &'r mut Recorder,
    movement: Movement,
    parameters: &P,
    workgroups: u32,
) -> &'r mut Dispatch {
    record_entry(recorder, movement, "main", parameters, workgroups)
}

/// The same for any entry point.
pub(crate) fn record_entry<'r, P: Parameters + Key>(
    recorder: &'r mut Recorder,
    movement: Movement,
    entry: &str,
    parameters: &P,
    workgroups: u32,
) -> &'r mut Dispatch {
    let entry = recorder.entry_point(&MovementKernel(movement, PhantomData), entry);
    recorder.dispatch_entry(&entry, parameters, workgroups)
}
