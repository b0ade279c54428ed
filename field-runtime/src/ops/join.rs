//! Longer columns from shorter ones, and a matrix's rows as elements.

use super::rectangle::Rectangle;
use crate::data::Operand;
use crate::data::{Job, Shape, Shaped, Storage};
use crate::{Column, Device, Element, Error, Layout, Matrix, Result, Scalar};

impl Device {
    /// A column of `len` copies of one element.
    pub fn filled<T: Element>(&self, element: impl Scalar<T>, len: usize) -> Result<Column<T>> {
        let one = match element.into_operand() {
            Operand::Host(element) => self.upload(&[element])?,
            Operand::Device(value) => Column::from_storage(value.storage.try_clone()?),
        };
        one.gather_by(&self.zeros(len)?)
    }
}

impl<T: Element> Column<T> {
    /// The elements of these columns, one after another. They are on one device.
    pub fn concat(columns: &[&Self]) -> Result<Self> {
        let first = columns.first().ok_or(Error::Empty { what: "the list of columns to join" })?;
        let sources: Vec<&Storage> = columns.iter().map(|column| &column.storage).collect();
        sources.iter().try_for_each(|source| first.device().check_same(source.device()))?;
        let mut whole = first.unspecified(
            sources.iter().fold(0, |len: usize, source| len.saturating_add(source.len())),
        )?;
        copy_bytes(&sources, &mut whole.storage).map(|()| whole)
    }

    /// [`Column::resized`] with another element than zero to fill it up.
    pub fn resized_with(&self, len: usize, padding: T) -> Result<Self> {
        let mut padded = self.device().filled(padding, len)?;
        Rectangle::of(0..len.min(self.len()), 0..1).copy(self, &mut padded).map(|()| padded)
    }
}

impl<T: Element> Matrix<T> {
    /// [`Matrix::resized`] with another element than zero to fill it up.
    pub fn resized_with(&self, height: usize, padding: T) -> Result<Self> {
        let mut padded = self
            .device()
            .filled(padding, height.saturating_mul(self.width()))?
            .take_matrix(self.width(), self.layout())?;
        Rectangle::of(0..height.min(self.height()), 0..self.width())
            .copy(self, &mut padded)
            .map(|()| padded)
    }

    /// A copy with each row as one element. The width must be `N`.
    pub fn to_rows<const N: usize>(&self) -> Result<Column<[T; N]>> {
        Error::check_len(N, self.width(), "a row's array must have the matrix's width")?;
        self.rows_as_elements().map(Column::from_storage)
    }

    pub(crate) fn rows_as_elements(&self) -> Result<Storage> {
        let transposed = (self.layout() != Layout::RowMajor)
            .then(|| self.to_layout(Layout::RowMajor))
            .transpose()?;
        let mut rows = Storage::new(self.device(), self.height(), self.width() * size_of::<T>())?;
        copy_bytes(&[transposed.as_ref().unwrap_or(self).raw().0], &mut rows).map(|()| rows)
    }
}

impl<T: Element, const N: usize> Column<[T; N]> {
    /// Undoes [`Matrix::to_rows`].
    pub fn to_matrix(&self, layout: Layout) -> Result<Matrix<T>> {
        let mut rows = Matrix::unspecified(
            self.device(),
            Shape::of(self.len().saturating_mul(N), N, Layout::RowMajor)?,
        )?;
        copy_bytes(&[&self.storage], rows.raw_mut().0)?;
        if layout == Layout::RowMajor { Ok(rows) } else { rows.to_layout(layout) }
    }
}

/// The sources have as many bytes in all as the target.
fn copy_bytes(sources: &[&Storage], target: &mut Storage) -> Result<()> {
    let job = Job {
        name: "a copy",
        inputs: sources,
        record: &|recorder, target| {
            recorder.copy(
                &sources.iter().flat_map(|source| source.ranges()).collect::<Vec<_>>(),
                &target[0].ranges(),
            );
            Ok(())
        },
        host: &|sources, target| {
            let mut rest = target[0].host_bytes_mut();
            for bytes in sources.iter().map(|source| source.host_bytes()) {
                rest.split_off_mut(..bytes.len()).unwrap_or_default().copy_from_slice(bytes);
            }
        },
        spot_check: None,
    };
    job.run(&(), target)
}
