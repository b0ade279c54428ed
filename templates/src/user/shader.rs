//! The module of a user's whole shader, which has bindings and entry points of its own.

use super::check::{check_shape, parse};
use super::flatten::{MAX_NESTED, first_long_run};
use super::library::library;
use super::stand_ins::Sizes;
use super::{NamedField, Source, WgslError, constants, lifts, pointers, words};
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
    let (sizes, constants) = (Sizes::of(fields), constants::find(source, &names)?);
    let source = &constants::hidden(source, &constants);
    lifts::check(source, &names, &sizes)?;
    let texts = library(fields, flavour)? + include_str!("../../wgsl/shader.wgsl");
    let constructors: String = names
        .iter()
        .map(|names| format!("alias {} = {};", names.function("constant"), names.element()))
        .collect();
    let parsed = parse(&(constructors + &texts), source, flavour)
        .map_err(|refusal| refusal.explained(source, &names, &sizes))?;
    pointers::check(source, &parsed)?;
    words::check(source, &parsed, fields)?;
    // Rewriting these, as for a call, would put barriers under conditions.
    match first_long_run(source) {
        Some(offset) => Err(source.error_at(
            offset,
            format_args!("some drivers mistake a function with over {MAX_NESTED} `else if` arms in a row, or as many exits; write a `switch`"),
        )),
        None => Ok([source.edited(constants::edits(source, &constants, fields, flavour)?).text(), "\n", &texts].concat()),
    }
}
