//! Dispatches of the RNS kernels.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Range;

use gpu_field_compute::{
    self as compute, Buffer, Checks, Dispatch, Key, Limits, Parameters, Recorder, parameters,
};
use gpu_field_templates::kernel::rns::{Kernel, Width};
use gpu_field_templates::kernel::{WORKGROUP_SIZE, divisor};

use super::RnsBasis;
use crate::Error;
use crate::kernel::{flavour, source};

#[derive(Clone, PartialEq, Eq, Hash)]
struct RnsKernel<P>(Width, Kernel, PhantomData<P>);

impl<P: Parameters + Key> compute::Kernel for RnsKernel<P> {
    type Parameters = P;

    #[expect(unsafe_code, reason = "checks would slow the kernel")]
    // SAFETY: only this module's operations dispatch these, each on the lines that its buffers hold and with a channel
    // for each. Their loops count those lines, or step by a line's positive count of threads.
    const CHECKS: Checks = unsafe { Checks::none() };

    fn source(&self, limits: &Limits) -> compute::Result<Cow<'static, str>> {
        source(self.1.module(self.0, flavour(limits)).map_err(Error::from))
    }

    fn label(&self, _: &str) -> String {
        format!("RNS {:?}", self.1)
    }
}

/// The size of a dispatch.
pub(super) struct Load {
    pub threads: u32,
    /// The modular products in each.
    pub products: u32,
}

pub(super) fn record<'r, P: Parameters + Key>(
    recorder: &'r mut Recorder,
    basis: &RnsBasis,
    kernel: Kernel,
    parameters: &P,
    Load { threads, products }: Load,
) -> &'r mut Dispatch {
    let work = u64::from(threads) * u64::from(products) * 16 * basis.width().words().pow(2) as u64;
    recorder
        .dispatch(
            &RnsKernel(basis.width(), kernel, PhantomData),
            parameters,
            threads.div_ceil(WORKGROUP_SIZE),
        )
        .work(work)
}

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Elementwise {
        line: [u32; 2],
        threads: u32,
        first_packet: u32,
        channels: Vec<u32>,
    }
}

/// Records an elementwise kernel on some of the lines of its buffers, of which it writes the first.
pub(super) fn record_elementwise(
    recorder: &mut Recorder,
    basis: &RnsBasis,
    kernel: Kernel,
    buffers: &[&Buffer],
    lines: Range<usize>,
    line_bytes: usize,
    channels: Vec<u32>,
) {
    let line = (line_bytes / 16) as u32;
    let (threads, first_packet) = (lines.len() as u32 * line, lines.start as u32 * line);
    let parameters = Elementwise { line: divisor(line), threads, first_packet, channels };
    let dispatch = record(recorder, basis, kernel, &parameters, Load { threads, products: 4 });
    for (name, &buffer) in ["results", "first", "second"].into_iter().zip(buffers) {
        dispatch.bind(name, buffer);
    }
}
