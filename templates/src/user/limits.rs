//! How large and how deep a user's text may be, and the stack that such a text needs.
//!
//! naga recurses over blocks, expressions and declarations, and a driver inlines every call.

use std::collections::HashMap;

use super::flatten::MAX_NESTED;
use super::syntax::{Declaration, Lexeme, Role, declarations};
use super::{Source, WgslError};

/// A browser's call stack cannot grow. Its limits are what Chrome accepts, and an unoptimised naga can take there.
const IN_BROWSER: bool = cfg!(target_family = "wasm");

const MAX_BYTES: usize = 1 << 20;
/// Blocks within one another, where each `else if` counts as one more.
const MAX_ARMS: usize = if IN_BROWSER { 127 } else { 1024 };
/// The same once long chains are flattened and calls inlined. Lavapipe has 80, and the generated code takes some.
const MAX_NESTING: usize = 64;
/// The operators on the way to one operand.
const MAX_OPERATORS: usize = if IN_BROWSER { 128 } else { 8192 };
/// Brackets within one another. naga's own limit is 200.
const MAX_BRACKETS: usize = if IN_BROWSER { 32 } else { 100 };
/// Functions or types, each of which uses the next.
const MAX_CALL_DEPTH: usize = 256;
/// A function's tokens once every call in it is inlined.
const MAX_INLINED_TOKENS: usize = 1 << 20;

/// Several times what an unoptimised naga takes at the limits. Pages that are never touched cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// Runs `task` on a stack that is deep enough for any text within the limits.
pub fn with_deep_stack<T: Send>(task: impl FnOnce() -> T + Send) -> Result<T, WgslError> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, task);
        let thread = thread.map_err(|error| {
            WgslError::new(format_args!("no thread could be started for it: {error}"))
        })?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

pub(super) fn check_size(source: &Source) -> Result<(), WgslError> {
    match source.text().len() {
        ..=MAX_BYTES => Ok(()),
        bytes => Err(WgslError::new(format_args!(
            "the text has {bytes} bytes, and the limit is {MAX_BYTES}"
        ))),
    }
}

pub(super) fn check_depths(source: &Source, lexemes: &[Lexeme]) -> Result<(), WgslError> {
    check_blocks(source, lexemes)?;
    check_expressions(source, lexemes)?;
    check_calls(source, &declarations(lexemes))
}

/// The blocks around each lexeme, where up to so many earlier arms of an `if` count as blocks too.
fn nestings(lexemes: &[Lexeme], max_arms: usize) -> impl Iterator<Item = usize> {
    // For each open block, the depth outside it and the arms so far of the `if` that it belongs to.
    let (mut open, mut depth, mut arms) = (Vec::new(), 0, 0);
    lexemes.iter().enumerate().map(move |(index, lexeme)| {
        let next = lexemes.get(index + 1).map(|next| next.text);
        match lexeme.text {
            "{" => {
                open.push((depth, arms));
                (depth, arms) = (depth + arms + 1, 0);
            }
            "}" => {
                (depth, arms) = open.pop().unwrap_or_default();
                arms = if next == Some("else") { arms } else { 0 };
            }
            "else" if next == Some("if") => arms = max_arms.min(arms + 1),
            _ => {}
        }
        depth + arms
    })
}

fn check_blocks(source: &Source, lexemes: &[Lexeme]) -> Result<(), WgslError> {
    nestings(lexemes, usize::MAX).position(|depth| depth > MAX_ARMS).map_or(Ok(()), |index| {
        let message = format!(
            "blocks and `else if` arms are over {MAX_ARMS} deep here; write a `switch` or a table"
        );
        Err(source.error_at(lexemes[index].offset, message))
    })
}

/// The part of an expression within one pair of brackets.
#[derive(Default)]
struct Level {
    /// Since the last separator.
    operators: usize,
    /// The greatest depth among the brackets since then.
    inner: usize,
    /// The greatest depth before then.
    earlier: usize,
}

impl Level {
    fn depth(&self) -> usize {
        self.earlier.max(self.operators + self.inner)
    }
}

