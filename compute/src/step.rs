//! One dispatch: as it is recorded, as it is checked against its kernel, and as it is queued in slices.

use std::borrow::Cow;
use std::sync::Arc;

use crate::driver::{Launch, Role, Workgroups};
use crate::kernel::{FAULT_BINDING, Slot, Values};
use crate::pipelines::Pipeline;
use crate::queue::uses;
use crate::uniforms::ALIGNMENT;
use crate::{Buffer, BufferRange, Error, Gpu, Result, lock};

/// Where the caller gives none.
const DEFAULT_WORKGROUP_WORK: u64 = 1 << 20;

/// How many workgroups run. They are numbered along x.
#[derive(Clone, Debug)]
pub enum Grid {
    /// So many.
    Direct(u32),
    /// As many as a word on the device says when the dispatch starts.
    Indirect {
        /// The word.
        count: BufferRange,
        /// A bound, from which the dispatch is sliced. Past it nothing runs, and reading the results is an error.
        max: u32,
    },
}

impl From<u32> for Grid {
    fn from(workgroups: u32) -> Self {
        Self::Direct(workgroups)
    }
}

impl Grid {
    pub(crate) fn max(&self) -> u32 {
        let (Self::Direct(max) | Self::Indirect { max, .. }) = self;
        *max
    }
}

