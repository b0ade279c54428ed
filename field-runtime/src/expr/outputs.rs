//! The shapes in which an expression's closure returns its results.

use std::vec::IntoIter;

use super::graph::Handle;
use super::schedule::Schedule;
use super::{Expr, host, spot_check};
use crate::data::{Sampler, Storage};
use crate::device::Judge;
use crate::field::Description;
use crate::{Column, FieldElement, Result, Value};

/// One expression, with what its field's type knows.
pub struct Output {
    pub(super) handle: Handle,
    pub(super) bytes: usize,
    pub(super) field: fn() -> Result<Description>,
    pub(super) host: fn(&Schedule, &mut [Storage]),
    pub(super) sample: fn(&mut Sampler, &Schedule, &[Storage]) -> Result<Judge>,
}

/// The storage for each output, in order.
pub struct Storages(pub(super) IntoIter<Storage>);

/// Seals [`Outputs`].
pub trait Expressions {
    /// Appends its expressions.
    fn list(&self, outputs: &mut Vec<Output>);
}

/// What an expression's closure returns: an [`Expr`], or arrays, `Vec`s and tuples of them. They are of one field, or of
/// an extension and its prime field. Sealed.
pub trait Outputs: Expressions {
    /// The same with a [`Column`] for each `Expr`.
    type Columns;
    /// The same with a [`Value`] for each.
    type Values;

    #[doc(hidden)]
    fn __columns(&self, storages: &mut Storages) -> Self::Columns;

    #[doc(hidden)]
    fn __values(&self, storages: &mut Storages) -> Self::Values;
}

impl Storages {
    fn next(&mut self) -> Storage {
        self.0.next().expect("there is storage for each expression")
    }
}

impl<F: FieldElement> Expressions for Expr<F> {
    fn list(&self, outputs: &mut Vec<Output>) {
        let field = || F::__check().map(|()| F::description());
        outputs.push(Output {
            handle: self.handle,
            bytes: size_of::<F>(),
            field,
            host: host::run::<F>,
            sample: spot_check::sample::<F>,
        });
    }
}

impl<F: FieldElement> Outputs for Expr<F> {
    type Columns = Column<F>;
    type Values = Value<F>;

    fn __columns(&self, storages: &mut Storages) -> Column<F> {
        Column::from_storage(storages.next())
    }

    fn __values(&self, storages: &mut Storages) -> Value<F> {
        Value::from_storage(storages.next())
    }
}

impl<O: Outputs, const N: usize> Expressions for [O; N] {
    fn list(&self, outputs: &mut Vec<Output>) {
        self.iter().for_each(|item| item.list(outputs));
    }
}

impl<O: Outputs, const N: usize> Outputs for [O; N] {
    type Columns = [O::Columns; N];
    type Values = [O::Values; N];

    fn __columns(&self, storages: &mut Storages) -> Self::Columns {
        self.each_ref().map(|item| item.__columns(storages))
    }

    fn __values(&self, storages: &mut Storages) -> Self::Values {
        self.each_ref().map(|item| item.__values(storages))
    }
}

impl<O: Outputs> Expressions for Vec<O> {
    fn list(&self, outputs: &mut Vec<Output>) {
        self.iter().for_each(|item| item.list(outputs));
    }
}

impl<O: Outputs> Outputs for Vec<O> {
    type Columns = Vec<O::Columns>;
    type Values = Vec<O::Values>;

    fn __columns(&self, storages: &mut Storages) -> Self::Columns {
        self.iter().map(|item| item.__columns(storages)).collect()
    }

    fn __values(&self, storages: &mut Storages) -> Self::Values {
        self.iter().map(|item| item.__values(storages)).collect()
    }
}

macro_rules! tuples {
    ($(($($member:ident $index:tt)*))*) => {$(
        impl<$($member: Outputs),*> Expressions for ($($member,)*) {
            fn list(&self, outputs: &mut Vec<Output>) {
                $(self.$index.list(outputs);)*
            }
        }

        impl<$($member: Outputs),*> Outputs for ($($member,)*) {
            type Columns = ($($member::Columns,)*);
            type Values = ($($member::Values,)*);

            fn __columns(&self, storages: &mut Storages) -> Self::Columns {
                ($(self.$index.__columns(storages),)*)
            }

            fn __values(&self, storages: &mut Storages) -> Self::Values {
                ($(self.$index.__values(storages),)*)
            }
        }
    )*};
}

tuples!((A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3));
