//! What the rest of the crate asks of a GPU, in terms that do not need wgpu.

#![cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only wgpu's side reads requests"))]

use std::borrow::Cow;
use std::collections::VecDeque;

use gpu_field_templates::kernel::MAIN;
use gpu_field_templates::spec::{FieldSpec, Flavour};

use super::card::Card;
use super::{Buffer, Key};
use crate::Result;

#[derive(Clone, Debug, Default)]
pub(crate) enum AdapterChoice {
    #[default]
    Best,
    Index(usize),
    /// A part of the name, in either case.
    Name(String),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub adapter: AdapterChoice,
    pub portable: bool,
    pub max_binding_size: Option<usize>,
    pub memory_limit: Option<usize>,
    pub verify: bool,
    pub safeguards: Safeguards,
    /// For tests: the best adapter is listed twice, first with too little workgroup memory.
    pub has_weak_adapter: bool,
    /// For tests: every transform takes the tiles of a measured card's large ones.
    pub has_large_tiles: bool,
}

/// What a device checks. Only tests and benchmarks turn any of it off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Safeguards {
    /// Everything.
    #[default]
    All,
    /// All but the self-tests, so that a test sees a wrong kernel for itself.
    WithoutSelfTests,
    /// No self-tests, no counting of compute passes, and no slicing of long dispatches.
    None,
}

/// What plans must stay within.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub flavour: Flavour,
    /// A multiple of 16.
    pub binding_bytes: u64,
    pub workgroup_bytes: u32,
    /// The storage buffers that one kernel can bind.
    pub buffers: usize,
    pub card: Card,
}

/// How a call waits for the GPU.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waiting {
    /// In the driver, on the caller's thread.
    Blocking,
    /// By yielding to the caller's executor.
    Async,
}

/// The description of a generated module, which is also its key in the pipeline cache.
pub(crate) trait Shader: Key {
    /// A trusted text runs without wgpu's checks, so every index in it must be in range for the
    /// launches that its operation makes, and every loop must end.
    const IS_TRUSTED: bool = true;

    fn source(&self, flavour: Flavour) -> Result<Cow<'static, str>>;

    /// The entry point that a script runs.
    fn entry(&self) -> &'static str {
        MAIN
    }

    /// What profiles and spans call one of its entry points.
    fn label(&self, entry: &str) -> String {
        entry.to_owned()
    }
}

/// A kernel's storage buffers. Binding 0 is its parameters, then come those that it writes, then
/// those that it only reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bindings {
    pub writes: usize,
    pub reads: usize,
}

/// One dispatch.
pub(crate) struct Launch<'a> {
    /// At most `MAX_PARAMETER_WORDS`.
    pub parameters: &'a [u32],
    /// In the order of their bindings, from 1.
    pub buffers: &'a [&'a Buffer],
    /// Past `ROW_WORKGROUPS` this is rounded up to whole rows.
    pub workgroups: u32,
    /// A rough count of word products, which decides how it is sliced and when a submission is full.
    pub work: u64,
}

impl Launch<'_> {
    /// The work of so many field products on each of `len` elements, and of moving them.
    pub fn work(spec: &FieldSpec, len: usize, products: u64) -> u64 {
        let words = spec.words() as u64;
        len as u64 * (products * 2 * words * words + 16 * words)
    }
}

/// What one dispatch took on the GPU.
#[derive(Clone, Debug)]
pub struct DispatchTime {
    /// Its kernel.
    pub label: String,
    /// Between the GPU's own timestamps.
    pub seconds: f64,
}

/// Some bytes of a buffer. The offset and length are multiples of 4.
#[derive(Clone, Copy)]
pub(crate) struct Span<'a> {
    pub buffer: &'a Buffer,
    pub offset: u64,
    pub len: u64,
}

/// Hands out consecutive runs of the bytes in some spans.
pub(super) struct Cursor<'a> {
    spans: VecDeque<Span<'a>>,
}

impl<'a> Cursor<'a> {
    pub fn new(spans: &[Span<'a>]) -> Self {
        Self { spans: spans.iter().copied().filter(|span| span.len > 0).collect() }
    }

    pub fn take(&mut self, mut len: u64) -> Vec<Span<'a>> {
        let mut taken = Vec::new();
        while let Some(span) = self.spans.pop_front_if(|_| len > 0) {
            let part = span.len.min(len);
            taken.push(Span { len: part, ..span });
            len -= part;
            if part < span.len {
                self.spans.push_front(Span {
                    offset: span.offset + part,
                    len: span.len - part,
                    ..span
                });
            }
        }
        taken
    }
}
