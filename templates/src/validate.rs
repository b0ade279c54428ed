//! Checks WGSL with naga.

use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::spec::Flavour;

/// naga's report on a module that it refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidWgsl(String);

/// Parses and validates a module, with only the capabilities that its flavour may use.
pub fn validate(text: &str, flavour: Flavour) -> Result<(), InvalidWgsl> {
    let module = naga::front::wgsl::parse_str(text)
        .map_err(|error| InvalidWgsl(error.emit_to_string(text)))?;
    validator_without(ValidationFlags::empty(), flavour)
        .validate(&module)
        .map(drop)
        .map_err(|error| InvalidWgsl(error.emit_to_string(text)))
}

pub(crate) fn validator_without(unchecked: ValidationFlags, flavour: Flavour) -> Validator {
    let capabilities = match flavour {
        Flavour::Wide => Capabilities::SHADER_INT64,
        Flavour::Portable => Capabilities::empty(),
    };
    Validator::new(ValidationFlags::all() - unchecked, capabilities)
}
