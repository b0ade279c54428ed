//! What `#[gpu_curve]` expands to.

use std::fmt;

use gpu_field_runtime::__private::{Blueprint, ElementType, Literal};
use gpu_field_runtime::{Element, Error, Result};

use crate::Curve;
use crate::point::{Integers, negated, order};
use crate::xyzz::{Xyzz, has_order};

/// A curve as the attribute spells it.
#[derive(Debug)]
#[expect(missing_docs, reason = "named after the attribute's options")]
pub struct Declaration {
    pub base: &'static Blueprint,
    pub a: Literal,
    pub b: Literal,
    pub generator: [Literal; 2],
}

/// What the compiler can find wrong with a [`Declaration`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the attribute has a message for each")]
pub enum Flaw {
    LargeBase,
    ShapeOfA,
    ShapeOfB,
    ShapeOfGenerator,
    Singular,
    GeneratorOffCurve,
}

const fn integer(is_negative: bool, magnitude: &'static [u64]) -> Literal {
    Literal::Integer { is_negative, magnitude }
}

impl Declaration {
    /// The first, if there is any.
    pub const fn flaw(&self) -> Option<Flaw> {
        let Self { base, a, b, generator: [x, y] } = *self;
        Some(if base.dimension() > 2 {
            Flaw::LargeBase
        } else if !base.can_read(&a) {
            Flaw::ShapeOfA
        } else if !base.can_read(&b) {
            Flaw::ShapeOfB
        } else if !base.can_read(&x) || !base.can_read(&y) {
            Flaw::ShapeOfGenerator
        } else if base.is_zero_sum(
            [a, b, integer(false, &[4]), integer(false, &[27])],
            &[&[2, 0, 0, 0], &[3, 1, 1]],
        ) {
            Flaw::Singular
        } else if !base.is_zero_sum(
            [a, b, x, y, integer(true, &[1])],
            &[&[2, 2, 2], &[0, 2], &[1], &[4, 3, 3]],
        ) {
            Flaw::GeneratorOffCurve
        } else {
            return None;
        })
    }
}

/// The check that would take the compiler too long.
pub fn check_order<C: Curve>(curve: &'static str) -> Result<()> {
    C::Base::__check()?;
    match !C::GENERATOR.is_identity() && has_order(C::GENERATOR) {
        true => Ok(()),
        false => Err(Error::WrongGeneratorOrder { curve, order: order::<C>() }),
    }
}

/// A struct of x and y.
pub fn element_type<C: Curve>(name: &'static str) -> ElementType {
    ElementType::point(name, C::Base::__element_type())
}

/// Comes before any arithmetic, whose operators cannot return an error.
fn assert_valid<C: Curve>() {
    C::check().unwrap_or_else(|error| panic!("{error}"));
}

/// p + q.
pub fn add<C: Curve>(p: C, q: C) -> C {
    sum([p, q].into_iter())
}

/// The sum of all, with one inverse.
pub fn sum<C: Curve>(points: impl Iterator<Item = C>) -> C {
    assert_valid::<C>();
    points.fold(Xyzz::identity(), Xyzz::add_affine).to_affine()
}

/// -p.
pub fn neg<C: Curve>(p: C) -> C {
    assert_valid::<C>();
    negated(p)
}

/// k * p.
pub fn mul<C: Curve>(p: C, k: C::Scalar) -> C {
    assert_valid::<C>();
    Xyzz::multiple(p, &Integers::new().words(k)).to_affine()
}

/// `Debug` and `Display`.
pub fn show<C: Curve>(point: &C, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match point.xy() {
        Some((x, y)) => write!(f, "({x:?}, {y:?})"),
        None => f.write_str("identity"),
    }
}

