//! Reads a column's integers, and holds them against its spare residues.

use gpu_field_compute::Waiting;
use num_bigint::{BigInt, BigUint};
use rayon::prelude::*;

use super::RnsColumn;
use super::arithmetic::signed_remainder;
use super::basis::remainder;
use crate::ops::MIN_TASK_LEN;
use crate::{Error, Result};

/// A type in which items are read.
trait Integer: Default + PartialEq + Send + Sync {
    const RANGE: &str;
    const ADVICE: &str;

    /// The one in the range that is congruent to x, which is below M. `half` is M/2, rounded down.
    fn congruent(x: BigUint, product: &BigUint, half: &BigUint) -> Self;

    fn residue(&self, modulus: u64) -> u64;
}

impl Integer for BigUint {
    const RANGE: &str = "0 <= x < M";
    const ADVICE: &str = "more bits are needed, or `to_bigints` if it is negative; `to_biguints_wrapping` reads it modulo M";

    fn congruent(x: BigUint, _: &BigUint, _: &BigUint) -> Self {
        x
    }

    fn residue(&self, modulus: u64) -> u64 {
        remainder(self, modulus)
    }
}

impl Integer for BigInt {
    const RANGE: &str = "-M/2 < x <= M/2";
    const ADVICE: &str = "more bits are needed; `to_bigints_wrapping` reads it modulo M";

    fn congruent(x: BigUint, product: &BigUint, half: &BigUint) -> Self {
        if x > *half { -Self::from(product - x) } else { x.into() }
    }

    fn residue(&self, modulus: u64) -> u64 {
        signed_remainder(self, modulus)
    }
}

impl RnsColumn {
    /// Waits for the work that is queued, and gives each item as an integer from 0 to M - 1. It is an error if
    /// an exact column has one outside that range.
    pub fn to_biguints(&self) -> Result<Vec<BigUint>> {
        self.device().block("to_biguints_async", self.checked(Waiting::Blocking))
    }

    /// [`RnsColumn::to_biguints`] without blocking.
    pub async fn to_biguints_async(&self) -> Result<Vec<BigUint>> {
        self.checked(Waiting::Async).await
    }

    /// As [`RnsColumn::to_biguints`], with -M/2 < x <= M/2.
    pub fn to_bigints(&self) -> Result<Vec<BigInt>> {
        self.device().block("to_bigints_async", self.checked(Waiting::Blocking))
    }

    /// [`RnsColumn::to_bigints`] without blocking.
    pub async fn to_bigints_async(&self) -> Result<Vec<BigInt>> {
        self.checked(Waiting::Async).await
    }

    /// Each item modulo M, from 0 to M - 1.
    pub fn to_biguints_wrapping(&self) -> Result<Vec<BigUint>> {
        self.device().block("to_biguints_wrapping_async", self.wrapping(Waiting::Blocking))
    }

    /// [`RnsColumn::to_biguints_wrapping`] without blocking.
    pub async fn to_biguints_wrapping_async(&self) -> Result<Vec<BigUint>> {
        self.wrapping(Waiting::Async).await
    }

    /// Each item modulo M, with -M/2 < x <= M/2.
    pub fn to_bigints_wrapping(&self) -> Result<Vec<BigInt>> {
        self.device().block("to_bigints_wrapping_async", self.wrapping(Waiting::Blocking))
    }

    /// [`RnsColumn::to_bigints_wrapping`] without blocking.
    pub async fn to_bigints_wrapping_async(&self) -> Result<Vec<BigInt>> {
        self.wrapping(Waiting::Async).await
    }

    async fn wrapping<T: Integer>(&self, waiting: Waiting) -> Result<Vec<T>> {
        let (product, half) = (self.basis().product(), self.basis().product() >> 1u32);
        self.residues.integers(waiting, |x| T::congruent(x, product, &half)).await
    }

    /// An item that wrapped differs from its true value by a multiple of M, which the spare moduli do not divide.
    async fn checked<T: Integer>(&self, waiting: Waiting) -> Result<Vec<T>> {
        let integers = self.wrapping::<T>(waiting).await?;
        let Some(spare) = &self.spare else { return Ok(integers) };
        let (moduli, residues) = (spare.basis().moduli(), spare.residues(waiting).await?);
        let items =
            integers.par_iter().zip(residues.par_chunks(moduli.len())).with_min_len(MIN_TASK_LEN);
        let has_wrapped = |(x, residues): (&T, &[u64])| {
            moduli.iter().zip(residues).any(|(&m, &residue)| x.residue(m) != residue)
        };
        match items.position_first(has_wrapped) {
            Some(index) => {
                let product_bits = self.basis().product().bits();
                Err(Error::IntegerWrapped {
                    index,
                    range: T::RANGE,
                    product_bits,
                    advice: T::ADVICE,
                })
            }
            None => Ok(integers),
        }
    }
}
