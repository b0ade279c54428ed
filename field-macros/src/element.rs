//! `#[derive(Element)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DataStruct, DeriveInput, Error, Fields, FieldsNamed, Path, Result, parse_quote};

pub(crate) fn expand(mut item: DeriveInput) -> Result<TokenStream> {
    let Data::Struct(DataStruct { fields: Fields::Named(FieldsNamed { named, .. }), .. }) =
        &item.data
    else {
        return Err(Error::new(
            item.ident.span(),
            "an element must be a struct with named members, as in WGSL",
        ));
    };
    let runtime = runtime(&item)?;
    check_layout(&item)?;
    let (members, types): (Vec<_>, Vec<_>) =
        named.iter().filter_map(|member| Some((member.ident.as_ref()?, &member.ty))).unzip();
    let is_generic = !item.generics.params.is_empty();
    let bounds = types.iter().map(|ty| quote_spanned!(ty.span()=> #ty: #runtime::Element));
    let predicates = &mut item.generics.make_where_clause().predicates;
    predicates.extend(bounds.map(|bound| -> syn::WherePredicate { parse_quote!(#bound) }));
    predicates.push(parse_quote!(Self: ::core::marker::Copy + 'static));

    let (name, (generics, arguments, bounds)) = (&item.ident, item.generics.split_for_impl());
    let (plain, names) = (
        quote!(#runtime::__private::Plain),
        members.iter().map(|member| member.unraw().to_string()),
    );
    let padding = format!(
        "`{name}` has padding; put the members with 64-bit words first, and fill any gap with a `u32`"
    );
    let early_check = (!is_generic)
        .then(|| quote!(const _: ::core::primitive::bool = <#name as #plain>::__MAY_BE_UNREDUCED;));
    let text = name.unraw().to_string();
    Ok(quote! {
        // SAFETY: its members are `Plain`, in order, and the constant that every upload uses asserts that it has no padding.
        unsafe impl #generics #plain for #name #arguments #bounds {
            const __MAY_BE_UNREDUCED: ::core::primitive::bool = {
                ::core::assert!(::core::mem::size_of::<Self>() == 0 #(+ ::core::mem::size_of::<#types>())*, #padding);
                false #(|| <#types as #plain>::__MAY_BE_UNREDUCED)*
            };

            #[inline]
            fn __reduced(__x: Self) -> Self {
                if Self::__MAY_BE_UNREDUCED { Self { #(#members: #plain::__reduced(__x.#members)),* } } else { __x }
            }
        }

        impl #generics #runtime::Element for #name #arguments #bounds {
            fn __element_type() -> #runtime::__private::ElementType {
                #runtime::__private::ElementType::Struct {
                    name: #text,
                    members: ::std::vec![#((#names, <#types as #runtime::Element>::__element_type())),*],
                }
            }

            fn __check() -> #runtime::Result<()> {
                let _ = <Self as #plain>::__MAY_BE_UNREDUCED;
                #(<#types as #runtime::Element>::__check()?;)*
                ::core::result::Result::Ok(())
            }
        }

        #early_check
    })
}

fn runtime(item: &DeriveInput) -> Result<Path> {
    let mut path = parse_quote!(::gpu_field);
    for attribute in item.attrs.iter().filter(|attribute| attribute.path().is_ident("element")) {
        attribute.parse_nested_meta(|option| match option.path.is_ident("crate") {
            true => option.value()?.parse().map(|given| path = given),
            false => Err(option.error("the only option is `crate = the_name_you_gave_gpu_field`")),
        })?;
    }
    Ok(path)
}

fn check_layout(item: &DeriveInput) -> Result<()> {
    let mut is_ordered = false;
    for attribute in item.attrs.iter().filter(|attribute| attribute.path().is_ident("repr")) {
        attribute.parse_nested_meta(|hint| {
            is_ordered = hint.path.is_ident("C");
            if is_ordered {
                Ok(())
            } else {
                Err(hint.error("an element's layout is `#[repr(C)]` alone"))
            }
        })?;
    }
    match is_ordered {
        true => Ok(()),
        false => Err(Error::new(
            item.ident.span(),
            "add `#[repr(C)]`, so that the members keep their order on a device",
        )),
    }
}
