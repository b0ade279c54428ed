//! Modular arithmetic on stored words. Every operand and result is below p.
//!
//! The modulus is a constant of the field's type, so each test on it is decided at compile time.

use std::hash::Hash;

use gpu_field_templates::spec::{GOLDILOCKS, MERSENNE31, negated_inverse};

use super::Embedded;

/// The constants that the macro works out for a prime field. Elements are in their stored form.
#[doc(hidden)]
pub trait Parameters: Copy + Send + Sync + 'static {
    /// `u32` or `[u64; N]`.
    type Words: Words;
    /// p.
    const MODULUS: Self::Words;
    /// The element 1.
    const ONE: Self::Words;
    /// The element whose product with an integer's words is that integer's element.
    const RADIX: Self::Words;
    /// See [`crate::PrimeField::GENERATOR`].
    const GENERATOR: Self::Words;
    /// See [`crate::PrimeField::ROOT_OF_UNITY`].
    const ROOT_OF_UNITY: Self::Words;
    /// 1 / 2.
    const HALF: Self::Words;
    /// 1 / `ROOT_OF_UNITY`.
    const INVERSE_ROOT: Self::Words;
    /// `GENERATOR`^(2^`TWO_ADICITY`).
    const ODD_GENERATOR: Self::Words;
    /// p after `0x`.
    const HEX_MODULUS: &'static str;
    /// The bit length of p.
    const BITS: u32;
    /// See [`crate::PrimeField::TWO_ADICITY`].
    const TWO_ADICITY: u32;
    /// The field's shaders.
    const EMBEDDED: Embedded;
}

/// A prime field that has elements of order 3.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no element of order 3, since 3 does not divide p - 1"
)]
#[doc(hidden)]
pub trait CubeRoot: Parameters {
    /// The lesser of the two, as an integer.
    const ZETA: Self::Words;
}

/// The words of one element.
pub trait Words: bytemuck::Pod + Eq + Hash + Send + Sync {
    const ZERO: Self;
    /// The integer `value` modulo p.
    fn from_u64<F: Parameters<Words = Self>>(value: u64) -> Self;
    fn is_reduced<F: Parameters<Words = Self>>(&self) -> bool;
    fn add<F: Parameters<Words = Self>>(self, other: Self) -> Self;
    fn sub<F: Parameters<Words = Self>>(self, other: Self) -> Self;
    /// The product of the integers, divided by the stored form's factor.
    fn mul<F: Parameters<Words = Self>>(self, other: Self) -> Self;
}

impl Words for u32 {
    const ZERO: Self = 0;

    #[inline]
    fn from_u64<F: Parameters<Words = Self>>(value: u64) -> Self {
        (value % u64::from(F::MODULUS)) as u32
    }

    #[inline]
    fn is_reduced<F: Parameters<Words = Self>>(&self) -> bool {
        *self < F::MODULUS
    }

    #[inline]
    fn add<F: Parameters<Words = Self>>(self, other: Self) -> Self {
        self.sub::<F>(F::MODULUS - other)
    }

    /// Also right where `other` is p.
    #[inline]
    fn sub<F: Parameters<Words = Self>>(self, other: Self) -> Self {
        let (difference, borrow) = self.overflowing_sub(other);
        difference.wrapping_add(std::hint::select_unpredictable(borrow, F::MODULUS, 0))
    }

    #[inline]
    fn mul<F: Parameters<Words = Self>>(self, other: Self) -> Self {
        let product = u64::from(self) * u64::from(other);
        if u64::from(F::MODULUS) == MERSENNE31 {
            return ((product & MERSENNE31) as u32).sub::<F>(F::MODULUS - (product >> 31) as u32);
        }
        // m * p has the same low half as the product, so their difference is in the high halves.
        let m = (product as u32)
            .wrapping_mul(const { negated_inverse(F::MODULUS as u64).wrapping_neg() as u32 });
        ((product >> 32) as u32).sub::<F>(((u64::from(m) * u64::from(F::MODULUS)) >> 32) as u32)
    }
}

