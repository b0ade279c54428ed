//! The buffer for what a kernel cannot bind or hold.

use gpu_field_compute::{self as compute, Buffer, Gpu};

use crate::{Error, Result};

/// Enough for segments that fill a large GPU, with some hundreds of spilled values.
const MAX_SCRATCH_BYTES: u64 = 256 << 20;

/// Holds each slot as a column of `rows` elements.
pub(crate) struct Scratch {
    pub buffer: Buffer,
    pub rows: usize,
}

impl Scratch {
    /// With as many of `wanted` rows as there is memory for.
    pub fn new(gpu: &Gpu, row_bytes: u64, wanted: usize) -> Result<Self> {
        let binding_bytes = gpu.limits().binding_bytes;
        if row_bytes > binding_bytes {
            let what = "one row's intermediate values";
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
