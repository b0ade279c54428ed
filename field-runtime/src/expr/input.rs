//! What an expression reads in each row.

use std::fmt;
use std::marker::PhantomData;

use crate::data::{Shape, Storage, reversed};
use crate::{Column, Device, Error, FieldElement, Matrix, Order, Result};

#[derive(Clone, Copy, Debug)]
enum Extent {
    Whole,
    Prefix,
    /// A prefix that was taken after a rotation.
    RotatedPrefix,
    Periodic,
}

/// A column, or one of a matrix, as [`Row::get`](crate::Row::get) reads it.
///
/// Row r of the expression gets row (r + rotation) mod L of the input, where L is the expression's
/// count of rows, or a periodic input's length. Those L rows are stored in the expression's [`Order`].
#[derive(Clone, Copy)]
#[must_use]
pub struct Input<'a, F> {
    storage: &'a Storage,
    shape: Shape,
    column: usize,
    rotation: i128,
    extent: Extent,
    field: PhantomData<F>,
}

impl<F: FieldElement> Column<F> {
    /// This column as an expression's input, which can then be rotated, cut or repeated.
    pub fn input(&self) -> Input<'_, F> {
        Input::new(&self.storage, Shape::column(self.len()), 0)
    }
}

impl<F: FieldElement> Matrix<F> {
    /// One of the columns as an expression's input, with no copy.
    pub fn input(&self, column: usize) -> Input<'_, F> {
        Input::new(&self.elements.storage, self.shape, column)
    }

    /// [`Matrix::input`] for each column.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = Input<'_, F>> + DoubleEndedIterator {
        (0..self.width()).map(|column| self.input(column))
    }
}

impl<'a, F: FieldElement> From<&'a Column<F>> for Input<'a, F> {
    fn from(column: &'a Column<F>) -> Self {
        column.input()
    }
}

impl<'a, F> Input<'a, F> {
    fn new(storage: &'a Storage, shape: Shape, column: usize) -> Self {
        Self { storage, shape, column, rotation: 0, extent: Extent::Whole, field: PhantomData }
    }

    /// Reads so many rows further on, or back if it is negative, and wraps at the ends.
    pub fn rotated(self, rows: isize) -> Self {
        Self { rotation: self.rotation + rows as i128, ..self }
    }

    /// Reads the next row. On an extension by a factor, the trace's next row is `rotated(factor)`.
    pub fn next(self) -> Self {
        self.rotated(1)
    }

    /// Lets the input be longer than the expression, and uses its first elements as they are stored.
    /// It comes before any rotation.
    pub fn prefix(self) -> Self {
        let extent = match self.extent {
            Extent::Whole | Extent::Periodic if self.rotation != 0 => Extent::RotatedPrefix,
            Extent::Whole | Extent::Periodic => Extent::Prefix,
            prefix => prefix,
        };
        Self { extent, ..self }
    }

    /// Lets the input be shorter than the expression, and repeats it.
    pub fn periodic(self) -> Self {
        Self { extent: Extent::Periodic, ..self }
    }

    pub(super) fn resolve(&self, device: &Device, rows: Rows) -> Result<Reading<'a>> {
        let Self { storage, shape, column, .. } = *self;
        device.check_same(storage.device())?;
        if column >= shape.width {
            return Err(Error::NoSuchColumn { index: column, width: shape.width });
        }
        let period = match self.extent {
            _ if shape.height == rows.count => rows.count,
            Extent::Prefix if shape.height > rows.count => rows.count,
            Extent::RotatedPrefix if shape.height > rows.count => return Err(Error::RotatedPrefix),
            Extent::Periodic if (1..rows.count).contains(&shape.height) => shape.height,
            _ => return Err(Error::InputLength { expected: rows.count, found: shape.height }),
        };
        if rows.order == Order::BitReversed {
            Error::check_power_of_two("the period of a bit-reversed input", period)?;
        }
        let rotation = self.rotation.rem_euclid(period.max(1) as i128) as usize;
        Ok(Reading { storage, shape, column, period, rotation })
    }
}

impl<F> fmt::Debug for Input<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { shape, column, rotation, extent, .. } = self;
        write!(f, "Input(column {column} of {shape}, rotated by {rotation}, {extent:?})")
    }
}

/// The rows of an expression.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rows {
    /// In bit-reversed order, a power of two.
    pub count: usize,
    pub order: Order,
}

/// An input that was checked against the rows.
#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub storage: &'a Storage,
    pub shape: Shape,
    pub column: usize,
    /// At most the count of rows.
    pub period: usize,
    /// Below the period.
    pub rotation: usize,
}

impl<'a> Reading<'a> {
    /// A column of one element, or of one for each row.
    pub fn whole(storage: &'a Storage) -> Self {
        let len = storage.len();
        Self { storage, shape: Shape::column(len), column: 0, period: len, rotation: 0 }
    }
}

/// The stored row that an input of this period and rotation gives the output at `position`.
#[inline]
pub(super) fn stored_row(rows: Rows, period: usize, rotation: usize, position: usize) -> usize {
    match rows.order {
        _ if period == rows.count && rotation == 0 => position,
        Order::Natural => (position + rotation) % period,
        Order::BitReversed => {
            reversed(reversed(position, rows.count.ilog2()) + rotation, period.ilog2())
        }
    }
}
