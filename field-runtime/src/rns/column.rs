//! Integers on a device: their residues, and the spare ones that show whether a result is in range.

use std::fmt;

use gpu_field_compute::Waiting;
use gpu_field_templates::kernel::rns::Operation;
use num_bigint::BigInt;

use super::RnsBasis;
use super::residues::Residues;
use crate::{Device, Result};

/// Integers on a device, each as its residues in an [`RnsBasis`].
///
/// What comes from [`Device::upload_rns`] is *exact*: reading a result that has left the basis's range is an
/// error. What comes from [`Device::upload_residues`], even in part, is *modular*, and is read modulo M.
///
/// An operation that is refused leaves every column as it was.
///
/// ```
/// use gpu_field::prelude::*;
///
/// let x = BigInt::from(-3).pow(41);
/// let xs = Device::new()?.upload_rns(&RnsBasis::for_bits(256)?, &[x.clone()])?;
/// assert_eq!(xs.square()?.to_bigints()?, [&x * &x]);
/// assert!(xs.square()?.square()?.square()?.to_bigints().is_err());
/// # Ok::<(), gpu_field::Error>(())
/// ```
pub struct RnsColumn {
    pub(super) residues: Residues,
    /// An exact column's residues in the basis's spare channels.
    pub(super) spare: Option<Residues>,
}

impl Device {
    /// Copies integers to this device, which finds their residues. Each x has -M/2 < x < M.
    pub fn upload_rns(&self, basis: &RnsBasis, integers: &[BigInt]) -> Result<RnsColumn> {
        let [residues, spare] = Residues::of_integers(self, basis, integers)?;
        Ok(RnsColumn { residues, spare: Some(spare) })
    }

    /// Copies residues to this device: those of the first item, then those of the next, and so on.
    /// Each must be below its modulus.
    pub fn upload_residues(&self, basis: &RnsBasis, residues: &[u64]) -> Result<RnsColumn> {
        Ok(RnsColumn { residues: Residues::upload(self, basis, residues)?, spare: None })
    }
}

impl RnsColumn {
    /// The count of integers.
    pub fn len(&self) -> usize {
        self.residues.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Its moduli.
    pub fn basis(&self) -> &RnsBasis {
        self.residues.basis()
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.residues.device()
    }

    /// A copy on the same device.
    pub fn try_clone(&self) -> Result<Self> {
        self.each(Residues::try_clone)
    }

    /// See [`Column::to_device`](crate::Column::to_device).
    pub fn to_device(&self, device: &Device) -> Result<Self> {
        self.device().block("to_device_async", self.copy_to(device, Waiting::Blocking))
    }

    /// [`RnsColumn::to_device`] without blocking.
    pub async fn to_device_async(&self, device: &Device) -> Result<Self> {
        self.copy_to(device, Waiting::Async).await
    }

    async fn copy_to(&self, device: &Device, waiting: Waiting) -> Result<Self> {
        let spare = match &self.spare {
            Some(spare) => Some(spare.to_device(device, waiting).await?),
            None => None,
        };
        Ok(Self { residues: self.residues.to_device(device, waiting).await?, spare })
    }

    /// Waits for the work that is queued, and copies the residues to the host, item after item.
    pub fn to_residues(&self) -> Result<Vec<u64>> {
        self.device().block("to_residues_async", self.residues.residues(Waiting::Blocking))
    }

    /// [`RnsColumn::to_residues`] without blocking.
    pub async fn to_residues_async(&self) -> Result<Vec<u64>> {
        self.residues.residues(Waiting::Async).await
    }

    /// A column whose one item is the sum of these, which is zero if there are none.
    pub fn sum(&self) -> Result<Self> {
        self.each(Residues::sum)
    }

    fn each(&self, operation: fn(&Residues) -> Result<Residues>) -> Result<Self> {
        Ok(Self {
            residues: operation(&self.residues)?,
            spare: self.spare.as_ref().map(operation).transpose()?,
        })
    }
}

/// Each operand must have the same basis, length and device.
impl RnsColumn {
    /// x + y for each pair of items.
    pub fn add(&self, other: &Self) -> Result<Self> {
        self.apply(Operation::Add, Some(other), None)
    }

    /// x - y for each pair of items.
    pub fn sub(&self, other: &Self) -> Result<Self> {
        self.apply(Operation::Sub, Some(other), None)
    }

    /// x * y for each pair of items.
    pub fn mul(&self, other: &Self) -> Result<Self> {
        self.apply(Operation::Mul, Some(other), None)
    }

    /// x * x for each item.
    pub fn square(&self) -> Result<Self> {
        self.mul(self)
    }

    /// -x for each item.
    pub fn neg(&self) -> Result<Self> {
        self.apply(Operation::Neg, None, None)
    }

    /// x * `factor` for each item. The factor may be of any size.
    pub fn scale(&self, factor: &BigInt) -> Result<Self> {
        self.apply(Operation::Scale, None, Some(factor))
    }

    /// [`RnsColumn::add`] in place.
    pub fn add_assign(&mut self, other: &Self) -> Result<()> {
        self.assign(Operation::Add, Some(other), None)
    }

    /// [`RnsColumn::sub`] in place.
    pub fn sub_assign(&mut self, other: &Self) -> Result<()> {
        self.assign(Operation::Sub, Some(other), None)
    }

    /// [`RnsColumn::mul`] in place.
    pub fn mul_assign(&mut self, other: &Self) -> Result<()> {
        self.assign(Operation::Mul, Some(other), None)
    }

    /// [`RnsColumn::neg`] in place.
    pub fn neg_assign(&mut self) -> Result<()> {
        self.assign(Operation::Neg, None, None)
    }

    /// [`RnsColumn::scale`] in place.
    pub fn scale_assign(&mut self, factor: &BigInt) -> Result<()> {
        self.assign(Operation::Scale, None, Some(factor))
    }

    fn apply(
        &self,
        operation: Operation,
        other: Option<&Self>,
        factor: Option<&BigInt>,
    ) -> Result<Self> {
        let spare = self.spare_of(operation, other, factor)?;
        let (other, factors) = (other.map(|other| &other.residues), self.residues.factors(factor));
        Ok(Self { residues: self.residues.apply(operation, other, &factors)?, spare })
    }

    /// The new spare residues go to new memory first, so that a refusal changes nothing.
    fn assign(
        &mut self,
        operation: Operation,
        other: Option<&Self>,
        factor: Option<&BigInt>,
    ) -> Result<()> {
        let spare = self.spare_of(operation, other, factor)?;
        let (other, factors) = (other.map(|other| &other.residues), self.residues.factors(factor));
        self.residues.assign(operation, other, &factors).map(|()| self.spare = spare)
    }

    /// A result's spare residues, unless an operand is modular.
    fn spare_of(
        &self,
        operation: Operation,
        other: Option<&Self>,
        factor: Option<&BigInt>,
    ) -> Result<Option<Residues>> {
        self.residues.check_matches(other.map(|other| &other.residues))?;
        match (&self.spare, other.map(|other| other.spare.as_ref())) {
            (None, _) | (_, Some(None)) => Ok(None),
            (Some(spare), other) => {
                spare.apply(operation, other.flatten(), &spare.factors(factor)).map(Some)
            }
        }
    }
}

impl fmt::Debug for RnsColumn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (len, channels) = (self.len(), self.basis().moduli().len());
        let kind = if self.spare.is_some() { "exact" } else { "modular" };
        write!(
            f,
            "RnsColumn({len} {kind} items in {channels} channels on {})",
            self.device().info()
        )
    }
}
