//! The macros of gpu-field. Use them through the `gpu-field` crate.

mod check;
mod expand;
mod item;
mod options;
mod wgsl;

use proc_macro::TokenStream;

use crate::check::CheckedField;
use crate::item::Item;
use crate::options::Options;

/// Turns a unit struct into a prime field, with host arithmetic and WGSL kernels.
///
/// | Option | Value | Default |
/// |---|---|---|
/// | `modulus` | an odd prime of up to 1024 bits | required |
/// | `generator` | a quadratic non-residue | the usual one: see `PrimeField::GENERATOR` |
/// | `root_of_unity` | an element of order 2^`TWO_ADICITY` | `generator`^((p - 1) / 2^`TWO_ADICITY`) |
/// | `wgsl_name` | the stem of the names in `PrimeField::WGSL` | the struct's name |
/// | `crate` | the path of gpu-field, where it was renamed | `::gpu_field` |
///
/// Numbers are integer expressions, quoted or bare, such as `"2^64 - 2^32 + 1"` or `0x7800_0001`.
/// `^` is a power, and plain digits are always decimal.
///
/// The macro supplies `Clone`, `Copy`, `Debug`, `Default`, `PartialEq`, `Eq` and `Hash`.
#[proc_macro_attribute]
pub fn gpu_field(options: TokenStream, item: TokenStream) -> TokenStream {
    let options = Options::parse(options.into());
    let item = match Item::parse(item.clone().into()) {
        Ok(item) => item,
        Err(error) => {
            return item.into_iter().chain(TokenStream::from(error.into_compile_error())).collect();
        }
    };
    let runtime = options.runtime();
    match CheckedField::new(options, &item) {
        Ok(field) => expand::field(&item, &field, &runtime).into(),
        // With a stand-in, the type's uses add no errors to the one that matters.
        Err(error) => {
            [error.into_compile_error(), expand::field(&item, &CheckedField::stand_in(), &runtime)]
                .into_iter()
                .map(TokenStream::from)
                .collect()
        }
    }
}

/// What `gpu_field::wgsl!` expands to, with its `$crate` as the first token.
#[doc(hidden)]
#[proc_macro]
pub fn checked_wgsl(tokens: TokenStream) -> TokenStream {
    let invocation = syn::parse::<wgsl::Invocation>(tokens);
    invocation.map_or_else(syn::Error::into_compile_error, |call| call.expand()).into()
}
