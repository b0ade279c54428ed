//! Uniform elements, through `rng.random()`.

/// Implements `Distribution<$field>` for `StandardUniform`.
#[doc(hidden)]
#[macro_export]
macro_rules! __rand_field {
    ($kind:ident $field:ident) => {
        impl $crate::__private::rand::distr::Distribution<$field>
            for $crate::__private::rand::distr::StandardUniform
        {
            fn sample<__R: $crate::__private::rand::Rng + ?::core::marker::Sized>(
                &self,
                __rng: &mut __R,
            ) -> $field {
                $field($crate::__rand_field!($kind, __rng))
            }
        }
    };
    (prime, $rng:ident) => {{
        let ::core::result::Result::Ok(__residue) = $crate::__private::Residue::sample(|__bytes| {
            $crate::__private::rand::TryRng::try_fill_bytes($rng, __bytes)
        });
        __residue
    }};
    (extension, $rng:ident) => {
        ::core::array::from_fn(|_| $crate::__private::rand::RngExt::random($rng))
    };
}
