//! `#[gpu_curve]`. A macro knows its fields only by name, so const evaluation checks the mathematics.

use num_bigint::BigInt;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Error, Result, TypePath, parse_quote};

use crate::Attribute;
use crate::item::Item;
use crate::literal::{Literal, literal, wrong_shape};
use crate::options::{Options, Syntax, Value};

const USAGE: &str = "`base = Fq, scalar = Fr, a = 0, b = 3, generator = [1, 2]`";

pub(crate) struct Curve {
    base: TypePath,
    scalar: TypePath,
    a: Literal,
    b: Literal,
    generator: [Literal; 2],
}

impl Attribute for Curve {
    const SYNTAX: Syntax = Syntax {
        attribute: "gpu_curve",
        names: &["base", "scalar", "a", "b", "generator"],
        flags: &[],
        advice: USAGE,
    };

    fn expand(options: &Options, item: &Item) -> Result<TokenStream> {
        let curve = Self::parse(options)?;
        Ok([curve.declare(options, item), curve.assertion(options)].into_iter().collect())
    }

    fn stand_in(options: &Options, item: &Item) -> TokenStream {
        let (runtime, zero) = (options.runtime(), || Literal::Integer(BigInt::ZERO));
        let field = |name| {
            options
                .get(name)
                .and_then(Value::type_path)
                .unwrap_or_else(|| parse_quote!(#runtime::fields::Mersenne31))
        };
        Self {
            base: field("base"),
            scalar: field("scalar"),
            a: zero(),
            b: zero(),
            generator: [zero(), zero()],
        }
        .declare(options, item)
    }
}

impl Curve {
    fn parse(options: &Options) -> Result<Self> {
        let required = |name: &str| {
            options.get(name).ok_or_else(|| {
                Error::new(Span::call_site(), format!("the curve has no `{name}`; write {USAGE}"))
            })
        };
        let field = |name| {
            required(name).and_then(|value| {
                value
                    .type_path()
                    .ok_or_else(|| value.error("expected a type; write a field's name"))
            })
        };
        let coefficient = |name| Literal::parse(required(name)?, "coefficient");
        let (base, scalar, a, b, generator) = (
            field("base")?,
            field("scalar")?,
            coefficient("a")?,
            coefficient("b")?,
            required("generator")?,
        );
        let Some([x, y]) = generator.items().and_then(|items| <[Value; 2]>::try_from(items).ok())
        else {
            return Err(generator.error("expected both coordinates; write `[x, y]`"));
        };
        Ok(Self {
            base,
            scalar,
            a,
            b,
            generator: [Literal::parse(&x, "coordinate")?, Literal::parse(&y, "coordinate")?],
        })
    }

    fn declaration(&self, options: &Options) -> TokenStream {
        let (Self { base, a, b, generator: [x, y], .. }, runtime) = (self, options.runtime());
        let [a, b, x, y] = [a, b, x, y].map(|element| literal(element, &runtime));
        quote! {
            #runtime::curves::__private::Declaration {
                base: <#base as #runtime::__private::binomial::Declared>::BLUEPRINT,
                a: #a,
                b: #b,
                generator: [#x, #y],
            }
        }
    }

    fn declare(&self, options: &Options, item: &Item) -> TokenStream {
        let (Self { base, scalar, a, b, .. }, runtime, name) =
            (self, options.runtime(), &item.name);
        let (text, declaration) = (name.unraw().to_string(), self.declaration(options));
        let wrapper = item.wrapping(
            quote!([#base; 2]),
            &format!(" A point of y^2 = x^3 + ax + b, with a = `{a}` and b = `{b}`."),
        );
        quote! {
            #wrapper
            #runtime::curves::__private::curve!(#name, #text, #base, #scalar, #declaration);
        }
    }

    /// A constant whose evaluation fails, on the guilty option, at the declaration's first flaw.
    fn assertion(&self, options: &Options) -> TokenStream {
        let (runtime, declaration) = (options.runtime(), self.declaration(options));
        let refusals = [
            (
                quote!(LargeBase),
                "base",
                "the base must be a prime field, or a quadratic extension of one".to_owned(),
            ),
            (quote!(ShapeOfA), "a", wrong_shape("coefficient")),
            (quote!(ShapeOfB), "b", wrong_shape("coefficient")),
            (quote!(ShapeOfGenerator), "generator", wrong_shape("coordinate")),
            (
                quote!(Singular),
                "b",
                "the curve is singular, since 4a^3 + 27b^2 is zero in its base field".to_owned(),
            ),
            (
                quote!(GeneratorOffCurve),
                "generator",
                "the generator is not on the curve; write `[x, y]` with y^2 = x^3 + ax + b"
                    .to_owned(),
            ),
        ];
        let arms = refusals.map(|(variant, option, message)| {
            let panic = options.panic_at(option, &message);
            quote!(::core::option::Option::Some(#runtime::curves::__private::Flaw::#variant) => #panic)
        });
        quote! {
            const _: () = match (#declaration).flaw() {
                #(#arms,)*
                ::core::option::Option::None => {}
            };
        }
    }
}
