//! Rewrites a text so that long runs of arms and returns do not nest.
//!
//! To a compiler each `else if` is a block within the last, and so is whatever follows an early `return`.
//! Lavapipe ignores conditions past a depth of 80 and says nothing, and Chrome refuses past 127.

use super::Source;
use super::source::Edit;
use super::syntax::{Declaration, Lexeme, declarations, lexemes};

/// A longer chain of arms becomes a row of `if`s, and a function with more exits gets a loop around its body.
pub(super) const MAX_NESTED: usize = 8;

/// One `if`, `else if` or `else`.
struct Arm<'a> {
    /// Its `else`, unless it is the first.
    otherwise: Option<Lexeme<'a>>,
    condition: Option<Lexeme<'a>>,
    brace: Option<Lexeme<'a>>,
}

/// The text must be valid.
pub(super) fn flattened(source: &Source) -> Source {
    source.edited(edits(source))
}

/// The offset of something in a valid text that [`flattened`] would rewrite.
pub(super) fn first_long_run(source: &Source) -> Option<usize> {
    edits(source).first().map(|edit| edit.bytes.start)
}

fn edits(source: &Source) -> Vec<Edit> {
    let (lexemes, mut edits) = (lexemes(source.text()), Vec::new());
    for Declaration { body, .. } in declarations(&lexemes).iter().filter(|item| item.is_function) {
        let (start, unchanged) =
            (body.iter().position(|lexeme| lexeme.text == "{").unwrap_or(0), edits.len());
        flatten_chains(&body[start..], &mut edits);
        let exits: Vec<usize> = (0..body.len()).filter(|&index| is_exit(&body[index..])).collect();
        if edits.len() > unchanged || exits.len() > MAX_NESTED {
            // A loop whose body is known to end in a jump would be unrolled, and nest again.
            for exit in exits {
                let end = body[exit..].iter().find(|lexeme| lexeme.text == ";");
                edits.push(Edit::insertion(body[exit].offset, "if gpu_field_is_true { "));
                edits.extend(end.map(|end| Edit::insertion(end.end(), " }")));
            }
            // Within a loop a return is a jump. The last one is never reached.
            let result = body[..start].iter().find(|lexeme| lexeme.text == "->");
            let result = result.map(|arrow| &source.text()[arrow.end()..body[start].offset]);
            let last =
                result.map(|ty| format!("var gpu_field_never: {ty}; return gpu_field_never;"));
            edits.push(Edit::insertion(body[start].offset, "{ loop { "));
            edits.push(Edit::insertion(
                body[body.len() - 1].end(),
                format!(" if gpu_field_is_true {{ break; }} }} {} }}", last.unwrap_or_default()),
            ));
        }
    }
    edits
}

fn is_exit(statement: &[Lexeme]) -> bool {
    matches!(
        statement,
        [Lexeme { text: "return", .. }, ..]
            | [Lexeme { text: "break", .. }, Lexeme { text: ";", .. }, ..]
    )
}

fn flatten_chains(body: &[Lexeme], edits: &mut Vec<Edit>) {
    // The chain that is being read, and those of the enclosing blocks.
    let (mut chain, mut outer) = (Vec::<Arm>::new(), Vec::new());
    for (index, &lexeme) in body.iter().enumerate() {
        match (lexeme.text, chain.last_mut()) {
            ("if", Some(arm)) => arm.condition = Some(lexeme),
            ("if", None) if body[index - 1].text != "break" => {
                chain.push(Arm { otherwise: None, condition: Some(lexeme), brace: None });
            }
            ("else", _) => {
                chain.push(Arm { otherwise: Some(lexeme), condition: None, brace: None })
            }
            ("{", arm) => {
                arm.into_iter().for_each(|arm| arm.brace = Some(lexeme));
                outer.push(std::mem::take(&mut chain));
            }
            ("}", _) => {
                chain = outer.pop().unwrap_or_default();
                if body.get(index + 1).is_none_or(|next| next.text != "else") {
                    let arms = std::mem::take(&mut chain);
                    if arms.len() > MAX_NESTED {
                        edits.extend(arms.iter().filter_map(Arm::edits).flatten());
                        edits.push(Edit {
                            bytes: lexeme.offset..lexeme.end(),
                            text: "} }".to_owned(),
                        });
                    }
                }
            }
            _ => {}
        }
    }
}

impl Arm<'_> {
    /// An arm runs only while no earlier one has.
    fn edits(&self) -> Option<[Edit; 2]> {
        let (head, bytes, tail) = match (self.otherwise, self.condition) {
            (None, Some(first)) => {
                ("{ var gpu_field_is_open = true; if (", first.offset..first.end(), ")")
            }
            (Some(otherwise), Some(condition)) => {
                ("if gpu_field_is_open && (", otherwise.offset..condition.end(), ")")
            }
            (otherwise, None) => ("if gpu_field_is_open", otherwise?.offset..otherwise?.end(), ""),
        };
        let brace = self.brace?;
        Some([
            Edit { bytes, text: head.to_owned() },
            Edit {
                bytes: brace.offset..brace.end(),
                text: format!("{tail} {{ gpu_field_is_open = false;"),
            },
        ])
    }
}
