//! Edits of WGSL that keep each line's number.

use std::ops::Range;

pub(super) struct Edit {
    pub bytes: Range<usize>,
    pub text: String,
}

/// No two edits overlap.
pub(super) fn edited(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| edit.bytes.start);
    let (mut result, mut copied) = (String::new(), 0);
    for Edit { bytes, text: new } in edits {
        result.extend([&text[copied..bytes.start], &new]);
        result.extend(text[bytes.clone()].matches('\n'));
        copied = bytes.end;
    }
    result + &text[copied..]
}

/// The same text with a space for each byte of a comment. Block comments nest.
pub(super) fn without_comments(text: &str) -> String {
    let (mut code, mut rest, mut depth) = (String::with_capacity(text.len()), text, 0);
    while let Some(first) = rest.chars().next() {
        let (len, is_comment) = match rest.as_bytes() {
            [b'/', b'*', ..] => {
                depth += 1;
                (2, true)
            }
            [b'*', b'/', ..] if depth > 0 => {
                depth -= 1;
                (2, true)
            }
            [b'/', b'/', ..] if depth == 0 => (
                rest.find(['\n', '\x0b', '\x0c', '\r', '\u{85}', '\u{2028}', '\u{2029}'])
                    .unwrap_or(rest.len()),
                true,
            ),
            _ => (first.len_utf8(), depth > 0 && first != '\n'),
        };
        let (piece, later) = rest.split_at(len);
        if is_comment {
            code.extend(piece.bytes().map(|_| ' '))
        } else {
            code += piece
        }
        rest = later;
    }
    code
}
