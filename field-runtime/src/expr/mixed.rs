//! Elementwise operations between an extension and its prime field, each a fused expression.

use crate::{Column, Error, Expr, FieldElement, Result, Scalar};

impl<E: FieldElement> Column<E> {
    /// x * y for each element x, and the element y of the prime field beside it.
    pub fn mul_prime(&self, factors: &Column<E::PrimeSubfield>) -> Result<Self> {
        Error::check_same_len(self.len(), factors.len())?;
        self.device().fuse(self.len()).run(|row| row.get(self) * row.get(factors).lift::<E>())
    }

    /// x * `factor` for each element.
    pub fn scale_prime(&self, factor: impl Scalar<E::PrimeSubfield>) -> Result<Self> {
        self.device().map([self], |[x]| x * Expr::constant(factor).lift::<E>())
    }
}

impl<P: FieldElement<PrimeSubfield = P>> Column<P> {
    /// The same elements in an extension.
    pub fn lift<E: FieldElement<PrimeSubfield = P>>(&self) -> Result<Column<E>> {
        self.device().map([self], |[x]| x.lift())
    }
}
