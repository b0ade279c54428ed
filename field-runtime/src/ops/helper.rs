//! The kernels of folds, scans, inverses and powers, as shaders.

use std::borrow::Cow;

use gpu_field_templates::kernel::helper::Helper;
use gpu_field_templates::spec::Flavour;

use crate::Result;
use crate::field::Description;
use crate::gpu::Shader;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct HelperShader {
    field: Description,
    helper: Helper,
}

impl HelperShader {
    pub fn new(field: &Description, helper: Helper) -> Self {
        Self { field: field.clone(), helper }
    }
}

impl Shader for HelperShader {
    fn source(&self, flavour: Flavour) -> Result<Cow<'static, str>> {
        Ok(self.helper.module(self.field.spec(), flavour)?.into())
    }

    fn entry(&self) -> &'static str {
        self.helper.entry()
    }

    fn label(&self, _: &str) -> String {
        format!("{:?}", self.helper)
    }
}
