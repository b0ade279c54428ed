//! The impls of every prime field.

/// Implements the traits for `struct $field(Residue<$field>)`, given its `Parameters`.
#[doc(hidden)]
#[macro_export]
macro_rules! __prime_field {
    ($field:ident, $words:ty, $modulus:expr) => {
        $crate::__field_operators!($field);
        $crate::__rand_field!(prime $field);
        $crate::__serde_field!(prime $field);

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

        impl $crate::__private::binomial::Declared for $field {
            const BLUEPRINT: &'static $crate::__private::Blueprint = &$crate::__private::Blueprint::Prime($modulus);

            #[inline(always)]
            fn mul_literal(__x: Self, __literal: &$crate::__private::Literal) -> Self {
                $crate::__private::binomial::mul_integer(__x, __literal)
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

        /// More items whose names the `ff` crate's traits share, and those that no trait can have.
        impl $field {
            /// An element of order 2^`TWO_ADICITY`.
            pub const ROOT_OF_UNITY: Self = <Self as $crate::PrimeField>::ROOT_OF_UNITY;

            /// `from`, for a `const`.
            pub const fn from_const(__value: ::core::primitive::u64) -> Self {
                Self($crate::__private::Residue::from_const(__value))
            }

            /// The element for decimal digits, or hexadecimal ones after `0x`, for a `const`.
            ///
            /// # Panics
            /// For other text, or p or more. In a `const` that is a compile error.
            pub const fn parse_const(__text: &::core::primitive::str) -> Self {
                Self($crate::__private::Residue::parse_const(__text))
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
    };
}
