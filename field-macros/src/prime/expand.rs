//! Writes the type and its constants. The impls that all fields share come from the runtime.

use gpu_field_templates::modulus::Roots;
use num_bigint::BigUint;
use proc_macro2::TokenStream;
use quote::quote;
use syn::Path;

use super::check::CheckedField;
use crate::item::Item;

pub(crate) fn field(item: &Item, field: &CheckedField, runtime: &Path) -> TokenStream {
    let name = &item.name;
    let CheckedField { spec, roots, wgsl_name, wide, portable } = field;
    let p = spec.modulus();

    let double_words = spec.words() / 2;
    let words_type = if double_words == 0 {
        quote!(::core::primitive::u32)
    } else {
        quote!([::core::primitive::u64; #double_words])
    };
    let words = |integer: &BigUint| match spec.split(integer)[..] {
        [word] => quote!(#word),
        ref words => {
            let pairs = words.chunks(2).map(|pair| u64::from(pair[0]) | (u64::from(pair[1]) << 32));
            quote!([#(#pairs),*])
        }
    };
    let modulus = words(p);
    let radix = spec.to_stored(&BigUint::ONE);
    let [one, radix, generator, root_of_unity] =
        [&BigUint::ONE, &radix, &roots.generator, &roots.root_of_unity]
            .map(|element| words(&spec.to_stored(element)));
    let [half, inverse_root, odd_generator] = [
        (p + 1u32) >> 1u32,
        roots.root_of_unity.modpow(&(p - 2u32), p),
        roots.generator.modpow(&(BigUint::ONE << roots.two_adicity), p),
    ]
    .map(|element| words(&spec.to_stored(&element)));
    let hex_modulus = format!("{p:#x}");
    let (bits, two_adicity) = (p.bits() as u32, roots.two_adicity);
    let (wide, arithmetic_len, portable) = (&wide.text, portable.arithmetic_len, &portable.text);
    // Both bases, because digits that were meant as hexadecimal can be a prime in decimal too.
    let summary =
        format!(" An element of the field of the {bits}-bit prime `{p}`, which is `{p:#x}`.");

    let declaration = item.wrapping(quote!(#runtime::__private::Residue<#name>), &summary);
    let digits = p.to_u64_digits();
    let cube_root = Roots::cube_root_of_unity(p).map(|root| {
        let root = words(&spec.to_stored(&root));
        quote! {
            impl #runtime::__private::CubeRoot for #name {
                const ZETA: Self::Words = #root;
            }
        }
    });

    quote! {
        #declaration

        impl #runtime::__private::Parameters for #name {
            type Words = #words_type;
            const MODULUS: Self::Words = #modulus;
            const ONE: Self::Words = #one;
            const RADIX: Self::Words = #radix;
            const GENERATOR: Self::Words = #generator;
            const ROOT_OF_UNITY: Self::Words = #root_of_unity;
            const HALF: Self::Words = #half;
            const INVERSE_ROOT: Self::Words = #inverse_root;
            const ODD_GENERATOR: Self::Words = #odd_generator;
            const HEX_MODULUS: &'static ::core::primitive::str = #hex_modulus;
            const BITS: ::core::primitive::u32 = #bits;
            const TWO_ADICITY: ::core::primitive::u32 = #two_adicity;
            const EMBEDDED: #runtime::__private::Embedded =
                #runtime::__private::Embedded { name: #wgsl_name, wide: #wide, portable: #portable, arithmetic_len: #arithmetic_len };
        }

        #cube_root

        #runtime::__private::expression_operators!(#name);
        #runtime::__private::prime_field!(#name, #words_type, &[#(#digits),*]);
    }
}
