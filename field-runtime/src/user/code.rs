//! A user's text, with the fields that it computes in.

use std::fmt;

use gpu_field_templates::user::{NamedField, Source};
use gpu_field_templates::wgsl::Names;

use crate::field::Description;
use crate::{FieldElement, Result};

/// WGSL functions over the generated functions of some fields, for [`Device::call`].
///
/// The text declares functions, structs, aliases and constants. It is checked when it is first called; `wgsl!` also
/// checks it at compile time. Only a text for [`Device::shader`] has bindings and entry points.
///
/// [`Device::shader`]: crate::Device::shader
/// [`Device::call`]: crate::Device::call
#[derive(Clone)]
#[must_use]
pub struct Wgsl {
    pub(super) source: Source,
    /// An error if some name or field was bad.
    pub(super) fields: Result<Vec<NamedField>>,
    pub(super) descriptions: Vec<Description>,
}

impl Wgsl {
    /// This text, which may have CRLF line ends and a byte-order mark.
    pub fn new(text: impl AsRef<str>) -> Self {
        Self {
            source: Source::new(text.as_ref()),
            fields: Ok(Vec::new()),
            descriptions: Vec::new(),
        }
    }

    /// Lets the text use a field. The name `Fp` gives it the types `Fp` and `FpWords`, and the
    /// functions `fp_add`, `fp_mul` and so on.
    pub fn field<F: FieldElement>(mut self, name: &str) -> Self {
        self.descriptions.extend(F::__check().map(|()| F::description()));
        let fields = self.fields.and_then(|mut fields| {
            F::__check()?;
            fields.push(NamedField { spec: F::description().spec().clone(), names: names(name)? });
            Ok(fields)
        });
        Self { fields, ..self }
    }

    /// Both texts as one, with the fields of both. An error names its text by its file, or by its position.
    pub fn join(mut self, other: &Self) -> Self {
        self.descriptions.extend_from_slice(&other.descriptions);
        let fields = self.fields.and_then(|mut fields| {
            let known = fields.clone();
            fields.extend(other.fields.clone()?.into_iter().filter(|field| !known.contains(field)));
            Ok(fields)
        });
        Self { source: self.source.joined(&other.source), fields, ..self }
    }

    /// Names the text's file in error messages.
    pub fn file_name(self, name: &str) -> Self {
        Self { source: self.source.in_file(name), ..self }
    }

    /// The function [`Source::EXPRESSION`], over the field under its own names.
    pub(super) fn expression<F: FieldElement>(expression: &str) -> Result<Self> {
        let name = F::description().wgsl_name();
        let source = Source::expression(expression, names(name)?.element());
        Ok(Self { source, fields: Ok(Vec::new()), descriptions: Vec::new() }.field::<F>(name))
    }
}

pub(super) fn names(name: &str) -> Result<Names> {
    Ok(Names::new(name.trim())?)
}

impl fmt::Debug for Wgsl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Wgsl").field("source", &self.source).finish_non_exhaustive()
    }
}
