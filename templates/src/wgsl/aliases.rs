//! Spells out aliases.
//!
//! naga accepts an array where its alias is declared, but gives the two different types in SPIR-V and MSL.
//! The result is invalid, and only some drivers forgive that.

use std::collections::{HashMap, HashSet};

use super::tokens::{Token, tokens};

struct Aliases<'a> {
    text: &'a str,
    definitions: HashMap<&'a str, &'a [Token<'a>]>,
    /// The names of locals, parameters and members, which may mean something else where an alias is used.
    inner_names: HashSet<&'a str>,
}

/// Valid WGSL with each use of an alias replaced by its type, unless an inner name could shadow either.
pub fn expand_aliases(text: &str) -> String {
    let tokens = tokens(text);
    let mut aliases = Aliases { text, definitions: HashMap::new(), inner_names: HashSet::new() };
    let mut depth = 0i64;
    for (index, window) in tokens.windows(3).enumerate() {
        let [before, name, after] = [0, 1, 2].map(|place| window[place].text);
        depth += i64::from(matches!(before, "{" | "(")) - i64::from(matches!(before, "}" | ")"));
        if before == "alias" {
            let definition = tokens[index + 3..].split(|token| token.text == ";").next();
            aliases.definitions.insert(name, definition.unwrap_or_default());
        }
        let is_declared =
            after == ":" || (after == "=" && matches!(before, "let" | "var" | "const" | ">"));
        if depth > 0 && is_declared && name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            aliases.inner_names.insert(name);
        }
    }
    let mut expanded = String::with_capacity(text.len());
    expanded += &text[..tokens.first().map_or(0, |token| token.offset)];
    aliases.copy(&tokens, &mut expanded);
    expanded + &text[tokens.last().map_or(0, |token| token.offset + token.text.len())..]
}

impl Aliases<'_> {
    /// Appends the text from the first of these tokens to the last.
    fn copy(&self, tokens: &[Token], out: &mut String) {
        let is_global = |token: &Token| !self.inner_names.contains(token.text);
        let (mut end, mut before) = (tokens.first().map_or(0, |token| token.offset), "");
        for token in tokens {
            *out += &self.text[end..token.offset];
            let is_use = || !matches!(before, "alias" | "." | "@") && is_global(token);
            match self.definitions.get(token.text) {
                Some(ty) if is_use() && ty.iter().all(is_global) => self.copy(ty, out),
                _ => *out += token.text,
            }
            (end, before) = (token.offset + token.text.len(), token.text);
        }
    }
}
