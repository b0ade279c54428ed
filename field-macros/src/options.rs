//! Parses the attribute's `name = value` options, keeping each value's tokens for errors.

use std::fmt::Display;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use syn::{Error, LitStr, Path, Result};

/// The tokens after an option's `=`.
pub(crate) struct Value(TokenStream);

#[derive(Default)]
pub(crate) struct Options {
    pub modulus: Option<Value>,
    pub generator: Option<Value>,
    pub root_of_unity: Option<Value>,
    pub wgsl_name: Option<Value>,
    runtime: Option<Path>,
    /// The first mistake. Parsing goes on after it, since the stand-in needs `crate`.
    pub error: Option<Error>,
}

impl Options {
    pub fn parse(tokens: TokenStream) -> Self {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let mut options = Self::default();
        for option in tokens.split(|token| is_punct(token, ',')).filter(|option| !option.is_empty())
        {
            if let Err(error) = options.set(option) {
                options.error.get_or_insert(error);
            }
        }
        options
    }

    /// The path by which generated code reaches gpu-field.
    pub fn runtime(&self) -> Path {
        self.runtime.clone().unwrap_or_else(|| syn::parse_quote!(::gpu_field))
    }

    fn set(&mut self, option: &[TokenTree]) -> Result<()> {
        let (name, value) = match option {
            [name, equals, value @ ..] if is_punct(equals, '=') && !value.is_empty() => {
                (Value(name.clone().into()), Value(value.iter().cloned().collect()))
            }
            _ => {
                let message = "expected `name = value`; write `modulus = \"...\"`, in quotes if the number has commas";
                return Err(Value(option.iter().cloned().collect()).error(message));
            }
        };
        let was_set = match name.0.to_string().as_str() {
            "modulus" => self.modulus.replace(value).is_some(),
            "generator" => self.generator.replace(value).is_some(),
            "root_of_unity" => self.root_of_unity.replace(value).is_some(),
            "wgsl_name" => self.wgsl_name.replace(value).is_some(),
            "crate" => self.runtime.replace(value.path()?).is_some(),
            unknown => {
                let known = "`modulus`, `generator`, `root_of_unity`, `wgsl_name` or `crate`";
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
