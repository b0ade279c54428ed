//! What an `Expr` can have on its right.

use crate::{Expr, FieldElement, Scalar, Value};

/// An expression or a constant of some field.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no `Expr`, field element or `Value`",
    label = "make it an element, as with `F::from`"
)]
pub trait Term {
    type Field;

    /// It as a node of the same graph, unless it is another's already.
    fn __operand<F: FieldElement>(self, beside: Expr<F>) -> Expr<Self::Field>;
}

impl<G: FieldElement> Term for Expr<G> {
    type Field = G;

    fn __operand<F: FieldElement>(self, _: Expr<F>) -> Self {
        self
    }
}

#[doc(hidden)]
pub fn constant_term<F: FieldElement, G: FieldElement>(
    value: impl Scalar<G>,
    beside: Expr<F>,
) -> Expr<G> {
    Expr::new(beside.handle).__beside(value)
}

/// Each element type has its own impl, since one for all would overlap with that for references.
#[doc(hidden)]
#[macro_export]
macro_rules! __element_term {
    ([$($generics:tt)*] $field:ty) => {
        $crate::__element_term!([$($generics)*] $field => $field);
    };
    ([$($generics:tt)*] $scalar:ty => $field:ty) => {
        impl<$($generics)*> $crate::__private::Term for $scalar {
            type Field = $field;

            #[inline]
            fn __operand<__F: $crate::FieldElement>(self, __beside: $crate::Expr<__F>) -> $crate::Expr<$field> {
                $crate::__private::constant_term(self, __beside)
            }
        }
    };
}

__element_term!([G: FieldElement] &G => G);
__element_term!([G: FieldElement] Value<G> => G);
__element_term!([G: FieldElement] &Value<G> => G);
