//! Checks what can be checked without seeing the base: a macro knows only its name.

use gpu_field_templates::modulus::evaluate;
use gpu_field_templates::spec::DEGREES;
use num_bigint::BigInt;
use proc_macro2::Span;
use syn::{Error, Result, TypePath, parse_quote};

use crate::item::Item;
use crate::literal::Literal;
use crate::options::{Options, Value};

pub(super) struct CheckedExtension {
    pub base: TypePath,
    pub degree: usize,
    pub nonresidue: Literal,
    pub wgsl_name: String,
}

impl CheckedExtension {
    pub fn new(options: &Options, item: &Item) -> Result<Self> {
        let required = |name: &str| {
            let usage = "`#[gpu_extension(base = Type, degree = 2, nonresidue = -1)]`";
            let message = format!("the extension has no `{name}`; write {usage}");
            options.get(name).ok_or_else(|| Error::new(Span::call_site(), message))
        };
        let (base, degree) = (required("base")?, required("degree")?);
        let (first, last) = DEGREES.into_inner();
        Ok(Self {
            base: base.type_path().ok_or_else(|| base.error("expected a type; write the base field's name"))?,
            degree: parse_degree(degree).ok_or_else(|| {
                degree.error(format_args!(
                    "the degree must be a number from {first} to {last}; for a higher one, extend an extension"
                ))
            })?,
            nonresidue: Literal::parse(required("nonresidue")?, "nonresidue")?,
            wgsl_name: item.wgsl_name(options.get("wgsl_name"))?.stem,
        })
    }

    /// An extension that only has to type-check.
    pub fn stand_in(options: &Options) -> Self {
        let runtime = options.runtime();
        let base = options.get("base").and_then(Value::type_path);
        Self {
            base: base.unwrap_or_else(|| parse_quote!(#runtime::fields::Mersenne31)),
            degree: options.get("degree").and_then(parse_degree).unwrap_or(2),
            nonresidue: Literal::Integer(BigInt::from(-1)),
            wgsl_name: String::new(),
        }
    }
}

fn parse_degree(value: &Value) -> Option<usize> {
    evaluate(&value.text()).ok()?.try_into().ok().filter(|degree| DEGREES.contains(degree))
}
