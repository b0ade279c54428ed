//! Parses the item that the attribute is on.

use proc_macro2::TokenStream;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Data, DeriveInput, Error, Fields, Ident, Path, Result, Token, Visibility,
    parse_quote,
};

const NOT_A_UNIT_STRUCT: &str =
    "#[gpu_field] goes on a unit struct; write `struct Felt;`, with no fields or parameters";

/// The derives that the expansion has, and so drops from the user's list.
const SUPPLIED: [&str; 7] = ["Clone", "Copy", "Debug", "Default", "PartialEq", "Eq", "Hash"];

pub(crate) struct Item {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    /// Set for a type that is no unit struct, but can be replaced by a stand-in.
    pub error: Option<Error>,
}

impl Item {
    pub fn parse(tokens: TokenStream) -> Result<Self> {
        let input: DeriveInput = syn::parse2(tokens.clone())
            .map_err(|_| Error::new_spanned(tokens, NOT_A_UNIT_STRUCT))?;
        if !input.generics.params.is_empty() {
            return Err(Error::new_spanned(input.generics, NOT_A_UNIT_STRUCT));
        }
        let error = match input.data {
            Data::Struct(data) if matches!(data.fields, Fields::Unit) => None,
            Data::Struct(data) => Some(Error::new_spanned(data.fields, NOT_A_UNIT_STRUCT)),
            Data::Enum(data) => Some(Error::new_spanned(data.enum_token, NOT_A_UNIT_STRUCT)),
            Data::Union(data) => Some(Error::new_spanned(data.union_token, NOT_A_UNIT_STRUCT)),
        };
        let attributes = input.attrs.into_iter().map(without_supplied_derives).collect();
        Ok(Self { attributes, visibility: input.vis, name: input.ident, error })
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
