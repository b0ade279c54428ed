//! The macros of gpu-field. Use them through the `gpu-field` crate.

mod curve;
mod element;
mod extension;
mod item;
mod literal;
mod options;
mod prime;
mod wgsl;

use proc_macro::TokenStream;

use crate::item::Item;
use crate::options::{Options, Syntax};

#[doc = include_str!("../docs/gpu_field.md")]
#[proc_macro_attribute]
pub fn gpu_field(options: TokenStream, item: TokenStream) -> TokenStream {
    declare::<prime::Prime>(options, item)
}

#[doc = include_str!("../docs/gpu_extension.md")]
#[proc_macro_attribute]
pub fn gpu_extension(options: TokenStream, item: TokenStream) -> TokenStream {
    declare::<extension::Extension>(options, item)
}

#[doc = include_str!("../docs/gpu_curve.md")]
#[proc_macro_attribute]
pub fn gpu_curve(options: TokenStream, item: TokenStream) -> TokenStream {
    declare::<curve::Curve>(options, item)
}

#[doc = include_str!("../docs/element.md")]
#[proc_macro_derive(Element, attributes(element))]
pub fn derive_element(item: TokenStream) -> TokenStream {
    syn::parse(item).and_then(element::expand).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// What `gpu_field::wgsl!` expands to, with its `$crate` as the first token.
#[doc(hidden)]
#[proc_macro]
pub fn checked_wgsl(tokens: TokenStream) -> TokenStream {
    let invocation = syn::parse::<wgsl::Invocation>(tokens);
    invocation.map_or_else(syn::Error::into_compile_error, |call| call.expand()).into()
}

/// An attribute that declares a field.
trait Attribute {
    const SYNTAX: Syntax;

    fn expand(options: &Options, item: &Item) -> syn::Result<proc_macro2::TokenStream>;

    /// A type whose uses add no errors to the one that matters.
    fn stand_in(options: &Options, item: &Item) -> proc_macro2::TokenStream;
}

fn declare<A: Attribute>(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let options = Options::parse(options.into(), A::SYNTAX);
    let (error, rest) = match Item::parse(tokens.clone().into(), A::SYNTAX.attribute) {
        Err(error) => (error, tokens),
        Ok(item) => {
            let mistake = item.error.clone().or_else(|| options.error.clone());
            match mistake.map_or_else(|| A::expand(&options, &item), Err) {
                Ok(expansion) => return expansion.into(),
                Err(error) => (error, A::stand_in(&options, &item).into()),
            }
        }
    };
    [error.into_compile_error().into(), rest].into_iter().collect()
}
