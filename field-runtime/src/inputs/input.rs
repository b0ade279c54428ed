//! What an expression reads in each row.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, RangeBounds};

use crate::data::{Shape, Storage, reversed};
use crate::ops::resolve;
use crate::{Column, Device, Element, Error, Matrix, Order, Result};

#[derive(Clone, Copy, Debug)]
enum Extent {
    Whole,
    Prefix,
    /// A prefix that was taken after a rotation.
    RotatedPrefix,
    Periodic,
}

/// The stored rows `start` + `step` * i, for i below `len`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Selection {
    pub start: usize,
    pub step: usize,
    pub len: usize,
}

/// What an adapter refused, which the expression reports.
#[derive(Clone, Copy, Debug)]
enum Mistake {
    Order(&'static str),
    Range { start: usize, end: usize, len: usize },
    ZeroStep,
}

/// A column, or one of a matrix, as [`Row::get`](crate::Row::get) or [`Call::input`](crate::Call::input) reads it.
///
/// Row r of the expression gets row (r + rotation) mod L of the input, where L is the expression's
/// count of rows, or a periodic input's length. Those L rows are stored in the expression's [`Order`].
#[derive(Clone, Copy)]
#[must_use]
pub struct Input<'a, F> {
    storage: &'a Storage,
    shape: Shape,
    column: usize,
    selection: Result<Selection, Mistake>,
    rotation: i128,
    extent: Extent,
    field: PhantomData<F>,
}

impl<F: Element> Column<F> {
    /// This column as an expression's input, which can then be rotated, cut or repeated.
    pub fn input(&self) -> Input<'_, F> {
        Input::new(&self.storage, Shape::column(self.len()), 0)
    }
}

impl<F: Element> Matrix<F> {
    /// One of the columns as an expression's input, with no copy.
    pub fn input(&self, column: usize) -> Input<'_, F> {
        Input::new(&self.elements.storage, self.shape, column)
    }

    /// [`Matrix::input`] for each column.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = Input<'_, F>> + DoubleEndedIterator {
        (0..self.width()).map(|column| self.input(column))
    }
}

/// A column, behind any number of references and smart pointers.
pub trait AsColumn {
    type Element: Element;

    fn as_column(&self) -> &Column<Self::Element>;
}

impl<T: Element> AsColumn for Column<T> {
    type Element = T;

    fn as_column(&self) -> &Self {
        self
    }
}

impl<P: Deref<Target: AsColumn>> AsColumn for P {
    type Element = <P::Target as AsColumn>::Element;

    fn as_column(&self) -> &Column<Self::Element> {
        (**self).as_column()
    }
}

impl<'a, C: AsColumn> From<&'a C> for Input<'a, C::Element> {
    fn from(column: &'a C) -> Self {
        column.as_column().input()
    }
}

impl<'a> Input<'a, ()> {
    /// A column whose type is given apart.
    pub(crate) fn whole(storage: &'a Storage) -> Self {
        Self::new(storage, Shape::column(storage.len()), 0)
    }
}

impl<'a, F> Input<'a, F> {
    fn new(storage: &'a Storage, shape: Shape, column: usize) -> Self {
        let selection = Ok(Selection { start: 0, step: 1, len: shape.height });
        Self {
            storage,
            shape,
            column,
            selection,
            rotation: 0,
            extent: Extent::Whole,
            field: PhantomData,
        }
    }

    /// Takes a range of the stored rows as the whole input. It comes before any rotation, `prefix` or `periodic`.
    pub fn slice(self, rows: impl RangeBounds<usize>) -> Self {
        self.select("slice", |Selection { start, step, len }| match resolve(rows, len) {
            Ok(rows) => Ok(Selection {
                start: start.saturating_add(step.saturating_mul(rows.start)),
                step,
                len: rows.len(),
            }),
            Err(Error::BadRange { start, end, len }) => Err(Mistake::Range { start, end, len }),
            Err(_) => unreachable!("a range has one kind of mistake"),
        })
    }

    /// The same for every `step`-th stored row from `offset` on: `strided(2, 1)` has the odd ones.
    pub fn strided(self, step: usize, offset: usize) -> Self {
        self.select("strided", |rows| match step {
            0 => Err(Mistake::ZeroStep),
            _ => Ok(Selection {
                start: rows.start.saturating_add(rows.step.saturating_mul(offset)),
                step: rows.step.saturating_mul(step),
                len: rows.len.saturating_sub(offset).div_ceil(step),
            }),
        })
    }

