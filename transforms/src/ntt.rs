//! An NTT's plan, with its field as a type.

use std::fmt;
use std::marker::PhantomData;

use gpu_field_runtime::algorithm::{padded, stored_words};
use gpu_field_runtime::{Column, Columns, DynField, FieldElement, Order, Result};
use num_bigint::BigUint;

use crate::description::Direction;
use crate::run::{run, run_interleaved};
use crate::{DynNtt, remainders};

/// A number-theoretic transform of one size: between a polynomial's n coefficients and its values
/// at the powers of a primitive n-th root of unity, w.
///
/// It takes a [`Column`](gpu_field_runtime::Column) or each column of a [`Matrix`](gpu_field_runtime::Matrix), on any
/// device, of `F` or of an extension of it. A plan holds no device memory; the device caches its
/// tables and kernels. No option fails: the calls that use them check them, before they change anything.
///
/// ```
/// use gpu_field::fields::BabyBear;
/// use gpu_field::prelude::*;
///
/// // (1 + 2x)^2. A product does not mind the order of the values, and this one is the faster.
/// let ntt = Ntt::new(4)?.evaluations(Order::BitReversed);
/// let mut factor = Device::new()?.upload(&[1, 2, 0, 0].map(BabyBear::from))?;
/// ntt.forward(&mut factor)?;
/// let mut product = factor.square()?;
/// ntt.inverse(&mut product)?;
/// assert_eq!(product.to_vec()?, [1, 4, 4, 0].map(BabyBear::from));
/// # Ok::<(), gpu_field::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Ntt<F>(DynNtt, PhantomData<F>);

impl<F: FieldElement<PrimeSubfield = F>> Ntt<F> {
    /// The transform of `n` points, with w = `root_of_unity(n)` and natural order on both sides.
    ///
    /// `n` is a power of two from 1 up to 2^`TWO_ADICITY`, and at most 2^32.
    pub fn new(n: usize) -> Result<Self> {
        Ok(Self::typed(DynNtt::new(&DynField::of::<F>()?, n)?))
    }

    /// The transform for products modulo x^n + 1. It evaluates at psi * psi^(2i), where psi is
    /// `root_of_unity(2 * n)`, and is an error if the field has no such root.
    pub fn negacyclic(n: usize) -> Result<Self> {
        Ok(Self::typed(DynNtt::negacyclic(&DynField::of::<F>()?, n)?))
    }

    /// The negacyclic transform for a field that has too few roots. It stops at n / `degree` remainders of `degree`
    /// coefficients each, lowest first. Remainder i is modulo x^`degree` - psi^(2i + 1), where psi has the order 2n / `degree`.
    ///
    /// `degree` is a power of two. `root` takes psi, `evaluations` orders the remainders, and [`Ntt::mul`] multiplies them.
    pub fn incomplete(n: usize, degree: usize) -> Result<Self> {
        Ok(Self::typed(DynNtt::incomplete(&DynField::of::<F>()?, n, degree)?))
    }

    /// Evaluates at `shift` * w^i. The shift must not be zero, and a negacyclic plan takes none.
    pub fn coset(self, shift: F) -> Self {
        let shift = self.integer(shift);
        Self::typed(self.0.coset(shift))
    }

    /// Takes a primitive n-th root of unity as w. A negacyclic plan takes a 2n-th one, as psi.
    pub fn root(self, root: F) -> Self {
        let root = self.integer(root);
        Self::typed(self.0.root(root))
    }

    /// The order of the coefficients, in both directions.
    pub fn coefficients(self, order: Order) -> Self {
        Self::typed(self.0.coefficients(order))
    }

    /// The order of the evaluations, in both directions.
    pub fn evaluations(self, order: Order) -> Self {
        Self::typed(self.0.evaluations(order))
    }

    /// Accepts data that is taller than n. Its first n rows are transformed, and the rest left alone.
    pub fn ignore_padding(self) -> Self {
        Self::typed(self.0.ignore_padding())
    }

    /// Turns coefficients into evaluations, in place.
    pub fn forward<D: Columns<Element: FieldElement<PrimeSubfield = F>>>(
        &self,
        data: &mut D,
    ) -> Result<()> {
        run_interleaved(&self.0.transform_of(data)?, Direction::Forward, data, self.0.degree())
    }

    /// Undoes [`Ntt::forward`], 1/n included, in place.
    pub fn inverse<D: Columns<Element: FieldElement<PrimeSubfield = F>>>(
        &self,
        data: &mut D,
    ) -> Result<()> {
        run_interleaved(&self.0.transform_of(data)?, Direction::Inverse, data, self.0.degree())
    }

    /// The transform of a product, from those of its factors. Each column holds one or more of them, one after another.
    ///
    /// Unless the plan is incomplete, that is [`Column::mul`]. Otherwise the work for each element grows with the degree.
    pub fn mul(&self, a: &Column<F>, b: &Column<F>) -> Result<Column<F>> {
        remainders::mul(&self.0.transform()?, self.0.degree(), a, b)
    }

    /// [`Ntt::extend_to`] the plain plan of n * `blowup` points. `blowup` is a power of two, from 1 up.
    ///
    /// This plan must be plain too: no coset, no root of the caller's, and evaluations in natural order.
    pub fn extend<D: Columns<Element: FieldElement<PrimeSubfield = F>>>(
        &self,
        evaluations: &D,
        blowup: usize,
    ) -> Result<D> {
        self.extend_to(evaluations, &Self::typed(self.0.blown_up(blowup)?))
    }

    /// The low-degree extension: takes a polynomial's values as this plan's [`Ntt::forward`] gives them, and
    /// returns its values as `to`'s would. `to` has at least as many points.
    ///
    /// A matrix keeps its layout, and loses its padding.
    ///
    /// ```
    /// use gpu_field::fields::BabyBear;
    /// use gpu_field::prelude::*;
    ///
    /// let constant = Device::new()?.upload(&[BabyBear::from(5); 4])?;
    /// let coset = Ntt::new(16)?.coset(BabyBear::GENERATOR).evaluations(Order::BitReversed);
    /// assert_eq!(Ntt::new(4)?.extend_to(&constant, &coset)?.to_vec()?, [BabyBear::from(5); 16]);
    /// # Ok::<(), gpu_field::Error>(())
    /// ```
    pub fn extend_to<D: Columns<Element: FieldElement<PrimeSubfield = F>>>(
        &self,
        evaluations: &D,
        to: &Self,
    ) -> Result<D> {
        let [small, large] = self.0.extension_of(evaluations, &to.0)?;
        let _span = tracing::debug_span!("extend", from = small.bits, to = large.bits).entered();
        let mut extension = padded(evaluations, 1 << small.bits, 1 << large.bits)?;
        run(&small, Direction::Inverse, &mut extension)?;
        run(&large, Direction::Forward, &mut extension)?;
        Ok(extension)
    }

    fn typed(plan: DynNtt) -> Self {
        Self(plan, PhantomData)
    }

    fn integer(&self, x: F) -> BigUint {
        self.0.field().description().integers(&stored_words(&x)).remove(0)
    }
}

impl<F> fmt::Debug for Ntt<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
