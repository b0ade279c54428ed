//! A user's whole shader, as a kernel.

use std::borrow::Cow;
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::marker::PhantomData;
use std::sync::Arc;

use gpu_field_compute::{self as compute, Kernel, Limits, Origin, Parameters};
use gpu_field_templates::user::{NamedField, Source, shader_module};

use super::Wgsl;
use super::slices::Function;
use crate::kernel::{flavour, source};
use crate::ops::FieldTest;
use crate::{Device, Error, Result};

/// A [`Wgsl`] with bindings and entry points of its own, as a [`Kernel`] whose parameters are a `P`.
///
/// It can use its fields' types and functions. After an index out of range, or a `load` of words of p or more,
/// reading whatever depends on the dispatch is an error. A clone is cheap.
pub struct Shader<P>(Arc<Text>, PhantomData<fn(P)>);

#[derive(PartialEq, Eq)]
struct Text {
    hash: u64,
    source: Source,
    fields: Vec<NamedField>,
}

impl Device {
    /// Runs the self-tests of `code`'s fields, and makes it a kernel. Its text is checked when it is first submitted.
    pub fn shader<P: Parameters + 'static>(&self, code: &Wgsl) -> Result<Shader<P>> {
        let (source, fields) = (code.source.clone(), code.fields.clone()?);
        code.descriptions
            .iter()
            .try_for_each(|field| self.tested(&FieldTest::basic(field)).map(drop))?;
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((&source, &fields));
        Ok(Shader(Arc::new(Text { hash, source, fields }), PhantomData))
    }
}

impl<P: Parameters + 'static> Kernel for Shader<P> {
    type Parameters = P;

    fn source(&self, limits: &Limits) -> compute::Result<Cow<'static, str>> {
        source(shader_module(&self.0.source, &self.0.fields, flavour(limits)).map_err(Error::from))
    }

    fn place(&self, line: u32) -> String {
        self.0.source.place(line)
    }

    fn fault(&self, label: &str, code: u32) -> compute::Error {
        Function { name: label.to_owned(), source: self.0.source.clone() }.error(code)
    }
}

impl<P> Clone for Shader<P> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<P> PartialEq for Shader<P> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<P> Eq for Shader<P> {}

impl<P> Hash for Shader<P> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash.hash(state);
    }
}

impl<P> fmt::Debug for Shader<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Shader").field(&self.0.source).finish()
    }
}
