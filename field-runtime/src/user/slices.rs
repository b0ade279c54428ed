//! Runs a user's function on slices of the rows, each within one buffer of every column.

use std::borrow::Cow;

use gpu_field_compute::{
    self as compute, Buffer, Checks, Gpu, Kernel, Limits, Origin, Recorder, parameters,
};
use gpu_field_templates::user::{Call, ENTRY, Fault, Position, Slice, THREADS, buffer_name};

use crate::data::Storage;
use crate::kernel::{flavour, source};
use crate::{Device, Error, Result};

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
    pub file: Option<String>,
}

impl Origin for Function {
    fn error(&self, code: u32) -> compute::Error {
        let function = format!("`{}`", self.name);
        let error = match Fault::from_code(code) {
            Fault::UnreducedResult => Error::UnreducedWords { function, action: "returned" },
            Fault::UnreducedLoad => Error::UnreducedWords { function, action: "loaded" },
            Fault::LoopCutShort => Error::LoopCutShort { function },
            Fault::IndexOutOfRange { line } => {
                let file = self.file.as_ref().map(|file| format!(" of {file}")).unwrap_or_default();
                Error::WgslIndex { function, place: format!("line {line}{file}") }
            }
        };
        error.into()
    }
}

#[derive(Clone, Copy)]
pub(super) enum Read<'a> {
    EachRow(&'a Storage),
    /// One element for all rows.
    Shared(&'a Storage),
}

impl<'a> Read<'a> {
    pub fn storage(self) -> &'a Storage {
        let (Self::EachRow(storage) | Self::Shared(storage)) = self;
        storage
    }

    fn locate(self, row: usize) -> (&'a Buffer, Position) {
        let step = usize::from(matches!(self, Self::EachRow(_)));
        let (buffer, first) = self.storage().locate(row * step);
        (buffer, Position { first, step: step as u32 })
    }
}

pub(super) struct Slices<'a> {
    pub device: &'a Device,
    pub gpu: &'a Gpu,
    pub call: Call,
    pub reads: Vec<Read<'a>>,
    pub constants: Vec<u32>,
    pub rows: usize,
    /// See [`compute::Dispatch::work`].
    pub row_work: u64,
}

impl Slices<'_> {
    /// Returns a column for each result.
    pub fn run(self) -> Result<Vec<Storage>> {
        let Self { device, gpu, call, reads, constants, rows, row_work } = self;
        // One binding is the fault word's.
        let (count, max) = (call.results.len() + reads.len(), gpu.limits().buffers - 1);
        if count > max {
            return Err(Error::TooManyBindings { count, max });
        }
        let (kernel, mut recorder) = (CallKernel(call), Recorder::new(gpu));
        let entry = recorder.entry_point(&kernel, ENTRY);
        // A mistake in the text comes before any lack of memory.
        recorder.prepare()?;
        let Call { source, function, results, .. } = kernel.0;
        let results = results.iter().map(|element| Storage::new(device, rows, 4 * element.words()));
        let results = results.collect::<Result<Vec<_>>>()?;
        let fault_word = recorder
            .fault_word(Function { name: function, file: source.file().map(str::to_owned) })?;

        let columns: Vec<Read> = results.iter().map(Read::EachRow).chain(reads).collect();
        let split = columns
            .iter()
            .map(|column| column.storage().chunks())
            .filter(|chunks| chunks.len() > 1);
        let slice_rows = split.map(|chunks| chunks[0].len).fold(rows.max(1), usize::min);
        for first in (0..rows).step_by(slice_rows) {
            let (buffers, positions): (Vec<_>, Vec<_>) =
                columns.iter().map(|column| column.locate(first)).unzip();
            let rows = slice_rows.min(rows - first) as u32;
            let slice = Slice {
                first_row: first as u32,
                rows,
                positions: &positions,
                constants: &constants,
            };
            let dispatch = recorder.dispatch_entry(
                &entry,
                &Parameters { gpu_field_parameters: slice.parameters() },
                rows.div_ceil(THREADS),
            );
            dispatch
                .bind("gpu_field_fault_word", &fault_word)
                .work(row_work.saturating_mul(rows.into()));
            for (index, buffer) in buffers.into_iter().enumerate() {
                dispatch.bind(buffer_name(index), buffer);
            }
        }
        recorder.submit()?;
        Ok(results)
    }
}
