//! Columns of a prime field that has no Rust type.

use gpu_field_templates::kernel::elementwise::Operation;
use num_bigint::BigUint;

use crate::data::{Shape, Storage};
use crate::field::Description;
use crate::gpu::Waiting;
use crate::ops::{reverse, untyped_arithmetic};
use crate::transform::{self, Direction, Polynomial, Transform};
use crate::{Device, Result};

/// Elements as their stored bytes. On the CPU back end its operations use big integers, and are slow.
pub struct UntypedColumn {
    field: Description,
    storage: Storage,
}

impl UntypedColumn {
    /// Copies stored elements, which must be reduced, to a device.
    pub fn upload(device: &Device, field: &Description, bytes: &[u8]) -> Result<Self> {
        field.check()?;
        Ok(Self {
            field: field.clone(),
            storage: Storage::upload(device, bytes, 4 * field.spec().words())?,
        })
    }

    /// See [`crate::Column::read_into`].
    pub fn read_into(&self, bytes: &mut [u8]) -> Result<()> {
        self.storage.device().block("read_into_async", self.storage.read(bytes, Waiting::Blocking))
    }

    /// See [`crate::Column::read_into_async`].
    pub async fn read_into_async(&self, bytes: &mut [u8]) -> Result<()> {
        self.storage.read(bytes, Waiting::Async).await
    }

    /// See [`crate::Column::mul_assign`].
    pub fn mul_assign(&mut self, other: &Self) -> Result<()> {
        untyped_arithmetic(
            &self.field,
            Operation::MulAssign,
            &[],
            &mut self.storage,
            &[&other.storage],
        )
    }

    /// Transforms it in place.
    pub fn transform(&mut self, transform: &Transform, direction: Direction) -> Result<()> {
        transform::untyped(transform, direction, &mut self.storage)
    }
}

impl Polynomial for UntypedColumn {
    fn transform(&mut self, transform: &Transform, direction: Direction) -> Result<()> {
        Self::transform(self, transform, direction)
    }

    fn mul_assign(&mut self, other: &Self) -> Result<()> {
        Self::mul_assign(self, other)
    }

    fn sub_assign(&mut self, other: &Self) -> Result<()> {
        untyped_arithmetic(
            &self.field,
            Operation::SubAssign,
            &[],
            &mut self.storage,
            &[&other.storage],
        )
    }

    fn bit_reverse(&mut self) -> Result<()> {
        reverse::bit_reverse(Shape::column(self.storage.len()), &mut self.storage)
    }

    fn scale_assign(&mut self, factor: &BigUint) -> Result<()> {
        let factor = self.field.words(factor);
        untyped_arithmetic(&self.field, Operation::ScaleAssign, &factor, &mut self.storage, &[])
    }
}
