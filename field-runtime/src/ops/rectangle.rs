//! Copies of rows and columns between matrices of any layout.

use std::ops::Range;

use gpu_field_compute::{Recorder, parameters};
use gpu_field_templates::kernel::divisor;
use gpu_field_templates::kernel::movement::{Movement, Unit};

use super::tasks::{for_each, for_each_line};
use crate::data::{Block, Job, Partition, Region, Shape, Storage, record_movement, spots};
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
            Rectangle { first_target_column: index, ..Rectangle::of(0..first.len(), 0..1) }
                .copy(*column, &mut matrix)?;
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
        Rectangle::of(0..self.height(), index..index + 1).copy(self, &mut column)?;
        Ok(column)
    }

    /// A copy of the same matrix in this layout.
    pub fn to_layout(&self, layout: Layout) -> Result<Self> {
        let mut matrix = Self::unspecified(self.device(), Shape { layout, ..self.shape })?;
        Rectangle::of(0..self.height(), 0..self.width()).copy(self, &mut matrix)?;
        Ok(matrix)
    }

    /// Overwrites its rows from `first` on with those of a matrix that is as wide, in either layout.
    pub fn set_rows(&mut self, first: usize, rows: &Self) -> Result<()> {
        self.device().check_same(rows.device())?;
        Error::check_len(self.width(), rows.width(), "the new rows must be as long as the old")?;
        let (end, len) = (first.saturating_add(rows.height()), self.height());
        if end > len {
            return Err(Error::BadRange { start: first, end, len });
        }
        Rectangle { first_target_row: first, ..Rectangle::of(0..rows.height(), 0..rows.width()) }
            .copy(rows, self)
    }

    /// Overwrites its columns from `first` on with those of a matrix that is as tall, in either layout.
    pub fn set_columns(&mut self, first: usize, columns: &Self) -> Result<()> {
        self.device().check_same(columns.device())?;
        Error::check_len(
            self.height(),
            columns.height(),
            "the new columns must be as long as the old",
        )?;
        let (end, len) = (first.saturating_add(columns.width()), self.width());
        if end > len {
            return Err(Error::BadRange { start: first, end, len });
        }
        Rectangle {
            first_target_column: first,
            ..Rectangle::of(0..self.height(), 0..columns.width())
        }
        .copy(columns, self)
    }
}

/// The first `rows` rows of `data`, then zeros up to `height`.
pub fn padded<D: Columns>(data: &D, rows: usize, height: usize) -> Result<D> {
    let rows = rows.min(height).min(data.shape().height);
    let mut padded = data.zeros_like(height)?;
    copy_top(data, rows, &mut padded).map(|()| padded)
}

/// Copies the first `rows` rows to the top of data that is as wide. It is an error unless both have so many.
pub fn copy_top<D: Columns>(source: &D, rows: usize, target: &mut D) -> Result<()> {
    let (from, to) = (source.shape(), target.shape());
    source.raw().0.device().check_same(target.raw().0.device())?;
    Error::check_len(to.width, from.width, "the new rows must be as long as the old")?;
    let len = from.height.min(to.height);
    if rows > len {
        return Err(Error::BadRange { start: 0, end: rows, len });
    }
    Rectangle::of(0..rows, 0..from.width).copy(source, target)
}

/// A part of the source, and where it goes.
pub(super) struct Rectangle {
    pub source: Region,
    pub first_target_row: usize,
    pub first_target_column: usize,
    /// Where one side's elements consist of several of the other's, the position of the one that moves.
    pub coordinate: usize,
}

impl Rectangle {
    pub fn of(rows: Range<usize>, columns: Range<usize>) -> Self {
        Self {
            source: Region { rows, columns },
            first_target_row: 0,
            first_target_column: 0,
            coordinate: 0,
        }
    }

    fn in_target(&self, region: &Region) -> Region {
        let moved = |range: &Range<usize>, from: usize, to: usize| {
            range.start - from + to..range.end - from + to
        };
        Region {
            rows: moved(&region.rows, self.source.rows.start, self.first_target_row),
            columns: moved(&region.columns, self.source.columns.start, self.first_target_column),
        }
    }

    pub fn copy<S: Columns>(
        &self,
        source: &S,
        target: &mut impl Columns<Element = S::Element>,
    ) -> Result<()> {
        let to = target.shape();
        self.copy_as::<S::Element>(source.raw().0, source.shape(), target.raw_mut().0, to)
    }

