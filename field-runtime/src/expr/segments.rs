//! Runs the parts of an expression on a GPU, a segment of the rows at a time. In a segment each
//! input and output stays within one buffer, and the spilled values fit the scratch buffer.

use gpu_field_compute::{self as compute, Buffer, Gpu, Recorder, parameters};
use gpu_field_templates::kernel::fused::{self, Fused, Strides, View};
use gpu_field_templates::spec::Flavour;

use super::input::Rows;
use super::parts::{self, Located, Resources};
use super::schedule::Schedule;
use crate::data::{Region, Storage};
use crate::field::Description;
use crate::kernel::{FieldKernel, ForField, work};
use crate::{Error, Result};

/// Enough for segments that fill a large GPU, with some hundreds of spilled values.
const MAX_SCRATCH_BYTES: u64 = 256 << 20;

parameters! {
    /// Their layout depends on the expression, so the generator writes them.
    pub struct Parameters {
        parameters: Vec<u32>,
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: within a segment every view stays in its buffer, and the text has no loop but those of a product.
unsafe impl FieldKernel for Fused {
    type Parameters = Parameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(self.module(field.spec(), flavour)?)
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
            match gpu.allocate(rows as u64 * row_bytes) {
                Err(compute::Error::MemoryLimit { .. } | compute::Error::OutOfMemory { .. })
                    if rows > 1 =>
                {
                    rows /= 2
                }
                buffer => return Ok(Self { buffer: buffer?, rows }),
            }
        }
    }
}

pub(super) fn record(
    recorder: &mut Recorder,
    field: &Description,
    schedule: &Schedule,
    results: &[Storage],
) -> Result<()> {
    let gpu = recorder.gpu();
    let parts::Parts { kernels, resources, slots } =
        parts::cut(gpu.limits(), field.spec(), schedule, results)?;
    let load = |kernel: Fused| {
        (kernel.group_rows(), recorder.entry_point(&ForField(field.clone(), kernel), "main"))
    };
    let kernels: Vec<_> = kernels.into_iter().map(load).collect();
    let rows = schedule.rows;
    let row_bytes = (slots * results[0].element_bytes()) as u64;
    let scratch = (slots > 0).then(|| Scratch::new(gpu, row_bytes, rows.count)).transpose()?;
    let max_len = scratch.as_ref().map_or(rows.count, |scratch| scratch.rows);

    let mut first = 0;
    while first < rows.count {
        let mappings = resources.iter().flat_map(|part| part.views.iter().flatten());
        let lens = mappings.map(|mapping| mapping.window(rows, first).len);
        let len = lens.fold(max_len.min(rows.count - first), usize::min);
        for (part, (group_rows, entry)) in resources.iter().zip(&kernels) {
            let (buffers, parameters) = bind(part, scratch.as_ref(), rows, first, len);
            let dispatch = recorder.dispatch_entry(
                entry,
                &Parameters { parameters },
                (len as u32).div_ceil(*group_rows),
            );
            dispatch.work(work(field.spec(), len, 0) + len as u64 * part.cost as u64);
            for (index, buffer) in buffers.into_iter().enumerate() {
                dispatch.bind(fused::buffer_name(index), buffer);
            }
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
    let block = |Located { storage, partition, column, mapping }: Located<'a>| {
        let row = mapping.window(rows, first).block_start;
        let region = Region { rows: row..row + 1, columns: column..column + 1 };
        let block = partition.blocks(storage, &region).next()?;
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
    (buffers, fused::parameters(len as u32, views, strides.into_iter(), &part.constants))
}