/// A range, and the WGSL's name for it.
type Named = (Cow<'static, str>, BufferRange);

/// A dispatch that is being recorded.
pub struct Dispatch {
    pub(crate) entry_point: usize,
    values: Values,
    pub(crate) grid: Grid,
    buffers: Vec<Named>,
    work: u64,
}

impl Dispatch {
    pub(crate) fn new(entry_point: usize, values: Values, grid: Grid) -> Self {
        let work = DEFAULT_WORKGROUP_WORK * u64::from(grid.max());
        Self { entry_point, values, grid, buffers: Vec::with_capacity(4), work }
    }

    /// Gives the WGSL's storage buffer of this name its bytes. One that the kernel writes may be bound only once.
    pub fn bind(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        range: impl Into<BufferRange>,
    ) -> &mut Self {
        self.buffers.push((name.into(), range.into()));
        self
    }

    /// A rough count of the 32-bit products in all of its workgroups, or in as many as an indirect one may have. It
    /// decides how the dispatch is sliced for the system's watchdog. The default is 2^20 for each workgroup.
    pub fn work(&mut self, products: u64) -> &mut Self {
        self.work = products;
        self
    }

    /// Holds it against its pipeline. `fault_word` is for one that reports its indices.
    pub(crate) fn checked(
        self,
        gpu: &Gpu,
        pipeline: Arc<Pipeline>,
        fault_word: Option<&Buffer>,
    ) -> Result<Checked> {
        let (label, slots) = (&pipeline.compiled.label, &pipeline.compiled.layout.slots);
        let mistake = |problem: std::fmt::Arguments| {
            Error::wgsl(format_args!("a dispatch of `{label}` {problem}"))
        };
        let check_names = |buffers: &[Named], first: usize| {
            buffers.iter().enumerate().skip(first).try_for_each(|(index, (name, _))| {
                if !pipeline.names.iter().any(|declared| declared == name) {
                    Err(mistake(format_args!("binds `{name}`, which its WGSL does not declare")))
                } else if buffers[..index].iter().any(|(earlier, _)| earlier == name) {
                    Err(mistake(format_args!("binds `{name}` twice")))
                } else {
                    Ok(())
                }
            })
        };
        // They are put in the slots' order, and any that the entry point does not use come last.
        let mut buffers = self.buffers;
        for (index, slot @ Slot { name, .. }) in slots.iter().enumerate() {
            if let Some(word) = fault_word.filter(|_| slot.binding == FAULT_BINDING) {
                buffers.insert(index, (name.clone().into(), word.into()));
            }
            let Some(given) = buffers[index..].iter().position(|(given, _)| given == name) else {
                check_names(&buffers, index)?;
                return Err(mistake(format_args!("does not bind `{name}`")));
            };
            buffers.swap(index, index + given);
            let range = &buffers[index].1;
            range
                .check(&gpu.memory.link, slot.is_written)
                .map_err(|error| mistake(format_args!("binds `{name}`, and {error}")))?;
            let mut earlier = buffers[..index].iter().zip(slots);
            if let Some((_, other)) = earlier.find(|((_, bound), other)| {
                (slot.is_written || other.is_written) && bound.buffer.is(&range.buffer)
            }) {
                return Err(mistake(format_args!(
                    "binds one buffer as `{}` and as `{name}`, and writes it",
                    other.name
                )));
            }
            if let Some(problem) = misfit(gpu, slot, range) {
                return Err(mistake(format_args!("binds `{name}` to {problem}")));
            }
        }
        check_names(&buffers, slots.len())?;
        buffers.truncate(slots.len());
        let max = self.grid.max();
        let group_work = (self.work / u64::from(max.max(1))).max(1);
        // Only a dispatch's last slice may be rounded up to whole rows.
        let slice_len = match gpu.limits().card.slice_work {
            slice_work if self.work <= slice_work && max <= 1 << 30 => max.max(1),
            slice_work => 1 << (slice_work / group_work).clamp(1, 1 << 30).ilog2(),
        };
        Ok(Checked {
            uniform: pipeline.placement.uniform(self.values)?,
            pipeline,
            buffers,
            max,
            slice_len,
            group_work,
            slices: None,
        })
    }
}

fn misfit(gpu: &Gpu, slot: &Slot, range: &BufferRange) -> Option<String> {
    let (BufferRange { offset, len, .. }, max) = (range, gpu.limits().binding_bytes);
    Some(match (range.element_bytes, slot.stride) {
        (Some(bytes), Some(stride)) if bytes != stride => {
            format!("elements of {bytes} bytes, and the WGSL's take {stride}")
        }
        _ if !offset.is_multiple_of(ALIGNMENT as u64) => {
            format!("a range that starts at {offset}, which is no multiple of {ALIGNMENT}")
        }
        _ if *len < u64::from(slot.min_bytes) => {
            format!("{len} bytes, and the WGSL needs {}", slot.min_bytes)
        }
        // The limit may be the caller's own, which a check's buffers need not keep.
        _ if *len > max.max(crate::Limits::default().binding_bytes) => {
            format!("{len} bytes, and a binding holds {max}")
        }
        _ => return None,
    })
}

/// A dispatch that matches its pipeline.
pub(crate) struct Checked {
    pub pipeline: Arc<Pipeline>,
    uniform: Vec<u32>,
    /// One for each slot.
    buffers: Vec<Named>,
    pub max: u32,
    pub slice_len: u32,
    group_work: u64,
    /// Where an indirect one finds each `Slice` of `indirect.wgsl`.
    pub slices: Option<Buffer>,
}

impl Checked {
    /// Each with whether it is written.
    pub fn buffers(&self) -> impl Iterator<Item = (&Buffer, bool)> + Clone {
        let bound = self.buffers.iter().zip(&self.pipeline.compiled.layout.slots);
        bound
            .map(|((_, range), slot)| (&range.buffer, slot.is_written))
            .chain(self.slices.iter().map(|slices| (slices, false)))
    }

    /// Long work goes in slices, each to a submission of its own.
    pub fn queue(&self, gpu: &Gpu, role: Role) -> Result<()> {
        let Self { pipeline, max, slice_len, .. } = self;
        for (index, first) in (0..).zip((0..*max).step_by(*slice_len as usize)) {
            let len = (max - first).min(*slice_len);
            let (uses, work) = (
                uses(&pipeline.standings, self.buffers()),
                self.group_work.saturating_mul(len.into()),
            );
            lock(&gpu.memory.queue).dispatch(uses, work, |uniforms| {
                let (slice, workgroups) = match &self.slices {
                    Some(slices) => {
                        let slice =
                            slices.range(index * ALIGNMENT as u64..(index + 1) * ALIGNMENT as u64);
                        (slice.place(), Workgroups::Indirect(slice.slice(16..28).place()))
                    }
                    None if first == 0 && !pipeline.is_wrapped => {
                        (uniforms.short(&[]), Workgroups::Direct(len))
                    }
                    None => {
                        (uniforms.short(&[first, first + len, 2, *max]), Workgroups::Direct(len))
                    }
                };
                // The driver adds the two uniforms.
                let mut buffers = Vec::with_capacity(self.buffers.len() + 2);
                buffers.extend(self.buffers.iter().map(|(_, range)| range.place()));
                Launch {
                    pipeline: pipeline.compiled.clone(),
                    buffers,
                    parameters: uniforms.parameters(&self.uniform),
                    slice,
                    workgroups,
                    role,
                }
            })?;
        }
        Ok(())
    }
}
