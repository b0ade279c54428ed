//! Columns of one height that are stored, and transformed, together.

use std::fmt;
use std::ops::Range;

use gpu_field_compute::{Recorder, Waiting};

use super::shape::{Partition, Shape};
use super::{Column, Layout, Storage};
use crate::{Device, Element, Error, Result};

/// Columns of one height on a device, in a [`Layout`].
///
/// Uploads and reads have the elements in that layout. A row of a row-major matrix must fit one
/// of the device's bindings.
///
/// ```
/// use gpu_field::prelude::*;
///
/// let rows = Device::new()?.upload_matrix(&[1u32, 2, 3, 4, 5, 6], 3, Layout::RowMajor)?;
/// assert_eq!((rows.height(), rows.width()), (2, 3));
/// assert_eq!(rows.column(1)?.to_vec()?, [2, 5]);
/// # Ok::<(), gpu_field::Error>(())
/// ```
pub struct Matrix<T> {
    /// Divided among buffers as `shape` says, and not as a column's own elements would be.
    pub(crate) elements: Column<T>,
    pub(crate) shape: Shape,
}

/// The storage behind typed data.
#[derive(Debug)]
pub struct Raw<S>(pub(crate) S);

impl<S> Raw<S> {
    /// The storage itself.
    ///
    /// # Safety
    /// Only mutable storage is written, it keeps its buffers, and each field element in it is left below its modulus.
    #[expect(unsafe_code, reason = "storage has no type to keep its elements reduced")]
    pub unsafe fn storage(self) -> S {
        self.0
    }
}

/// What algorithms need of a [`Column`], a [`Matrix`] or a [`DynColumn`](crate::DynColumn).
pub trait Shaped: Sized {
    /// Its shape.
    fn shape(&self) -> Shape;

    /// Its elements.
    fn raw(&self) -> Raw<&Storage>;

    /// Its elements.
    fn raw_mut(&mut self) -> Raw<&mut Storage>;

    /// Zeros on the same device, with the same width and layout.
    fn zeros_like(&self, height: usize) -> Result<Self>;
}

/// A [`Column`] or a [`Matrix`]: what a transform takes. Sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a `Column` nor a `Matrix`",
    label = "a transform takes field elements on a device, as `upload` and `upload_matrix` give them",
    note = "an `RnsColumn` holds integers, and has no transform"
)]
pub trait Columns: Shaped + Sealed {
    /// What it holds.
    type Element: Element;

    /// As [`Shaped::zeros_like`], with any words.
    ///
    /// # Safety
    /// Each element is written before it is read.
    #[doc(hidden)]
    #[expect(unsafe_code, reason = "those words may be no elements")]
    unsafe fn __unspecified_like(&self, height: usize) -> Result<Self>;
}

impl Device {
    /// Copies a matrix to this device. `width` is its count of columns, and must divide the length.
    pub fn upload_matrix<T: Element>(
        &self,
        elements: &[T],
        width: usize,
        layout: Layout,
    ) -> Result<Matrix<T>> {
        T::__check()?;
        let mut matrix = Matrix::unspecified(self, Shape::of(elements.len(), width, layout)?)?;
        matrix.elements.storage.write_elements(elements)?;
        Ok(matrix)
    }

    /// Copies some columns of a row-major matrix that is `width` wide to this device, where they are row-major too.
    pub fn upload_columns<T: Element>(
        &self,
        elements: &[T],
        width: usize,
        columns: Range<usize>,
    ) -> Result<Matrix<T>> {
        T::__check()?;
        let (whole, Range { start, end }) =
            (Shape::of(elements.len(), width, Layout::RowMajor)?, columns);
        if start > end || end > width {
            return Err(Error::BadRange { start, end, len: width });
        }
        let shape = Shape { height: whole.height, ..Shape::of(0, end - start, Layout::RowMajor)? };
        let mut matrix = Matrix::unspecified(self, shape)?;
        matrix.elements.storage.write_columns(elements, width, start..end)?;
        Ok(matrix)
    }

    /// A matrix of zeros, whose `width` is 1 or more.
    pub fn zero_matrix<T: Element>(
        &self,
        height: usize,
        width: usize,
        layout: Layout,
    ) -> Result<Matrix<T>> {
        T::__check()?;
        let shape = Shape { height, ..Shape::of(0, width, layout)? };
        let storage = shape.allocate(self, size_of::<T>())?.zeroed()?;
        Ok(Matrix { elements: Column::from_storage(storage), shape })
    }
}

impl<T: Element> Matrix<T> {
    pub(crate) fn unspecified(device: &Device, shape: Shape) -> Result<Self> {
        Ok(Self { elements: Column::from_storage(shape.allocate(device, size_of::<T>())?), shape })
    }

    /// The count of columns.
    pub fn width(&self) -> usize {
        self.shape.width
    }

