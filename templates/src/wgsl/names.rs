//! The names that a field has in WGSL.

use heck::{ToSnakeCase, ToUpperCamelCase};

/// A name that WGSL cannot use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{0}` cannot name a field in WGSL; write ASCII letters, digits and `_`, with a letter first"
)]
pub struct NameError(String);

/// The stems of a field's types and functions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Names {
    type_name: String,
    prefix: String,
}

impl Names {
    /// `BabyBear` and `baby_bear` both give the type `BabyBear` and functions such as `baby_bear_mul`.
    pub fn new(name: &str) -> Result<Self, NameError> {
        let stem = name.trim_start_matches('_');
        let is_identifier = stem.starts_with(|c: char| c.is_ascii_alphabetic())
            && stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        // WGSL's keywords and built-in names start in lower case, but for two reserved words.
        let type_name = if stem.starts_with(|c: char| c.is_ascii_uppercase()) {
            stem.to_owned()
        } else {
            stem.to_upper_camel_case()
        };
        if !is_identifier || ["Self", "NULL"].contains(&type_name.as_str()) {
            return Err(NameError(name.to_owned()));
        }
        Ok(Self { type_name, prefix: stem.to_snake_case() })
    }

    /// The opaque type of an element.
    pub fn element(&self) -> &str {
        &self.type_name
    }

    /// The type of an element in a buffer.
    pub fn words(&self) -> String {
        format!("{}Words", self.type_name)
    }

    /// The names of the prime field inside an extension's text.
    pub fn coordinate(&self) -> Self {
        Self {
            type_name: format!("{}Coordinate", self.type_name),
            prefix: self.function("coordinate"),
        }
    }

    /// What each function's name starts with, before an underscore.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// The function for an operation.
    pub fn function(&self, operation: &str) -> String {
        format!("{}_{operation}", self.prefix)
    }
}

/// The names that skeletons are written with.
impl Default for Names {
    fn default() -> Self {
        Self { type_name: "Felt".to_owned(), prefix: "felt".to_owned() }
    }
}
