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

/// Turns a unit struct into a prime field, with host arithmetic and WGSL kernels.
///
/// | Option | Value | Default |
/// |---|---|---|
/// | `modulus` | an odd prime of up to 1024 bits | required |
/// | `generator` | a quadratic non-residue; with `ff`, of order p - 1 | the usual one: see `PrimeField::GENERATOR` |
/// | `root_of_unity` | an element of order 2^`TWO_ADICITY` | `generator`^((p - 1) / 2^`TWO_ADICITY`) |
/// | `wgsl_name` | the stem of the names in `PrimeField::WGSL` | the struct's name |
/// | `ff` | none: it implements the `ff` crate's traits, and needs the feature `ff` | off |
/// | `crate` | the path of gpu-field, where it was renamed | `::gpu_field` |
///
/// Numbers are integer expressions, quoted or bare, such as `"2^64 - 2^32 + 1"` or `0x7800_0001`.
/// `^` is a power, and plain digits are always decimal.
///
/// The macro supplies `Clone`, `Copy`, `Debug`, `Default`, `PartialEq`, `Eq` and `Hash`.
///
/// ```
/// use gpu_field::prelude::*;
///
/// #[gpu_field(modulus = "2^255 - 19")]
/// struct Felt;
///
/// assert_eq!(Felt::from(2).pow(&[255]), Felt::from(19));
/// ```
#[proc_macro_attribute]
pub fn gpu_field(options: TokenStream, item: TokenStream) -> TokenStream {
    declare::<prime::Prime>(options, item)
}

/// Turns a unit struct into the extension `base`\[x\] / (x^`degree` - `nonresidue`).
///
/// | Option | Value | Default |
/// |---|---|---|
/// | `base` | a type that `#[gpu_field]` or `#[gpu_extension]` declared | required |
/// | `degree` | 2 to 8 | required |
/// | `nonresidue` | an integer, or a list of the base's coefficients, lowest first, such as `[2, 1]` | required |
/// | `wgsl_name` | the stem of the names in `Field::wgsl` | the struct's name |
/// | `crate` | the path of gpu-field, where it was renamed | `::gpu_field` |
///
/// An element can have 32 coordinates in the prime field, and 384 bytes. A reducible binomial is a
/// compile error, or in the few towers that take the compiler too long, an error at the type's first use.
///
/// ```
/// use gpu_field::fields::Mersenne31;
/// use gpu_field::prelude::*;
///
/// #[gpu_extension(base = Mersenne31, degree = 2, nonresidue = -1)]
/// struct Complex;
///
/// let i = Complex::from_coefficients(&[Mersenne31::ZERO, Mersenne31::ONE])?;
/// assert_eq!(i * i, -Complex::ONE);
/// # Ok::<(), gpu_field::Error>(())
/// ```
#[proc_macro_attribute]
pub fn gpu_extension(options: TokenStream, item: TokenStream) -> TokenStream {
    declare::<extension::Extension>(options, item)
}

/// Turns a unit struct into a point of y^2 = x^3 + ax + b, in its subgroup of prime order.
///
/// | Option | Value |
/// |---|---|
/// | `base` | a type that `#[gpu_field]` declared, or a quadratic extension of one |
/// | `scalar` | the prime field whose modulus is the generator's order |
/// | `a`, `b` | each an integer, or a list of the base's coefficients, lowest first |
/// | `generator` | `[x, y]`, each written as those |
/// | `crate` | the path of gpu-field, where it was renamed |
///
/// A singular curve, or a generator that is off it, is a compile error. A generator of another order is an error at the
/// type's first use. The manual's page on curves has examples.
#[proc_macro_attribute]
pub fn gpu_curve(options: TokenStream, item: TokenStream) -> TokenStream {
    declare::<curve::Curve>(options, item)
}

/// Lets a column hold a struct whose members are elements, and a WGSL struct with the same members stand for it.
///
/// It needs `#[repr(C)]` and `Copy`, and may have no padding. Where gpu-field was renamed, add
/// `#[element(crate = path)]`.
///
/// ```
/// use gpu_field::fields::Bn254Fq;
/// use gpu_field::prelude::*;
///
/// #[derive(Clone, Copy, Debug, PartialEq, Element)]
/// #[repr(C)]
/// struct Point {
///     x: Bn254Fq,
///     y: Bn254Fq,
/// }
///
/// let points = [Point { x: 1.into(), y: 2.into() }];
/// assert_eq!(Device::new()?.upload(&points)?.to_vec()?, points);
/// # Ok::<(), gpu_field::Error>(())
/// ```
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