impl<const N: usize> Words for [u64; N] {
    const ZERO: Self = [0; N];

    #[inline]
    fn from_u64<F: Parameters<Words = Self>>(value: u64) -> Self {
        let mut words = [0; N];
        words[0] = if N == 1 { value % F::MODULUS[0] } else { value };
        words
    }

    #[inline]
    fn is_reduced<F: Parameters<Words = Self>>(&self) -> bool {
        borrowing_sub(*self, F::MODULUS).1
    }

    #[inline]
    fn add<F: Parameters<Words = Self>>(self, other: Self) -> Self {
        let (sum, carry) = carrying_add(self, other);
        reduce_once(sum, carry, F::MODULUS)
    }

    #[inline]
    fn sub<F: Parameters<Words = Self>>(self, other: Self) -> Self {
        let (difference, borrow) = borrowing_sub(self, other);
        carrying_add(
            difference,
            F::MODULUS.map(|word| std::hint::select_unpredictable(borrow, word, 0)),
        )
        .0
    }

    #[inline(always)]
    fn mul<F: Parameters<Words = Self>>(self, other: Self) -> Self {
        let p = F::MODULUS;
        if N == 1 && p[0] == GOLDILOCKS {
            return [goldilocks_product(self[0], other[0]); N];
        }
        // Coarsely integrated operand scanning. The sum stays below 2p, so `overflow` is its only
        // bit beyond N words, and is never set if p has a spare bit.
        let has_spare_bit = p[N - 1] >> 63 == 0;
        let mut sum = [0; N];
        let mut overflow = false;
        for word in other {
            let (lowest, mut product_carry) = self[0].carrying_mul(word, sum[0]);
            let m = lowest.wrapping_mul(const { negated_inverse(F::MODULUS[0]) });
            let (_, mut reduction_carry) = m.carrying_mul(p[0], lowest);
            for j in 1..N {
                let partial;
                (partial, product_carry) = self[j].carrying_mul_add(word, sum[j], product_carry);
                (sum[j - 1], reduction_carry) = m.carrying_mul_add(p[j], partial, reduction_carry);
            }
            (sum[N - 1], overflow) = product_carry.carrying_add(reduction_carry, overflow);
            overflow &= !has_spare_bit;
        }
        reduce_once(sum, overflow, p)
    }
}

#[inline(always)]
fn carrying_add<const N: usize>(mut x: [u64; N], y: [u64; N]) -> ([u64; N], bool) {
    let mut carry = false;
    for (x, y) in x.iter_mut().zip(y) {
        (*x, carry) = x.carrying_add(y, carry);
    }
    (x, carry)
}

#[inline(always)]
fn borrowing_sub<const N: usize>(mut x: [u64; N], y: [u64; N]) -> ([u64; N], bool) {
    let mut borrow = false;
    for (x, y) in x.iter_mut().zip(y) {
        (*x, borrow) = x.borrowing_sub(y, borrow);
    }
    (x, borrow)
}

/// Reduces a value below 2p, whose bit above the words is `overflow`.
#[inline(always)]
fn reduce_once<const N: usize>(x: [u64; N], overflow: bool, p: [u64; N]) -> [u64; N] {
    let (difference, borrow) = borrowing_sub(x, p);
    std::array::from_fn(|i| {
        std::hint::select_unpredictable(borrow && !overflow, x[i], difference[i])
    })
}

/// Uses 2^64 = 2^32 - 1 and 2^96 = -1.
#[inline(always)]
fn goldilocks_product(x: u64, y: u64) -> u64 {
    let (low, high) = x.carrying_mul(y, 0);
    let subtract =
        |x: u64, y: u64| x.wrapping_sub(y).wrapping_add(if x < y { GOLDILOCKS } else { 0 });
    let folded = (high & 0xffff_ffff) * 0xffff_ffff;
    let sum = subtract(subtract(low, high >> 32), GOLDILOCKS - folded);
    sum.min(sum.wrapping_sub(GOLDILOCKS))
}