    fn select(
        self,
        adapter: &'static str,
        select: impl FnOnce(Selection) -> Result<Selection, Mistake>,
    ) -> Self {
        let is_first = self.rotation == 0 && matches!(self.extent, Extent::Whole);
        let selection = self
            .selection
            .and_then(|rows| if is_first { select(rows) } else { Err(Mistake::Order(adapter)) });
        Self { selection, ..self }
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

    pub(crate) fn untyped(self) -> Input<'a, ()> {
        let Self { storage, shape, column, selection, rotation, extent, .. } = self;
        Input { storage, shape, column, selection, rotation, extent, field: PhantomData }
    }

    /// The count of rows that it asks for, unless it fits many.
    pub(crate) fn rows(&self) -> Result<Option<usize>> {
        Ok(Some(self.selection()?.len).filter(|_| matches!(self.extent, Extent::Whole)))
    }

    fn selection(&self) -> Result<Selection> {
        self.selection.map_err(|mistake| match mistake {
            Mistake::Order(adapter) => Error::AdapterOrder { adapter },
            Mistake::Range { start, end, len } => Error::BadRange { start, end, len },
            Mistake::ZeroStep => Error::Unsupported { what: "`strided`", context: "a step of 0" },
        })
    }

    pub(crate) fn resolve(&self, device: &Device, rows: Rows) -> Result<Reading<'a>> {
        let Self { storage, shape, column, .. } = *self;
        device.check_same(storage.device())?;
        if column >= shape.width {
            return Err(Error::NoSuchColumn { index: column, width: shape.width });
        }
        let selection = self.selection()?;
        let period = match (self.extent, selection.len) {
            (_, len) if len == rows.count => rows.count,
            (Extent::Prefix, len) if len > rows.count => rows.count,
            (Extent::RotatedPrefix, len) if len > rows.count => return Err(Error::RotatedPrefix),
            (Extent::Periodic, len) if (1..rows.count).contains(&len) => len,
            (_, found) => return Err(Error::InputLength { expected: rows.count, found }),
        };
        let rotation = self.rotation.rem_euclid(period.max(1) as i128) as usize;
        if rows.order == Order::BitReversed {
            Error::check_power_of_two("the period of a bit-reversed input", period)?;
            if (selection.start, selection.step) != (0, 1)
                && period > 1
                && (period, rotation) != (rows.count, 0)
            {
                return Err(Error::Unsupported {
                    what: "rotating or repeating a `slice` or `strided` input",
                    context: "bit-reversed rows; copy it first",
                });
            }
        }
        Ok(Reading {
            storage,
            shape,
            column,
            rows: Cycle { selection: Selection { len: period, ..selection }, rotation },
        })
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
pub(crate) struct Rows {
    /// In bit-reversed order, a power of two.
    pub count: usize,
    pub order: Order,
    /// Whether each output is summed over them.
    pub is_summed: bool,
}

/// An input that was checked against the rows.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    pub storage: &'a Storage,
    pub shape: Shape,
    pub column: usize,
    pub rows: Cycle,
}

impl<'a> Reading<'a> {
    /// A column of one element, or of one for each row.
    pub fn whole(storage: &'a Storage) -> Self {
        let len = storage.len();
        Self {
            storage,
            shape: Shape::column(len),
            column: 0,
            rows: Cycle { selection: Selection { start: 0, step: 1, len }, rotation: 0 },
        }
    }
}

/// The stored rows that an input goes through.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Cycle {
    /// Its length is the period, which is at most the count of rows.
    pub selection: Selection,
    /// Below the period.
    pub rotation: usize,
}

impl Cycle {
    /// The one for the output at `position`.
    #[inline]
    pub fn stored_row(self, rows: Rows, position: usize) -> usize {
        let Self { selection: Selection { start, step, len: period }, rotation } = self;
        let row = match rows.order {
            _ if period == rows.count && rotation == 0 => position,
            Order::Natural => (position + rotation) % period,
            Order::BitReversed => {
                reversed(reversed(position, rows.count.ilog2()) + rotation, period.ilog2())
            }
        };
        start + step * row
    }
}
