//! The plan that users build, and the checks on it.

use std::fmt;
use std::marker::PhantomData;

use num_bigint::BigUint;

use super::description::{MAX_BITS, checked_bits};
use super::{Coset, Direction, Domain, Transform, check_height, extended_bits, run};
use crate::field::{Description, plain};
use crate::ops::padded;
use crate::{Columns, Error, FieldElement, Order, Result};

/// A number-theoretic transform of one size: between a polynomial's n coefficients and its values
/// at the powers of a primitive n-th root of unity, w.
///
/// It takes a [`Column`](crate::Column) or each column of a [`Matrix`](crate::Matrix), on any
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
pub struct Ntt<F> {
    description: Description,
    bits: u32,
    coset: Coset,
    coefficients: Order,
    evaluations: Order,
    is_negacyclic: bool,
    has_own_root: bool,
    ignores_padding: bool,
    root_error: Option<Error>,
    shift_error: Option<Error>,
    field: PhantomData<F>,
}

impl<F: FieldElement<PrimeSubfield = F>> Ntt<F> {
    /// The transform of `n` points, with w = `root_of_unity(n)` and natural order on both sides.
    ///
    /// `n` is a power of two from 1 up to 2^`TWO_ADICITY`, and at most 2^32.
    pub fn new(n: usize) -> Result<Self> {
        let field = F::description();
        let bits = checked_bits(&field, n, 0)?;
        Ok(Self {
            coset: Coset { root: field.root_of_unity(bits), shift: BigUint::ONE },
            description: field,
            bits,
            coefficients: Order::Natural,
            evaluations: Order::Natural,
            is_negacyclic: false,
            has_own_root: false,
            ignores_padding: false,
            root_error: None,
            shift_error: None,
            field: PhantomData,
        })
    }

    /// The transform for products modulo x^n + 1. It evaluates at psi * psi^(2i), where psi is
    /// `root_of_unity(2 * n)`, and is an error if the field has no such root.
    pub fn negacyclic(n: usize) -> Result<Self> {
        let bits = checked_bits(&F::description(), n, 1).map_err(|error| match error {
            Error::TransformTooLarge { max_bits, .. } if max_bits < MAX_BITS => {
                Error::NegacyclicTooLarge { size: n, max_size: 1 << max_bits }
            }
            other => other,
        })?;
        let mut ntt = Self { is_negacyclic: true, ..Self::new(n)? };
        ntt.coset.shift = ntt.description.root_of_unity(bits + 1);
        Ok(ntt)
    }

    /// Evaluates at `shift` * w^i. The shift must not be zero, and a negacyclic plan takes none.
    pub fn coset(mut self, shift: F) -> Self {
        self.coset.shift = self.integer(shift);
        self.shift_error = match self.is_negacyclic {
            true => Some(Error::Unsupported { what: "a coset", context: "a negacyclic plan" }),
            false => (self.coset.shift == BigUint::ZERO).then_some(Error::ZeroShift),
        };
        self
    }

    /// Takes a primitive n-th root of unity as w. A negacyclic plan takes a 2n-th one, as psi.
    pub fn root(mut self, root: F) -> Self {
        let (root, bits) = (self.integer(root), self.bits + u32::from(self.is_negacyclic));
        let p = self.description.spec().modulus();
        self.root_error = self.description.check_order(&root, bits).err();
        if self.is_negacyclic {
            (self.coset.root, self.coset.shift) = (&root * &root % p, root);
        } else {
            self.coset.root = root;
        }
        Self { has_own_root: true, ..self }
    }

    /// The order of the coefficients, in both directions.
    pub fn coefficients(mut self, order: Order) -> Self {
        self.coefficients = order;
        self
    }

    /// The order of the evaluations, in both directions.
    pub fn evaluations(mut self, order: Order) -> Self {
        self.evaluations = order;
        self
    }

    /// Accepts data that is taller than n. Its first n rows are transformed, and the rest left alone.
    pub fn ignore_padding(self) -> Self {
        Self { ignores_padding: true, ..self }
    }

    /// Turns coefficients into evaluations, in place.
    pub fn forward<D: Columns<Element: FieldElement<PrimeSubfield = F>>>(
        &self,
        data: &mut D,
    ) -> Result<()> {
        self.check(data)?;
        run(&self.transform(), Direction::Forward, data)
    }

    /// Undoes [`Ntt::forward`], 1/n included, in place.
    pub fn inverse<D: Columns<Element: FieldElement<PrimeSubfield = F>>>(
        &self,
        data: &mut D,
    ) -> Result<()> {
        self.check(data)?;
        run(&self.transform(), Direction::Inverse, data)
    }

    /// [`Ntt::extend_to`] the plain plan of n * `blowup` points. `blowup` is a power of two, from 1 up.
    ///
    /// This plan must be plain too: no coset, no root of the caller's, and evaluations in natural order.
    pub fn extend<D: Columns<Element: FieldElement<PrimeSubfield = F>>>(
        &self,
        evaluations: &D,
        blowup: usize,
    ) -> Result<D> {
        let options = [
            (self.is_negacyclic, "negacyclic points"),
            (self.has_own_root, "the caller's root"),
            (self.coset.shift != BigUint::ONE, "a coset"),
            (self.evaluations != Order::Natural, "bit-reversed evaluations"),
        ];
        if let Some((_, option)) = options.into_iter().find(|&(is_set, _)| is_set) {
            return Err(Error::AmbiguousExtension { option });
        }
        let bits =
            extended_bits(self.bits, blowup, self.description.roots().two_adicity.min(MAX_BITS))?;
        self.extend_to(evaluations, &Self::new(1 << bits)?)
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
        let _span = tracing::debug_span!("extend", from = self.bits, to = to.bits).entered();
        self.check(evaluations)?;
        to.check_options()?;
        if to.bits < self.bits {
            return Err(Error::ShrinkingExtension { from: 1 << self.bits, to: 1 << to.bits });
        }
        let [small, large] =
            [self, to].map(|plan| Transform { coefficients: Order::Natural, ..plan.transform() });
        let mut extension = padded(evaluations, 1 << small.bits, 1 << large.bits)?;
        run(&small, Direction::Inverse, &mut extension)?;
        run(&large, Direction::Forward, &mut extension)?;
        Ok(extension)
    }

    fn transform(&self) -> Transform {
        let Self { bits, coefficients, evaluations, .. } = *self;
        Transform {
            field: self.description.clone(),
            bits,
            domain: Domain::Coset(self.coset.clone()),
            coefficients,
            evaluations,
        }
    }

    fn integer(&self, x: F) -> BigUint {
        self.description.integers(&plain::words(&x)).remove(0)
    }

    fn check_options(&self) -> Result<()> {
        self.root_error.as_ref().or(self.shift_error.as_ref()).cloned().map_or(Ok(()), Err)
    }

    fn check(&self, data: &impl Columns) -> Result<()> {
        self.check_options()?;
        check_height(data, self.bits, self.ignores_padding)
    }
}

impl<F> fmt::Debug for Ntt<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { bits, coset: Coset { root, shift }, coefficients, evaluations, .. } = self;
        f.debug_struct("Ntt")
            .field("n", &(1u64 << bits))
            .field("root", root)
            .field("shift", shift)
            .field("coefficients", coefficients)
            .field("evaluations", evaluations)
            .finish_non_exhaustive()
    }
}
