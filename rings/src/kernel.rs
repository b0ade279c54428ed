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
use crate::{Form, Ring};

/// What a kernel does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// A pass of the transform to this form.
    Transform(Form),
    /// A weighted sum of two batches, of which one is permuted.
    Linear,
    /// A sum of up to three products.
    Products,
    /// The first half of a conversion.
    Digits,
    /// Its second half.
    Combine,
}

/// log2 of the residues that a transform's thread holds. A tile is then the 16 KiB that every workgroup may have.
pub(crate) fn register_bits(width: Width) -> u32 {
    5 - width.words() as u32
}

pub(crate) fn tile_bits(width: Width) -> u32 {
    WORKGROUP_SIZE.ilog2() + register_bits(width)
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
            Self::Transform(form) => {
                let butterfly = if form == Form::Values {
                    include_str!("../wgsl/forward.wgsl")
                } else {
                    include_str!("../wgsl/inverse.wgsl")
                };
                let registers = |depth, line: &dyn Fn(u32) -> String| {
                    indented(depth, (0..1 << register_bits(width)).map(line))
                };
                fill(include_str!("../wgsl/transform.wgsl"))
                    .with("BUTTERFLY", fill(butterfly).render().trim_end())
                    .with("REGISTER_BITS", format_args!("{}u", register_bits(width)))
                    .with("TILE_BITS", format_args!("{}u", tile_bits(width)))
                    .with("TILE_LEN", 1 << tile_bits(width))
                    .with("LOAD", registers(1, &|r| format!("var x{r} = load(own, {r}u);")))
                    .with("PUT", registers(3, &|r| format!("slots[slot(own, {r}u)] = pack(x{r});")))
                    .with(
                        "TAKE",
                        registers(3, &|r| format!("x{r} = unpack(slots[slot(own, {r}u)]);")),
                    )
                    .with("STAGES", stages(register_bits(width), form))
                    .with(
                        "FINISH",
                        registers(2, &|r| format!("x{r} = finished(x{r}, scale, prime);")),
                    )
                    .with("STORE", registers(1, &|r| format!("store(own, {r}u, x{r});")))
            }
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

fn indented(depth: usize, lines: impl Iterator<Item = String>) -> String {
    lines.collect::<Vec<_>>().join(&format!("\n{}", "    ".repeat(depth)))
}

/// A stage for each bit of a register's number. Every register is a variable of its own.
fn stages(register_bits: u32, form: Form) -> String {
    let stage = |step: u32| {
        let bit = if form == Form::Values { register_bits - 1 - step } else { step };
        let block = |block: u32| {
            let lows = (block << (bit + 1)..).take(1 << bit);
            let butterflies = lows.map(move |low| {
                format!("    butterfly(&x{low}, &x{}, w{block}, prime);", low + (1 << bit))
            });
            [format!("    let w{block} = twiddle(own, {bit}u, {block}u);")]
                .into_iter()
                .chain(butterflies)
        };
        let blocks = (0..1 << (register_bits - 1 - bit)).flat_map(block);
        let lines = [format!("if (stages & {}u) != 0u {{", 1 << bit)]
            .into_iter()
            .chain(blocks)
            .chain(["}".to_owned()]);
        indented(2, lines)
    };
    indented(2, (0..register_bits).map(stage))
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
    Ok(recorder
        .dispatch(&kernel, parameters, threads.div_ceil(WORKGROUP_SIZE as usize) as u32)
        .bind("channels", &channels))
}

/// A dispatch's work, if it moves `len` residues and does so many modular products on each.
pub(crate) fn work(ring: &Ring, len: usize, products: usize) -> u64 {
    let words = ring.width().words();
    len as u64 * (3 * products * words * words + 16 * words) as u64
}
