//! An NTT's plan, with its field as a value.

use std::fmt;

use gpu_field_runtime::algorithm::Shaped;
use gpu_field_runtime::{DynColumn, DynField, Error, Order, Result};
use num_bigint::BigUint;

use crate::description::{Coset, Direction, Domain, MAX_BITS, Transform, checked_bits};
use crate::run::{check_height, extended_bits, run_dynamic};

/// An [`Ntt`](crate::Ntt) over a [`DynField`]. Each method is as the one there, with integers below p for elements.
///
/// ```
/// use gpu_field::prelude::*;
///
/// let field: DynField = "12289".parse()?;
/// let mut column = Device::new()?.upload_dyn(&field, &[3u32, 1].map(BigUint::from))?;
/// DynNtt::new(&field, 2)?.forward(&mut column)?;
/// assert_eq!(column.to_biguints()?, [4u32, 2].map(BigUint::from));
/// # Ok::<(), gpu_field::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct DynNtt {
    field: DynField,
    bits: u32,
    /// The coefficients in each of its 2^`bits` evaluations, which is 1 unless it is incomplete.
    degree: usize,
    coset: Coset,
    coefficients: Order,
    evaluations: Order,
    is_negacyclic: bool,
    has_own_root: bool,
    ignores_padding: bool,
    root_error: Option<Error>,
    shift_error: Option<Error>,
}

impl DynNtt {
    /// The transform of `n` points, with the field's own root and natural order on both sides.
    pub fn new(field: &DynField, n: usize) -> Result<Self> {
        let bits = checked_bits(field.description(), n, 0)?;
        Ok(Self {
            field: field.clone(),
            bits,
            degree: 1,
            coset: Coset { root: field.description().root_of_unity(bits), shift: BigUint::ONE },
            coefficients: Order::Natural,
            evaluations: Order::Natural,
            is_negacyclic: false,
            has_own_root: false,
            ignores_padding: false,
            root_error: None,
            shift_error: None,
        })
    }

    /// The transform for products modulo x^n + 1.
    pub fn negacyclic(field: &DynField, n: usize) -> Result<Self> {
        let bits = checked_bits(field.description(), n, 1).map_err(|error| match error {
            Error::TransformTooLarge { max_bits, .. } if max_bits < MAX_BITS => {
                Error::NegacyclicTooLarge { size: n, max_size: 1 << max_bits }
            }
            other => other,
        })?;
        let mut ntt = Self { is_negacyclic: true, ..Self::new(field, n)? };
        ntt.coset.shift = field.description().root_of_unity(bits + 1);
        Ok(ntt)
    }

    /// The negacyclic transform that stops at remainders of `degree` coefficients.
    pub fn incomplete(field: &DynField, n: usize, degree: usize) -> Result<Self> {
        let bits = Error::check_power_of_two("the size of a transform", n)?;
        if Error::check_power_of_two("the degree of an incomplete transform", degree)? > bits {
            return Err(Error::TransformTooSmall { size: n, min_size: degree });
        }
        match Self::negacyclic(field, n / degree) {
            Err(Error::NegacyclicTooLarge { max_size, .. }) => {
                Err(Error::DegreeTooSmall { size: n, degree, min_degree: n as u64 / max_size })
            }
            outcome => outcome.map(|ntt| Self { degree, ..ntt }),
        }
    }

    /// Evaluates at `shift` * w^i.
    pub fn coset(mut self, shift: BigUint) -> Self {
        self.shift_error = match self.is_negacyclic {
            true => Some(Error::Unsupported { what: "a coset", context: "a negacyclic plan" }),
            false if shift == BigUint::ZERO => Some(Error::ZeroShift),
            false => self.field.check_element(&shift).err(),
        };
        self.coset.shift = shift;
        self
    }

    /// Takes a primitive n-th root of unity as w. A negacyclic plan takes a 2n-th one.
    pub fn root(mut self, root: BigUint) -> Self {
        let bits = self.bits + u32::from(self.is_negacyclic);
        self.root_error = self
            .field
            .check_element(&root)
            .and_then(|()| self.field.description().check_order(&root, bits))
            .err();
        if self.is_negacyclic {
            (self.coset.root, self.coset.shift) = (&root * &root % self.field.modulus(), root);
        } else {
            self.coset.root = root;
        }
        Self { has_own_root: true, ..self }
    }

    /// The order of the coefficients, in both directions.
    pub fn coefficients(self, order: Order) -> Self {
        Self { coefficients: order, ..self }
    }

    /// The order of the evaluations, in both directions.
    pub fn evaluations(self, order: Order) -> Self {
        Self { evaluations: order, ..self }
    }

    /// Accepts a column that is longer than n. Its first n elements are transformed, and the rest left alone.
    pub fn ignore_padding(self) -> Self {
        Self { ignores_padding: true, ..self }
    }

