//! The shapes in which a call returns its columns.

use gpu_field_templates::user::ElementType;

use crate::data::Storage;
use crate::{Column, Element};

/// Seals [`Results`].
pub trait FromColumns {
    /// The type of each column, in order.
    fn types() -> Vec<ElementType>;
    /// Takes its columns from the front of `columns`.
    fn take(columns: &mut std::vec::IntoIter<Storage>) -> Self;
}

/// What [`Call::run`](crate::Call::run) returns: a [`Column`] for a function's result, or an array
/// or a tuple of them for the members of the struct that it returns. Sealed.
pub trait Results: FromColumns {}

impl<R: FromColumns> Results for R {}

impl<T: Element> FromColumns for Column<T> {
    fn types() -> Vec<ElementType> {
        vec![T::__element_type()]
    }

    fn take(columns: &mut std::vec::IntoIter<Storage>) -> Self {
        Self::from_storage(columns.next().expect("there is a column for each type"))
    }
}

impl<R: FromColumns, const N: usize> FromColumns for [R; N] {
    fn types() -> Vec<ElementType> {
        (0..N).flat_map(|_| R::types()).collect()
    }

    fn take(columns: &mut std::vec::IntoIter<Storage>) -> Self {
        std::array::from_fn(|_| R::take(columns))
    }
}

macro_rules! tuples {
    ($(($($member:ident)*))*) => {$(
        impl<$($member: FromColumns),*> FromColumns for ($($member,)*) {
            fn types() -> Vec<ElementType> {
                [$($member::types()),*].concat()
            }

            fn take(columns: &mut std::vec::IntoIter<Storage>) -> Self {
                ($($member::take(columns),)*)
            }
        }
    )*};
}

tuples!((A B) (A B C) (A B C D) (A B C D E) (A B C D E F));
