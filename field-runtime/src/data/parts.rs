//! A column's buffers, for a kernel of the caller's.

use gpu_field_compute::BufferRange;

use super::{Chunk, Storage};
use crate::{Column, Element, Error, Result, Value};

/// The elements of a column that one of its buffers holds.
///
/// Each part but the last has the same count, a power of two. So the parts of two columns on one device match if
/// their elements have one size.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// The index of the first.
    pub start: usize,
    /// Their count, which is never zero.
    pub len: u32,
    /// Their bytes, which only an array of elements of their size can bind.
    pub range: BufferRange,
}

fn parts(storage: &Storage) -> Result<impl Iterator<Item = Part>> {
    storage.device().as_gpu().ok_or(Error::NeedsGpu)?;
    let bytes = storage.element_bytes();
    Ok(storage.chunks().iter().enumerate().map(move |(index, Chunk { buffer, len })| Part {
        start: index * storage.chunks()[0].len,
        len: *len as u32,
        range: buffer.range(0..(len * bytes) as u64).of_elements(bytes as u32),
    }))
}

impl<T: Element> Column<T> {
    /// Its buffers, for a kernel of your own to read. It needs an adapter.
    pub fn parts(&self) -> Result<Vec<Part>> {
        Ok(parts(&self.storage)?
            .map(|part| Part { range: part.range.read_only(), ..part })
            .collect())
    }

    /// The same for a kernel to write. A column with field elements has none, since a kernel could leave them
    /// unreduced: write words, and [`Column::cast`] them.
    pub fn parts_mut(&mut self) -> Result<Vec<Part>> {
        if !T::__element_type().field_elements().is_empty() {
            return Err(Error::Unsupported {
                what: "`parts_mut`",
                context: "field elements; write a column of their words, and `cast` it",
            });
        }
        Ok(parts(&self.storage)?.collect())
    }
}

impl<T: Element> Value<T> {
    /// Its bytes, for a kernel of your own to read. It needs an adapter.
    pub fn range(&self) -> Result<BufferRange> {
        parts(&self.storage)?.next().map(|part| part.range.read_only()).ok_or(Error::NeedsGpu)
    }
}
