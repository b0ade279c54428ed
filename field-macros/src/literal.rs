//! An element of a field that a macro knows only by name.

use std::fmt;

use gpu_field_templates::modulus::evaluate;
use gpu_field_templates::spec::{DEGREES, MAX_DIMENSION};
use num_bigint::{BigInt, Sign};
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Path, Result};

use crate::options::Value;

const ELEMENT: &str =
    "an integer, or a list with one item for each of the base's coefficients, such as `[2, 1]`";

/// An element of the base.
pub(crate) enum Literal {
    Integer(BigInt),
    List(Vec<Literal>),
}

impl Literal {
    /// `what` names it in errors.
    pub fn parse(value: &Value, what: &str) -> Result<Self> {
        Self::nested(value, what, MAX_DIMENSION.ilog2())
    }

    /// With at most `depth` lists inside one another.
    fn nested(value: &Value, what: &str, depth: u32) -> Result<Self> {
        match value.items() {
            None => evaluate(&value.text())
                .map(Self::Integer)
                .map_err(|error| value.error(format_args!("{error} (a {what} is {ELEMENT})"))),
            Some(items)
                if depth > 0
                    && DEGREES.contains(&items.len())
                    && items.iter().all(|item| !item.tokens().is_empty()) =>
            {
                items
                    .iter()
                    .map(|item| Self::nested(item, what, depth - 1))
                    .collect::<Result<_>>()
                    .map(Self::List)
            }
            Some(_) => Err(value.error(wrong_shape(what))),
        }
    }
}

pub(crate) fn wrong_shape(what: &str) -> String {
    format!("the {what} does not have the shape of the base's elements; write {ELEMENT}")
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

/// Its value in the runtime's type.
pub(crate) fn literal(element: &Literal, runtime: &Path) -> TokenStream {
    match element {
        Literal::Integer(integer) => {
            let (sign, words) = integer.to_u64_digits();
            let is_negative = sign == Sign::Minus;
            quote!(#runtime::__private::Literal::Integer { is_negative: #is_negative, magnitude: &[#(#words),*] })
        }
        Literal::List(items) => {
            let items = items.iter().map(|item| literal(item, runtime));
            quote!(#runtime::__private::Literal::List(&[#(#items),*]))
        }
    }
}
