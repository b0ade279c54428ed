//! Copies of rows and columns between matrices of any layout.

use std::ops::Range;

use gpu_field_templates::kernel::divisor;
use gpu_field_templates::kernel::movement::{Movement, Unit};
use rayon::prelude::*;

use super::elementwise::MIN_TASK_LEN;
use crate::data::{Block, Division, Region, Shape, Storage, movement_step};
use crate::gpu::{Gpu, Script};
use crate::{Column, Columns, Element, Error, Layout, Matrix, Result};

/// log2 of the lines that neighbouring threads of a transposition take.
const MAX_PATCH_BITS: u32 = 3;

impl<T: Element> Matrix<T> {
    /// A matrix whose columns are copies of these, which have one device and one length.
    pub fn from_columns<'a>(
        columns: impl IntoIterator<Item = &'a Column<T>>,
        layout: Layout,
    ) -> Result<Self> {
        let columns: Vec<&Column<T>> = columns.into_iter().collect();
        let first =
            columns.first().ok_or(Error::Empty { what: "the list of a matrix's columns" })?;
        columns.iter().try_for_each(|column| first.storage.check_matches(&column.storage))?;
        let mut matrix = Self::unspecified(
            first.device(),
            Shape { height: first.len(), width: columns.len(), layout },
        )?;
        for (index, column) in columns.iter().enumerate() {
            copy(
                *column,
                &mut matrix,
                &Rectangle { rows: first.len(), columns: 0..1, first_target_column: index },
            )?;
        }
        Ok(matrix)
    }

    /// A copy of one column.
    pub fn column(&self, index: usize) -> Result<Column<T>> {
        if index >= self.width() {
            return Err(Error::NoSuchColumn { index, width: self.width() });
        }
        let mut column =
            Column::from_storage(Storage::new(self.device(), self.height(), size_of::<T>())?);
        copy(
            self,
            &mut column,
            &Rectangle { rows: self.height(), columns: index..index + 1, first_target_column: 0 },
        )?;
        Ok(column)
    }

    /// A copy of the same matrix in this layout.
    pub fn to_layout(&self, layout: Layout) -> Result<Self> {
        let mut matrix = Self::unspecified(self.device(), Shape { layout, ..self.shape })?;
        copy(self, &mut matrix, &Rectangle::top(self.height(), self.width()))?;
        Ok(matrix)
    }
}

/// The first `rows` rows of `data`, then zeros up to `height`.
pub(crate) fn padded<D: Columns>(data: &D, rows: usize, height: usize) -> Result<D> {
    let mut padded = data.zeros_like(height)?;
    copy(data, &mut padded, &Rectangle::top(rows, data.shape().width))?;
    Ok(padded)
}

/// The first rows of some of the source's columns, and where they go.
struct Rectangle {
    rows: usize,
    columns: Range<usize>,
    first_target_column: usize,
}

impl Rectangle {
    fn top(rows: usize, width: usize) -> Self {
        Self { rows, columns: 0..width, first_target_column: 0 }
    }

    fn target_column(&self, column: usize) -> usize {
        column - self.columns.start + self.first_target_column
    }

    fn in_target(&self, region: &Region) -> Region {
        Region {
            rows: region.rows.clone(),
            columns: self.target_column(region.columns.start)
                ..self.target_column(region.columns.end),
        }
    }
}

fn copy<S: Columns>(
    source: &S,
    target: &mut impl Columns<Element = S::Element>,
    rectangle: &Rectangle,
) -> Result<()> {
    let _span =
        tracing::debug_span!("copy", rows = rectangle.rows, columns = rectangle.columns.len())
            .entered();
    let (from, to) = (source.shape(), target.shape());
    if rectangle.rows == 0 || size_of::<S::Element>() == 0 {
        return Ok(());
    }
    match source.storage().device().as_gpu() {
        Some(gpu) => on_gpu(gpu, source.storage(), from, target.storage(), to, rectangle)?,
        None => on_host::<S::Element>(
            source.storage().host(),
            from,
            target.storage_mut().host_mut(),
            to,
            rectangle,
        ),
    }
    Ok(())
}

