//! A column of a field that is a value, and the ways on and off a device.

use std::fmt;

use gpu_field_compute::{Recorder, Waiting};
use num_bigint::BigUint;
use rayon::prelude::*;

use super::{Raw, Shape, Shaped, Storage};
use crate::field::{Description, Integers, Reference, plain};
use crate::{Column, Device, DynField, Error, FieldElement, Result};

/// The elements that one thread checks at a time.
const RUN_LEN: usize = 1 << 14;

/// Elements of a [`DynField`] on a device: a [`Column`] whose field is a value.
///
/// On a GPU it runs the same kernels. The CPU back end computes with big integers, and is some tens of times slower
/// than for a type. An operation that is refused leaves every column as it was.
pub struct DynColumn {
    /// Only a self-test's is an extension.
    pub(crate) field: DynField,
    pub(crate) storage: Storage,
}

impl Device {
    /// Copies elements of a field to this device. Each integer must be below p.
    pub fn upload_dyn(&self, field: &DynField, integers: &[BigUint]) -> Result<DynColumn> {
        integers.iter().try_for_each(|integer| field.check_element(integer))?;
        let words: Vec<u32> = integers.iter().flat_map(|integer| field.0.words(integer)).collect();
        DynColumn::upload(self, &field.0, plain::bytes(&words))
    }

    /// The same from elements as they are stored, which saves converting them. Their words must be below p.
    pub fn upload_stored(&self, field: &DynField, bytes: &[u8]) -> Result<DynColumn> {
        let size = field.element_bytes();
        Error::check_len(
            bytes.len().next_multiple_of(size),
            bytes.len(),
            "give a whole number of stored elements",
        )?;
        let p = field.0.spec().split(field.modulus());
        let is_reduced = |x: &[u8]| x.iter().rev().lt(plain::bytes(&p).iter().rev());
        match bytes.par_chunks(RUN_LEN * size).all(|run| run.chunks(size).all(is_reduced)) {
            true => DynColumn::upload(self, &field.0, bytes),
            false => Err(Error::NotReduced { modulus: field.modulus().clone() }),
        }
    }
}

impl DynColumn {
    pub(crate) fn upload(device: &Device, field: &Description, bytes: &[u8]) -> Result<Self> {
        Ok(Self {
            field: DynField(field.clone()),
            storage: Storage::upload(device, bytes, 4 * field.spec().words())?,
        })
    }

    /// Other elements of its field.
    pub(crate) fn with(&self, storage: Storage) -> Self {
        Self { field: self.field.clone(), storage }
    }

    /// Its field.
    pub fn field(&self) -> &DynField {
        &self.field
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
        Ok(self.with(self.storage.try_clone()?))
    }

    /// See [`Column::resized`].
    pub fn resized(&self, len: usize) -> Result<Self> {
        let (mut copy, bytes) =
            (self.zeros_like(len)?, 0..len.min(self.len()) * self.storage.element_bytes());
        if let Some(gpu) = self.device().as_gpu() {
            let mut recorder = Recorder::new(gpu);
            recorder.copy(&self.storage.ranges_of(bytes.clone()), &copy.storage.ranges_of(bytes));
            recorder.submit()?;
        } else {
            copy.storage.host_bytes_mut()[bytes.clone()]
                .copy_from_slice(&self.storage.host_bytes()[bytes]);
            self.storage.check_on_host().unwrap_or_else(|fault| copy.storage.spoil_on_host(fault));
        }
        Ok(copy)
    }

    /// See [`Column::to_device`].
    pub fn to_device(&self, device: &Device) -> Result<Self> {
        Ok(self.with(self.device().block(
            "to_device_async",
            self.storage.to_device(self.shape(), device, Waiting::Blocking),
        )?))
    }

    /// [`DynColumn::to_device`] without blocking.
    pub async fn to_device_async(&self, device: &Device) -> Result<Self> {
        Ok(self.with(self.storage.to_device(self.shape(), device, Waiting::Async).await?))
    }

    /// Waits for the work that is queued, and gives each element as an integer from 0 to p - 1.
    pub fn to_biguints(&self) -> Result<Vec<BigUint>> {
        self.device().block("to_biguints_async", self.integers(Waiting::Blocking))
    }

    /// [`DynColumn::to_biguints`] without blocking.
    pub async fn to_biguints_async(&self) -> Result<Vec<BigUint>> {
        self.integers(Waiting::Async).await
    }

    /// Waits likewise, and copies the elements as they are stored to a slice of their size.
    pub fn read_stored(&self, bytes: &mut [u8]) -> Result<()> {
        self.device().block("read_stored_async", self.storage.read(bytes, Waiting::Blocking))
    }

    /// [`DynColumn::read_stored`] without blocking.
    pub async fn read_stored_async(&self, bytes: &mut [u8]) -> Result<()> {
        self.storage.read(bytes, Waiting::Async).await
    }

    /// An error unless its elements are of this field.
    pub fn check_field(&self, field: &DynField) -> Result<()> {
        match (self.field.modulus(), field.modulus()) {
            _ if self.field == *field => Ok(()),
            (left, right) if left != right => {
                Err(Error::FieldMismatch { left: left.clone(), right: right.clone() })
            }
            _ => Err(Error::Unsupported {
                what: "an operation",
                context: "two stored forms of one field",
            }),
        }
    }

    /// A copy that has a type, whose field must be this one.
    pub fn to_typed<F: FieldElement<PrimeSubfield = F>>(&self) -> Result<Column<F>> {
        self.check_field(&DynField::of::<F>()?)?;
        self.storage.try_clone().map(Column::from_storage)
    }

    pub(crate) fn check_matches(&self, other: &Self) -> Result<()> {
        self.check_field(&other.field)?;
        self.storage.check_matches(&other.storage)
    }

    /// The CPU back end's version of an operation, given one on big integers. That gets the inputs' elements.
    pub(crate) fn on_host(
        field: &Description,
        inputs: &[&Storage],
        compute: impl FnOnce(&Reference, Vec<Vec<Integers>>) -> Vec<Integers>,
    ) -> Vec<u8> {
        let reference = Reference::new(field.spec());
        reference.encode(&compute(
            &reference,
            inputs.iter().map(|input| reference.decode(input.host_bytes())).collect(),
        ))
    }

    async fn integers(&self, waiting: Waiting) -> Result<Vec<BigUint>> {
        let copy = self.storage.on_cpu(&Device::cpu(), waiting).await?;
        Ok(Reference::new(self.field.0.spec())
            .decode(copy.host_bytes())
            .into_iter()
            .flatten()
            .collect())
    }
}

/// It keeps the elements where they are.
impl<F: FieldElement<PrimeSubfield = F>> From<Column<F>> for DynColumn {
    fn from(column: Column<F>) -> Self {
        Self { field: DynField(F::description()), storage: column.storage }
    }
}

impl Shaped for DynColumn {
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
        Ok(self.with(Storage::new(self.device(), height, self.storage.element_bytes())?.zeroed()?))
    }
}

impl fmt::Debug for DynColumn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DynColumn")
            .field("field", &self.field)
            .field("len", &self.len())
            .field("device", self.device())
            .finish()
    }
}
