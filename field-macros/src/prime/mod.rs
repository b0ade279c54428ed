//! `#[gpu_field]`.

mod check;
mod expand;

use proc_macro2::TokenStream;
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
        advice: "`modulus = \"...\"`, in quotes if the number has commas",
    };

    fn expand(options: &Options, item: &Item) -> Result<TokenStream> {
        Ok(expand::field(item, &CheckedField::new(options, item)?, &options.runtime()))
    }

    fn stand_in(options: &Options, item: &Item) -> TokenStream {
        expand::field(item, &CheckedField::stand_in(), &options.runtime())
    }
}