    /// The count of rows.
    pub fn height(&self) -> usize {
        self.shape.height
    }

    /// The order of its elements.
    pub fn layout(&self) -> Layout {
        self.shape.layout
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.elements.device()
    }

    /// A copy on the same device.
    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { elements: self.elements.try_clone()?, shape: self.shape })
    }

    /// See [`Column::to_device`].
    pub fn to_device(&self, device: &Device) -> Result<Self> {
        self.device().block("to_device_async", self.copy_to(device, Waiting::Blocking))
    }

    /// [`Matrix::to_device`] without blocking.
    pub async fn to_device_async(&self, device: &Device) -> Result<Self> {
        self.copy_to(device, Waiting::Async).await
    }

    async fn copy_to(&self, device: &Device, waiting: Waiting) -> Result<Self> {
        let storage = self.elements.storage.to_device(self.shape, device, waiting).await?;
        Ok(Self { elements: Column::from_storage(storage), shape: self.shape })
    }

    /// See [`Column::to_vec`].
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.elements.to_vec()
    }

    /// [`Matrix::to_vec`] without blocking.
    pub async fn to_vec_async(&self) -> Result<Vec<T>> {
        self.elements.to_vec_async().await
    }

    /// See [`Column::read_into`].
    pub fn read_into(&self, elements: &mut [T]) -> Result<()> {
        self.elements.read_into(elements)
    }

    /// [`Matrix::read_into`] without blocking.
    pub async fn read_into_async(&self, elements: &mut [T]) -> Result<()> {
        self.elements.read_into_async(elements).await
    }

    /// Moves the elements, in this layout, to one flat column, and leaves no rows here. They are
    /// copied only if the buffers differ. After an error the matrix is as it was.
    pub fn take_flat(&mut self) -> Result<Column<T>> {
        let len = self.elements.len();
        let flat = self.elements.take_as(Shape::column(len))?;
        self.shape.height = 0;
        Ok(flat)
    }
}

impl<T: Element> Column<T> {
    /// Moves the elements to a matrix, whose memory they are, and leaves this column empty. They
    /// are copied only if the buffers differ. After an error the column is as it was.
    pub fn take_matrix(&mut self, width: usize, layout: Layout) -> Result<Matrix<T>> {
        let shape = Shape::of(self.len(), width, layout)?;
        Ok(Matrix { elements: self.take_as(shape)?, shape })
    }

    fn take_as(&mut self, shape: Shape) -> Result<Self> {
        let empty = Storage::new(self.device(), 0, size_of::<T>())?;
        if let Some(gpu) = self.device().as_gpu()
            && Partition::of(gpu.limits(), &self.storage, shape).is_err()
        {
            let (copy, mut recorder) =
                (shape.allocate(self.device(), size_of::<T>())?, Recorder::new(gpu));
            recorder.copy(&self.storage.ranges(), &copy.ranges());
            recorder.submit()?;
            drop(recorder);
            self.storage = copy;
        }
        Ok(Self::from_storage(std::mem::replace(&mut self.storage, empty)))
    }
}

impl<T: Element> Shaped for Column<T> {
    fn shape(&self) -> Shape {
        Shape::column(self.len())
    }

    fn raw(&self) -> Raw<&Storage> {
        Raw(&self.storage)
    }

    fn raw_mut(&mut self) -> Raw<&mut Storage> {
        Raw(&mut self.storage)
    }

    fn zeros_like(&self, height: usize) -> Result<Self> {
        self.device().zeros(height)
    }
}

impl<T: Element> Shaped for Matrix<T> {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn raw(&self) -> Raw<&Storage> {
        Raw(&self.elements.storage)
    }

    fn raw_mut(&mut self) -> Raw<&mut Storage> {
        Raw(&mut self.elements.storage)
    }

    fn zeros_like(&self, height: usize) -> Result<Self> {
        self.device().zero_matrix(height, self.width(), self.layout())
    }
}

impl<T: Element> Columns for Column<T> {
    type Element = T;

    #[expect(unsafe_code, reason = "the trait's")]
    unsafe fn __unspecified_like(&self, height: usize) -> Result<Self> {
        Storage::new(self.device(), height, size_of::<T>()).map(Self::from_storage)
    }
}

impl<T: Element> Columns for Matrix<T> {
    type Element = T;

    #[expect(unsafe_code, reason = "the trait's")]
    unsafe fn __unspecified_like(&self, height: usize) -> Result<Self> {
        Self::unspecified(self.device(), Shape { height, ..self.shape })
    }
}

impl<T: Element> fmt::Debug for Matrix<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Matrix({} on {})", self.shape, self.device().info())
    }
}

/// Keeps other crates from passing one type's storage off as another's.
pub trait Sealed {}

impl<T> Sealed for Column<T> {}
impl<T> Sealed for Matrix<T> {}
