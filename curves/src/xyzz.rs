//! The host's point arithmetic, in coordinates that need no inverse.

use std::marker::PhantomData;
use std::ops::{Add, Mul, Sub};

use gpu_field_runtime::FieldElement;
use gpu_field_runtime::algorithm::{Computable, invert_together};

use crate::point::{Defect, Point, identity, may_have_cofactor, order, zero};

/// Gives any library's field the operators.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Number<F>(F);

macro_rules! operators {
    ($($op:ident::$method:ident => $host:ident),*) => {$(
        impl<F: FieldElement> $op for Number<F> {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(F::$host(self.0, other.0))
            }
        }
    )*};
}

operators!(Add::add => host_add, Sub::sub => host_sub, Mul::mul => host_mul);

impl<F: FieldElement> Number<F> {
    #[inline]
    fn is_zero(self) -> bool {
        self.0 == zero()
    }
}

/// The point (x / zz, y / zzz), where zz^3 = zzz^2. The identity has zz = 0.
#[derive(Clone, Copy)]
pub(crate) struct Xyzz<C: Point> {
    x: Number<C::Coordinate>,
    y: Number<C::Coordinate>,
    zz: Number<C::Coordinate>,
    zzz: Number<C::Coordinate>,
    curve: PhantomData<C>,
}

impl<C: Point> From<C> for Xyzz<C> {
    #[inline]
    fn from(point: C) -> Self {
        let [x, y] = point.__xy();
        let z = if point == identity() { zero() } else { Computable::host_one() };
        Self::new([x, y, z, z])
    }
}

impl<C: Point> Xyzz<C> {
    #[inline]
    pub fn new(coordinates: [C::Coordinate; 4]) -> Self {
        let [x, y, zz, zzz] = coordinates.map(Number);
        Self { x, y, zz, zzz, curve: PhantomData }
    }

    pub fn identity() -> Self {
        Self::new([zero(); 4])
    }

    #[inline]
    pub fn is_identity(self) -> bool {
        self.zz.is_zero()
    }

    pub fn double(self) -> Self {
        let (square, a) = (self.x * self.x, Number(C::__equation()[0]));
        let rise = square + square + square;
        let rise = if a.is_zero() { rise } else { rise + a * self.zz * self.zz };
        self.along(self.y + self.y, rise, true)
    }

    #[inline]
    pub fn add_affine(self, point: C) -> Self {
        match point.__xy().map(Number) {
            [x, y] if x.is_zero() && y.is_zero() => self,
            _ if self.is_identity() => point.into(),
            [x, y] => self.add_scaled(x * self.zz, y * self.zzz),
        }
    }

    pub fn add(self, other: Self) -> Self {
        if self.is_identity() || other.is_identity() {
            return if self.is_identity() { other } else { self };
        }
        let both = Self {
            x: self.x * other.zz,
            y: self.y * other.zzz,
            zz: self.zz * other.zz,
            zzz: self.zzz * other.zzz,
            ..self
        };
        both.add_scaled(other.x * self.zz, other.y * self.zzz)
    }

    /// Adds a point that has the same denominators.
    #[inline]
    fn add_scaled(self, x: Number<C::Coordinate>, y: Number<C::Coordinate>) -> Self {
        if x == self.x && y == self.y {
            self.double()
        } else {
            self.along(x - self.x, y - self.y, false)
        }
    }

    /// The sum that a line through this point gives. A vertical one leaves zz = 0.
    #[inline]
    fn along(
        self,
        run: Number<C::Coordinate>,
        rise: Number<C::Coordinate>,
        is_tangent: bool,
    ) -> Self {
        let square = run * run;
        let (cube, own_x) = (square * run, self.x * square);
        let x = rise * rise - own_x - own_x;
        let x = if is_tangent { x } else { x - cube };
        Self {
            x,
            y: rise * (own_x - x) - self.y * cube,
            zz: self.zz * square,
            zzz: self.zzz * cube,
            ..self
        }
    }

    /// The point times the integer with these words, lowest first.
    pub fn multiple(point: C, words: &[u32]) -> Self {
        let bits = (0..32 * words.len()).rev().map(|bit| (words[bit / 32] >> (bit % 32)) & 1 == 1);
        bits.skip_while(|bit| !bit).fold(Self::identity(), |sum, bit| {
            if bit { sum.double().add_affine(point) } else { sum.double() }
        })
    }

    pub fn is_on_curve(self) -> bool {
        let ([a, b], Self { x, y, zz, zzz, .. }) = (C::__equation().map(Number), self);
        self.is_identity()
            || (zz * zz * zz == zzz * zzz && y * y == x * (x * x + a * zz * zz) + b * zzz * zzz)
    }

    pub fn to_affine(self) -> C {
        self.with_inverse(Computable::host_inverse(self.zzz.0))
    }

    /// With one inverse for all.
    pub fn all_to_affine(sums: &[Self], points: &mut [C]) {
        let denominators: Vec<_> = sums.iter().map(|sum| sum.zzz.0).collect();
        let mut inverses = denominators.clone();
        invert_together(&mut inverses, &denominators);
        for ((point, sum), inverse) in points.iter_mut().zip(sums).zip(inverses) {
            *point = sum.with_inverse(inverse);
        }
    }

    /// Given 1 / zzz, or zero for the identity.
    fn with_inverse(self, inverse: C::Coordinate) -> C {
        let root = self.zz * Number(inverse);
        C::__from_xy([(self.x * root * root).0, (self.y * Number(inverse)).0])
    }
}

/// What keeps a point out of its group, if anything.
pub(crate) fn defect<C: Point>(point: C) -> Option<Defect> {
    if !Xyzz::from(point).is_on_curve() {
        return Some(Defect::OffCurve);
    }
    (may_have_cofactor::<C>() && !has_order(point)).then_some(Defect::OutsideSubgroup)
}

/// Whether the order of a point of the curve divides the subgroup's.
pub(crate) fn has_order<C: Point>(point: C) -> bool {
    Xyzz::multiple(point, &order::<C>().to_u32_digits()).is_identity()
}
