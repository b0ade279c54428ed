//! `#[gpu_extension]`.

mod check;
mod expand;

use proc_macro2::TokenStream;
use syn::Result;

use self::check::CheckedExtension;
use crate::Attribute;
use crate::item::Item;
use crate::options::{Options, Syntax};

pub(crate) struct Extension;

impl Attribute for Extension {
    const SYNTAX: Syntax = Syntax {
        attribute: "gpu_extension",
        names: &["base", "degree", "nonresidue", "wgsl_name"],
        flags: &[],
        advice: "`base = Type, degree = 2, nonresidue = [2, 1]`, with a list in square brackets",
    };

    fn expand(options: &Options, item: &Item) -> Result<TokenStream> {
        let (extension, runtime) = (CheckedExtension::new(options, item)?, options.runtime());
        let assertion = expand::assertion(item, &extension, options, &runtime);
        Ok([expand::field(item, &extension, &runtime), assertion].into_iter().collect())
    }

    fn stand_in(options: &Options, item: &Item) -> TokenStream {
        expand::field(item, &CheckedExtension::stand_in(options), &options.runtime())
    }
}
