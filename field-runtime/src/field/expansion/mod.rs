//! The impls that are the same for every field, which an attribute's expansion asks for.
//!
//! They land among a user's names, so every path is absolute and every binding starts with `__`.

mod extension;
mod prime;

/// Implements `Default`, `Debug` and the operators for a `Field` that has `Display`.
#[doc(hidden)]
#[macro_export]
macro_rules! __field_operators {
    ($field:ident) => {
        $crate::__field_operators!($field, Add::add, AddAssign::add_assign, $crate::__private::Computable::host_add);
        $crate::__field_operators!($field, Sub::sub, SubAssign::sub_assign, $crate::__private::Computable::host_sub);
        $crate::__field_operators!($field, Mul::mul, MulAssign::mul_assign, $crate::__private::Computable::host_mul);
        $crate::__field_operators!($field, Div::div, DivAssign::div_assign, $crate::__private::divide);
        $crate::__field_operators!($field, fold Sum::sum, ZERO, Add::add);
        $crate::__field_operators!($field, fold Product::product, ONE, Mul::mul);

        /// The items whose names the `ff` crate's traits share, so that both can be in scope.
        impl $field {
            /// 0.
            pub const ZERO: Self = <Self as $crate::Field>::ZERO;
            /// 1.
            pub const ONE: Self = <Self as $crate::Field>::ONE;

            /// Whether this is 0.
            #[inline]
            pub fn is_zero(&self) -> ::core::primitive::bool {
                $crate::Field::is_zero(self)
            }
            /// 2x.
            #[inline]
            #[must_use]
            pub fn double(&self) -> Self {
                $crate::Field::double(self)
            }
            /// x * x.
            #[inline]
            #[must_use]
            pub fn square(&self) -> Self {
                $crate::Field::square(self)
            }
            /// x to a power that is given lowest word first. 0^0 is 1.
            #[inline]
            #[must_use]
            pub fn pow(&self, __exponent: &[::core::primitive::u64]) -> Self {
                $crate::Field::pow(self, __exponent)
            }
        }

        impl ::core::fmt::Debug for $field {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(self, __f)
            }
        }

        impl ::core::ops::Neg for $field {
            type Output = Self;

            #[inline]
            fn neg(self) -> Self {
                <Self as $crate::Field>::ZERO - self
            }
        }

        impl ::core::ops::Neg for &$field {
            type Output = $field;

            #[inline]
            fn neg(self) -> $field {
                -*self
            }
        }

        impl ::core::default::Default for $field {
            #[inline]
            fn default() -> Self {
                <Self as $crate::Field>::ZERO
            }
        }
    };
    ($field:ident, fold $fold:ident::$method:ident, $start:ident, $op:ident::$apply:ident) => {
        impl ::core::iter::$fold for $field {
            fn $method<__I: ::core::iter::Iterator<Item = Self>>(__items: __I) -> Self {
                __items.fold(<Self as $crate::Field>::$start, ::core::ops::$op::$apply)
            }
        }

        impl<'a> ::core::iter::$fold<&'a Self> for $field {
            fn $method<__I: ::core::iter::Iterator<Item = &'a Self>>(__items: __I) -> Self {
                __items.fold(<Self as $crate::Field>::$start, ::core::ops::$op::$apply)
            }
        }
    };
    ($field:ident, $op:ident::$method:ident, $assign:ident::$assign_method:ident, $function:expr) => {
        $crate::__field_operators!($field, $op::$method, with $function; $field, $field);
        $crate::__field_operators!($field, $op::$method, with $function; $field, &$field);
        $crate::__field_operators!($field, $op::$method, with $function; &$field, $field);
        $crate::__field_operators!($field, $op::$method, with $function; &$field, &$field);

        impl ::core::ops::$assign for $field {
            #[inline]
            fn $assign_method(&mut self, __other: Self) {
                *self = $function(*self, __other);
            }
        }

        impl ::core::ops::$assign<&Self> for $field {
            #[inline]
            fn $assign_method(&mut self, __other: &Self) {
                *self = $function(*self, *__other);
            }
        }
    };
    ($field:ident, $op:ident::$method:ident, with $function:expr; $left:ty, $right:ty) => {
        impl ::core::ops::$op<$right> for $left {
            type Output = $field;

            #[inline]
            fn $method(self, __other: $right) -> $field {
                use ::core::borrow::Borrow as __Borrow;
                $function(*__Borrow::<$field>::borrow(&self), *__Borrow::<$field>::borrow(&__other))
            }
        }
    };
}

/// x / y.
///
/// # Panics
/// If y is zero.
#[track_caller]
pub fn divide<F: crate::Field>(x: F, y: F) -> F {
    x * y.inverse().expect("attempt to divide by zero")
}
