//! Arithmetic on single elements that stay on their device.

use crate::{Column, Expr, FieldElement, Result, Scalar, Value};

/// Each is one small dispatch, and does not wait. For a longer formula, use `device.fuse(1).sum(..)`.
impl<F: FieldElement> Value<F> {
    /// x + y.
    pub fn add(&self, other: impl Scalar<F>) -> Result<Self> {
        self.map(|x| x + Expr::constant(other))
    }

    /// x - y.
    pub fn sub(&self, other: impl Scalar<F>) -> Result<Self> {
        self.map(|x| x - Expr::constant(other))
    }

    /// x * y.
    pub fn mul(&self, other: impl Scalar<F>) -> Result<Self> {
        self.map(|x| x * Expr::constant(other))
    }

    /// x / y. If y is zero, reading the quotient is an error.
    pub fn div(&self, other: impl Scalar<F>) -> Result<Self> {
        let divisor = other.into_operand().on(self.device())?.to_column()?;
        Ok(Self::from_storage(self.to_column()?.div(&divisor)?.storage))
    }

    /// -x.
    pub fn neg(&self) -> Result<Self> {
        self.map(|x| -x)
    }

    /// x * x.
    pub fn square(&self) -> Result<Self> {
        self.map(Expr::square)
    }

    /// See [`Column::pow`].
    pub fn pow(&self, exponent: &[u64]) -> Result<Self> {
        Ok(Self::from_storage(self.to_column()?.pow(exponent)?.storage))
    }

    /// 1 / x, or zero for zero.
    pub fn inverse(&self) -> Result<Self> {
        Ok(Self::from_storage(self.to_column()?.inverse()?.storage))
    }

    fn to_column(&self) -> Result<Column<F>> {
        self.storage.try_clone().map(Column::from_storage)
    }

    fn map(&self, expression: impl FnOnce(Expr<F>) -> Expr<F>) -> Result<Self> {
        Ok(Self::from_storage(
            self.device().fuse(1).run(|_| expression(Expr::constant(self)))?.storage,
        ))
    }
}