    /// Copies between storage that is seen in these shapes, which must divide it among buffers as it is.
    pub fn copy_as<T: Element>(
        &self,
        source: &Storage,
        from: Shape,
        target: &mut Storage,
        to: Shape,
    ) -> Result<()> {
        let Region { rows, columns } = &self.source;
        let _span = tracing::debug_span!("copy", ?rows, ?columns).entered();
        if rows.is_empty() || size_of::<T>() == 0 {
            return Ok(());
        }
        let job = Job {
            name: "a copy",
            inputs: &[source],
            record: &|recorder, target| record(recorder, source, from, &target[0], to, self),
            host: &|source, target| {
                on_host::<T>(source[0].host(), from, target[0].host_mut(), to, self)
            },
            spot_check: Some(&|sampler, target| {
                let pair = |(row, column)| {
                    [
                        from.index(rows.start + row, columns.start + column),
                        to.index(self.first_target_row + row, self.first_target_column + column),
                    ]
                };
                sampler.moved(
                    source,
                    &target[0],
                    spots(rows.len()).zip(spots(columns.len())).map(pair),
                )
            }),
        };
        job.run(&(), target)
    }
}

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Parameters {
        element: [u32; 2],
        threads: u32,
        patch_bits: u32,
        line_len: [u32; 2],
        lines: u32,
        source: [u32; 3],
        destination: [u32; 3],
    }
}

/// One dispatch for each pair of buffers that share some of the rectangle.
pub(super) fn record(
    recorder: &mut Recorder,
    source: &Storage,
    from: Shape,
    target: &Storage,
    to: Shape,
    rectangle: &Rectangle,
) -> Result<()> {
    let sources = Partition::new(recorder.limits(), from, source.element_bytes())?;
    let targets = Partition::new(recorder.limits(), to, target.element_bytes())?;
    let element_bytes = source.element_bytes().min(target.element_bytes());
    let unit = Unit::dividing(element_bytes);
    for reading in sources.blocks(source, &rectangle.source) {
        let read = rectangle.source.overlap(&reading.region);
        let moved = rectangle.in_target(&read);
        for writing in targets.blocks(target, &moved) {
            let part = moved.overlap(&writing.region);
            // Lines are contiguous in the target.
            let along_then_across = |rows: usize, columns: usize| match to.layout {
                Layout::RowMajor => [columns as u32, rows as u32],
                Layout::ColumnMajor => [rows as u32, columns as u32],
            };
            // `corner` is where `moved` starts, on that block's side of the copy.
            let side = |storage: &Storage, block: &Block, corner: &Region| {
                let row = part.rows.start - moved.rows.start + corner.rows.start;
                let column = part.columns.start - moved.columns.start + corner.columns.start;
                let steps = block.shape.steps();
                let [along, across] = along_then_across(steps.row, steps.column);
                let depth = storage.element_bytes() / element_bytes;
                let mut side =
                    [block.position(row, column), along, across].map(|n| n * depth as u32);
                side[0] += (rectangle.coordinate % depth) as u32;
                side
            };
            let [line_len, lines] = along_then_across(part.rows.len(), part.columns.len());
            let patch_bits =
                if from.layout == to.layout { 0 } else { lines.ilog2().min(MAX_PATCH_BITS) };
            let threads =
                lines.next_multiple_of(1 << patch_bits) * line_len * unit.count(element_bytes);
            let parameters = Parameters {
                element: divisor(unit.count(element_bytes)),
                threads,
                patch_bits,
                line_len: divisor(line_len),
                lines,
                source: side(source, &reading, &read),
                destination: side(target, &writing, &moved),
            };
            record_movement(recorder, Movement::Rectangle(unit), &parameters, threads)
                .bind("destination", writing.buffer)
                .bind("source", reading.buffer);
        }
    }
    Ok(())
}

/// Records a copy of one element, or of its lowest coordinate, to storage that has only that.
pub(crate) fn record_element(
    recorder: &mut Recorder,
    source: &Storage,
    index: usize,
    target: &Storage,
) -> Result<()> {
    record(
        recorder,
        source,
        Shape::column(source.len()),
        target,
        Shape::column(1),
        &Rectangle::of(index..index + 1, 0..1),
    )
}

fn on_host<T: Element>(
    source: &[T],
    from: Shape,
    target: &mut [T],
    to: Shape,
    rectangle: &Rectangle,
) {
    let Region { rows, columns } = &rectangle.source;
    let (steps, height, width) = (from.steps(), rows.len(), columns.len());
    let (top, first) = (rectangle.first_target_row, rectangle.first_target_column);
    let element = |row: usize, column: usize| {
        source[(rows.start + row) * steps.row + (columns.start + column) * steps.column]
    };
    match to.layout {
        Layout::RowMajor => {
            // An interleaving of odd length has a short last row.
            let len = target.len().min((top + height) * to.width);
            for_each_line(&mut target[top * to.width..len], to.width, |row, line| {
                line[first..][..width]
                    .iter_mut()
                    .enumerate()
                    .for_each(|(column, x)| *x = element(row, column))
            });
        }
        Layout::ColumnMajor => {
            let lines = &mut target[first * to.height..][..width * to.height];
            for_each_line(lines, to.height, |column, line| {
                for_each(&mut line[top..][..height], |row, x| *x = element(row, column))
            });
        }
    }
}
