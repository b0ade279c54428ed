//! Gives words from outside the check that the results of a user's function get.

use gpu_field_templates::user::{ElementType, NamedField};

use super::Wgsl;
use super::code::names;
use crate::{Column, Element, Result};

/// The same elements. If one is unreduced, a read that depends on them is an error that names `origin`.
pub(crate) fn checked<T: Element>(column: Column<T>, origin: &str) -> Result<Column<T>> {
    let (mut element, mut lens) = (T::__element_type(), Vec::new());
    while let ElementType::Array(inner, len) = element {
        lens.push(len);
        element = *inner;
    }
    let (ElementType::Field(spec), 1..) = (element, size_of::<T>()) else { return Ok(column) };
    let words =
        lens.iter().rfold("FpWords".to_owned(), |inner, len| format!("array<{inner}, {len}>"));
    let text = format!("fn {origin}(words: {words}) -> {words} {{ return words; }}");
    let code =
        Wgsl { fields: Ok(vec![NamedField { spec, names: names("Fp")? }]), ..Wgsl::new(text) };
    column.device().call(&code, origin).input(&column).cost(1).run()
}
