//! A batch of polynomials, and the form that it is in.

use std::fmt;
use std::ops::Deref;

use gpu_field_runtime::algorithm::Storage;
use gpu_field_runtime::{Device, Error, Result};

use crate::{Ring, transform};

/// What a polynomial's residues are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// Its coefficients, lowest first.
    Coefficients,
    /// Its values, where products are cheap. Value i is at psi^(2 * j + 1), where j is i with its log2(n) bits reversed.
    Values,
}

/// A batch of polynomials in one [`Ring`], on one device.
///
/// Every operation takes either [`Form`], and transforms a copy of an operand where it must. A result has the form of its
/// first operand. Operands are equally long, but a batch of one stands for that polynomial in every place.
///
/// An operation that is refused leaves every batch as it was.
pub struct Polynomials {
    pub(crate) storage: Storage,
    pub(crate) ring: Ring,
    pub(crate) form: Form,
}

/// A batch, or its copy.
pub(crate) enum Operand<'a> {
    Given(&'a Polynomials),
    Transformed(Polynomials),
}

impl Deref for Operand<'_> {
    type Target = Polynomials;

    fn deref(&self) -> &Polynomials {
        match self {
            Self::Given(given) => given,
            Self::Transformed(copy) => copy,
        }
    }
}

impl Polynomials {
    pub(crate) fn unspecified(
        device: &Device,
        ring: &Ring,
        len: usize,
        form: Form,
    ) -> Result<Self> {
        Ok(Self {
            storage: Storage::new(device, len, ring.polynomial_bytes())?,
            ring: ring.clone(),
            form,
        })
    }

    /// The count of polynomials.
    pub fn len(&self) -> usize {
        self.storage.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.storage.is_empty()
    }

    /// Their ring.
    pub fn ring(&self) -> &Ring {
        &self.ring
    }

    /// What they hold now.
    pub fn form(&self) -> Form {
        self.form
    }

    /// The device that holds them.
    pub fn device(&self) -> &Device {
        self.storage.device()
    }

    /// A copy on the same device.
    pub fn try_clone(&self) -> Result<Self> {
        Ok(self.with(self.storage.try_clone()?))
    }

    /// Makes them hold values, in place, unless they do.
    pub fn forward(&mut self) -> Result<()> {
        self.transform(Form::Values)
    }

    /// Makes them hold coefficients, in place, unless they do.
    pub fn inverse(&mut self) -> Result<()> {
        self.transform(Form::Coefficients)
    }

    /// Takes the residues as they are for this form, so that a benchmark can repeat one transform.
    #[doc(hidden)]
    pub fn assume_form(&mut self, form: Form) {
        self.form = form;
    }

    pub(crate) fn transform(&mut self, form: Form) -> Result<()> {
        if self.form != form {
            transform::run(&self.ring, form, &mut self.storage)?;
            self.form = form;
        }
        Ok(())
    }

    pub(crate) fn into_form(mut self, form: Form) -> Result<Self> {
        self.transform(form).map(|()| self)
    }

    pub(crate) fn in_form(&self, form: Form) -> Result<Operand<'_>> {
        Ok(if self.form == form {
            Operand::Given(self)
        } else {
            Operand::Transformed(self.try_clone()?.into_form(form)?)
        })
    }

    pub(crate) fn with(&self, storage: Storage) -> Self {
        Self { storage, ring: self.ring.clone(), form: self.form }
    }

    pub(crate) fn check_matches(&self, other: &Self) -> Result<()> {
        self.device().check_same(other.device()).and_then(|()| self.ring.check_same(&other.ring))
    }

    /// The length of a result, if these are fit to be its other operands.
    pub(crate) fn result_len<'a>(
        &self,
        others: impl IntoIterator<Item = &'a Self>,
    ) -> Result<usize> {
        others.into_iter().try_fold(self.len(), |len, other| {
            self.check_matches(other)?;
            match [len, other.len()] {
                [1, len] | [len, 1] => Ok(len),
                [len, found] => Error::check_len(
                    len,
                    found,
                    "batches must be equally long, or have one polynomial",
                )
                .map(|()| len),
            }
        })
    }
}

impl fmt::Debug for Polynomials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (len, form, n, channels) =
            (self.len(), self.form, self.ring.n(), self.ring.channel_count());
        write!(
            f,
            "Polynomials({len} as {form:?}, of n = {n} in {channels} channels on {})",
            self.device().info()
        )
    }
}
