//! Splits an integer expression into numbers and operators, in typed or typeset spelling.

use num_bigint::BigInt;

use super::ParseError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Number(BigInt),
    Plus,
    Minus,
    Times,
    Divide,
    Power,
    ShiftLeft,
    ShiftRight,
    /// Holds the bracket that closes it.
    Open(char),
    Close(char),
}

/// A token and the text that spelled it, for messages.
pub(super) struct Spelled<'a> {
    pub token: Token,
    pub text: &'a str,
}

/// Longer spellings come before their prefixes.
const OPERATORS: [(&[&str], Token); 13] = [
    (&["**", "^"], Token::Power),
    (&["*", "·", "⋅", "∙", "×", "∗", "\\cdot", "\\times"], Token::Times),
    (&["+"], Token::Plus),
    (&["-", "−", "–", "‐", "‑"], Token::Minus),
    (&["/"], Token::Divide),
    (&["<<"], Token::ShiftLeft),
    (&[">>"], Token::ShiftRight),
    (&["("], Token::Open(')')),
    (&["{"], Token::Open('}')),
    (&["["], Token::Open(']')),
    (&[")"], Token::Close(')')),
    (&["}"], Token::Close('}')),
    (&["]"], Token::Close(']')),
];
const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const TYPE_SUFFIXES: [&str; 12] =
    ["u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize"];

/// White space, and the invisible marks that come along when text is pasted.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{2060}')
}

pub(super) fn tokenize(mut rest: &str) -> Result<Vec<Spelled<'_>>, ParseError> {
    let mut tokens = Vec::new();
    loop {
        rest = rest.trim_start_matches(is_blank);
        let Some(first) = rest.chars().next() else { return Ok(tokens) };
        let run =
            |belongs: fn(char) -> bool| &rest[..rest.find(|c| !belongs(c)).unwrap_or(rest.len())];
        let next = if first.is_ascii_alphanumeric() || first == '_' {
            let text = run(|c| c.is_ascii_alphanumeric() || is_blank(c) || "_,".contains(c));
            let text = text.trim_end_matches(is_blank);
            Spelled { token: Token::Number(number(text)?), text }
        } else if SUPERSCRIPTS.contains(first) {
            let text = run(|c| SUPERSCRIPTS.contains(c));
            let digits = text.chars().filter_map(|c| SUPERSCRIPTS.chars().position(|s| s == c));
            tokens.push(Spelled { token: Token::Power, text });
            Spelled { token: Token::Number(digits.fold(BigInt::ZERO, |n, d| n * 10 + d)), text }
        } else {
            operator(rest).ok_or(ParseError::Character(first))?
        };
        rest = &rest[next.text.len()..];
        tokens.push(next);
    }
}

fn operator(rest: &str) -> Option<Spelled<'static>> {
    OPERATORS.into_iter().find_map(|(spellings, token)| {
        let text = spellings.iter().find(|spelling| rest.starts_with(**spelling))?;
        Some(Spelled { token, text })
    })
}

fn number(text: &str) -> Result<BigInt, ParseError> {
    let joined: String = text.chars().filter(|&c| !is_blank(c) && c != '_').collect();
    let lower = joined.to_ascii_lowercase();
    let bare = TYPE_SUFFIXES.iter().find_map(|suffix| lower.strip_suffix(suffix)).unwrap_or(&lower);
    let (radix, digits) = match bare.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, bare),
    };
    // A comma anywhere but between thousands could be a list or a decimal mark.
    let mut groups = digits.split(',');
    let lead = groups.next().map_or(0, str::len);
    if digits.contains(',')
        && (radix != 10 || !(1..=3).contains(&lead) || groups.any(|g| g.len() != 3))
    {
        return Err(ParseError::Comma(text.to_owned()));
    }
    BigInt::parse_bytes(digits.replace(',', "").as_bytes(), radix).ok_or_else(|| {
        if radix != 16 && !bare.is_empty() && bare.chars().all(|c| c.is_ascii_hexdigit()) {
            ParseError::HexWithoutPrefix(joined)
        } else if text.starts_with(|c: char| c.is_ascii_digit()) {
            ParseError::Digits(text.to_owned())
        } else {
            ParseError::Name(text.to_owned())
        }
    })
}
