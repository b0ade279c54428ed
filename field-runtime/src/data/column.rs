//! A typed handle on storage, and the ways on and off a device.

use std::fmt;
use std::marker::PhantomData;

use gpu_field_compute::Waiting;

use super::{Shape, Storage};
use crate::field::plain;
use crate::{Device, Element, Error, Result};

/// Elements that live on a device. A column can be longer than any one of the device's buffers.
///
/// An operation that is refused leaves every column as it was.
///
/// ```
/// use gpu_field::fields::BabyBear;
/// use gpu_field::prelude::*;
///
/// let device = Device::new()?;
/// let mut xs = device.upload(&[2, 3].map(BabyBear::from))?;
/// xs.add_assign(&xs.square()?)?;
/// assert_eq!(xs.to_vec()?, [6, 12].map(BabyBear::from));
/// # Ok::<(), gpu_field::Error>(())
/// ```
pub struct Column<T> {
    pub(crate) storage: Storage,
    element: PhantomData<T>,
}

impl Device {
    /// Copies `elements` to this device.
    pub fn upload<T: Element>(&self, elements: &[T]) -> Result<Column<T>> {
        T::__check()?;
        let mut storage = Storage::new(self, elements.len(), size_of::<T>())?;
        storage.write_elements(elements)?;
        Ok(Column::from_storage(storage))
    }

    /// A column of `len` zeros.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Column<T>> {
        T::__check()?;
        Storage::new(self, len, size_of::<T>())?.zeroed().map(Column::from_storage)
    }
}

/// The column that some storage from [`Storage::new`] is.
///
/// # Safety
/// Each of its elements that is ever read is a `T` whose field elements are below their moduli.
#[expect(unsafe_code, reason = "storage has no type to keep its elements reduced")]
pub unsafe fn typed<T: Element>(storage: Storage) -> Column<T> {
    assert_eq!(storage.element_bytes(), size_of::<T>());
    Column::from_storage(storage)
}

impl<T: Element> Column<T> {
    pub(crate) fn from_storage(storage: Storage) -> Self {
        Self { storage, element: PhantomData }
    }

    /// The count of elements.
    pub fn len(&self) -> usize {
        self.storage.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.storage.device()
    }

    /// A copy on the same device.
    pub fn try_clone(&self) -> Result<Self> {
        self.storage.try_clone().map(Self::from_storage)
    }

    /// A copy on any device. To reach another it waits for the work that is queued, and passes through the host.
    pub fn to_device(&self, device: &Device) -> Result<Self> {
        let copy = self.storage.to_device(Shape::column(self.len()), device, Waiting::Blocking);
        self.device().block("to_device_async", copy).map(Self::from_storage)
    }

    /// [`Column::to_device`] without blocking.
    pub async fn to_device_async(&self, device: &Device) -> Result<Self> {
        self.storage
            .to_device(Shape::column(self.len()), device, Waiting::Async)
            .await
            .map(Self::from_storage)
    }

    /// Waits for the work that is queued, and copies the elements to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.device().block("to_vec_async", self.collect(Waiting::Blocking))
    }

    /// [`Column::to_vec`] without blocking.
    pub async fn to_vec_async(&self) -> Result<Vec<T>> {
        self.collect(Waiting::Async).await
    }

    /// As [`Column::to_vec`], into a slice of the same length. After a device fault the slice's
    /// contents are unspecified.
    pub fn read_into(&self, elements: &mut [T]) -> Result<()> {
        self.device().block("read_into_async", self.read(elements, Waiting::Blocking))
    }

    /// [`Column::read_into`] without blocking.
    pub async fn read_into_async(&self, elements: &mut [T]) -> Result<()> {
        self.read(elements, Waiting::Async).await
    }

    async fn collect(&self, waiting: Waiting) -> Result<Vec<T>> {
        let mut elements = plain::zeros(self.len())?;
        self.read(&mut elements, waiting).await.map(|()| elements)
    }

    async fn read(&self, elements: &mut [T], waiting: Waiting) -> Result<()> {
        Error::check_len(
            self.len(),
            elements.len(),
            "the slice must hold exactly the elements that are read",
        )?;
        self.storage.read(plain::bytes_mut(elements), waiting).await
    }
}

impl<T: Element> fmt::Debug for Column<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Column").field("len", &self.len()).field("device", self.device()).finish()
    }
}
