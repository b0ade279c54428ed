//! The kernels. A ring reaches them as data, so there is one of each for a width of words.

use std::borrow::Cow;
use std::marker::PhantomData;

use gpu_field_compute::{
    self as compute, Checks, Dispatch, Kernel, Key, Limits, Parameters, Recorder,
};
use gpu_field_runtime::Result;
use gpu_field_runtime::algorithm::flavour;
use gpu_field_templates::kernel::rns::Width;
use gpu_field_templates::kernel::{WORKGROUP_SIZE, division, reversal, skeleton};
use gpu_field_templates::spec::Flavour;
use gpu_field_templates::wgsl::Names;

use crate::ring::MAX_CHANNELS;
use crate::tile::{self, Shape};
use crate::{Form, Ring};

/// What a kernel does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// A pass of the transform to this form.
    Transform(Form),
    /// The same for n = 2, whose narrow rows are shorter than the other's vectors.
    PairTransform(Form),
    /// A weighted sum of two batches, of which one is permuted.
    Linear,
    /// A sum of up to three products.
    Products,
    /// The first half of a conversion.
    Digits,
    /// Its second half.
    Combine,
}

impl Operation {
    /// Its text.
    pub fn module(self, width: Width, flavour: Flavour) -> String {
        let names = Names::default();
        let fill = |text| skeleton(text, &names);
        let words: &[_] = match (width, flavour) {
            (Width::Narrow, Flavour::Wide) => {
                &[include_str!("../wgsl/mul_add.wgsl"), include_str!("../wgsl/word32.wgsl")]
            }
            (Width::Narrow, Flavour::Portable) => &[
                include_str!("../wgsl/mul_add_portable.wgsl"),
                include_str!("../wgsl/word32.wgsl"),
            ],
            (Width::Wide, Flavour::Wide) => &[include_str!("../wgsl/word64.wgsl")],
            (Width::Wide, Flavour::Portable) => &[
                include_str!("../wgsl/mul_add_portable.wgsl"),
                include_str!("../wgsl/word64_portable.wgsl"),
            ],
        };
        let own = match self {
            Self::Transform(form) => tile::skeleton_for(Shape::of(width, u32::MAX), form, &names),
            Self::PairTransform(form) => tile::skeleton_for(Shape::of(width, 1), form, &names),
            Self::Linear => fill(include_str!("../wgsl/linear.wgsl"))
                .with("MAX_CHANNELS", MAX_CHANNELS)
                .with("CHANNEL_VECTORS", MAX_CHANNELS / 4)
                .with("REVERSAL", reversal().trim_end()),
            Self::Products => fill(include_str!("../wgsl/products.wgsl")),
            Self::Digits => fill(include_str!("../wgsl/digits.wgsl")),
            Self::Combine => fill(include_str!("../wgsl/combine.wgsl")),
        };
        let shared = words
            .iter()
            .chain([&include_str!("../wgsl/modular.wgsl")])
            .map(|text| fill(text).render());
        [division()].into_iter().chain(shared).chain([own.render()]).collect::<Vec<_>>().join("\n")
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct RingKernel<P> {
    operation: Operation,
    width: Width,
    parameters: PhantomData<P>,
}

impl<P: Parameters + Key> Kernel for RingKernel<P> {
    type Parameters = P;

    #[expect(unsafe_code, reason = "checks would slow the kernel")]
    // SAFETY: only this crate dispatches it, with parameters from the sizes of its own buffers and tables.
    const CHECKS: Checks = unsafe { Checks::none() };

    fn source(&self, limits: &Limits) -> compute::Result<Cow<'static, str>> {
        Ok(self.operation.module(self.width, flavour(limits)).into())
    }

    fn label(&self, _: &str) -> String {
        format!("Ring's {:?}", self.operation)
    }
}

/// Records a kernel that computes in this ring's channels, on so many threads.
pub(crate) fn dispatch<'r, P: Parameters + Key>(
    recorder: &'r mut Recorder,
    operation: Operation,
    ring: &Ring,
    parameters: &P,
    threads: usize,
) -> Result<&'r mut Dispatch> {
    let (channels, kernel) = (
        ring.channel_table(recorder)?,
        RingKernel { operation, width: ring.width(), parameters: PhantomData },
    );
    let group_threads = match operation {
        Operation::Transform(_) | Operation::PairTransform(_) => {
            Shape::of(ring.width(), ring.bits()).threads()
        }
        _ => WORKGROUP_SIZE,
    };
    Ok(recorder
        .dispatch(&kernel, parameters, threads.div_ceil(group_threads as usize) as u32)
        .bind("channels", &channels))
}

/// A dispatch's work, if it moves `len` residues and does so many modular products on each.
pub(crate) fn work(ring: &Ring, len: usize, products: usize) -> u64 {
    let words = ring.width().words();
    len as u64 * (3 * products * words * words + 16 * words) as u64
}
