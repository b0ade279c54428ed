//! A user's text, and errors that point into it.

use std::fmt::{Display, Write};
use std::ops::Range;

use naga::Span;

use crate::wgsl::tokens;

/// How much of a long line an error shows on each side of its place.
const CONTEXT_CHARS: usize = 60;

/// What is wrong with a user's WGSL, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct WgslError(String);

impl WgslError {
    pub(super) fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }
}

/// WGSL with `\n` line ends and no byte-order mark.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    text: String,
    /// The part of `text` that the user wrote.
    written: Range<usize>,
    file: Option<String>,
}

impl Source {
    /// The name of the function that [`Source::expression`] makes.
    pub const EXPRESSION: &str = "the_expression";

    /// Declarations, however their file was saved.
    pub fn new(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Self { written: 0..text.len(), text, file: None }
    }

    /// A function that returns one expression of the type `result`.
    pub fn expression(expression: &str, result: &str) -> Self {
        let head = format!("fn {}() -> {result} {{ return ", Self::EXPRESSION);
        let body = Self::new(expression).text;
        let written = head.len()..head.len() + body.len();
        Self { text: format!("{head}{body}\n; }}"), written, file: None }
    }

    /// Names the text's file in its errors.
    pub fn in_file(self, file: &str) -> Self {
        Self { file: Some(file.to_owned()), ..self }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// The name that its errors give it.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The offset of each line.
    pub(super) fn line_starts(&self) -> Vec<usize> {
        [0].into_iter().chain(self.text.match_indices('\n').map(|(offset, _)| offset + 1)).collect()
    }

    /// A module of `prelude` and this text. Only its directives come before the prelude, so an open bracket
    /// or comment swallows nothing.
    pub(super) fn after(&self, prelude: &str) -> Frame {
        let tokens = tokens(&self.text);
        let directives =
            tokens.split_inclusive(|token| token.text == ";").map_while(|item| match item {
                [first, .., last] if ["requires", "enable", "diagnostic"].contains(&first.text) => {
                    (last.text == ";").then_some(last.offset + 1)
                }
                _ => None,
            });
        let (before, after) = self.text.split_at(directives.last().unwrap_or(0));
        Frame {
            text: [before, prelude, after].concat(),
            prelude: before.len()..before.len() + prelude.len(),
        }
    }

    /// The text after these edits, none of which overlap.
    pub(super) fn edited(&self, mut edits: Vec<Edit>) -> Self {
        edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
        let (mut edited, mut copied) = (String::new(), 0);
        for Edit { bytes, text } in edits {
            edited.extend([&self.text[copied..bytes.start], &text]);
            copied = bytes.end;
        }
        Self::new(&(edited + &self.text[copied..]))
    }

    /// An error at a byte offset, with the user's own line and column, which count from 1.
    pub(super) fn error_at(&self, offset: usize, message: impl Display) -> WgslError {
        let written = &self.text[self.written.clone()];
        let offset = written.floor_char_boundary(offset.saturating_sub(self.written.start));
        let (before, after) = written.split_at(offset);
        let line = before.matches('\n').count() + 1;
        let left: Vec<char> = before.rsplit('\n').next().unwrap_or_default().chars().collect();
        let shown = &left[left.len().saturating_sub(CONTEXT_CHARS)..];
        let right = after.chars().take_while(|&c| c != '\n').take(CONTEXT_CHARS);
        let excerpt: String = shown.iter().copied().chain(right).collect();

        let mut text = format!("line {line}, column {}", left.len() + 1);
        if let Some(file) = &self.file {
            let _ = write!(text, " of {file}");
        }
        let (excerpt, indent) = (excerpt.replace('\t', " "), " ".repeat(shown.len()));
        WgslError(format!("{text}: {message}\n  {excerpt}\n  {indent}^"))
    }
}

/// A whole module around a user's text.
pub(super) struct Frame {
    pub text: String,
    prelude: Range<usize>,
}

impl Frame {
    /// Where a span of the module lies in the user's text, if it does.
    pub fn written(&self, span: Span) -> Option<Range<usize>> {
        let Range { start, end } = span.to_range()?;
        match start {
            _ if start < self.prelude.start => Some(start..end),
            _ if start < self.prelude.end => None,
            _ => Some(start - self.prelude.len()..end - self.prelude.len()),
        }
    }
}

/// New text in the place of some bytes.
pub(super) struct Edit {
    pub bytes: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn insertion(offset: usize, text: impl Into<String>) -> Self {
        Self { bytes: offset..offset, text: text.into() }
    }
}