/// The impls for a struct that wraps `[$base; 2]`.
#[doc(hidden)]
#[macro_export]
macro_rules! __curve {
    ($curve:ident, $name:expr, $base:ty, $scalar:ty, $declaration:expr) => {
        const _: () = {
            use $crate::__private as __own;

            const __DECLARATION: __own::Declaration = $declaration;

            // SAFETY: it is an array of elements, and zeros are the identity.
            unsafe impl __own::Plain for $curve {}

            impl __own::Element for $curve {
                fn __element_type() -> __own::ElementType {
                    __own::element_type::<Self>($name)
                }

                fn __check() -> __own::Result<()> {
                    static __VALIDITY: ::std::sync::LazyLock<__own::Result<()>> = ::std::sync::LazyLock::new(|| __own::check_order::<$curve>($name));
                    ::core::clone::Clone::clone(&*__VALIDITY)
                }
            }

            impl $crate::Point for $curve {
                type Coordinate = $base;
                type Multiplier = $scalar;

                #[inline]
                fn __equation() -> [$base; 2] {
                    [<Self as $crate::Curve>::A, <Self as $crate::Curve>::B]
                }

                fn __generator() -> Self {
                    <Self as $crate::Curve>::GENERATOR
                }

                #[inline]
                fn __xy(self) -> [$base; 2] {
                    self.0
                }

                #[inline]
                fn __from_xy(__xy: [$base; 2]) -> Self {
                    Self(__xy)
                }
            }

            impl $crate::Curve for $curve {
                type Base = $base;
                type Scalar = $scalar;

                const A: $base = __own::from_literal(&__DECLARATION.a);
                const B: $base = __own::from_literal(&__DECLARATION.b);
                const GENERATOR: Self = Self([__own::from_literal(&__DECLARATION.generator[0]), __own::from_literal(&__DECLARATION.generator[1])]);
                const IDENTITY: Self = Self([<$base as __own::Field>::ZERO; 2]);
            }

            impl ::core::default::Default for $curve {
                fn default() -> Self {
                    <Self as $crate::Curve>::IDENTITY
                }
            }

            impl ::core::ops::Neg for $curve {
                type Output = Self;

                fn neg(self) -> Self {
                    __own::neg(self)
                }
            }

            impl ::core::iter::Sum for $curve {
                fn sum<__I: ::core::iter::Iterator<Item = Self>>(__points: __I) -> Self {
                    __own::sum(__points)
                }
            }

            impl<'__a> ::core::iter::Sum<&'__a Self> for $curve {
                fn sum<__I: ::core::iter::Iterator<Item = &'__a Self>>(__points: __I) -> Self {
                    __own::sum(::core::iter::Iterator::copied(__points))
                }
            }

            $crate::__curve!(@show $curve, Debug);
            $crate::__curve!(@show $curve, Display);
            $crate::__curve!(@operator $curve, $curve, Add::add, AddAssign::add_assign, __own::add);
            $crate::__curve!(@operator $curve, $curve, Sub::sub, SubAssign::sub_assign, |__p, __q| __own::add(__p, __own::neg(__q)));
            $crate::__curve!(@operator $curve, $scalar, Mul::mul, MulAssign::mul_assign, __own::mul);
            __own::serde_curve!($curve);
        };
    };
    (@show $curve:ident, $trait:ident) => {
        impl ::core::fmt::$trait for $curve {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::__private::show(self, __f)
            }
        }
    };
    (@operator $curve:ident, $other:ty, $op:ident::$method:ident, $assign:ident::$assign_method:ident, $function:expr) => {
        impl ::core::ops::$op<$other> for $curve {
            type Output = Self;

            fn $method(self, __other: $other) -> Self {
                ($function)(self, __other)
            }
        }

        impl ::core::ops::$assign<$other> for $curve {
            fn $assign_method(&mut self, __other: $other) {
                *self = ($function)(*self, __other);
            }
        }
    };
}

/// A point is the tuple of x and y, with zeros for the identity. Stored data depends on that, so it never changes.
#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __serde_curve {
    ($curve:ident) => {
        $crate::__private::serde_field!(
            $curve,
            |__p: &$curve, __serializer| $crate::__private::serde::Serialize::serialize(
                &__p.0,
                __serializer
            ),
            |__deserializer| {
                let __p =
                    $curve($crate::__private::serde::Deserialize::deserialize(__deserializer)?);
                let __checked = $crate::Curve::xy(&__p)
                    .map_or(::core::result::Result::Ok(__p), |(__x, __y)| {
                        $crate::Curve::new(__x, __y)
                    });
                __checked.map_err($crate::__private::serde::de::Error::custom)
            }
        );
    };
}

/// Without the feature there is nothing to implement.
#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __serde_curve {
    ($curve:ident) => {};
}
