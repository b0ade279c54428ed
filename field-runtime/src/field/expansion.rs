//! The impls that are the same for every prime field, which the attribute's expansion asks for.
//!
//! They land among a user's names, so every path is absolute and every binding starts with `__`.

/// Implements the traits for `struct $field(Residue<$field>)`, given its `Parameters`.
#[doc(hidden)]
#[macro_export]
macro_rules! __prime_field {
    ($field:ident, $words:ty) => {
        $crate::__field_operators!($field);

        // SAFETY: a transparent wrapper of a `Residue`, which is `Plain`.
        unsafe impl $crate::__private::Plain for $field {}
        // SAFETY: a `Residue` is words without padding.
        unsafe impl $crate::__private::bytemuck::NoUninit for $field {}
        // SAFETY: all zeros is the element zero.
        unsafe impl $crate::__private::bytemuck::Zeroable for $field {}
        // SAFETY: `Bits` is the `Residue`'s only member, and any value below p is an element.
        unsafe impl $crate::__private::bytemuck::CheckedBitPattern for $field {
            type Bits = $words;

            #[inline]
            fn is_valid_bit_pattern(__bits: &$words) -> ::core::primitive::bool {
                $crate::__private::Residue::<Self>::is_valid_bit_pattern(__bits)
            }
        }

        impl $crate::__private::Computable for $field {
            fn description() -> $crate::__private::Description {
                static __DESCRIPTION: ::std::sync::LazyLock<$crate::__private::Description> =
                    ::std::sync::LazyLock::new(<$crate::__private::Residue<$field> as $crate::__private::Computable>::description);
                ::core::clone::Clone::clone(&*__DESCRIPTION)
            }
            #[inline]
            fn host_one() -> Self {
                Self::ONE
            }
            #[inline]
            fn host_add(__x: Self, __y: Self) -> Self {
                Self($crate::__private::Computable::host_add(__x.0, __y.0))
            }
            #[inline]
            fn host_sub(__x: Self, __y: Self) -> Self {
                Self($crate::__private::Computable::host_sub(__x.0, __y.0))
            }
            #[inline]
            fn host_mul(__x: Self, __y: Self) -> Self {
                Self($crate::__private::Computable::host_mul(__x.0, __y.0))
            }
            #[inline]
            fn host_inverse(__x: Self) -> Self {
                Self($crate::__private::Computable::host_inverse(__x.0))
            }
        }

        impl $crate::Element for $field {
            fn __element_type() -> $crate::__private::ElementType {
                let __description = <Self as $crate::__private::Computable>::description();
                $crate::__private::ElementType::Field(::core::clone::Clone::clone(__description.spec()))
            }
        }

        impl $crate::FieldElement for $field {
            type PrimeSubfield = Self;
        }

        impl $crate::Field for $field {
            const ZERO: Self = Self($crate::__private::Residue::ZERO);
            const ONE: Self = Self($crate::__private::Residue::ONE);

            fn wgsl() -> &'static ::core::primitive::str {
                <Self as $crate::PrimeField>::WGSL
            }
        }

        impl $crate::PrimeField for $field {
            const BITS: ::core::primitive::u32 = <Self as $crate::__private::Parameters>::BITS;
            const TWO_ADICITY: ::core::primitive::u32 = <Self as $crate::__private::Parameters>::TWO_ADICITY;
            const GENERATOR: Self = Self($crate::__private::Residue::GENERATOR);
            const ROOT_OF_UNITY: Self = Self($crate::__private::Residue::ROOT_OF_UNITY);
            const WGSL: &'static ::core::primitive::str = {
                let __embedded = <Self as $crate::__private::Parameters>::EMBEDDED;
                __embedded.portable.split_at(__embedded.arithmetic_len).0
            };

            fn modulus() -> $crate::BigUint {
                $crate::__private::Residue::<Self>::modulus()
            }
            #[inline]
            fn to_u64(&self) -> ::core::option::Option<::core::primitive::u64> {
                self.0.to_u64()
            }
            #[inline]
            fn from_biguint(__value: &$crate::BigUint) -> $crate::Result<Self> {
                $crate::__private::Residue::from_biguint(__value).map(Self)
            }
            #[inline]
            fn to_le_bytes(&self) -> impl ::core::convert::AsRef<[::core::primitive::u8]> + use<> {
                self.0.to_le_bytes()
            }
            #[inline]
            fn from_le_bytes(__bytes: &[::core::primitive::u8]) -> $crate::Result<Self> {
                $crate::__private::Residue::from_le_bytes(__bytes).map(Self)
            }
            #[inline]
            fn sqrt(&self) -> ::core::option::Option<Self> {
                self.0.sqrt().map(Self)
            }
        }

        /// The items whose names the `ff` crate's traits share, so that both can be in scope.
        impl $field {
            /// 0.
            pub const ZERO: Self = <Self as $crate::Field>::ZERO;
            /// 1.
            pub const ONE: Self = <Self as $crate::Field>::ONE;
            /// An element of order 2^`TWO_ADICITY`.
            pub const ROOT_OF_UNITY: Self = <Self as $crate::PrimeField>::ROOT_OF_UNITY;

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
            /// One of the square roots, if there are any.
            #[inline]
            pub fn sqrt(&self) -> ::core::option::Option<Self> {
                $crate::PrimeField::sqrt(self)
            }
        }

        impl ::core::convert::From<::core::primitive::u64> for $field {
            #[inline]
            fn from(__value: ::core::primitive::u64) -> Self {
                Self($crate::__private::Residue::from_u64(__value))
            }
        }

        impl ::core::str::FromStr for $field {
            type Err = $crate::Error;

            #[inline]
            fn from_str(__text: &::core::primitive::str) -> $crate::Result<Self> {
                $crate::__private::Residue::parse(__text).map(Self)
            }
        }

        impl ::core::fmt::Display for $field {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(&self.0.to_biguint(), __f)
            }
        }

        impl ::core::fmt::Debug for $field {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(self, __f)
            }
        }
    };
}

/// Implements `Default` and the operators for a type that is `Computable` and a `Field`.
#[doc(hidden)]
#[macro_export]
macro_rules! __field_operators {
    ($field:ident) => {
        $crate::__field_operators!($field, Add::add, AddAssign::add_assign, $crate::__private::Computable::host_add);
        $crate::__field_operators!($field, Sub::sub, SubAssign::sub_assign, $crate::__private::Computable::host_sub);
        $crate::__field_operators!($field, Mul::mul, MulAssign::mul_assign, $crate::__private::Computable::host_mul);
        $crate::__field_operators!($field, Div::div, DivAssign::div_assign, $crate::__private::divide);
        $crate::__field_operators!($field, before Expr, Add::add);
        $crate::__field_operators!($field, before Expr, Sub::sub);
        $crate::__field_operators!($field, before Expr, Mul::mul);
        $crate::__field_operators!($field, fold Sum::sum, ZERO, Add::add);
        $crate::__field_operators!($field, fold Product::product, ONE, Mul::mul);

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
    ($field:ident, before Expr, $op:ident::$method:ident) => {
        impl ::core::ops::$op<$crate::Expr<$field>> for $field {
            type Output = $crate::Expr<$field>;

            #[inline]
            fn $method(self, __other: $crate::Expr<$field>) -> $crate::Expr<$field> {
                ::core::ops::$op::$method(__other.__beside(self), __other)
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
pub fn divide<F: super::Field>(x: F, y: F) -> F {
    x * y.inverse().expect("attempt to divide by zero")
}
