//! The functions between an extension and its prime field, for a text that names both.

use super::stand_ins::Sizes;
use super::{NamedField, Source, WgslError};
use crate::limb::Shape;
use crate::wgsl::{Names, Skeleton, Token, components, construct, tokens};

const FUNCTIONS: [&str; 4] = ["lift", "coordinates", "from_coordinates", "mul_prime"];

pub(super) fn first_use<'a>(source: &'a Source, names: &Names) -> Option<Token<'a>> {
    let functions = FUNCTIONS.map(|function| names.function(function));
    tokens(source.text())
        .into_iter()
        .find(|token| functions.iter().any(|function| function == token.text))
}

/// Refuses one of them on a field whose prime field has no name.
pub(super) fn check(source: &Source, fields: &[&Names], sizes: &[Sizes]) -> Result<(), WgslError> {
    let mut alone = fields.iter().zip(sizes).filter(|(_, sizes)| sizes.prime.is_none());
    alone.find_map(|(names, _)| Some((first_use(source, names)?, names.element()))).map_or(Ok(()), |(Token { text, offset }, name)| {
        Err(source.error_at(offset, format_args!("`{text}` needs `{name}` to be an extension, and its prime field to have a name too")))
    })
}

pub(super) fn text(NamedField { spec, names }: &NamedField, prime: &Names) -> String {
    let (dimension, len) = (spec.dimension(), spec.prime_words());
    let each = |item: &dyn Fn(usize) -> String| (0..dimension).map(item).collect::<Vec<_>>();
    let [load, store, zero, mul] =
        ["load_unchecked", "store", "zero", "mul"].map(|name| prime.function(name));
    let words = components("words", &Shape::Array, spec.words());
    let stored: Vec<String> =
        (0..dimension).flat_map(|i| components(&format!("words{i}"), &Shape::Array, len)).collect();
    Skeleton::new(include_str!("../../wgsl/lift.wgsl"), names)
        .with("PRIME", prime.element())
        .with("DIMENSION", dimension)
        .with(
            "LOADS",
            each(&|i| format!("{load}({})", construct(&Shape::Array, &words[i * len..][..len])))
                .join(", "),
        )
        .with("STORES", each(&|i| format!("    let words{i} = {store}(x[{i}]);")).join("\n"))
        .with("ALL_WORDS", construct(&Shape::Array, &stored))
        .with("ZEROS", vec![format!("{zero}()"); dimension - 1].join(", "))
        .with("PRODUCTS", each(&|i| format!("{mul}(parts[{i}], y)")).join(", "))
        .render()
}
