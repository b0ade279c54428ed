//! Generated modules as kernels.

use std::borrow::Cow;

use gpu_field_compute::{self as compute, Checks, Kernel, Key, Limits, Parameters};
use gpu_field_templates::kernel;
use gpu_field_templates::spec::{FieldSpec, Flavour};
use gpu_field_templates::wgsl::expand_aliases;

use crate::Result;
use crate::field::Description;

// The generator does not depend on the layer that runs its kernels.
const _: () = assert!(
    kernel::SLICE_BINDING == compute::SLICE_BINDING
        && kernel::ROW_WORKGROUPS == compute::ROW_WORKGROUPS
        && kernel::MAX_PARAMETER_WORDS == compute::MAX_PARAMETER_WORDS
);

/// The flavour of the kernels that run within these limits.
pub fn flavour(limits: &Limits) -> Flavour {
    if limits.has_u64 { Flavour::Wide } else { Flavour::Portable }
}

/// A dispatch's work, if it moves `len` elements and does so many field products on each.
pub fn work(spec: &FieldSpec, len: usize, products: u64) -> u64 {
    let words = spec.words() as u64;
    len as u64 * (products * 2 * words * words + 16 * words)
}

/// A module as [`Kernel::source`] gives it.
pub(crate) fn source(module: Result<String>) -> compute::Result<Cow<'static, str>> {
    Ok(expand_aliases(&module?).into())
}

/// A module that is generated for any field, and runs without checks.
///
/// # Safety
/// As for [`Checks::none`]. So only the code that plans its dispatches may be able to make its `Parameters`.
#[expect(unsafe_code, reason = "the implementor gives the trust")]
pub unsafe trait FieldKernel: Key {
    /// See [`Kernel::Parameters`].
    type Parameters: Parameters;

    /// Its text.
    fn text(&self, field: &Description, flavour: Flavour) -> Result<String>;

    /// See [`Kernel::label`].
    fn label(&self, entry: &str) -> String;
}

/// A [`FieldKernel`] for one field.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ForField<K>(pub Description, pub K);

impl<K: FieldKernel> Kernel for ForField<K> {
    type Parameters = K::Parameters;

    #[expect(unsafe_code, reason = "the trait is unsafe")]
    // SAFETY: `FieldKernel` has the same terms.
    const CHECKS: Checks = unsafe { Checks::none() };

    fn source(&self, limits: &Limits) -> compute::Result<Cow<'static, str>> {
        source(self.1.text(&self.0, flavour(limits)))
    }

    fn label(&self, entry: &str) -> String {
        self.1.label(entry)
    }
}
