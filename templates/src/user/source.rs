//! A user's text, and errors that point into it.

use std::fmt::Display;
use std::ops::Range;

use naga::Span;

use crate::wgsl::tokens;

/// How much of a long line an error shows on each side of its place.
const CONTEXT_CHARS: usize = 60;

/// What is wrong with a user's WGSL, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct WgslError {
    message: String,
    /// Which of several joined texts it is in, from 0.
    pub text: usize,
}

impl WgslError {
    pub(super) fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), text: 0 }
    }
}

/// WGSL with `\n` line ends and no byte-order mark.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    text: String,
    /// What errors quote, where parts of `text` were blanked.
    original: Option<String>,
    /// The parts of `text` that the user wrote, in order. Each starts with its own first line.
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Piece {
    bytes: Range<usize>,
    /// Among joined texts.
    number: usize,
    file: Option<String>,
}

impl Source {
    /// The name of the function that [`Source::expression`] makes.
    pub const EXPRESSION: &str = "the_expression";

    /// Declarations, however their file was saved.
    pub fn new(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Self::with_written(0..text.len(), text)
    }

    /// A function that returns one expression of the type `result`.
    pub fn expression(expression: &str, result: &str) -> Self {
        let head = format!("fn {}() -> {result} {{ return ", Self::EXPRESSION);
        let body = Self::new(expression).text;
        Self::with_written(head.len()..head.len() + body.len(), format!("{head}{body}\n; }}"))
    }

    fn with_written(bytes: Range<usize>, text: String) -> Self {
        Self { text, original: None, pieces: vec![Piece { bytes, number: 0, file: None }] }
    }

    /// Names the file of each of its texts that has none, in errors.
    pub fn in_file(mut self, file: &str) -> Self {
        self.pieces
            .iter_mut()
            .for_each(|piece| _ = piece.file.get_or_insert_with(|| file.to_owned()));
        self
    }

    /// Both texts as one. The other's directives move to the front, where WGSL wants them.
    pub fn joined(&self, other: &Self) -> Self {
        let directives = other.directives_len();
        let front = if directives == 0 {
            String::new()
        } else {
            format!("{}\n", &other.text[..directives])
        };
        let count = 1 + self.pieces.iter().map(|piece| piece.number).max().unwrap_or(0);
        let moved = |piece: &Piece, bytes: usize, texts: usize| Piece {
            bytes: piece.bytes.start + bytes..piece.bytes.end + bytes,
            number: piece.number + texts,
            file: piece.file.clone(),
        };
        let pieces = (other.pieces.iter().filter(|piece| piece.bytes.start < directives))
            .map(|piece| Piece {
                bytes: piece.bytes.start..piece.bytes.end.min(directives),
                ..moved(piece, 0, count)
            })
            .chain(self.pieces.iter().map(|piece| moved(piece, front.len(), 0)))
            .chain(
                other
                    .pieces
                    .iter()
                    .map(|piece| moved(piece, front.len() + self.text.len() + 1, count)),
            );
        let text = [
            &front,
            &self.text,
            "\n",
            &blank(&other.text[..directives]),
            &other.text[directives..],
        ]
        .concat();
        Self { text, original: None, pieces: pieces.collect() }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// The offset of each line.
    pub(super) fn line_starts(&self) -> Vec<usize> {
        [0].into_iter().chain(self.text.match_indices('\n').map(|(offset, _)| offset + 1)).collect()
    }

    fn directives_len(&self) -> usize {
        let tokens = tokens(&self.text);
        let directives =
            tokens.split_inclusive(|token| token.text == ";").map_while(|item| match item {
                [first, .., last] if ["requires", "enable", "diagnostic"].contains(&first.text) => {
                    (last.text == ";").then_some(last.offset + 1)
                }
                _ => None,
            });
        directives.last().unwrap_or(0)
    }

    /// A module of `prelude` and this text. Only its directives come before the prelude, so an open bracket
    /// or comment swallows nothing.
    pub(super) fn after(&self, prelude: &str) -> Frame {
        let (before, after) = self.text.split_at(self.directives_len());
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

    /// The text with spaces for these bytes. Its errors keep their places, and quote what was there.
    pub(super) fn blanked(&self, parts: impl Iterator<Item = Range<usize>>) -> Self {
        let edits = parts.map(|bytes| Edit { text: blank(&self.text[bytes.clone()]), bytes });
        Self {
            text: self.edited(edits.collect()).text,
            original: Some(self.text.clone()),
            pieces: self.pieces.clone(),
        }
    }

    /// The piece at a byte offset, and its text before and after that.
    fn split(&self, offset: usize) -> (&Piece, &str, &str) {
        let piece = &self.pieces
            [self.pieces.partition_point(|piece| piece.bytes.start <= offset).saturating_sub(1)];
        let written = &self.original.as_ref().unwrap_or(&self.text)[piece.bytes.clone()];
        let (before, after) =
            written.split_at(written.floor_char_boundary(offset.saturating_sub(piece.bytes.start)));
        (piece, before, after)
    }

    /// Such as " of hash.wgsl", where that tells anything.
    fn of(&self, piece: &Piece) -> String {
        match &piece.file {
            Some(file) => format!(" of {file}"),
            None if self.pieces.len() > 1 => format!(" of text {}", piece.number + 1),
            None => String::new(),
        }
    }

    /// A line of the whole, as the user knows it.
    pub fn place(&self, line: u32) -> String {
        let start = self.line_starts().get((line as usize).saturating_sub(1)).copied();
        let (piece, before, _) = self.split(start.unwrap_or(self.text.len()));
        format!("line {}{}", before.matches('\n').count() + 1, self.of(piece))
    }

    /// An error at a byte offset, with the user's own line and column, which count from 1.
    pub(super) fn error_at(&self, offset: usize, message: impl Display) -> WgslError {
        let (piece, before, after) = self.split(offset);
        let line = before.matches('\n').count() + 1;
        let left: Vec<char> = before.rsplit('\n').next().unwrap_or_default().chars().collect();
        let shown = &left[left.len().saturating_sub(CONTEXT_CHARS)..];
        let right = after.chars().take_while(|&c| c != '\n').take(CONTEXT_CHARS);
        let excerpt: String = shown.iter().copied().chain(right).collect();

        let place = format!("line {line}, column {}{}", left.len() + 1, self.of(piece));
        let (excerpt, indent) = (excerpt.replace('\t', " "), " ".repeat(shown.len()));
        WgslError {
            message: format!("{place}: {message}\n  {excerpt}\n  {indent}^"),
            text: piece.number,
        }
    }
}

/// As many bytes and lines of white space.
fn blank(text: &str) -> String {
    text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect()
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
