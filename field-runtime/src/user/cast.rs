//! Gives words a type, after the check that a user's function gets when it loads them.

use gpu_field_templates::spec::FieldSpec;
use gpu_field_templates::user::{ElementType, NamedField};

use super::Wgsl;
use super::code::names;
use crate::data::Storage;
use crate::{Column, Element, Error, Result};

impl<T: Element> Column<T> {
    /// A copy whose elements have the same words and another type, of the same size.
    ///
    /// If a field element's words are p or more, then reading the copy, or anything computed from it, is an error.
    pub fn cast<U: Element>(&self) -> Result<Column<U>> {
        U::__check()?;
        Error::check_len(
            size_of::<U>(),
            size_of::<T>(),
            "`cast` takes elements of as many bytes as it gives",
        )?;
        checked(&self.storage, "column_cast")
    }
}

/// A copy of storage whose elements have the size of a `T`. An error at its read names `origin`.
pub(crate) fn checked<T: Element>(words: &Storage, origin: &str) -> Result<Column<T>> {
    let element = T::__element_type();
    let places = element.field_elements();
    let storage = match words.device().as_gpu() {
        _ if places.is_empty() => words.try_clone()?,
        Some(_) => on_gpu(words, &places, origin)?,
        None => on_host(words, &places, origin)?,
    };
    Ok(Column::from_storage(storage))
}

fn on_gpu(words: &Storage, places: &[(usize, &FieldSpec)], origin: &str) -> Result<Storage> {
    let (len, mut fields, mut loads) =
        (words.element_bytes() / 4, Vec::<NamedField>::new(), String::new());
    for &(start, spec) in places {
        let index = fields.iter().position(|field| field.spec == *spec).unwrap_or(fields.len());
        if index == fields.len() {
            fields.push(NamedField { spec: spec.clone(), names: names(&format!("F{index}x"))? });
        }
        let stored: Vec<String> =
            (start..start + spec.words()).map(|word| format!("words[{word}]")).collect();
        loads += &format!(
            "_ = {}(array<u32, {}>({}));\n",
            fields[index].names.function("load"),
            spec.words(),
            stored.join(", ")
        );
    }
    let text = format!(
        "fn {origin}(words: array<u32, {len}>) -> array<u32, {len}> {{ {loads} return words; }}"
    );
    let (code, element) = (
        Wgsl { fields: Ok(fields), ..Wgsl::new(text) },
        ElementType::Array(Box::new(ElementType::U32), len),
    );
    Ok(words
        .device()
        .call(&code, origin)
        .input_as(element.clone(), words)
        .cost(1)
        .run_untyped(vec![element])?
        .remove(0))
}

/// The host's arithmetic must never meet such words, so they all become zero.
fn on_host(words: &Storage, places: &[(usize, &FieldSpec)], origin: &str) -> Result<Storage> {
    let is_reduced = |&(start, spec): &(usize, &FieldSpec)| {
        let (p, elements) =
            (spec.split(spec.modulus()), words.host::<u32>().chunks(words.element_bytes() / 4));
        elements
            .flat_map(|x| x[start..][..spec.words()].chunks(p.len()))
            .all(|x| x.iter().rev().lt(p.iter().rev()))
    };
    if places.iter().all(is_reduced) {
        return words.try_clone();
    }
    let mut zeros = words.like()?;
    zeros
        .spoil_on_host(Error::UnreducedWords { function: format!("`{origin}`"), action: "loaded" });
    Ok(zeros)
}