    /// Turns coefficients into evaluations, in place.
    pub fn forward(&self, column: &mut DynColumn) -> Result<()> {
        column.check_field(&self.field)?;
        run_dynamic(&self.transform_of(column)?, Direction::Forward, column, self.degree)
    }

    /// Undoes [`DynNtt::forward`], 1/n included, in place.
    pub fn inverse(&self, column: &mut DynColumn) -> Result<()> {
        column.check_field(&self.field)?;
        run_dynamic(&self.transform_of(column)?, Direction::Inverse, column, self.degree)
    }

    /// [`DynNtt::extend_to`] the plain plan of n * `blowup` points. This plan must be plain too.
    pub fn extend(&self, evaluations: &DynColumn, blowup: usize) -> Result<DynColumn> {
        self.extend_to(evaluations, &self.blown_up(blowup)?)
    }

    /// Takes a polynomial's values as this plan gives them, and returns its values as `to` would.
    pub fn extend_to(&self, evaluations: &DynColumn, to: &Self) -> Result<DynColumn> {
        [self, to].iter().try_for_each(|plan| evaluations.check_field(&plan.field))?;
        let [small, large] = self.extension_of(evaluations, to)?;
        let mut coefficients = evaluations.resized(1 << small.bits)?;
        run_dynamic(&small, Direction::Inverse, &mut coefficients, 1)?;
        let mut extension = coefficients.resized(1 << large.bits)?;
        run_dynamic(&large, Direction::Forward, &mut extension, 1).map(|()| extension)
    }

    pub(crate) fn field(&self) -> &DynField {
        &self.field
    }

    pub(crate) fn degree(&self) -> usize {
        self.degree
    }

    /// The plan that `extend` goes to.
    pub(crate) fn blown_up(&self, blowup: usize) -> Result<Self> {
        let options = [
            (self.is_negacyclic, "negacyclic points"),
            (self.has_own_root, "the caller's root"),
            (self.coset.shift != BigUint::ONE, "a coset"),
            (self.evaluations != Order::Natural, "bit-reversed evaluations"),
        ];
        if let Some((_, option)) = options.into_iter().find(|&(is_set, _)| is_set) {
            return Err(Error::AmbiguousExtension { option });
        }
        Self::new(
            &self.field,
            1 << extended_bits(self.bits, blowup, self.field.two_adicity().min(MAX_BITS))?,
        )
    }

    /// [`Self::extension_to`], if the data has this plan's size.
    pub(crate) fn extension_of(
        &self,
        evaluations: &impl Shaped,
        to: &Self,
    ) -> Result<[Transform; 2]> {
        let transforms = self.extension_to(to)?;
        check_height(evaluations, self.bits, self.ignores_padding).map(|()| transforms)
    }

    /// The transform that an extension undoes, and the one that it then does.
    pub(crate) fn extension_to(&self, to: &Self) -> Result<[Transform; 2]> {
        if self.degree > 1 || to.degree > 1 {
            return Err(Self::refused_as_incomplete("an extension"));
        }
        let transforms = [self.transform()?, to.transform()?];
        if to.bits < self.bits {
            return Err(Error::ShrinkingExtension { from: 1 << self.bits, to: 1 << to.bits });
        }
        Ok(transforms.map(|transform| Transform { coefficients: Order::Natural, ..transform }))
    }

    /// An error unless the options are sound and the data has their size.
    pub(crate) fn transform_of(&self, data: &impl Shaped) -> Result<Transform> {
        let transform = self.transform()?;
        check_height(data, self.bits + self.degree.ilog2(), self.ignores_padding)
            .map(|()| transform)
    }

    fn refused_as_incomplete(what: &'static str) -> Error {
        Error::Unsupported { what, context: "an incomplete plan" }
    }

    pub(crate) fn transform(&self) -> Result<Transform> {
        match (self.degree, self.coefficients, self.ignores_padding) {
            (2.., Order::BitReversed, _) => {
                Err(Self::refused_as_incomplete("a bit reversal of the coefficients"))
            }
            (2.., _, true) => Err(Self::refused_as_incomplete("`ignore_padding`")),
            _ => Ok(()),
        }?;
        self.root_error.as_ref().or(self.shift_error.as_ref()).cloned().map_or(Ok(()), Err)?;
        let Self { bits, coefficients, evaluations, .. } = *self;
        Ok(Transform {
            field: self.field.description().clone(),
            bits,
            domain: Domain::Coset(self.coset.clone()),
            coefficients,
            evaluations,
        })
    }
}

impl fmt::Debug for DynNtt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { bits, coset: Coset { root, shift }, coefficients, evaluations, .. } = self;
        f.debug_struct("Ntt")
            .field("n", &((self.degree as u64) << bits))
            .field("degree", &self.degree)
            .field("root", root)
            .field("shift", shift)
            .field("coefficients", coefficients)
            .field("evaluations", evaluations)
            .finish_non_exhaustive()
    }
}
