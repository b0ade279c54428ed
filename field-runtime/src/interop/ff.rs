//! The traits of the `ff` crate, for the fields that ask for them.

use std::cmp::Ordering;

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq, CtOption};

use crate::PrimeField;
use crate::field::plain;

/// `ff::PrimeField::Repr` of a field of over 32 bytes, since a longer array has no `Default`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LongRepr<const N: usize>(
    /// The canonical encoding.
    pub [u8; N],
);

impl<const N: usize> Default for LongRepr<N> {
    fn default() -> Self {
        Self([0; N])
    }
}

impl<const N: usize> AsRef<[u8]> for LongRepr<N> {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl<const N: usize> AsMut<[u8]> for LongRepr<N> {
    fn as_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

/// Picks the `Repr` for an array of an element's size.
pub trait Encoded {
    /// That array, or a [`LongRepr`].
    type Repr;
}

macro_rules! encoded {
    ($($short:literal)*; $($long:literal)*) => {
        $(impl Encoded for [u8; $short] { type Repr = Self; })*
        $(impl Encoded for [u8; $long] { type Repr = LongRepr<$long>; })*
    };
}

encoded!(4 8 16 24 32; 40 48 56 64 72 80 88 96 104 112 120 128);

/// `value`, as `ff` gives an optional one.
pub fn optional<F: PrimeField>(value: Option<F>) -> CtOption<F> {
    CtOption::new(value.unwrap_or_default(), u8::from(value.is_some()).into())
}

/// See [`ConstantTimeEq::ct_eq`].
pub fn equal<F: PrimeField>(x: F, y: F) -> Choice {
    plain::cast::<F, u32>(&[x]).ct_eq(plain::cast(&[y]))
}

/// See [`ConditionallySelectable::conditional_select`].
pub fn select<F: PrimeField>(x: F, y: F, choice: Choice) -> F {
    let mut chosen = [x];
    for (word, other) in plain::cast_mut::<F, u32>(&mut chosen).iter_mut().zip(plain::cast(&[y])) {
        word.conditional_assign(other, choice);
    }
    chosen[0]
}

/// The order of the integers.
pub fn compare<F: PrimeField>(x: &F, y: &F) -> Ordering {
    x.to_le_bytes().as_ref().iter().rev().cmp(y.to_le_bytes().as_ref().iter().rev())
}

/// An integer's little-endian bytes, followed by zeros.
pub fn padded<const N: usize>(bytes: impl AsRef<[u8]>) -> [u8; N] {
    std::array::from_fn(|index| bytes.as_ref().get(index).copied().unwrap_or(0))
}

/// The canonical encoding, in a `Repr` of its size.
pub fn encode<Repr: Default + AsMut<[u8]>>(x: &impl PrimeField) -> Repr {
    let mut repr = Repr::default();
    repr.as_mut().copy_from_slice(x.to_le_bytes().as_ref());
    repr
}

/// A little-endian integer modulo p.
pub fn reduce<F: PrimeField, const N: usize>(bytes: &[u8; N]) -> F {
    const {
        assert!(
            8 * N >= F::BITS as usize + 128,
            "a uniform element needs 128 bits more than the modulus has"
        )
    };
    let radix = F::from(1 << 32).square();
    bytes
        .chunks(8)
        .rfold(F::ZERO, |sum, word| sum * radix + F::from(u64::from_le_bytes(padded(word))))
}

/// Implements `ff`'s traits, and those that it and halo2 require, beside a prime field's declaration.
#[doc(hidden)]
#[macro_export]
macro_rules! __ff_field {
    ($($field:ident),*) => {$(
        const _: () = {
            use ::core::primitive::{str as __str, u8 as __u8, u32 as __u32, usize as __usize};

            use $crate::__private::subtle::{Choice as __Choice, CtOption as __CtOption};
            use $crate::__private::{Parameters as __Parameters, Residue as __Residue, ff as __ff, ff_support as __support};

            impl $crate::__private::subtle::ConstantTimeEq for $field {
                fn ct_eq(&self, __other: &Self) -> __Choice {
                    __support::equal(*self, *__other)
                }
            }

            impl $crate::__private::subtle::ConditionallySelectable for $field {
                fn conditional_select(__x: &Self, __y: &Self, __choice: __Choice) -> Self {
                    __support::select(*__x, *__y, __choice)
                }
            }

            impl ::core::cmp::Ord for $field {
                fn cmp(&self, __other: &Self) -> ::core::cmp::Ordering {
                    __support::compare(self, __other)
                }
            }

            impl ::core::cmp::PartialOrd for $field {
                fn partial_cmp(&self, __other: &Self) -> ::core::option::Option<::core::cmp::Ordering> {
                    ::core::option::Option::Some(::core::cmp::Ord::cmp(self, __other))
                }
            }

            impl __ff::Field for $field {
                const ZERO: Self = <Self as $crate::Field>::ZERO;
                const ONE: Self = <Self as $crate::Field>::ONE;

                fn try_random<__R: $crate::__private::rand_core::TryRng + ?::core::marker::Sized>(
                    __rng: &mut __R,
                ) -> ::core::result::Result<Self, __R::Error> {
                    __Residue::sample(|__bytes| __rng.try_fill_bytes(__bytes)).map(Self)
                }

                #[inline]
                fn square(&self) -> Self {
                    $crate::Field::square(self)
                }

                #[inline]
                fn double(&self) -> Self {
                    $crate::Field::double(self)
                }

                fn invert(&self) -> __CtOption<Self> {
                    __support::optional($crate::Field::inverse(self))
                }

                fn sqrt(&self) -> __CtOption<Self> {
                    __support::optional($crate::PrimeField::sqrt(self))
                }

                fn sqrt_ratio(__numerator: &Self, __divisor: &Self) -> (__Choice, Self) {
                    __ff::helpers::sqrt_ratio_generic(__numerator, __divisor)
                }
            }

            impl __ff::PrimeField for $field {
                type Repr = <[__u8; ::core::mem::size_of::<$field>()] as __support::Encoded>::Repr;

                const MODULUS: &'static __str = <Self as __Parameters>::HEX_MODULUS;
                const NUM_BITS: __u32 = <Self as __Parameters>::BITS;
                const CAPACITY: __u32 = <Self as __Parameters>::BITS - 1;
                const TWO_INV: Self = Self(__Residue::HALF);
                const MULTIPLICATIVE_GENERATOR: Self = Self(__Residue::GENERATOR);
                const S: __u32 = <Self as __Parameters>::TWO_ADICITY;
                const ROOT_OF_UNITY: Self = Self(__Residue::ROOT_OF_UNITY);
                const ROOT_OF_UNITY_INV: Self = Self(__Residue::INVERSE_ROOT);
                const DELTA: Self = Self(__Residue::ODD_GENERATOR);

                fn from_repr(__repr: Self::Repr) -> __CtOption<Self> {
                    __support::optional($crate::PrimeField::from_le_bytes(::core::convert::AsRef::as_ref(&__repr)).ok())
                }

                fn to_repr(&self) -> Self::Repr {
                    __support::encode(self)
                }

                fn is_odd(&self) -> __Choice {
                    ::core::convert::From::from(__support::padded::<1>($crate::PrimeField::to_le_bytes(self))[0] & 1)
                }
            }

            impl __ff::PrimeFieldBits for $field {
                type ReprBits = [__u8; ::core::mem::size_of::<$field>()];

                fn to_le_bits(&self) -> __ff::FieldBits<Self::ReprBits> {
                    __ff::FieldBits::new(__support::padded($crate::PrimeField::to_le_bytes(self)))
                }

                fn char_le_bits() -> __ff::FieldBits<Self::ReprBits> {
                    __ff::FieldBits::new(__support::padded(<Self as $crate::PrimeField>::modulus().to_bytes_le()))
                }
            }

            // The lifetime keeps a bound that does not hold from being an error.
            impl __ff::WithSmallOrderMulGroup<3> for $field
            where
                for<'a> $field: $crate::__private::CubeRoot,
            {
                const ZETA: Self = Self(__Residue::zeta());
            }

            impl<const __N: __usize> __ff::FromUniformBytes<__N> for $field {
                fn from_uniform_bytes(__bytes: &[__u8; __N]) -> Self {
                    __support::reduce(__bytes)
                }
            }
        };
    )*};
}
