//! The buffers that hold an input.

use std::ptr;

use gpu_field_compute::{Buffer, Limits};
use gpu_field_templates::kernel::views::Strides;

use super::{Mapping, Reading, Rows};
use crate::Result;
use crate::data::{Partition, Region, Storage};

/// A column of an input or an output, with its partition among buffers.
#[derive(Clone, Copy)]
pub(crate) struct Located<'a> {
    pub storage: &'a Storage,
    pub partition: Partition,
    pub column: usize,
    pub mapping: Mapping,
}

impl<'a> Located<'a> {
    pub fn new(
        limits: &Limits,
        Reading { storage, shape, column, rows }: Reading<'a>,
    ) -> Result<Self> {
        let partition = Partition::new(limits, shape, storage.element_bytes())?;
        let mapping = Mapping { cycle: rows, block_rows: partition.rows };
        Ok(Self { storage, partition, column, mapping })
    }

    /// Whether both are in one buffer, with the same steps, in every segment.
    pub fn shares_binding(&self, other: &Self) -> bool {
        ptr::eq(self.storage, other.storage)
            && self.column / self.partition.columns == other.column / other.partition.columns
            && (self.mapping == other.mapping
                || self
                    .mapping
                    .only_block()
                    .is_some_and(|block| other.mapping.only_block() == Some(block)))
    }

    /// Its column within its buffer.
    pub fn column_in_block(&self) -> usize {
        self.column % self.partition.columns
    }

    /// Its buffer in the segment from the position `first`.
    pub fn block(&self, rows: Rows, first: usize) -> (&'a Buffer, Strides) {
        let row = self.mapping.window(rows, first).block_start;
        let region = Region { rows: row..row + 1, columns: self.column..self.column + 1 };
        let block =
            self.partition.blocks(self.storage, &region).next().expect("the region has an element");
        let steps = block.shape.steps();
        (block.buffer, Strides { row: steps.row as u32, column: steps.column as u32 })
    }
}

/// Gives equal bindings, or views, one position.
pub(crate) fn position_or_push<T>(
    items: &mut Vec<T>,
    item: T,
    is_same: impl Fn(&T, &T) -> bool,
) -> usize {
    items.iter().position(|known| is_same(known, &item)).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}
