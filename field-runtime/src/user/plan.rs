//! Runs a user's function on slices of the rows, each within one buffer of every column.

use std::borrow::Cow;

use gpu_field_templates::spec::Flavour;
use gpu_field_templates::user::{Call, ENTRY, Position, Slice, THREADS};

use crate::data::Storage;
use crate::gpu::{Bindings, Buffer, Gpu, Launch, Origin, Shader};
use crate::{Device, Error, Result};

impl Shader for Call {
    const IS_TRUSTED: bool = false;

    fn source(&self, flavour: Flavour) -> Result<Cow<'static, str>> {
        Ok(self.module(flavour)?.into())
    }

    fn label(&self, _: &str) -> String {
        self.function.clone()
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

pub(super) struct Plan<'a> {
    pub device: &'a Device,
    pub gpu: &'a Gpu,
    pub call: Call,
    pub reads: Vec<Read<'a>>,
    pub constants: Vec<u32>,
    pub rows: usize,
    /// See [`Launch::work`].
    pub row_work: u64,
}

impl Plan<'_> {
    /// Returns a column for each result.
    pub fn run(self) -> Result<Vec<Storage>> {
        let Self { device, gpu, call, reads, constants, rows, row_work } = self;
        // One binding is the verdict's.
        let (count, max) = (call.results.len() + reads.len(), gpu.limits().buffers - 1);
        if count > max {
            return Err(Error::TooManyBindings { count, max });
        }
        let bindings = Bindings { writes: 1 + call.results.len(), reads: reads.len() };
        let pipeline = gpu.pipeline(&call, ENTRY, bindings)?;
        let results =
            call.results.iter().map(|element| Storage::new(device, rows, 4 * element.words()));
        let results = results.collect::<Result<Vec<_>>>()?;
        let verdict = gpu.verdict_word()?;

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
            let launch = Launch {
                parameters: &slice.parameters(),
                buffers: &[&[&verdict], &buffers[..]].concat(),
                workgroups: rows.div_ceil(THREADS),
                work: row_work.saturating_mul(rows.into()),
            };
            gpu.dispatch(&pipeline, launch)?;
        }
        let written: Vec<&Buffer> =
            results.iter().flat_map(Storage::chunks).map(|chunk| &chunk.buffer).collect();
        let file = call.source.file().map(str::to_owned);
        gpu.attach_verdict(verdict, Origin::Call { function: call.function, file }, &written);
        Ok(results)
    }
}
