//! Refuses the mixtures of operators that WGSL's grammar does not have. naga reads them as C would, and
//! Chrome refuses them.

use std::ops::Range;

use super::syntax::{Lexeme, Precedence, Role, precedence};
use super::{Source, WgslError};

/// An error does not repeat a longer expression.
const MAX_SHOWN_BYTES: usize = 160;

/// Operands and the binary operators between them, with no bracket around any operator.
#[derive(Default)]
struct Sequence<'a> {
    bytes: Option<Range<usize>>,
    operators: Vec<Lexeme<'a>>,
}

impl Sequence<'_> {
    fn reach(&mut self, lexeme: Lexeme) {
        self.bytes.get_or_insert(lexeme.offset..0).end = lexeme.end();
    }

    fn check(self, source: &Source) -> Result<(), WgslError> {
        let Self { bytes: Some(bytes), operators } = self else { return Ok(()) };
        let comparisons =
            operators.iter().filter(|&&operator| is_comparison(level(operator))).count();
        // In `x & 1u == 0u`, the comparison is meant to come last, as in Rust.
        let rank = |operator| match level(operator) {
            level if is_comparison(level) && comparisons == 1 => (Precedence::LogicalAnd, 1),
            level => (level, 0),
        };
        let mut grouping = Grouping { rank: &rank, parentheses: Vec::new(), clash: None };
        grouping.split(bytes.clone(), &operators, source.text());
        let Some([first, second]) = grouping.clash else { return Ok(()) };
        let mut message =
            format!("WGSL does not mix `{}` and `{}` without parentheses", first.text, second.text);
        if bytes.len() <= MAX_SHOWN_BYTES {
            let mut text = source.text()[bytes.clone()].to_owned();
            grouping.parentheses.sort_unstable();
            for (offset, sign) in grouping.parentheses.into_iter().rev() {
                text.insert(offset - bytes.start, sign);
            }
            message +=
                &format!("; write `{}`", text.split_whitespace().collect::<Vec<_>>().join(" "));
        }
        Err(source.error_at(second.offset, message))
    }
}

fn level(operator: Lexeme) -> Precedence {
    precedence(operator.text).expect("it is a binary operator")
}

fn is_comparison(level: Precedence) -> bool {
    matches!(level, Precedence::Equality | Precedence::Relation)
}

/// Whether an operand of `outer` may be a bare result of `inner` (the specification's section 8.19).
fn may_hold(outer: Precedence, inner: Precedence) -> bool {
    use Precedence::*;
    match outer {
        LogicalOr | LogicalAnd => inner == outer || inner >= Equality,
        Or | Xor | And => inner == outer,
        Equality | Relation => inner >= Shift,
        Shift => false,
        Sum | Product => true,
    }
}

struct Grouping<'a, 'r> {
    rank: &'r dyn Fn(Lexeme<'a>) -> (Precedence, u8),
    /// Those that are missing, each at its offset.
    parentheses: Vec<(usize, char)>,
    /// The first two operators that need them, in the text's order.
    clash: Option<[Lexeme<'a>; 2]>,
}

impl<'a> Grouping<'a, '_> {
    /// Returns the operator that is applied last. Each call goes to a tighter rank, so it ends soon.
    fn split(
        &mut self,
        bytes: Range<usize>,
        operators: &[Lexeme<'a>],
        text: &str,
    ) -> Option<Lexeme<'a>> {
        let rank = self.rank;
        let loosest = operators.iter().map(|&operator| rank(operator)).min()?;
        let (mut start, mut previous) = (bytes.start, None);
        let mut groups = operators.split_inclusive(|&operator| rank(operator) == loosest);
        loop {
            let (inner, next) = match groups.next().unwrap_or_default() {
                [inner @ .., last] if rank(*last) == loosest => (inner, Some(*last)),
                inner => (inner, None),
            };
            let operand = start..next.map_or(bytes.end, |next| next.offset);
            if let Some(inner) = self.split(operand.clone(), inner, text) {
                self.enclose_unless_held(previous.or(next)?, inner, operand.clone(), text);
            }
            let Some(next) = next else { return previous };
            if let Some(previous) = previous {
                self.enclose_unless_held(next, previous, bytes.start..operand.end, text);
            }
            (start, previous) = (next.end(), Some(next));
        }
    }

    fn enclose_unless_held(
        &mut self,
        outer: Lexeme<'a>,
        inner: Lexeme<'a>,
        bytes: Range<usize>,
        text: &str,
    ) {
        if !may_hold(level(outer), level(inner)) {
            let (before, after) = (&text[..bytes.end], &text[bytes.start..]);
            let ends =
                [(text.len() - after.trim_start().len(), '('), (before.trim_end().len(), ')')];
            self.parentheses.extend(ends);
            self.clash.get_or_insert(if inner.offset < outer.offset {
                [inner, outer]
            } else {
                [outer, inner]
            });
        }
    }
}

pub(super) fn check(source: &Source, lexemes: &[Lexeme]) -> Result<(), WgslError> {
    let (mut current, mut outer) = (Sequence::default(), Vec::new());
    for &lexeme in lexemes {
        match lexeme.role {
            Role::Open => {
                current.reach(lexeme);
                outer.push(std::mem::take(&mut current));
            }
            Role::Close => {
                std::mem::replace(&mut current, outer.pop().unwrap_or_default()).check(source)?;
                current.reach(lexeme);
            }
            Role::Separator => std::mem::take(&mut current).check(source)?,
            Role::Binary => {
                current.reach(lexeme);
                current.operators.push(lexeme);
            }
            Role::Unary | Role::Operand => current.reach(lexeme),
        }
    }
    Ok(())
}
