//! Where a column's residues lie: in a line for each channel, which is padded with zeros.

use std::ops::Range;

use gpu_field_compute::{BufferRange, Limits};

use super::RnsBasis;
use super::lines::{ALIGNMENT, runs};
use crate::data::{Block, Partition, Region, Shape, Storage};
use crate::{Device, Layout, Result};

#[derive(Clone)]
pub(super) struct Grid {
    pub basis: RnsBasis,
    /// The count of items.
    pub len: usize,
}

impl Grid {
    pub fn line_len(&self) -> usize {
        self.len.next_multiple_of(ALIGNMENT)
    }

    pub fn channels(&self) -> Range<usize> {
        0..self.basis.moduli().len()
    }

    /// Storage for it, with unspecified values.
    pub fn allocate(&self, device: &Device) -> Result<Storage> {
        self.shape().allocate(device, self.basis.residue_bytes())
    }

    /// The buffers that have some of these items in these channels.
    pub fn blocks<'a>(
        &self,
        limits: &Limits,
        storage: &'a Storage,
        items: Range<usize>,
        channels: Range<usize>,
    ) -> Result<impl Iterator<Item = Block<'a>> + use<'a>> {
        let partition = Partition::new(limits, self.shape(), self.basis.residue_bytes())?;
        Ok(partition.blocks(storage, &Region { rows: items, columns: channels }))
    }

    /// The bytes of those residues, line after line.
    pub fn ranges(
        &self,
        limits: &Limits,
        storage: &Storage,
        items: Range<usize>,
        channels: Range<usize>,
    ) -> Result<Vec<BufferRange>> {
        let (wanted, bytes) =
            (Region { rows: items.clone(), columns: channels.clone() }, self.basis.residue_bytes());
        let mut ranges = Vec::new();
        for block in self.blocks(limits, storage, items, channels)? {
            let Region { rows, columns } = wanted.overlap(&block.region);
            let adjacent = if rows == block.region.rows { columns.len() } else { 1 };
            ranges.extend(runs(columns, adjacent).map(|lines| {
                let start = u64::from(block.position(rows.start, lines.start)) * bytes as u64;
                block.buffer.range(start..start + (lines.len() * rows.len() * bytes) as u64)
            }));
        }
        Ok(ranges)
    }

    pub fn shape(&self) -> Shape {
        Shape { height: self.line_len(), width: self.channels().len(), layout: Layout::ColumnMajor }
    }
}
