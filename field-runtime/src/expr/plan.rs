//! Runs the parts of an expression on a GPU, a segment of the rows at a time. In a segment each
//! input and output stays within one buffer, and the spilled values fit the scratch buffer.

use std::borrow::Cow;

use gpu_field_templates::kernel::fused::{Fused, Strides, View, parameters};
use gpu_field_templates::spec::Flavour;

use super::input::Rows;
use super::parts::{self, Located, Resources};
use super::schedule::Schedule;
use crate::data::{Region, Storage};
use crate::field::Description;
use crate::gpu::{Bindings, Buffer, Gpu, Launch, Shader};
use crate::{Error, Result};

/// Enough for segments that fill a large GPU, with some hundreds of spilled values.
const MAX_SCRATCH_BYTES: u64 = 256 << 20;

#[derive(Clone, PartialEq, Eq, Hash)]
struct FusedShader {
    field: Description,
    kernel: Fused,
}

impl Shader for FusedShader {
    fn source(&self, flavour: Flavour) -> Result<Cow<'static, str>> {
        Ok(self.kernel.module(self.field.spec(), flavour)?.into())
    }

    fn label(&self, _: &str) -> String {
        "Fused".to_owned()
    }
}

/// Holds each slot as a column of `rows` elements.
struct Scratch {
    buffer: Buffer,
    rows: usize,
}

impl Scratch {
    /// With as many of `wanted` rows as there is memory for.
    fn new(gpu: &Gpu, row_bytes: u64, wanted: usize) -> Result<Self> {
        let binding_bytes = gpu.limits().binding_bytes;
        if row_bytes > binding_bytes {
            let what = "one row of an expression's intermediate values";
            return Err(Error::ExceedsBinding { what, bytes: row_bytes, binding_bytes });
        }
        let mut rows =
            wanted.min(1 << (MAX_SCRATCH_BYTES.min(binding_bytes) / row_bytes).max(1).ilog2());
        loop {
            match gpu.allocate(&[rows as u64 * row_bytes]) {
                Err(Error::MemoryLimit { .. } | Error::OutOfMemory { .. }) if rows > 1 => rows /= 2,
                buffers => return Ok(Self { buffer: buffers?.remove(0), rows }),
            }
        }
    }
}

pub(super) fn run(
    gpu: &Gpu,
    field: &Description,
    schedule: &Schedule,
    results: &[Storage],
) -> Result<()> {
    let parts::Parts { kernels, resources, slots } =
        parts::cut(gpu, field.spec(), schedule, results)?;
    let shaders: Vec<FusedShader> =
        kernels.into_iter().map(|kernel| FusedShader { field: field.clone(), kernel }).collect();
    let bindings =
        |Fused { writes, reads, .. }: &Fused| Bindings { writes: *writes, reads: reads.len() };
    let wanted: Vec<_> = shaders.iter().map(|shader| (shader, bindings(&shader.kernel))).collect();
    let pipelines = gpu.pipelines(&wanted)?;

    let rows = schedule.rows;
    let row_bytes = (slots * results[0].element_bytes()) as u64;
    let scratch = (slots > 0).then(|| Scratch::new(gpu, row_bytes, rows.count)).transpose()?;
    let max_len = scratch.as_ref().map_or(rows.count, |scratch| scratch.rows);

    let mut first = 0;
    while first < rows.count {
        let mappings = resources.iter().flat_map(|part| part.views.iter().flatten());
        let lens = mappings.map(|mapping| mapping.window(rows, first).len);
        let len = lens.fold(max_len.min(rows.count - first), usize::min);
        for ((part, shader), pipeline) in resources.iter().zip(&shaders).zip(&pipelines) {
            let (buffers, parameters) = bind(part, scratch.as_ref(), rows, first, len);
            let launch = Launch {
                parameters: &parameters,
                buffers: &buffers,
                workgroups: (len as u32).div_ceil(shader.kernel.group_rows()),
                work: Launch::work(field.spec(), len, 0) + len as u64 * part.cost as u64,
            };
            gpu.dispatch(pipeline, launch)?;
        }
        first += len;
    }
    Ok(())
}

/// A part's buffers and parameters for the `len` positions from `first`.
fn bind<'a>(
    part: &Resources<'a>,
    scratch: Option<&'a Scratch>,
    rows: Rows,
    first: usize,
    len: usize,
) -> (Vec<&'a Buffer>, Vec<u32>) {
    let block = |Located { storage, division, column, mapping }: Located<'a>| {
        let row = mapping.window(rows, first).block_start;
        let region = Region { rows: row..row + 1, columns: column..column + 1 };
        let block = division.blocks(storage, &region).next()?;
        let steps = block.shape.steps();
        let row = if mapping.period == 1 { 0 } else { steps.row as u32 };
        Some((block.buffer, Strides { row, column: steps.column as u32 }))
    };
    let spills = || {
        scratch.map(|Scratch { buffer, rows }| (buffer, Strides { row: 1, column: *rows as u32 }))
    };
    let bound =
        part.writes.iter().chain(&part.reads).filter_map(|bound| bound.map_or_else(spills, block));
    let (buffers, strides): (Vec<_>, Vec<_>) = bound.unzip();
    let views = part.views.iter().map(|view| {
        view.map_or(View::Straight { first: 0 }, |mapping| mapping.window(rows, first).view)
    });
    (buffers, parameters(len as u32, views, strides.into_iter(), &part.constants))
}
