//! The module of a user's whole shader, which has bindings and entry points of its own.

use super::call::guarded;
use super::check::{check_shape, parse};
use super::flatten::{MAX_NESTED, first_long_run};
use super::form::check_loads;
use super::{NamedField, Source, WgslError};
use crate::spec::Flavour;
use crate::wgsl::Names;

/// The user's text with its lines as they are, and then the fields'. It needs [`super::with_deep_stack`].
pub fn shader_module(
    source: &Source,
    fields: &[NamedField],
    flavour: Flavour,
) -> Result<String, WgslError> {
    let names: Vec<&Names> = fields.iter().map(|field| &field.names).collect();
    check_shape(source, &names)?;
    let texts: String =
        fields.iter().map(|field| guarded(field, flavour)).collect::<Result<_, _>>()?;
    let texts = texts + include_str!("../../wgsl/shader.wgsl");
    let words: Vec<usize> = fields.iter().map(|field| field.spec.words()).collect();
    let parsed = parse(&texts, source, flavour)
        .map_err(|refusal| refusal.explained(source, &names, &words))?;
    check_loads(source, &parsed, fields)?;
    // Rewriting these, as for a call, would put barriers under conditions.
    match first_long_run(source) {
        Some(offset) => Err(source.error_at(
            offset,
            format_args!("some drivers mistake a function with over {MAX_NESTED} `else if` arms in a row, or as many exits; write a `switch`"),
        )),
        None => Ok([source.text(), "\n", &texts].concat()),
    }
}
