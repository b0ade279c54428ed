//! Sums, differences and products, element by element.

use gpu_field_templates::kernel::elementwise::Operation;
use num_bigint::BigUint;

use super::elementwise::{run, run_dynamic};
use super::scale::scale_by;
use super::tasks::{MIN_TASK_LEN, each, for_each_run};
use crate::data::Operand;
use crate::field::plain;
use crate::{Column, DynColumn, FieldElement, Result, Scalar};

/// Each operand must be on the same device and have the same length.
impl<F: FieldElement> Column<F> {
    /// x + y for each pair of elements.
    pub fn add(&self, other: &Self) -> Result<Self> {
        self.combine(other, Operation::Add, F::host_add)
    }

    /// x - y for each pair of elements.
    pub fn sub(&self, other: &Self) -> Result<Self> {
        self.combine(other, Operation::Sub, F::host_sub)
    }

    /// x * y for each pair of elements.
    pub fn mul(&self, other: &Self) -> Result<Self> {
        self.combine(other, Operation::Mul, F::host_mul)
    }

    /// [`Column::add`] in place.
    pub fn add_assign(&mut self, other: &Self) -> Result<()> {
        self.update(other, Operation::AddAssign, F::host_add)
    }

    /// [`Column::sub`] in place.
    pub fn sub_assign(&mut self, other: &Self) -> Result<()> {
        self.update(other, Operation::SubAssign, F::host_sub)
    }

    /// [`Column::mul`] in place.
    pub fn mul_assign(&mut self, other: &Self) -> Result<()> {
        self.update(other, Operation::MulAssign, F::host_mul)
    }

    /// -x for each element.
    pub fn neg(&self) -> Result<Self> {
        self.apply(Operation::Neg, &[], |x| F::host_sub(plain::zero(), x))
    }

    /// x * x for each element.
    pub fn square(&self) -> Result<Self> {
        self.apply(Operation::Square, &[], |x| F::host_mul(x, x))
    }

    /// x * `factor` for each element.
    pub fn scale(&self, factor: impl Scalar<F>) -> Result<Self> {
        let factor = match factor.into_operand() {
            Operand::Host(factor) => factor,
            Operand::Device(value) => return scale_by(self, &value.storage),
        };
        self.apply(Operation::Scale, &plain::words(&factor), |x| F::host_mul(x, factor))
    }

    /// [`Column::neg`] in place.
    pub fn neg_assign(&mut self) -> Result<()> {
        self.change(Operation::NegAssign, &[], |x| F::host_sub(plain::zero(), x))
    }

    /// [`Column::scale`] in place. With a [`Value`](crate::Value), it needs room for a second column.
    pub fn scale_assign(&mut self, factor: impl Scalar<F>) -> Result<()> {
        let factor = match factor.into_operand() {
            Operand::Host(factor) => factor,
            Operand::Device(value) => return self.scale(value).map(|scaled| *self = scaled),
        };
        self.change(Operation::ScaleAssign, &plain::words(&factor), |x| F::host_mul(x, factor))
    }

    fn change(
        &mut self,
        operation: Operation,
        operand: &[u32],
        host: impl Fn(F) -> F + Sync,
    ) -> Result<()> {
        run(&F::description(), operation, operand, &mut self.storage, &[], &|_, results| {
            for_each_run(results.host_mut(), MIN_TASK_LEN, |_, run| {
                run.iter_mut().for_each(|x| *x = host(*x))
            })
        })
    }

    fn apply(
        &self,
        operation: Operation,
        operand: &[u32],
        host: impl Fn(F) -> F + Sync,
    ) -> Result<Self> {
        let mut results = self.storage.like()?;
        run(
            &F::description(),
            operation,
            operand,
            &mut results,
            &[&self.storage],
            &|inputs, results| each(inputs[0], results, &host),
        )?;
        Ok(Self::from_storage(results))
    }

