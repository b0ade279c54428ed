//! `wgsl!`: parses its fields and its text, and has the text checked.

use std::path::Path;

use gpu_field_templates::user::{Source, check_for_any_fields};
use gpu_field_templates::wgsl::Names;
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, LitStr, Result, Token, Type};

const USAGE: &str = "write `wgsl!(Name = Type, \"text\")` or `wgsl!(Name = Type, file = \"path\")`";

struct NamedType {
    name: Ident,
    field: Type,
}

enum Text {
    Inline(LitStr),
    /// Relative to the package's manifest.
    File(LitStr),
}

pub(crate) struct Invocation {
    /// The `$crate` of the macro that users call.
    runtime: TokenTree,
    fields: Vec<NamedType>,
    /// At least one.
    texts: Vec<Text>,
}

impl Parse for Invocation {
    fn parse(input: ParseStream) -> Result<Self> {
        let (runtime, mut fields, mut texts) = (input.parse()?, Vec::new(), Vec::new());
        let usage = |error: Error| Error::new(error.span(), format_args!("{error}; {USAGE}"));
        while texts.is_empty() || !input.is_empty() {
            if input.peek(LitStr) {
                texts.push(Text::Inline(input.parse()?));
            } else {
                let name: Ident = input.parse().map_err(usage)?;
                input.parse::<Token![=]>().map_err(usage)?;
                match name == "file" {
                    true => texts.push(Text::File(input.parse().map_err(usage)?)),
                    false if texts.is_empty() => {
                        fields.push(NamedType { name, field: input.parse().map_err(usage)? })
                    }
                    false => return Err(usage(Error::new(name.span(), "the text comes last"))),
                }
            }
            if texts.is_empty() || !input.is_empty() {
                input.parse::<Token![,]>().map_err(usage)?;
            }
        }
        Ok(Self { runtime, fields, texts })
    }
}

impl Invocation {
    /// After an error the types are still used, so that their imports add no warnings to it.
    pub fn expand(&self) -> TokenStream {
        let runtime = &self.runtime;
        let code = self.checked_code().unwrap_or_else(|error| {
            let error = error.into_compile_error();
            quote!(#runtime::Wgsl::new(#error))
        });
        let fields = self.fields.iter().map(|NamedType { name, field }| {
            let name = name.unraw().to_string();
            quote!(.field::<#field>(#name))
        });
        quote!(#code #(#fields)*)
    }

    fn checked_code(&self) -> Result<TokenStream> {
        let Self { runtime, fields, texts } = self;
        let names = fields.iter().map(|NamedType { name, .. }| {
            Names::new(&name.unraw().to_string()).map_err(|error| Error::new_spanned(name, error))
        });
        let names = names.collect::<Result<Vec<Names>>>()?;
        let (mut source, mut code) = texts[0].read(runtime)?;
        for text in &texts[1..] {
            let (next_source, next_code) = text.read(runtime)?;
            (source, code) = (source.joined(&next_source), quote!(#code.join(&#next_code)));
        }
        check_for_any_fields(&source, &names.iter().collect::<Vec<_>>()).map_err(|error| {
            let (Text::Inline(literal) | Text::File(literal)) = &texts[error.text];
            Error::new_spanned(literal, error)
        })?;
        Ok(code)
    }
}

impl Text {
    /// What is checked, and the expression that makes it at run time.
    fn read(&self, runtime: &TokenTree) -> Result<(Source, TokenStream)> {
        Ok(match self {
            Self::Inline(text) => (Source::new(&text.value()), quote!(#runtime::Wgsl::new(#text))),
            Self::File(file) => {
                let package = std::env::var("CARGO_MANIFEST_DIR").unwrap_or_default();
                let path = Path::new(&package).join(file.value());
                let text = std::fs::read_to_string(&path).map_err(|error| {
                    let message =
                        "cannot read this file, whose path starts at the package's Cargo.toml";
                    Error::new_spanned(file, format_args!("{message}: {error}"))
                })?;
                // Including the file makes Cargo build again when it changes.
                let path = path.to_string_lossy();
                let code =
                    quote!(#runtime::Wgsl::new(::core::include_str!(#path)).file_name(#file));
                (Source::new(&text).in_file(&file.value()), code)
            }
        })
    }
}
