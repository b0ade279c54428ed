//! Checks what can be checked without seeing the base: a macro knows only its name.

use std::fmt;

use gpu_field_templates::modulus::evaluate;
use gpu_field_templates::spec::{DEGREES, MAX_DIMENSION};
use num_bigint::BigInt;
use proc_macro2::Span;
use syn::{Error, Result, TypePath, parse_quote};

use crate::item::Item;
use crate::options::{Options, Value};

const ELEMENT: &str =
    "an integer, or a list with one item for each of the base's coefficients, such as `[2, 1]`";

/// An element of the base.
pub(super) enum Literal {
    Integer(BigInt),
    List(Vec<Literal>),
}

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
            nonresidue: Literal::parse(required("nonresidue")?, MAX_DIMENSION.ilog2())?,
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

impl Literal {
    /// With at most `depth` lists inside one another.
    fn parse(value: &Value, depth: u32) -> Result<Self> {
        match value.items() {
            None => evaluate(&value.text())
                .map(Self::Integer)
                .map_err(|error| value.error(format_args!("{error} (a nonresidue is {ELEMENT})"))),
            Some(items)
                if depth > 0
                    && DEGREES.contains(&items.len())
                    && items.iter().all(|item| !item.tokens().is_empty()) =>
            {
                items
                    .iter()
                    .map(|item| Self::parse(item, depth - 1))
                    .collect::<Result<_>>()
                    .map(Self::List)
            }
            Some(_) => Err(value.error(wrong_shape())),
        }
    }
}

pub(super) fn wrong_shape() -> String {
    format!("the nonresidue does not have the shape of the base's elements; write {ELEMENT}")
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::List(items) => {
                write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
