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
        let bits = checked_bits(&F::description(), n, 1)?;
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
        run(&self.transform(self.coset.clone()), Direction::Forward, data)
    }

    /// Undoes [`Ntt::forward`], 1/n included, in place.
    pub fn inverse<D: Columns<Element: FieldElement<PrimeSubfield = F>>>(
        &self,
        data: &mut D,
    ) -> Result<()> {
        self.check(data)?;
        run(&self.transform(self.coset.clone()), Direction::Inverse, data)
    }

    /// The low-degree extension of evaluations at w^i, in natural order. The plan's coset and order
    /// describe only the result, so this does not take what such a plan's `forward` gives.
    ///
    /// It has the same polynomial's values at shift * v^i, where v = `root_of_unity(n * blowup)`,
    /// in this plan's order of evaluations. A matrix keeps its layout, and loses its padding.
    /// `blowup` is a power of two, from 1 up. A negacyclic plan refuses, as does one with the
    /// caller's root.
    pub fn extend<D: Columns<Element: FieldElement<PrimeSubfield = F>>>(
        &self,
        evaluations: &D,
        blowup: usize,
    ) -> Result<D> {
        let _span = tracing::debug_span!("extend", bits = self.bits, blowup).entered();
        if self.is_negacyclic || self.has_own_root {
            let context = if self.is_negacyclic {
                "a negacyclic plan"
            } else {
                "a plan with the caller's root"
            };
            return Err(Error::Unsupported { what: "an extension", context });
        }
        self.check(evaluations)?;
        let bits =
            extended_bits(self.bits, blowup, self.description.roots().two_adicity.min(MAX_BITS))?;
        let plain = Coset { shift: BigUint::ONE, ..self.coset.clone() };
        let small = Transform {
            coefficients: Order::Natural,
            evaluations: Order::Natural,
            ..self.transform(plain)
        };
        let coset = Coset { root: self.description.root_of_unity(bits), ..self.coset.clone() };
        let wide = Transform { bits, coefficients: Order::Natural, ..self.transform(coset) };

        let mut extension = padded(evaluations, 1 << small.bits, 1 << bits)?;
        run(&small, Direction::Inverse, &mut extension)?;
        run(&wide, Direction::Forward, &mut extension)?;
        Ok(extension)
    }

    fn transform(&self, coset: Coset) -> Transform {
        let Self { bits, coefficients, evaluations, .. } = *self;
        Transform {
            field: self.description.clone(),
            bits,
            domain: Domain::Coset(coset),
            coefficients,
            evaluations,
        }
    }

    fn integer(&self, x: F) -> BigUint {
        self.description.integers(&plain::words(&x)).remove(0)
    }

    fn check(&self, data: &impl Columns) -> Result<()> {
        if let Some(error) = self.root_error.as_ref().or(self.shift_error.as_ref()) {
            return Err(error.clone());
        }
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
