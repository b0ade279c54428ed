//! The shape of a matrix, and how its elements are divided among buffers.

use std::fmt;
use std::ops::Range;

use gpu_field_compute::{Buffer, Limits};

use super::Storage;
use super::storage::per_binding;
use crate::{Device, Error, Result};

/// The order of a matrix's elements in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layout {
    /// Row after row, as Plonky3 keeps a trace.
    RowMajor,
    /// Column after column, as OpenVM does.
    ColumnMajor,
}

/// A matrix without its elements. A column is a matrix of width 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The count of rows.
    pub height: usize,
    /// The count of columns, from 1 up.
    pub width: usize,
    /// Their order in memory.
    pub layout: Layout,
}

/// The distances between neighbouring elements in memory.
#[derive(Clone, Copy, Debug)]
pub struct Steps {
    /// From one row to the next.
    pub row: usize,
    /// From one column to the next.
    pub column: usize,
}

impl Shape {
    /// That of a column.
    pub fn column(height: usize) -> Self {
        Self { height, width: 1, layout: Layout::ColumnMajor }
    }

    /// The shape of `len` elements in rows of `width`.
    pub fn of(len: usize, width: usize, layout: Layout) -> Result<Self> {
        if width == 0 || !len.is_multiple_of(width) {
            return Err(Error::BadWidth { width, len });
        }
        Ok(Self { height: len / width, width, layout })
    }

    /// The distances between its elements.
    pub fn steps(self) -> Steps {
        match self.layout {
            Layout::RowMajor => Steps { row: self.width, column: 1 },
            Layout::ColumnMajor => Steps { row: 1, column: self.height },
        }
    }

    /// The position in memory of the element in this row and column.
    pub fn index(self, row: usize, column: usize) -> usize {
        row * self.steps().row + column * self.steps().column
    }

    /// The runs of memory that each hold whole columns from top to bottom: one for each column,
    /// or one for them all.
    pub fn strips(self) -> usize {
        self.width / self.steps().row
    }

    /// Storage for this shape, with unspecified values.
    pub fn allocate(self, device: &Device, element_bytes: usize) -> Result<Storage> {
        let len = self.height.saturating_mul(self.width);
        Storage::chunked(device, len, element_bytes, |gpu| {
            Ok(Partition::new(gpu.limits(), self, element_bytes)?.lens().collect())
        })
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rows of {} ({:?})", self.height, self.width, self.layout)
    }
}

/// Rows and columns of a matrix.
#[derive(Clone, Debug)]
pub struct Region {
    /// The rows.
    pub rows: Range<usize>,
    /// The columns.
    pub columns: Range<usize>,
}

impl Region {
    /// What both have.
    pub fn overlap(&self, other: &Self) -> Self {
        let overlap = |a: &Range<usize>, b: &Range<usize>| a.start.max(b.start)..a.end.min(b.end);
        Self {
            rows: overlap(&self.rows, &other.rows),
            columns: overlap(&self.columns, &other.columns),
        }
    }
}

/// The part of a matrix that one buffer holds.
pub struct Block<'a> {
    /// The buffer.
    pub buffer: &'a Buffer,
    /// Its rows and columns.
    pub region: Region,
    /// The block as a matrix of its own.
    pub shape: Shape,
}

impl Block<'_> {
    /// The position in the buffer of the matrix's element at this row and column.
    pub fn position(&self, row: usize, column: usize) -> u32 {
        let (steps, Region { rows, columns }) = (self.shape.steps(), &self.region);
        ((row - rows.start) * steps.row + (column - columns.start) * steps.column) as u32
    }
}

/// Cuts a matrix into equal blocks, but for the last in each direction. A block holds whole rows,
/// or whole columns, or a part of one column. If it has fewer rows than the matrix, their count
/// is a power of two.
#[derive(Clone, Copy, Debug)]
pub struct Partition {
    shape: Shape,
    /// The rows in a block.
    pub rows: usize,
    /// Its columns.
    pub columns: usize,
}

impl Partition {
    /// The partition of a matrix within these limits.
    pub fn new(limits: &Limits, shape: Shape, element_bytes: usize) -> Result<Self> {
        let capacity = per_binding(limits, "an element", element_bytes)?;
        let height = shape.height.max(1);
        let (rows, columns) = match shape.layout {
            Layout::RowMajor if height.saturating_mul(shape.width) <= capacity => {
                (height, shape.width)
            }
            Layout::RowMajor => (
                per_binding(limits, "a row", shape.width.saturating_mul(element_bytes))?,
                shape.width,
            ),
            Layout::ColumnMajor => (height.min(capacity), (capacity / height).max(1)),
        };
        Ok(Self { shape, rows, columns })
    }

    /// The partition that some storage on a GPU has. An error unless that is a matrix of this shape.
    pub fn of(limits: &Limits, storage: &Storage, shape: Shape) -> Result<Self> {
        let partition = Self::new(limits, shape, storage.element_bytes())?;
        match partition.lens().eq(storage.chunks().iter().map(|chunk| chunk.len)) {
            true => Ok(partition),
            false => Err(Error::ShapeMismatch {
                left: shape.to_string(),
                right: format!("storage of {} elements", storage.len()),
            }),
        }
    }

    /// The count of elements in each buffer, in order.
    pub fn lens(self) -> impl Iterator<Item = usize> {
        let Shape { height, width, .. } = self.shape;
        self.regions(&Region { rows: 0..height, columns: 0..width })
            .map(|region| region.rows.len() * region.columns.len())
    }

    /// The blocks that `wanted` touches, down each column of blocks in turn.
    pub fn blocks<'a>(
        self,
        storage: &'a Storage,
        wanted: &Region,
    ) -> impl Iterator<Item = Block<'a>> + use<'a> {
        self.regions(wanted).map(move |region| {
            let index = region.columns.start / self.columns * self.shape.height.div_ceil(self.rows)
                + region.rows.start / self.rows;
            let shape =
                Shape { height: region.rows.len(), width: region.columns.len(), ..self.shape };
            Block { buffer: &storage.chunks()[index].buffer, region, shape }
        })
    }

    fn regions(self, wanted: &Region) -> impl Iterator<Item = Region> + use<> {
        let cuts = |wanted: &Range<usize>, each: usize, total: usize| {
            (wanted.start / each..wanted.end.div_ceil(each))
                .map(move |index| index * each..total.min((index + 1) * each))
        };
        let rows = cuts(&wanted.rows, self.rows, self.shape.height);
        let columns = cuts(
            &wanted.columns,
            self.columns,
            if wanted.rows.is_empty() { 0 } else { self.shape.width },
        );
        columns.take_while(|columns| !columns.is_empty()).flat_map(move |columns| {
            rows.clone().map(move |rows| Region { rows, columns: columns.clone() })
        })
    }
}
