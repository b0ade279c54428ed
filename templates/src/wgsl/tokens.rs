//! Splits WGSL into tokens, for what naga's module does not keep.

#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    pub offset: usize,
}

/// The length of the block comment that `text` starts with. They nest.
fn comment_len(text: &str) -> usize {
    let (mut depth, mut end) = (0, 0);
    while let Some(pair) = text.as_bytes().get(end..end + 2) {
        depth += i32::from(pair == b"/*") - i32::from(pair == b"*/");
        end += if pair == b"/*" || pair == b"*/" { 2 } else { 1 };
        if depth == 0 {
            return end;
        }
    }
    text.len()
}

/// Words and single signs, without comments.
pub(crate) fn tokens(text: &str) -> Vec<Token<'_>> {
    let is_line_break = |c: char| matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}');
    let is_sign = |c: char| c.is_ascii_punctuation() && c != '_';
    let (mut tokens, mut offset) = (Vec::new(), 0);
    while let Some(first) = text[offset..].chars().next() {
        let rest = &text[offset..];
        offset += if rest.starts_with("//") {
            rest.find(is_line_break).unwrap_or(rest.len())
        } else if rest.starts_with("/*") {
            comment_len(rest)
        } else if is_blank(first) {
            first.len_utf8()
        } else {
            let len = rest.find(|c| is_sign(c) || is_blank(c)).unwrap_or(rest.len()).max(1);
            tokens.push(Token { text: &rest[..len], offset });
            len
        };
    }
    tokens
}