fn overlap(a: &Region, b: &Region) -> Region {
    let overlap = |a: &Range<usize>, b: &Range<usize>| a.start.max(b.start)..a.end.min(b.end);
    Region { rows: overlap(&a.rows, &b.rows), columns: overlap(&a.columns, &b.columns) }
}

/// One dispatch for each pair of buffers that share some of the rectangle.
fn on_gpu(
    gpu: &Gpu,
    source: &Storage,
    from: Shape,
    target: &Storage,
    to: Shape,
    rectangle: &Rectangle,
) -> Result<()> {
    let element_bytes = source.element_bytes();
    let (sources, targets) =
        (Division::new(gpu, from, element_bytes)?, Division::new(gpu, to, element_bytes)?);
    let unit = Unit::dividing(element_bytes);
    let whole = Region { rows: 0..rectangle.rows, columns: rectangle.columns.clone() };
    let mut script = Script::new(gpu);
    for reading in sources.blocks(source, &whole) {
        let read = overlap(&whole, &reading.region);
        let moved = rectangle.in_target(&read);
        for writing in targets.blocks(target, &moved) {
            let part = overlap(&moved, &writing.region);
            // Lines are contiguous in the target.
            let along_then_across = |rows: usize, columns: usize| match to.layout {
                Layout::RowMajor => [columns as u32, rows as u32],
                Layout::ColumnMajor => [rows as u32, columns as u32],
            };
            let side = |Block { region, shape, .. }: &Block, column: usize| {
                let steps = shape.steps();
                let start = (part.rows.start - region.rows.start) * steps.row
                    + (column - region.columns.start) * steps.column;
                let [along, across] = along_then_across(steps.row, steps.column);
                [start as u32, along, across, 0]
            };
            let [line_len, lines] = along_then_across(part.rows.len(), part.columns.len());
            let patch_bits =
                if from.layout == to.layout { 0 } else { lines.ilog2().min(MAX_PATCH_BITS) };
            let threads =
                lines.next_multiple_of(1 << patch_bits) * line_len * unit.count(element_bytes);
            let parameters = [
                &divisor(unit.count(element_bytes))[..],
                &[threads, patch_bits],
                &divisor(line_len),
                &[lines, 0],
                &side(&reading, part.columns.start - moved.columns.start + read.columns.start),
                &side(&writing, part.columns.start),
            ];
            script.push(
                &Movement::Rectangle(unit),
                movement_step(
                    parameters.concat(),
                    vec![writing.buffer],
                    vec![reading.buffer],
                    threads,
                ),
            )?;
        }
    }
    script.run()
}

fn on_host<T: Element>(
    source: &[T],
    from: Shape,
    target: &mut [T],
    to: Shape,
    rectangle: &Rectangle,
) {
    let (steps, width, first) =
        (from.steps(), rectangle.columns.len(), rectangle.first_target_column);
    let element = |row: usize, column: usize| {
        source[row * steps.row + (rectangle.columns.start + column) * steps.column]
    };
    match to.layout {
        Layout::RowMajor => {
            let rows = target
                .par_chunks_mut(to.width)
                .take(rectangle.rows)
                .enumerate()
                .with_min_len(MIN_TASK_LEN.div_ceil(width));
            rows.for_each(|(row, line)| {
                line[first..][..width]
                    .iter_mut()
                    .enumerate()
                    .for_each(|(column, x)| *x = element(row, column))
            });
        }
        Layout::ColumnMajor => {
            target[first * to.height..].par_chunks_mut(to.height).take(width).enumerate().for_each(
                |(column, line)| {
                    line[..rectangle.rows]
                        .par_iter_mut()
                        .enumerate()
                        .with_min_len(MIN_TASK_LEN)
                        .for_each(|(row, x)| *x = element(row, column));
                },
            )
        }
    }
}
