//! A column's elementwise operations, on matrices.

use crate::{Column, Error, FieldElement, Matrix, Result, Scalar};

macro_rules! binary {
    ($($plain:ident $assigning:ident),*) => {$(
        #[doc = concat!("See [`Column::", stringify!($plain), "`].")]
        pub fn $plain(&self, other: &Self) -> Result<Self> {
            self.check_shape(other)?;
            self.shaped(self.elements.$plain(&other.elements))
        }

        #[doc = concat!("See [`Column::", stringify!($assigning), "`].")]
        pub fn $assigning(&mut self, other: &Self) -> Result<()> {
            self.check_shape(other)?;
            self.elements.$assigning(&other.elements)
        }
    )*};
}

/// Element by element. Each operand must have the same device, height, width and layout.
impl<F: FieldElement> Matrix<F> {
    binary!(add add_assign, sub sub_assign, mul mul_assign, div div_assign);

    /// Each of its columns times this one, as a batch of polynomials' values times one's.
    pub fn mul_column(&self, factors: &Column<F>) -> Result<Self> {
        self.device().check_same(factors.device())?;
        Error::check_len(self.height(), factors.len(), "give a factor for each row")?;
        let mut products =
            Self::from_columns(std::iter::repeat_n(factors, self.width()), self.layout())?;
        products.mul_assign(self).map(|()| products)
    }

    /// See [`Column::neg`].
    pub fn neg(&self) -> Result<Self> {
        self.shaped(self.elements.neg())
    }

    /// See [`Column::square`].
    pub fn square(&self) -> Result<Self> {
        self.shaped(self.elements.square())
    }

    /// See [`Column::scale`].
    pub fn scale(&self, factor: impl Scalar<F>) -> Result<Self> {
        self.shaped(self.elements.scale(factor))
    }

    /// See [`Column::neg_assign`].
    pub fn neg_assign(&mut self) -> Result<()> {
        self.elements.neg_assign()
    }

    /// See [`Column::scale_assign`].
    pub fn scale_assign(&mut self, factor: impl Scalar<F>) -> Result<()> {
        self.elements.scale_assign(factor)
    }

    /// See [`Column::pow`].
    pub fn pow(&self, exponent: &[u64]) -> Result<Self> {
        self.shaped(self.elements.pow(exponent))
    }

    /// See [`Column::inverse`].
    pub fn inverse(&self) -> Result<Self> {
        self.shaped(self.elements.inverse())
    }

    fn shaped(&self, elements: Result<Column<F>>) -> Result<Self> {
        Ok(Self { elements: elements?, shape: self.shape })
    }

    fn check_shape(&self, other: &Self) -> Result<()> {
        if self.shape == other.shape {
            return Ok(());
        }
        if (self.height(), self.width()) == (other.height(), other.width()) {
            return Err(Error::LayoutMismatch);
        }
        Err(Error::ShapeMismatch { left: self.shape.to_string(), right: other.shape.to_string() })
    }
}
