//! Runs the parts of an expression on a GPU, a segment of the rows at a time. In a segment each
//! input and output stays within one buffer, and the spilled values fit the scratch buffer.

use gpu_field_compute::{Buffer, EntryPoint, Gpu, Recorder, parameters};
use gpu_field_templates::arith::product_iterations;
use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::kernel::fused::{self, Fused, Segment};
use gpu_field_templates::kernel::views::{self, Strides, View};
use gpu_field_templates::spec::Flavour;

use super::parts::{self, Resources};
use super::schedule::Schedule;
use crate::Result;
use crate::data::{Storage, per_binding};
use crate::field::Description;
use crate::inputs::{Located, Rows, Scratch};
use crate::kernel::{FieldKernel, ForField, work};
use crate::ops::{record_column_sums, record_element};

/// A sum's workgroups, which fill a large GPU several times, and the rows that each of their threads may take.
const MAX_SUM_GROUPS: usize = 2048;
const MAX_THREAD_ROWS: usize = 1024;

parameters! {
    /// Their layout depends on the expression, so the generator writes them.
    pub struct Parameters {
        parameters: Vec<u32>,
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: within a segment every view stays in its buffer, each workgroup of a sum has its row of partials, and its stride is positive.
unsafe impl FieldKernel for Fused {
    type Parameters = Parameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(self.module(field.spec(), flavour)?)
    }

    fn label(&self, _: &str) -> String {
        "Fused".to_owned()
    }
}

/// Where an expression that is summed keeps its sums.
struct Sums {
    /// A row for each workgroup of a segment.
    partials: Buffer,
    max_groups: usize,
    /// One buffer, with a whole element for each output.
    totals: Storage,
}

impl Sums {
    fn new(gpu: &Gpu, schedule: &Schedule, results: &[Storage], rows: usize) -> Result<Self> {
        let bytes = 4 * schedule.output_words;
        let fitting = per_binding(
            gpu.limits(),
            "a row of an expression's sums",
            results.len().next_power_of_two() * bytes,
        )?;
        let max_groups = MAX_SUM_GROUPS
            .min(fitting)
            .min(rows.div_ceil(WORKGROUP_SIZE as usize).next_power_of_two());
        let partials = gpu.allocate((max_groups * results.len() * bytes) as u64)?;
        Ok(Self {
            partials,
            max_groups,
            totals: Storage::new(results[0].device(), results.len(), bytes)?,
        })
    }
}

/// Records the first `count` rows. Only a sum may stop short of all.
pub(super) fn record(
    recorder: &mut Recorder,
    field: &Description,
    schedule: &Schedule,
    count: usize,
    results: &[Storage],
) -> Result<()> {
    let (gpu, rows) = (recorder.gpu(), schedule.rows);
    let parts::Parts { kernels, resources, slots } =
        parts::cut(gpu.limits(), field.spec(), schedule, results)?;
    let load = |kernel: Fused| {
        let (group_rows, has_sums) = (kernel.group_rows(), kernel.sums().next().is_some());
        Loaded {
            group_rows,
            has_sums,
            entry: recorder.entry_point(&ForField(field.clone(), kernel), "main"),
        }
    };
    let kernels: Vec<_> = kernels.into_iter().map(load).collect();
    let sums = rows.is_summed.then(|| Sums::new(gpu, schedule, results, count)).transpose()?;
    let scratch = (slots > 0)
        .then(|| Scratch::new(gpu, (4 * slots * schedule.output_words) as u64, count))
        .transpose()?;
    // A thread's loop over rows counts with those of its products.
    let thread_rows = if product_iterations(field.spec()) == 0 { MAX_THREAD_ROWS } else { 4 };
    let max_len =
        sums.as_ref().map_or(count, |sums| sums.max_groups * WORKGROUP_SIZE as usize * thread_rows);
    let max_len = scratch.as_ref().map_or(max_len, |scratch| scratch.rows.min(max_len));

    let mut first = 0;
    while first < count {
        let mappings = resources.iter().flat_map(|part| part.views.iter().flatten());
        let len = mappings
            .map(|mapping| mapping.window(rows, first).len)
            .fold(max_len.min(count - first), usize::min);
        let groups = sums
            .as_ref()
            .map_or(0, |sums| sums.max_groups.min(len.div_ceil(WORKGROUP_SIZE as usize)));
        let segment =
            Segment { rows: len as u32, groups: groups as u32, sums: results.len() as u32 };
        for (part, Loaded { group_rows, has_sums, entry }) in resources.iter().zip(&kernels) {
            let (buffers, parameters) = bind(part, scratch.as_ref(), rows, first, segment);
            let grid = if *has_sums { segment.groups } else { segment.rows.div_ceil(*group_rows) };
            let dispatch = recorder.dispatch_entry(entry, &Parameters { parameters }, grid);
            dispatch.work(work(field.spec(), len, 0) + len as u64 * part.cost as u64);
            for (index, buffer) in buffers.into_iter().enumerate() {
                dispatch.bind(fused::buffer_name(index), buffer);
            }
            if let Some(sums) = sums.as_ref().filter(|_| *has_sums) {
                dispatch.bind("partials", &sums.partials);
            }
        }
        if let Some(Sums { partials, totals, .. }) = &sums {
            record_column_sums(recorder, field, partials, groups, totals, first > 0)?;
        }
        first += len;
    }
    let Some(Sums { totals, .. }) = &sums else { return Ok(()) };
    results
        .iter()
        .enumerate()
        .try_for_each(|(index, result)| record_element(recorder, totals, index, result))
}

/// A part's kernel, as a recorder has looked it up.
struct Loaded {
    entry: EntryPoint<Parameters>,
    group_rows: u32,
    has_sums: bool,
}

/// A part's buffers and parameters for the segment from the position `first`.
fn bind<'a>(
    part: &Resources<'a>,
    scratch: Option<&'a Scratch>,
    rows: Rows,
    first: usize,
    segment: Segment,
) -> (Vec<&'a Buffer>, Vec<u32>) {
    let block = |located: Located<'a>| Some(located.block(rows, first));
    let spills = || {
        scratch.map(|Scratch { buffer, rows }| (buffer, Strides { row: 1, column: *rows as u32 }))
    };
    let bound =
        part.writes.iter().chain(&part.reads).filter_map(|bound| bound.map_or_else(spills, block));
    let (buffers, strides): (Vec<_>, Vec<_>) = bound.unzip();
    let views = part.views.iter().map(|view| {
        view.map_or(View::Straight { start: 0, step: 1 }, |mapping| {
            mapping.window(rows, first).view
        })
    });
    (buffers, views::parameters(segment.words(), views, strides.into_iter(), &part.constants))
}
