//! The shape of a user's expressions, read without recursion and before naga has seen them.

use crate::wgsl::{Token, tokens};

/// Longer ones come first.
const COMPOUND_SIGNS: [&str; 21] = [
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=", "%=",
    "&=", "|=", "^=", "++", "--", "->",
];
/// The keywords that an expression can follow.
const KEYWORDS: [&str; 6] = ["return", "if", "while", "switch", "case", "const_assert"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A parenthesis, a square bracket, or the `<` of a template list.
    Open,
    Close,
    Binary,
    /// A prefix operator, or the dot before a member.
    Unary,
    /// A name or a literal.
    Operand,
    /// Whatever ends an expression: a comma, a brace, an assignment, a keyword.
    Separator,
}

#[derive(Clone, Copy)]
pub(super) struct Lexeme<'a> {
    pub text: &'a str,
    pub offset: usize,
    pub role: Role,
}

impl Lexeme<'_> {
    pub fn end(self) -> usize {
        self.offset + self.text.len()
    }

    pub fn is_name(self) -> bool {
        self.role == Role::Operand && !self.text.starts_with(|c: char| c.is_ascii_digit())
    }
}

/// A `<` after a name, which opens a template list if a `>` follows at the same depth.
struct Candidate {
    position: usize,
    depth: usize,
}

/// Tokens with whole operators. Template lists are found as the specification says (section 3.9).
pub(super) fn lexemes(text: &str) -> Vec<Lexeme<'_>> {
    let (mut lexemes, mut candidates) = (Vec::<Lexeme>::new(), Vec::<Candidate>::new());
    let (mut depth, mut end) = (0usize, 0);
    for Token { text: single, offset } in tokens(text) {
        if offset < end {
            continue;
        }
        let last = lexemes.last();
        if let Some(opening) = candidates.pop_if(|open| single == ">" && open.depth == depth) {
            lexemes[opening.position].role = Role::Open;
            lexemes.push(Lexeme { text: single, offset, role: Role::Close });
            continue;
        }
        let compound = COMPOUND_SIGNS.into_iter().find(|sign| text[offset..].starts_with(sign));
        let whole = compound.unwrap_or(single);
        let follows_operand = last.is_some_and(|last| {
            matches!(last.role, Role::Operand | Role::Close) || last.text == "."
        });
        let role = match whole {
            "(" | "[" => Role::Open,
            ")" | "]" => Role::Close,
            "!" | "~" | "." => Role::Unary,
            _ if precedence(whole).is_some() && follows_operand => Role::Binary,
            _ if precedence(whole).is_some() => Role::Unary,
            _ if whole.starts_with(|c: char| c.is_ascii_punctuation() && c != '_') => {
                Role::Separator
            }
            _ if KEYWORDS.contains(&whole) => Role::Separator,
            _ => Role::Operand,
        };
        match whole {
            "<" if last.is_some_and(|last| last.is_name()) => {
                candidates.push(Candidate { position: lexemes.len(), depth });
            }
            "(" | "[" => depth += 1,
            ")" | "]" | "&&" | "||" => {
                while candidates.pop_if(|open| open.depth >= depth).is_some() {}
                depth = depth.saturating_sub((role == Role::Close).into());
            }
            "," => {}
            _ if role == Role::Separator => candidates.clear(),
            _ => {}
        }
        end = offset + whole.len();
        lexemes.push(Lexeme { text: whole, offset, role });
    }
    lexemes
}

/// The binary operators, from the one that binds most loosely in C and in naga.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    LogicalOr,
    LogicalAnd,
    Or,
    Xor,
    And,
    Equality,
    Relation,
    Shift,
    Sum,
    Product,
}

pub(super) fn precedence(operator: &str) -> Option<Precedence> {
    Some(match operator {
        "||" => Precedence::LogicalOr,
        "&&" => Precedence::LogicalAnd,
        "|" => Precedence::Or,
        "^" => Precedence::Xor,
        "&" => Precedence::And,
        "==" | "!=" => Precedence::Equality,
        "<" | "<=" | ">" | ">=" => Precedence::Relation,
        "<<" | ">>" => Precedence::Shift,
        "+" | "-" => Precedence::Sum,
        "*" | "/" | "%" => Precedence::Product,
        _ => return None,
    })
}

/// The lexemes that lie within these bytes.
pub(super) fn within<'a, 'b>(
    lexemes: &'b [Lexeme<'a>],
    bytes: &std::ops::Range<usize>,
) -> &'b [Lexeme<'a>] {
    let before = |offset: usize| lexemes.partition_point(|lexeme| lexeme.offset < offset);
    &lexemes[before(bytes.start)..before(bytes.end)]
}

/// Those that no bracket encloses, from the last to the first. The outermost brackets are among them.
pub(super) fn outermost<'a>(lexemes: &[Lexeme<'a>]) -> impl Iterator<Item = Lexeme<'a>> {
    let mut depth = 0usize;
    lexemes.iter().rev().copied().filter(move |lexeme| {
        depth = depth.saturating_sub((lexeme.role == Role::Open).into());
        let is_outermost = depth == 0;
        depth += usize::from(lexeme.role == Role::Close);
        is_outermost
    })
}

/// A function or a type.
pub(super) struct Declaration<'a, 'b> {
    pub name: Lexeme<'a>,
    pub body: &'b [Lexeme<'a>],
    pub is_function: bool,
}

pub(super) fn declarations<'a, 'b>(lexemes: &'b [Lexeme<'a>]) -> Vec<Declaration<'a, 'b>> {
    let (mut declarations, mut depth) = (Vec::new(), 0usize);
    let ends_one = |lexeme: &Lexeme| {
        depth =
            (depth + usize::from(lexeme.text == "{")).saturating_sub((lexeme.text == "}").into());
        depth == 0 && matches!(lexeme.text, "}" | ";")
    };
    for item in lexemes.split_inclusive(ends_one) {
        let start = item.iter().position(|lexeme| matches!(lexeme.text, "fn" | "struct" | "alias"));
        if let [keyword, name, body @ ..] = &item[start.unwrap_or(item.len())..] {
            declarations.push(Declaration { name: *name, body, is_function: keyword.text == "fn" });
        }
    }
    declarations
}