fn check_expressions(source: &Source, lexemes: &[Lexeme]) -> Result<(), WgslError> {
    let (mut level, mut outer) = (Level::default(), Vec::new());
    for lexeme in lexemes {
        match lexeme.role {
            Role::Open => {
                level.operators += usize::from(lexeme.text == "[");
                outer.push(std::mem::take(&mut level));
            }
            Role::Close => {
                let depth = std::mem::replace(&mut level, outer.pop().unwrap_or_default()).depth();
                level.inner = level.inner.max(depth + 1);
            }
            Role::Separator => level = Level { earlier: level.depth(), ..Level::default() },
            Role::Binary | Role::Unary => level.operators += 1,
            Role::Operand => {}
        }
        let excess = match () {
            () if outer.len() > MAX_BRACKETS => {
                format!("brackets are over {MAX_BRACKETS} deep here")
            }
            () if level.depth() > MAX_OPERATORS => {
                format!("this expression has over {MAX_OPERATORS} operators")
            }
            () => continue,
        };
        return Err(
            source.error_at(lexeme.offset, format_args!("{excess}; name its parts with `let`"))
        );
    }
    Ok(())
}

/// What a declaration comes to, with all that it uses.
#[derive(Clone, Copy, Default)]
struct Extent {
    depth: usize,
    tokens: usize,
    nesting: usize,
}

/// One place where a declaration is used.
#[derive(Clone)]
struct Use {
    user: usize,
    nesting: usize,
}

impl Extent {
    fn excess(self) -> Option<String> {
        Some(match self {
            _ if self.depth > MAX_CALL_DEPTH => {
                format!("starts a chain of over {MAX_CALL_DEPTH} calls or types")
            }
            _ if self.tokens > MAX_INLINED_TOKENS => {
                format!(
                    "has over {MAX_INLINED_TOKENS} tokens once all that it uses is written out, as a driver does"
                )
            }
            _ if self.nesting > MAX_NESTING => {
                format!("nests over {MAX_NESTING} blocks deep, with its calls and early exits")
            }
            _ => return None,
        })
    }
}

/// Declarations in a cycle never become ready here, and naga refuses them.
fn check_calls(source: &Source, declarations: &[Declaration]) -> Result<(), WgslError> {
    let positions: HashMap<&str, usize> =
        declarations.iter().map(|declaration| declaration.name.text).zip(0..).collect();
    let (mut uses, mut waiting) =
        (vec![Vec::new(); declarations.len()], vec![0; declarations.len()]);
    let mut extents = Vec::new();
    for (user, Declaration { body, is_function, .. }) in declarations.iter().enumerate() {
        let (mut extent, mut returns, mut continues) =
            (Extent { depth: 1, tokens: body.len(), nesting: 0 }, 0, 0);
        // Those so far out of a `switch`'s case, if one is the last thing that was opened.
        let mut breaks = None;
        for (pair, blocks) in body.windows(2).zip(nestings(body, MAX_NESTED)) {
            // What follows an exit from an inner block runs only if that was not taken.
            returns += usize::from(pair[0].text == "return" && blocks > 1);
            continues += usize::from(pair[0].text == "continue");
            breaks = match pair[0].text {
                "case" | "default" => Some(0),
                "loop" | "for" | "while" => None,
                text => breaks.map(|breaks| breaks + usize::from(text == "break")),
            };
            let nesting = blocks.saturating_sub(1)
                + returns.min(MAX_NESTED)
                + continues
                + breaks.unwrap_or(0);
            extent.nesting = extent.nesting.max(nesting);
            // A local or a member may have a declaration's name.
            let is_use = if *is_function { pair[1].text == "(" } else { pair[1].text != ":" };
            if let Some(&used) = positions.get(pair[0].text).filter(|_| is_use) {
                uses[used].push(Use { user, nesting });
                waiting[user] += 1;
            }
        }
        extents.push(extent);
    }
    let mut ready: Vec<usize> =
        (0..declarations.len()).filter(|&index| waiting[index] == 0).collect();
    while let Some(used) = ready.pop() {
        let (inner, Lexeme { text: name, offset, .. }) = (extents[used], declarations[used].name);
        if let Some(excess) = inner.excess() {
            return Err(source.error_at(offset, format_args!("`{name}` {excess}; write a loop")));
        }
        for &Use { user, nesting } in &uses[used] {
            let outer = &mut extents[user];
            outer.depth = outer.depth.max(inner.depth + 1);
            outer.tokens = outer.tokens.saturating_add(inner.tokens);
            outer.nesting = outer.nesting.max(nesting + inner.nesting);
            waiting[user] -= 1;
            ready.extend((waiting[user] == 0).then_some(user));
        }
    }
    Ok(())
}
