//! Parses the attribute's `name = value` options, keeping each value's tokens for errors.

use std::collections::HashMap;
use std::fmt::Display;

use proc_macro2::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};
use syn::{Error, LitStr, Path, Result, TypePath};

/// The tokens after an option's `=`.
pub(crate) struct Value(TokenStream);

/// What one attribute takes.
#[derive(Clone, Copy)]
pub(crate) struct Syntax {
    pub attribute: &'static str,
    /// Its options, but for `crate`.
    pub names: &'static [&'static str],
    /// Those that are `true`, `false`, or a bare name for `true`.
    pub flags: &'static [&'static str],
    /// What to write in place of something that is no option.
    pub advice: &'static str,
}

pub(crate) struct Options {
    syntax: Syntax,
    values: HashMap<String, Value>,
    runtime: Option<Path>,
    /// The first mistake. Parsing goes on after it, since the stand-in needs `crate`.
    pub error: Option<Error>,
}

impl Options {
    pub fn parse(tokens: TokenStream, syntax: Syntax) -> Self {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let mut options = Self { syntax, values: HashMap::new(), runtime: None, error: None };
        for option in tokens.split(|token| is_punct(token, ',')).filter(|option| !option.is_empty())
        {
            if let Err(error) = options.set(option) {
                options.error.get_or_insert(error);
            }
        }
        options
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(name)
    }

    pub fn is_on(&self, flag: &str) -> bool {
        self.get(flag).is_some_and(|value| value.text() == "true")
    }

    /// The path by which generated code reaches gpu-field.
    pub fn runtime(&self) -> Path {
        self.runtime.clone().unwrap_or_else(|| syn::parse_quote!(::gpu_field))
    }

    /// A panic for const evaluation, whose span runs from the first of an option's tokens to the last.
    pub fn panic_at(&self, option: &str, message: &str) -> TokenStream {
        let spans: Vec<Span> = self
            .get(option)
            .into_iter()
            .flat_map(|value| value.0.clone())
            .map(|token| token.span())
            .collect();
        let [first, last] =
            [spans.first(), spans.last()].map(|span| span.copied().unwrap_or_else(Span::call_site));
        let mut arguments = Group::new(Delimiter::Parenthesis, quote::quote!(#message));
        arguments.set_span(last);
        quote::quote_spanned!(first=> ::core::panic! #arguments)
    }

    fn set(&mut self, option: &[TokenTree]) -> Result<()> {
        let (name, value) = match option {
            [flag] if self.syntax.flags.contains(&flag.to_string().as_str()) => {
                (Value(flag.clone().into()), Value(quote::quote!(true)))
            }
            [name, equals, value @ ..] if is_punct(equals, '=') && !value.is_empty() => {
                (Value(name.clone().into()), Value(value.iter().cloned().collect()))
            }
            _ => {
                let message = format!("expected `name = value`; write {}", self.syntax.advice);
                return Err(Value(option.iter().cloned().collect()).error(message));
            }
        };
        let names = [self.syntax.names, self.syntax.flags].concat();
        let was_set = match name.0.to_string().as_str() {
            flag if self.syntax.flags.contains(&flag)
                && !["true", "false"].contains(&value.text().as_str()) =>
            {
                return Err(value.error(format_args!(
                    "expected `true` or `false`; write `{flag}` alone to turn it on"
                )));
            }
            known if names.contains(&known) => {
                self.values.insert(known.to_owned(), value).is_some()
            }
            "crate" => self.runtime.replace(value.path()?).is_some(),
            unknown => {
                let known = format!("`{}` or `crate`", names.join("`, `"));
                return Err(name.error(format_args!("unknown option `{unknown}`; write {known}")));
            }
        };
        if was_set {
            Err(name.error(format_args!("`{}` is given twice; write it once", name.0)))
        } else {
            Ok(())
        }
    }
}

fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

impl Value {
    pub fn error(&self, message: impl Display) -> Error {
        Error::new_spanned(&self.0, message)
    }

    pub fn tokens(&self) -> &TokenStream {
        &self.0
    }

    /// The items of a list in square brackets, which may be quoted or another macro's fragment.
    pub fn items(&self) -> Option<Vec<Self>> {
        if let Some(string) = self.string() {
            let is_list = string.value().trim_start().starts_with('[');
            return Self(string.parse().ok().filter(|_| is_list)?).items();
        }
        let [TokenTree::Group(group)] = &self.0.clone().into_iter().collect::<Vec<_>>()[..] else {
            return None;
        };
        match group.delimiter() {
            Delimiter::None => Self(group.stream()).items(),
            Delimiter::Bracket => {
                let tokens: Vec<TokenTree> = group.stream().into_iter().collect();
                let items = tokens.split_inclusive(|token| is_punct(token, ','));
                Some(
                    items
                        .map(|item| {
                            Self(
                                item.iter()
                                    .filter(|token| !is_punct(token, ','))
                                    .cloned()
                                    .collect(),
                            )
                        })
                        .collect(),
                )
            }
            Delimiter::Parenthesis | Delimiter::Brace => None,
        }
    }

    /// A type's path, bare or quoted.
    pub fn type_path(&self) -> Option<TypePath> {
        self.string().map_or_else(|| syn::parse2(self.0.clone()), |string| string.parse()).ok()
    }

    /// The contents of a string, or else the tokens as they were written.
    pub fn text(&self) -> String {
        self.string().map_or_else(|| spell(self.0.clone(), 0), |string| string.value())
    }

    fn string(&self) -> Option<LitStr> {
        let first = self.0.clone().into_iter().next()?;
        // syn would recurse into brackets of any depth.
        let is_bracket =
            matches!(&first, TokenTree::Group(group) if group.delimiter() != Delimiter::None);
        (!is_bracket && self.0.clone().into_iter().count() == 1)
            .then(|| syn::parse2(first.into()).ok())?
    }

    fn path(&self) -> Result<Path> {
        let parse = Path::parse_mod_style;
        let path = self.string().map_or_else(
            || syn::parse::Parser::parse2(parse, self.0.clone()),
            |string| string.parse_with(parse),
        );
        path.map_err(|_| self.error("expected a path; write `crate = the_name_you_gave_gpu_field`"))
    }
}

/// Deeper brackets than this are left out. The expression's parser refuses far fewer.
const MAX_DEPTH: usize = 128;

fn spell(tokens: TokenStream, depth: usize) -> String {
    let spell_one = |token| match token {
        TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint => punct.to_string(),
        TokenTree::Group(_) if depth == MAX_DEPTH => String::new(),
        // Another macro's fragment is one operand, unless it is a single token.
        TokenTree::Group(group)
            if group.delimiter() == Delimiter::None && group.stream().into_iter().count() == 1 =>
        {
            spell(group.stream(), depth + 1) + " "
        }
        TokenTree::Group(group) => format!("({}) ", spell(group.stream(), depth + 1)),
        word => format!("{word} "),
    };
    tokens.into_iter().map(spell_one).collect::<String>().trim_end().to_owned()
}
