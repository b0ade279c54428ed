//! The impls of every extension.

/// Implements the traits for `struct $field([$base; $degree])`, given its `Binomial`.
#[doc(hidden)]
#[macro_export]
macro_rules! __extension_field {
    (term $field:ident, $base:ty, $op:ident::$method:ident, $assign:ident::$assign_method:ident) => {
        impl ::core::ops::$op<$base> for $field {
            type Output = Self;

            #[inline]
            fn $method(mut self, __term: $base) -> Self {
                ::core::ops::$assign::$assign_method(&mut self, __term);
                self
            }
        }

        impl ::core::ops::$assign<$base> for $field {
            #[inline]
            fn $assign_method(&mut self, __term: $base) {
                $crate::__private::binomial::require_field::<Self, _>();
                ::core::ops::$assign::$assign_method(&mut self.0[0], __term);
            }
        }
    };
    ($field:ident, $base:ty, $degree:literal) => {
        $crate::__field_operators!($field);
        $crate::__rand_field!(extension $field);
        $crate::__serde_field!(extension $field);

        // SAFETY: a transparent wrapper of an array of a field, which is `Plain`.
        unsafe impl $crate::__private::Plain for $field {}
        // SAFETY: a field is words without padding.
        unsafe impl $crate::__private::bytemuck::NoUninit for $field {}
        // SAFETY: all zeros is the element zero.
        unsafe impl $crate::__private::bytemuck::Zeroable for $field {}
        // SAFETY: `Bits` has the array's layout, and any valid coefficients are an element.
        unsafe impl $crate::__private::bytemuck::CheckedBitPattern for $field {
            type Bits = [<$base as $crate::__private::bytemuck::CheckedBitPattern>::Bits; $degree];

            #[inline]
            fn is_valid_bit_pattern(__bits: &Self::Bits) -> ::core::primitive::bool {
                ::core::iter::Iterator::all(
                    &mut __bits.iter(),
                    <$base as $crate::__private::bytemuck::CheckedBitPattern>::is_valid_bit_pattern,
                )
            }
        }

        impl $crate::__private::Computable for $field {
            fn description() -> $crate::__private::Description {
                ::core::clone::Clone::clone(
                    &<Self as $crate::__private::binomial::Binomial<$degree>>::derived()
                        .description,
                )
            }
            #[inline]
            fn host_one() -> Self {
                Self::ONE
            }
            #[inline]
            fn host_add(__x: Self, __y: Self) -> Self {
                $crate::__private::binomial::require_field::<Self, $degree>();
                Self(::core::array::from_fn(|__i| {
                    $crate::__private::Computable::host_add(__x.0[__i], __y.0[__i])
                }))
            }
            #[inline]
            fn host_sub(__x: Self, __y: Self) -> Self {
                $crate::__private::binomial::require_field::<Self, $degree>();
                Self(::core::array::from_fn(|__i| {
                    $crate::__private::Computable::host_sub(__x.0[__i], __y.0[__i])
                }))
            }
            #[inline]
            fn host_mul(__x: Self, __y: Self) -> Self {
                Self($crate::__private::binomial::mul::<Self, $degree>(__x.0, __y.0))
            }
            fn host_inverse(__x: Self) -> Self {
                Self($crate::__private::binomial::inverse::<Self, $degree>(__x.0))
            }
        }

        impl $crate::__private::binomial::Declared for $field {
            const BLUEPRINT: &'static $crate::__private::Blueprint =
                &$crate::__private::Blueprint::Extension {
                    base: <$base as $crate::__private::binomial::Declared>::BLUEPRINT,
                    degree: $degree,
                    nonresidue:
                        <Self as $crate::__private::binomial::Binomial<$degree>>::NONRESIDUE,
                };

            #[inline(always)]
            fn mul_literal(__x: Self, __literal: &$crate::__private::Literal) -> Self {
                Self($crate::__private::binomial::mul_literal::<Self, $degree>(__x.0, __literal))
            }
        }

        impl $crate::Element for $field {
            fn __element_type() -> $crate::__private::ElementType {
                let __description = <Self as $crate::__private::Computable>::description();
                $crate::__private::ElementType::Field(::core::clone::Clone::clone(
                    __description.spec(),
                ))
            }
            fn __check() -> $crate::Result<()> {
                $crate::__private::binomial::check::<Self, $degree>()
            }
        }

        impl $crate::FieldElement for $field {
            type PrimeSubfield = <$base as $crate::FieldElement>::PrimeSubfield;
        }

        impl $crate::Field for $field {
            const ZERO: Self = Self([<$base as $crate::Field>::ZERO; $degree]);
            const ONE: Self =
                Self($crate::__private::binomial::lift(<$base as $crate::Field>::ONE));

            fn wgsl() -> &'static ::core::primitive::str {
                static __TEXT: ::std::sync::LazyLock<::std::string::String> =
                    ::std::sync::LazyLock::new(|| {
                        <$field as $crate::__private::Computable>::description().wgsl()
                    });
                &__TEXT
            }
        }

        impl $field {
            /// The element with these coefficients, lowest first, for a `const`.
            pub const fn from_const(__coefficients: [$base; $degree]) -> Self {
                Self(__coefficients)
            }
        }

        impl $crate::ExtensionField for $field {
            type Base = $base;
            const DEGREE: ::core::primitive::usize = $degree;
        }

        impl ::core::convert::From<$base> for $field {
            #[inline]
            fn from(__value: $base) -> Self {
                Self($crate::__private::binomial::lift(__value))
            }
        }

        impl ::core::convert::From<::core::primitive::u64> for $field {
            #[inline]
            fn from(__value: ::core::primitive::u64) -> Self {
                Self($crate::__private::binomial::lift(::core::convert::From::from(__value)))
            }
        }

        impl ::core::ops::Mul<$base> for $field {
            type Output = Self;

            #[inline]
            fn mul(self, __factor: $base) -> Self {
                $crate::__private::binomial::require_field::<Self, $degree>();
                Self(self.0.map(|__x| $crate::__private::Computable::host_mul(__x, __factor)))
            }
        }

        impl ::core::ops::MulAssign<$base> for $field {
            #[inline]
            fn mul_assign(&mut self, __factor: $base) {
                *self = *self * __factor;
            }
        }

        $crate::__extension_field!(term $field, $base, Add::add, AddAssign::add_assign);
        $crate::__extension_field!(term $field, $base, Sub::sub, SubAssign::sub_assign);

        impl ::core::fmt::Display for $field {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(&self.0, __f)
            }
        }
    };
}
