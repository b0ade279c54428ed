//! An NTT's plan, with its field as a type.

use std::borrow::Borrow;
use std::fmt;
use std::marker::PhantomData;

use gpu_field_runtime::algorithm::{copy_top, stored_words};
use gpu_field_runtime::{
    Column, Columns, DynField, Error, FieldElement, Layout, Matrix, Order, Result,
};
use num_bigint::BigUint;

use crate::description::Direction;
use crate::extension::extend;
use crate::run::run_interleaved;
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
    #[expect(unsafe_code, reason = "the extension starts with any words")]
    pub fn extend_to<D: Columns<Element: FieldElement<PrimeSubfield = F>>>(
        &self,
        evaluations: &D,
        to: &Self,
    ) -> Result<D> {
        let transforms = self.0.extension_of(evaluations, &to.0)?;
        let fill = |top: &mut D| copy_top(evaluations, 1 << transforms[0].bits, top);
        // SAFETY: that copies as many rows as this plan has.
        unsafe { extend(&transforms, evaluations, fill) }
    }

    /// [`Ntt::extend_to`] for a matrix that comes in bands of rows, from the top down. They are equally wide, in
    /// either layout, and have n rows in all. The extension is column-major.
    ///
    /// Each band is let go before the next is asked for, so the device need not hold the matrix beside its extension.
    #[expect(unsafe_code, reason = "the extension starts with any words")]
    pub fn extend_bands<T: FieldElement<PrimeSubfield = F>>(
        &self,
        bands: impl IntoIterator<Item = Result<impl Borrow<Matrix<T>>>>,
        to: &Self,
    ) -> Result<Matrix<T>> {
        let (transforms, mut bands) = (self.0.extension_to(&to.0)?, bands.into_iter());
        let first = bands.next().ok_or(Error::Empty { what: "the list of a matrix's bands" })??;
        let like =
            first.borrow().device().zero_matrix(0, first.borrow().width(), Layout::ColumnMajor)?;
        let fill = |top: &mut Matrix<T>| {
            let (expected, mut found) = (1 << transforms[0].bits, 0);
            for band in std::iter::once(Ok(first)).chain(bands) {
                let (band, start) = (band?, found);
                found += band.borrow().height();
                if found > expected {
                    break;
                }
                top.set_rows(start, band.borrow())?;
            }
            if found == expected { Ok(()) } else { Err(Error::HeightMismatch { expected, found }) }
        };
        // SAFETY: that writes as many rows as this plan has, or fails.
        unsafe { extend(&transforms, &like, fill) }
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
