//! Ranges of rows, and the even and odd halves of a column.

use std::ops::{Bound, Range, RangeBounds};

use super::rectangle::{Rectangle, padded};
use crate::data::{Shape, Storage};
use crate::{Column, Element, Error, Layout, Matrix, Result, Value};

pub(crate) fn resolve(range: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(end) => end.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    if start <= end && end <= len {
        Ok(start..end)
    } else {
        Err(Error::BadRange { start, end, len })
    }
}

/// A column as rows of two, whose buffers are the column's own. The last row may be short.
fn pairs(len: usize) -> Shape {
    Shape { height: len.div_ceil(2), width: 2, layout: Layout::RowMajor }
}

impl<T: Element> Column<T> {
    /// A copy of a range of the elements.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let range = resolve(range, self.len())?;
        let mut slice = self.unspecified(range.len())?;
        Rectangle::of(range, 0..1).copy(self, &mut slice).map(|()| slice)
    }

    /// A copy that is cut to `len` elements, or filled up to them with zeros.
    pub fn resized(&self, len: usize) -> Result<Self> {
        padded(self, len, len)
    }

    /// A copy of one element, still on the device.
    pub fn value(&self, index: usize) -> Result<Value<T>> {
        Error::check_index(index, self.len())?;
        Ok(Value::from_storage(self.slice(index..=index)?.storage))
    }

    /// The elements at even indices, and those at odd ones.
    pub fn even_odd(&self) -> Result<[Self; 2]> {
        let half = |parity: usize| {
            let len = (self.len() + 1 - parity) / 2;
            let mut half = self.unspecified(len)?;
            Rectangle::of(0..len, parity..parity + 1)
                .copy_as::<T>(
                    &self.storage,
                    pairs(self.len()),
                    &mut half.storage,
                    Shape::column(len),
                )
                .map(|()| half)
        };
        Ok([half(0)?, half(1)?])
    }

    /// Undoes [`Column::even_odd`]: this column goes to the even indices, and `odd` between them.
    /// `odd` is as long, or shorter by one.
    pub fn interleave(&self, odd: &Self) -> Result<Self> {
        self.device().check_same(odd.device())?;
        if self.len() != odd.len() + 1 {
            Error::check_len(
                self.len(),
                odd.len(),
                "the odd half is as long as the even one, or shorter by one",
            )?;
        }
        let len = self.len() + odd.len();
        let mut whole = self.unspecified(len)?;
        for (parity, half) in [self, odd].into_iter().enumerate() {
            Rectangle { first_target_column: parity, ..Rectangle::of(0..half.len(), 0..1) }
                .copy_as::<T>(
                    &half.storage,
                    Shape::column(half.len()),
                    &mut whole.storage,
                    pairs(len),
                )?;
        }
        Ok(whole)
    }

    pub(crate) fn unspecified(&self, len: usize) -> Result<Self> {
        Storage::new(self.device(), len, size_of::<T>()).map(Self::from_storage)
    }
}

impl<T: Element> Matrix<T> {
    /// A copy that is cut to `height` rows, or filled up to them with zeros.
    pub fn resized(&self, height: usize) -> Result<Self> {
        padded(self, height, height)
    }

    /// A copy of a range of the rows, in the same layout.
    pub fn slice(&self, rows: impl RangeBounds<usize>) -> Result<Self> {
        let rows = resolve(rows, self.height())?;
        let mut slice =
            Self::unspecified(self.device(), Shape { height: rows.len(), ..self.shape })?;
        Rectangle::of(rows, 0..self.width()).copy(self, &mut slice).map(|()| slice)
    }
}
