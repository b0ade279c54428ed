//! A field without its Rust type, as the GPU's plans take it.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use gpu_field_templates::kernel::elementwise::batch_module;
use gpu_field_templates::modulus::Roots;
use gpu_field_templates::spec::{FieldSpec, Flavour};
use gpu_field_templates::wgsl::Names;

use crate::Result;

/// The batch modules that the macro generated and validated.
#[derive(Clone, Copy, Debug)]
pub struct Embedded {
    /// The stem of their names.
    pub name: &'static str,
    /// In the wide flavour.
    pub wide: &'static str,
    /// In the portable flavour.
    pub portable: &'static str,
    /// The length of the arithmetic that `portable` starts with.
    pub arithmetic_len: usize,
}

#[derive(Debug)]
struct Facts {
    spec: FieldSpec,
    roots: Roots,
    embedded: Option<Embedded>,
}

/// A cheap handle. Two are equal if their specs are, since they can then share every kernel.
#[derive(Clone, Debug)]
pub struct Description(Arc<Facts>);

impl Description {
    /// A field that no macro saw. Its shaders are rendered when they are first needed.
    pub fn new(spec: FieldSpec, roots: Roots) -> Self {
        Self(Arc::new(Facts { spec, roots, embedded: None }))
    }

    pub(super) fn with_embedded(spec: FieldSpec, roots: Roots, embedded: Embedded) -> Self {
        Self(Arc::new(Facts { spec, roots, embedded: Some(embedded) }))
    }

    /// Its modulus and stored form.
    pub fn spec(&self) -> &FieldSpec {
        &self.0.spec
    }

    /// Its generator and root of unity.
    pub fn roots(&self) -> &Roots {
        &self.0.roots
    }

    /// The stem of the names in its own WGSL.
    pub fn wgsl_name(&self) -> &'static str {
        self.0.embedded.map_or("Felt", |embedded| embedded.name)
    }

    /// The text that runs its elementwise operations.
    pub fn batch_module(&self, flavour: Flavour) -> Result<Cow<'static, str>> {
        Ok(match (self.0.embedded, flavour) {
            (Some(embedded), Flavour::Wide) => embedded.wide.into(),
            (Some(embedded), Flavour::Portable) => embedded.portable.into(),
            (None, _) => batch_module(self.spec(), flavour, &Names::default())?.text.into(),
        })
    }
}

impl PartialEq for Description {
    fn eq(&self, other: &Self) -> bool {
        self.spec() == other.spec()
    }
}

impl Eq for Description {}

impl Hash for Description {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.spec().hash(state);
    }
}
