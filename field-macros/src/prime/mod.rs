//! `#[gpu_field]`.

mod check;
mod expand;

use proc_macro2::TokenStream;
use quote::quote;
use syn::Result;

use self::check::CheckedField;
use crate::Attribute;
use crate::item::Item;
use crate::options::{Options, Syntax};

pub(crate) struct Prime;

impl Attribute for Prime {
    const SYNTAX: Syntax = Syntax {
        attribute: "gpu_field",
        names: &["modulus", "generator", "root_of_unity", "wgsl_name"],
        flags: &["ff"],
        advice: "`modulus = \"...\"`, in quotes if the number has commas",
    };

    fn expand(options: &Options, item: &Item) -> Result<TokenStream> {
        Ok(with_traits(options, item, &CheckedField::new(options, item)?))
    }

    fn stand_in(options: &Options, item: &Item) -> TokenStream {
        with_traits(options, item, &CheckedField::stand_in())
    }
}

fn with_traits(options: &Options, item: &Item, field: &CheckedField) -> TokenStream {
    let (name, runtime) = (&item.name, options.runtime());
    let mut expansion = expand::field(item, field, &runtime);
    expansion.extend(options.is_on("ff").then(|| quote!(#runtime::__private::ff_field!(#name);)));
    expansion
}
