//! `Expr`, and its operators.

use std::fmt;
use std::iter::{Product, Sum};
use std::marker::PhantomData;
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use super::Term;
use super::graph::{Handle, Node};
use crate::data::Operand;
use crate::field::{bits_of, plain};
use crate::{FieldElement, Scalar, Value};

/// The value that an expression has in each row, inside the closure of [`Device::map`] or
/// [`Fuse::run`]. Operators on it compute nothing: they record what the kernel will do.
///
/// The other operand of `+`, `-` and `*` is an `Expr`, an `F` or a [`Value`], or on the right, one of those of
/// the prime field. Equal operations on the same `Expr`s are done once. Each use of an `F` counts as a new constant, whatever its value.
///
/// [`Device::map`]: crate::Device::map
/// [`Fuse::run`]: crate::Fuse::run
pub struct Expr<F> {
    pub(super) handle: Handle,
    /// Its graph is on this thread.
    field: PhantomData<*const F>,
}

impl<F: FieldElement> Expr<F> {
    pub(super) fn new(handle: Handle) -> Self {
        Self { handle, field: PhantomData }
    }

    /// The same element in every row. It reaches the kernel as data.
    pub fn constant(value: impl Scalar<F>) -> Self {
        Self::new(Handle::innermost()).__beside(value)
    }

    /// A constant in the same graph.
    #[doc(hidden)]
    pub fn __beside(self, value: impl Scalar<F>) -> Self {
        let operand = value.into_operand();
        Self::new(self.handle.extend(|graph| match operand {
            Operand::Host(element) => graph.constant(&plain::words(&element)),
            Operand::Device(value) => graph.keep(value.storage),
        }))
    }

    /// 2x.
    #[must_use]
    pub fn double(self) -> Self {
        self + self
    }

    /// x * x.
    #[must_use]
    pub fn square(self) -> Self {
        self * self
    }

    /// x to a power that is given lowest word first, and is written into the kernel. 0^0 is 1.
    #[must_use]
    pub fn pow(self, exponent: &[u64]) -> Self {
        let mut bits = bits_of(exponent).skip_while(|bit| !bit);
        let start = if bits.next().is_some() { self } else { self.__beside(F::host_one()) };
        bits.fold(start, |power, bit| if bit { power.square() * self } else { power.square() })
    }
}

impl<P: FieldElement<PrimeSubfield = P>> Expr<P> {
    /// The same value in an extension. It stays one coordinate in the kernel, so a product with it
    /// has the mixed cost, and operations on two lifted values that of the prime field.
    #[must_use]
    pub fn lift<E: FieldElement<PrimeSubfield = P>>(self) -> Expr<E> {
        Expr::new(self.handle)
    }
}

impl<F> Clone for Expr<F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> Copy for Expr<F> {}

impl<F> fmt::Debug for Expr<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Expr({})", self.handle.node)
    }
}

impl<F: FieldElement> Neg for Expr<F> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(self.handle.extend(|_| Node::Neg(self.handle.node)))
    }
}

/// Holds of a field and itself, and of an extension and its prime field.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "an `Expr<{Self}>` cannot take an operand of `{G}`",
    label = "write one of the same field, or put the extension's on the left of the prime field's",
    note = "in generic code, `.lift::<E>()` takes an `Expr` of the prime field into the extension"
)]
pub trait Contains<G> {}

#[diagnostic::do_not_recommend]
impl<F> Contains<F> for F {}

macro_rules! operator {
    ($op:ident::$method:ident, $assign:ident::$assign_method:ident) => {
        impl<F: FieldElement + Contains<T::Field>, T: Term> $op<T> for Expr<F> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                Self::new(self.handle.combine(other.__operand(self).handle, Node::$op))
            }
        }

        impl<F: FieldElement, T> $assign<T> for Expr<F>
        where
            Self: $op<T, Output = Self>,
        {
            fn $assign_method(&mut self, other: T) {
                *self = $op::$method(*self, other);
            }
        }

        operator!($op::$method, before: Value<F>, &Value<F>);
    };
    ($op:ident::$method:ident, before: $($scalar:ty),*) => {$(
        impl<F: FieldElement> $op<Expr<F>> for $scalar {
            type Output = Expr<F>;

            fn $method(self, other: Expr<F>) -> Expr<F> {
                $op::$method(other.__beside(self), other)
            }
        }
    )*};
}

operator!(Add::add, AddAssign::add_assign);
operator!(Sub::sub, SubAssign::sub_assign);
operator!(Mul::mul, MulAssign::mul_assign);

impl<F: FieldElement> Sum for Expr<F> {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.reduce(|x, y| x + y).unwrap_or_else(|| Self::constant(plain::zero::<F>()))
    }
}

impl<F: FieldElement> Product for Expr<F> {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.reduce(|x, y| x * y).unwrap_or_else(|| Self::constant(F::host_one()))
    }
}

/// Implements the operators that have a declared field's element before an `Expr`. Only that field's crate can.
#[doc(hidden)]
#[macro_export]
macro_rules! __expression_operators {
    ($field:ident over $base:ty) => {
        $crate::__expression_operators!($field);
        impl<__P: $crate::PrimeField> $crate::__private::Contains<__P> for $field where Self: $crate::FieldElement<PrimeSubfield = __P> {}

        impl $crate::Algebra<$base> for $field {
            #[inline]
            fn constant(__value: $base) -> Self {
                ::core::convert::From::from(__value)
            }
        }
    };
    ($field:ident) => {
        $crate::__element_term!([] $field);
        $crate::__expression_operators!($field, Add::add);
        $crate::__expression_operators!($field, Sub::sub);
        $crate::__expression_operators!($field, Mul::mul);
    };
    ($field:ident, $op:ident::$method:ident) => {
        impl ::core::ops::$op<$crate::Expr<$field>> for $field {
            type Output = $crate::Expr<$field>;

            #[inline]
            fn $method(self, __other: $crate::Expr<$field>) -> $crate::Expr<$field> {
                ::core::ops::$op::$method(__other.__beside(self), __other)
            }
        }
    };
}
