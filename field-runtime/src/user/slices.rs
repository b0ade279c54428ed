//! Runs a user's function on slices of the rows, each within one buffer of every column.

use std::borrow::Cow;
use std::ops::Range;

use gpu_field_compute::{
    self as compute, Buffer, Checks, EntryPoint, Gpu, Kernel, Limits, Origin, Recorder, parameters,
};
use gpu_field_templates::kernel::views::{self, Strides, View};
use gpu_field_templates::user::{Call, ENTRY, Fault, Slice, Source, THREADS, buffer_name};

use super::bindings::{Bindings, Bound, Direction, Staged};
use crate::inputs::{Rows, Scratch};
use crate::kernel::{flavour, source};
use crate::{Error, Result};

#[derive(Clone, PartialEq, Eq, Hash)]
struct CallKernel(Call);

parameters! {
    /// Their layout depends on the call, so the generator writes them.
    struct Parameters {
        gpu_field_parameters: Vec<u32>,
    }
}

impl Kernel for CallKernel {
    type Parameters = Parameters;

    const CHECKS: Checks = Checks::CLAMPED;

    fn source(&self, limits: &Limits) -> compute::Result<Cow<'static, str>> {
        source(self.0.module(flavour(limits)).map_err(Error::from))
    }

    fn label(&self, _: &str) -> String {
        self.0.function.clone()
    }
}

/// A user's function, as an error names it.
#[derive(Hash)]
pub(super) struct Function {
    pub name: String,
    pub source: Source,
}

impl Origin for Function {
    fn error(&self, code: u32) -> compute::Error {
        let function = format!("`{}`", self.name);
        let error = match Fault::from_code(code) {
            Fault::UnreducedResult => Error::UnreducedWords { function, action: "returned" },
            Fault::UnreducedLoad => Error::UnreducedWords { function, action: "loaded" },
            Fault::LoopCutShort => Error::LoopCutShort { function },
            Fault::IndexOutOfRange { line } => {
                Error::WgslIndex { function, place: self.source.place(line) }
            }
        };
        error.into()
    }
}

/// A kernel that a recorder has looked up, with what its dispatches bind.
struct Loaded<'a> {
    entry: EntryPoint<Parameters>,
    bindings: Bindings<'a>,
    constants: Vec<u32>,
    /// See [`compute::Dispatch::work`].
    row_work: u64,
}

/// A call, with its columns placed.
pub(super) struct Slices<'a> {
    pub call: Call,
    pub bindings: Bindings<'a>,
    pub constants: Vec<u32>,
    pub rows: Rows,
    /// See [`compute::Dispatch::work`].
    pub row_work: u64,
}

impl<'a> Slices<'a> {
    pub fn run(self, gpu: &Gpu) -> Result<()> {
        let Self { call, bindings, constants, rows, row_work } = self;
        let (kernel, mut recorder) = (CallKernel(call), Recorder::new(gpu));
        let main =
            Loaded { entry: recorder.entry_point(&kernel, ENTRY), bindings, constants, row_work };
        let copy = |staged: &Staged<'a>| {
            let (call, bindings) = staged.copy(rows);
            let row_work = staged.words() as u64;
            Loaded {
                entry: recorder.entry_point(&CallKernel(call), ENTRY),
                bindings,
                constants: Vec::new(),
                row_work,
            }
        };
        let copies: Vec<Loaded> = main.bindings.staged.iter().map(copy).collect();
        let with_direction = |direction| {
            copies
                .iter()
                .zip(&main.bindings.staged)
                .filter(move |(_, staged)| staged.direction == direction)
                .map(|(copy, _)| copy)
        };
        let kernels: Vec<&Loaded> = with_direction(Direction::In)
            .chain([&main])
            .chain(with_direction(Direction::Out))
            .collect();

        let Call { source, function, .. } = kernel.0;
        let fault_word = recorder.fault_word(Function { name: function, source })?;
        let row_bytes = 4 * main.bindings.staged_words as u64;
        let scratch = (row_bytes > 0 && rows.count > 0)
            .then(|| Scratch::new(gpu, row_bytes, rows.count))
            .transpose()?;
        let mut first = 0;
        while first < rows.count {
            let mappings = kernels.iter().flat_map(|kernel| kernel.bindings.views.iter().flatten());
            let max_len =
                scratch.as_ref().map_or(usize::MAX, |scratch| scratch.rows).min(rows.count - first);
            let len =
                mappings.map(|mapping| mapping.window(rows, first).len).fold(max_len, usize::min);
            for kernel in &kernels {
                kernel
                    .record(&mut recorder, rows, first..first + len, scratch.as_ref())
                    .bind("gpu_field_fault_word", &fault_word);
            }
            first += len;
        }
        Ok(recorder.submit()?)
    }
}

impl Loaded<'_> {
    fn record<'r>(
        &self,
        recorder: &'r mut Recorder,
        rows: Rows,
        slice: Range<usize>,
        scratch: Option<&Scratch>,
    ) -> &'r mut compute::Dispatch {
        let (first, len) = (slice.start, slice.len() as u32);
        let scratch = || scratch.expect("a call that stages columns has one");
        let bound = self.bindings.buffers.iter().map(|bound| match *bound {
            Bound::Column(located, _) => located.block(rows, first),
            Bound::Table(buffer, _) => (buffer, Strides { row: 0, column: 0 }),
            Bound::Scratch => {
                (&scratch().buffer, Strides { row: 1, column: scratch().rows as u32 })
            }
        });
        let (buffers, strides): (Vec<&Buffer>, Vec<_>) = bound.unzip();
        let views = self.bindings.views.iter().map(|view| match view {
            Some(mapping) => mapping.window(rows, first).view,
            None => View::Straight {
                start: (self.bindings.first_word * scratch().rows) as u32,
                step: 1,
            },
        });
        let slice = Slice { first: first as u32, rows: len, bits: rows.count.ilog2() };
        let parameters = Parameters {
            gpu_field_parameters: views::parameters(
                slice.words(),
                views,
                strides.into_iter(),
                &self.constants,
            ),
        };
        let dispatch = recorder.dispatch_entry(&self.entry, &parameters, len.div_ceil(THREADS));
        for (index, buffer) in buffers.into_iter().enumerate() {
            dispatch.bind(buffer_name(index), buffer);
        }
        dispatch.work(self.row_work.saturating_mul(len.into()))
    }
}
