//! Parses the item that the attribute is on.

use gpu_field_templates::wgsl::Names;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Data, DeriveInput, Error, Fields, Ident, Path, Result, Token, Visibility,
    parse_quote,
};

use crate::options::Value;

/// The derives that the expansion has, and so drops from the user's list.
const SUPPLIED: &[&str] = &[
    "Clone",
    "Copy",
    "Debug",
    "Default",
    "PartialEq",
    "Eq",
    "Hash",
    #[cfg(feature = "serde")]
    "Serialize",
    #[cfg(feature = "serde")]
    "Deserialize",
];

pub(crate) struct Item {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    /// Set for a type that is no unit struct, but can be replaced by a stand-in.
    pub error: Option<Error>,
}

pub(crate) struct WgslName {
    pub stem: String,
    pub names: Names,
}

impl Item {
    pub fn parse(tokens: TokenStream, attribute: &str) -> Result<Self> {
        let message = format!(
            "#[{attribute}] goes on a unit struct; write `struct Felt;`, with no fields or parameters"
        );
        let input: DeriveInput =
            syn::parse2(tokens.clone()).map_err(|_| Error::new_spanned(tokens, &message))?;
        if !input.generics.params.is_empty() {
            return Err(Error::new_spanned(input.generics, &message));
        }
        let error = match input.data {
            Data::Struct(data) if matches!(data.fields, Fields::Unit) => None,
            Data::Struct(data) => Some(Error::new_spanned(data.fields, &message)),
            Data::Enum(data) => Some(Error::new_spanned(data.enum_token, &message)),
            Data::Union(data) => Some(Error::new_spanned(data.union_token, &message)),
        };
        let attributes = input.attrs.into_iter().map(without_supplied_derives).collect();
        Ok(Self { attributes, visibility: input.vis, name: input.ident, error })
    }

    /// The stem of the field's names in WGSL, which is the struct's name unless the option gives one.
    pub fn wgsl_name(&self, given: Option<&Value>) -> Result<WgslName> {
        let stem = given.map_or_else(|| self.name.unraw().to_string(), Value::text);
        let names = Names::new(&stem).map_err(|error| match given {
            Some(name) => name.error(error),
            None => {
                Error::new_spanned(&self.name, format_args!("{error}, in `wgsl_name = \"...\"`"))
            }
        })?;
        Ok(WgslName { stem, names })
    }

    /// The struct with one field of this type, and every derive. `summary` ends its documentation.
    pub fn wrapping(&self, inner: TokenStream, summary: &str) -> TokenStream {
        let Self { attributes, visibility, name, .. } = self;
        quote! {
            #(#attributes)*
            #[doc = ""]
            #[doc = #summary]
            #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::cmp::PartialEq, ::core::cmp::Eq, ::core::hash::Hash)]
            #[repr(transparent)]
            #visibility struct #name(#inner);
        }
    }
}

fn without_supplied_derives(attribute: Attribute) -> Attribute {
    match attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated) {
        Ok(derives) if attribute.path().is_ident("derive") => {
            let is_supplied = |path: &Path| {
                path.segments
                    .last()
                    .is_some_and(|last| SUPPLIED.iter().any(|name| last.ident == name))
            };
            let kept = derives.into_iter().filter(|path| !is_supplied(path));
            parse_quote!(#[derive(#(#kept),*)])
        }
        _ => attribute,
    }
}
