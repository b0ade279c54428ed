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
    text: Text,
}

impl Parse for Invocation {
    fn parse(input: ParseStream) -> Result<Self> {
        let (runtime, mut fields) = (input.parse()?, Vec::new());
        let usage = |error: Error| Error::new(error.span(), format_args!("{error}; {USAGE}"));
        let text = loop {
            if input.peek(LitStr) {
                break Text::Inline(input.parse()?);
            }
            let name: Ident = input.parse().map_err(usage)?;
            input.parse::<Token![=]>().map_err(usage)?;
            if name == "file" {
                break Text::File(input.parse().map_err(usage)?);
            }
            fields.push(NamedType { name, field: input.parse().map_err(usage)? });
            input.parse::<Token![,]>().map_err(usage)?;
        };
        input.parse::<Option<Token![,]>>()?;
        if !input.is_empty() {
            return Err(usage(input.error("the text comes last")));
        }
        Ok(Self { runtime, fields, text })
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
        let Self { runtime, fields, text } = self;
        let names = fields.iter().map(|NamedType { name, .. }| {
            Names::new(&name.unraw().to_string()).map_err(|error| Error::new_spanned(name, error))
        });
        let names = names.collect::<Result<Vec<Names>>>()?;
        let (literal, source, code) = match text {
            Text::Inline(text) => {
                (text, Source::new(&text.value()), quote!(#runtime::Wgsl::new(#text)))
            }
            Text::File(file) => {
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
                (file, Source::new(&text).in_file(&file.value()), code)
            }
        };
        check_for_any_fields(&source, &names.iter().collect::<Vec<_>>())
            .map_err(|error| Error::new_spanned(literal, error))?;
        Ok(code)
    }
}
