//! The shapes in which an expression's closure returns its results.

use super::Expr;
use crate::{Column, FieldElement};

/// Seals [`Outputs`].
pub trait Expressions {
    /// Their field.
    type Field: FieldElement;
    /// Each output.
    fn expressions(&self) -> &[Expr<Self::Field>];
}

/// What an expression's closure returns: an [`Expr`], or an array or `Vec` of them. Sealed.
pub trait Outputs: Expressions {
    /// The same with a [`Column`] for each `Expr`.
    type Columns;

    #[doc(hidden)]
    fn into_columns(self, columns: Vec<Column<Self::Field>>) -> Self::Columns;
}

impl<F: FieldElement> Expressions for Expr<F> {
    type Field = F;

    fn expressions(&self) -> &[Self] {
        std::slice::from_ref(self)
    }
}

impl<F: FieldElement> Outputs for Expr<F> {
    type Columns = Column<F>;

    fn into_columns(self, mut columns: Vec<Column<F>>) -> Column<F> {
        columns.remove(0)
    }
}

impl<F: FieldElement, const N: usize> Expressions for [Expr<F>; N] {
    type Field = F;

    fn expressions(&self) -> &[Expr<F>] {
        self
    }
}

impl<F: FieldElement, const N: usize> Outputs for [Expr<F>; N] {
    type Columns = [Column<F>; N];

    fn into_columns(self, columns: Vec<Column<F>>) -> Self::Columns {
        columns.try_into().expect("there is a column for each expression")
    }
}

impl<F: FieldElement> Expressions for Vec<Expr<F>> {
    type Field = F;

    fn expressions(&self) -> &[Expr<F>] {
        self
    }
}

impl<F: FieldElement> Outputs for Vec<Expr<F>> {
    type Columns = Vec<Column<F>>;

    fn into_columns(self, columns: Vec<Column<F>>) -> Self::Columns {
        columns
    }
}
