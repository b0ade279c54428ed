//! Writes the type, and the assertion that it is a field. The shared impls come from the runtime.

use gpu_field_templates::spec::{MAX_DIMENSION, MAX_ELEMENT_BYTES};
use proc_macro2::{Literal as Token, TokenStream};
use quote::{ToTokens, quote};
use syn::Path;
use syn::ext::IdentExt;

use super::check::CheckedExtension;
use crate::item::Item;
use crate::literal::{literal, wrong_shape};
use crate::options::Options;

pub(super) fn field(item: &Item, extension: &CheckedExtension, runtime: &Path) -> TokenStream {
    let (name, CheckedExtension { base, degree, nonresidue, wgsl_name }) = (&item.name, extension);
    let (degree, type_name) = (Token::usize_unsuffixed(*degree), name.unraw().to_string());
    let summary =
        format!(" A polynomial over `{}`, modulo `{}`.", base_name(extension), binomial(extension));
    let declaration = item.wrapping(quote!([#base; #degree]), &summary);
    let nonresidue = literal(nonresidue, runtime);
    quote! {
        #declaration

        impl #runtime::__private::binomial::Binomial<#degree> for #name {
            type Base = #base;
            const NONRESIDUE: #runtime::__private::Literal = #nonresidue;
            const NAME: &'static ::core::primitive::str = #type_name;
            const WGSL_NAME: &'static ::core::primitive::str = #wgsl_name;

            fn derived() -> &'static #runtime::__private::binomial::Derived<#base> {
                static __DERIVED: ::std::sync::LazyLock<#runtime::__private::binomial::Derived<#base>> =
                    ::std::sync::LazyLock::new(#runtime::__private::binomial::derive::<#name, #degree>);
                &__DERIVED
            }
        }

        #runtime::__private::expression_operators!(#name over #base);
        #runtime::__private::extension_field!(#name, #base, #degree);
    }
}

/// A constant whose evaluation fails, on the guilty option, unless the extension may be a field.
pub(super) fn assertion(
    item: &Item,
    extension: &CheckedExtension,
    options: &Options,
    runtime: &Path,
) -> TokenStream {
    let (name, base, degree) = (&item.name, base_name(extension), extension.degree);
    let refusals = [
        (
            quote!(TooLarge),
            "degree",
            format!(
                "the extension is too large; an element can have {MAX_DIMENSION} coordinates and {MAX_ELEMENT_BYTES} bytes"
            ),
        ),
        (quote!(WrongShape), "nonresidue", wrong_shape("nonresidue")),
        (
            quote!(WrongDegree),
            "degree",
            format!(
                "x^{degree} - w is reducible over `{base}` for every w; write a degree whose prime factors, \
                and 4 if it is a factor, divide the base's count of elements less one, or make a tower, as `Qm31` is"
            ),
        ),
        (
            quote!(Reducible),
            "nonresidue",
            format!(
                "{} is reducible over `{base}`, so this is no field; write a nonresidue that is no r-th power \
                for any prime r that divides the degree",
                binomial(extension)
            ),
        ),
    ];
    let arms = refusals.map(|(variant, option, message)| {
        let panic = options.panic_at(option, &message);
        quote!(#runtime::__private::Irreducibility::#variant => #panic)
    });
    quote! {
        const _: () = match <#name as #runtime::__private::binomial::Binomial<#degree>>::IRREDUCIBILITY {
            #(#arms,)*
            _ => {}
        };
    }
}

fn base_name(extension: &CheckedExtension) -> String {
    extension.base.to_token_stream().to_string().replace(" :: ", "::")
}

fn binomial(CheckedExtension { degree, nonresidue, .. }: &CheckedExtension) -> String {
    format!("x^{degree} - {nonresidue}").replace("- -", "+ ")
}