    fn combine(
        &self,
        other: &Self,
        operation: Operation,
        host: impl Fn(F, F) -> F + Sync,
    ) -> Result<Self> {
        self.storage.check_matches(&other.storage)?;
        let (inputs, mut results) = ([&self.storage, &other.storage], self.storage.like()?);
        run(&F::description(), operation, &[], &mut results, &inputs, &|inputs, results| {
            let (xs, ys) = (inputs[0].host::<F>(), inputs[1].host::<F>());
            for_each_run(results.host_mut(), MIN_TASK_LEN, |first, run| {
                let pairs = xs[first..].iter().zip(&ys[first..]);
                run.iter_mut().zip(pairs).for_each(|(result, (&x, &y))| *result = host(x, y));
            })
        })?;
        Ok(Self::from_storage(results))
    }

    fn update(
        &mut self,
        other: &Self,
        operation: Operation,
        host: impl Fn(F, F) -> F + Sync,
    ) -> Result<()> {
        self.storage.check_matches(&other.storage)?;
        run(
            &F::description(),
            operation,
            &[],
            &mut self.storage,
            &[&other.storage],
            &|inputs, results| {
                let ys = inputs[0].host::<F>();
                for_each_run(results.host_mut(), MIN_TASK_LEN, |first, run| {
                    run.iter_mut().zip(&ys[first..]).for_each(|(x, &y)| *x = host(*x, y))
                })
            },
        )
    }
}

/// Each operand must be on the same device, and have the same field and length.
impl DynColumn {
    /// See [`Column::add`].
    pub fn add(&self, other: &Self) -> Result<Self> {
        self.apply(Operation::Add, &[], &[self, other])
    }

    /// See [`Column::sub`].
    pub fn sub(&self, other: &Self) -> Result<Self> {
        self.apply(Operation::Sub, &[], &[self, other])
    }

    /// See [`Column::mul`].
    pub fn mul(&self, other: &Self) -> Result<Self> {
        self.apply(Operation::Mul, &[], &[self, other])
    }

    /// See [`Column::add_assign`].
    pub fn add_assign(&mut self, other: &Self) -> Result<()> {
        run_dynamic(Operation::AddAssign, &[], self, &[other])
    }

    /// See [`Column::sub_assign`].
    pub fn sub_assign(&mut self, other: &Self) -> Result<()> {
        run_dynamic(Operation::SubAssign, &[], self, &[other])
    }

    /// See [`Column::mul_assign`].
    pub fn mul_assign(&mut self, other: &Self) -> Result<()> {
        run_dynamic(Operation::MulAssign, &[], self, &[other])
    }

    /// See [`Column::neg`].
    pub fn neg(&self) -> Result<Self> {
        self.apply(Operation::Neg, &[], &[self])
    }

    /// See [`Column::square`].
    pub fn square(&self) -> Result<Self> {
        self.apply(Operation::Square, &[], &[self])
    }

    /// See [`Column::scale`].
    pub fn scale(&self, factor: &BigUint) -> Result<Self> {
        self.apply(Operation::Scale, &self.stored(factor)?, &[self])
    }

    /// See [`Column::neg_assign`].
    pub fn neg_assign(&mut self) -> Result<()> {
        run_dynamic(Operation::NegAssign, &[], self, &[])
    }

    /// See [`Column::scale_assign`].
    pub fn scale_assign(&mut self, factor: &BigUint) -> Result<()> {
        run_dynamic(Operation::ScaleAssign, &self.stored(factor)?, self, &[])
    }

    /// The words of an integer, which must be below p.
    pub(super) fn stored(&self, integer: &BigUint) -> Result<Vec<u32>> {
        self.field.check_element(integer).map(|()| self.field.0.words(integer))
    }

    fn apply(&self, operation: Operation, operand: &[u32], inputs: &[&Self]) -> Result<Self> {
        let mut results = self.with(self.storage.like()?);
        run_dynamic(operation, operand, &mut results, inputs).map(|()| results)
    }
}
