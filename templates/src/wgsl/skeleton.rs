//! Fills in the hand-written shaders under `wgsl/`.

use std::fmt::Display;

use super::Names;

/// A shader that is written for a field named `Felt`, with placeholders in capitals.
pub struct Skeleton<'a> {
    text: &'static str,
    names: &'a Names,
    placeholders: Vec<(&'static str, String)>,
}

impl<'a> Skeleton<'a> {
    /// `text`, for the field with these names.
    pub fn new(text: &'static str, names: &'a Names) -> Self {
        Self { text, names, placeholders: Vec::new() }
    }

    /// Gives a placeholder its text.
    pub fn with(mut self, placeholder: &'static str, text: impl Display) -> Self {
        self.placeholders.push((placeholder, text.to_string()));
        self
    }

    /// The text. Identifiers are replaced in one pass, so a field may be named like a placeholder.
    pub fn render(&self) -> String {
        let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
        let mut output = String::new();
        // A checkout on Windows may have changed the line ends.
        for piece in self.text.replace('\r', "").split_inclusive(is_separator) {
            let identifier = piece.trim_end_matches(is_separator);
            if let Some((_, text)) =
                self.placeholders.iter().find(|(placeholder, _)| *placeholder == identifier)
            {
                output.extend([text, &piece[identifier.len()..]]);
            } else if let Some(rest) = piece.strip_prefix("Felt") {
                output.extend([self.names.element(), rest]);
            } else if let Some(rest) = piece.strip_prefix("felt_") {
                output += &self.names.function(rest);
            } else {
                output += piece;
            }
        }
        output
    }
}
