//! Dispatches that both the MSM and the operations on columns record.

use std::ops::Range;

use gpu_field_compute::{self as compute, Buffer, Dispatch, Kernel, Recorder};
use gpu_field_runtime::algorithm::{Description, Shaped, Storage, work};
use gpu_field_runtime::{BigUint, Column, Element, Error, Result};
use gpu_field_templates::kernel::{WORKGROUP_SIZE, divisor};

use crate::kernel::{
    BucketParameters, Buckets, Group, OFFSET_WORDS, POINT_THREADS, Recode, RecodeParameters,
};

#[expect(unsafe_code, reason = "storage has no type")]
pub(crate) fn storage<T: Element>(column: &Column<T>) -> &Storage {
    // SAFETY: it is only read.
    unsafe { column.raw().storage() }
}

/// The greatest power of two that is at most `limit`, and at least 1.
pub(crate) fn floor_power(limit: u64) -> usize {
    1 << limit.clamp(1, 1 << 30).ilog2()
}

/// The most rows that are sure to lie in one of its buffers, if they start at a multiple of that.
pub(crate) fn buffer_len(storage: &Storage) -> usize {
    match storage.chunks() {
        [first, _, ..] => first.len,
        _ => usize::MAX,
    }
}

/// Runs of `each` rows.
pub(crate) fn pieces(len: usize, each: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    (0..len).step_by(each).map(move |first| first..len.min(first.saturating_add(each)))
}

/// What `allocate` gives for `size`, or after a lack of memory, for half as much.
pub(crate) fn with_what_fits<T>(
    size: usize,
    mut allocate: impl FnMut(usize) -> Result<T>,
) -> Result<T> {
    match allocate(size) {
        Err(Error::MemoryLimit { .. } | Error::OutOfMemory { .. }) if size > 1 => {
            with_what_fits(floor_power(size as u64 - 1), allocate)
        }
        outcome => outcome,
    }
}

/// An entry point of a module that adds points, on so many threads.
pub(crate) fn on_threads<'r, K: Kernel>(
    recorder: &'r mut Recorder,
    kernel: &K,
    entry: &str,
    parameters: &K::Parameters,
    threads: u32,
) -> &'r mut Dispatch {
    let entry = recorder.entry_point(kernel, entry);
    recorder.dispatch_entry(&entry, parameters, threads.div_ceil(POINT_THREADS))
}

/// Integers, with a plane of `plane_len` for each of their words.
pub(crate) struct Planes {
    pub buffer: Buffer,
    pub plane_len: usize,
    pub count: usize,
}

impl Planes {
    pub fn new(gpu: &compute::Gpu, plane_len: usize, bits: u64) -> Result<Self> {
        let count = bits.div_ceil(32) as usize;
        Ok(Self { buffer: gpu.allocate(4 * (count * plane_len) as u64)?, plane_len, count })
    }

    /// One integer.
    pub fn single(gpu: &compute::Gpu, integer: &BigUint) -> Result<Self> {
        let words = integer.to_u32_digits();
        Ok(Self { buffer: gpu.upload(&words)?, plane_len: 1, count: words.len() })
    }

    /// Fills them with these scalars' integers, plus `offset`.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        field: &Description,
        scalars: &Storage,
        rows: Range<usize>,
        offset: &BigUint,
    ) {
        let (entry, mut words) =
            (recorder.entry_point(&Recode(field.clone()), "recode"), [0; OFFSET_WORDS]);
        words.iter_mut().zip(offset.iter_u32_digits()).for_each(|(word, digit)| *word = digit);
        for run in scalars.within_buffers(rows.clone()) {
            let ((buffer, first_scalar), len) = (scalars.locate(run.start), run.len() as u32);
            let first_integer = (run.start - rows.start) as u32;
            let parameters = RecodeParameters {
                len,
                first_scalar,
                first_integer,
                plane_len: self.plane_len as u32,
                planes: self.count as u32,
                offset: words,
            };
            let dispatch =
                recorder.dispatch_entry(&entry, &parameters, len.div_ceil(WORKGROUP_SIZE));
            dispatch.bind("integers", &self.buffer).bind("scalars", buffer).work(work(
                field.spec(),
                run.len(),
                1,
            ));
        }
    }
}

/// One level of `fold` in `buckets.wgsl`, on so many rows of each round.
pub(crate) struct Fold {
    pub bucket_bits: u32,
    pub level: u32,
    pub rounds: u32,
    pub rows: u32,
}

impl Fold {
    pub fn record(self, recorder: &mut Recorder, group: &Group, sums: &Buffer, any_other: &Buffer) {
        let Self { bucket_bits, level, rounds, rows } = self;
        let len = (rounds * rows) << (bucket_bits - level - 1);
        let parameters = BucketParameters {
            len,
            bucket_bits,
            level,
            rounds: divisor(rounds),
            ..BucketParameters::ZERO
        };
        on_threads(recorder, &Buckets(group.clone()), "combine", &parameters, len)
            .bind("sums", sums)
            .bind("slices", any_other)
            .work(group.work(len.into()));
    }
}
