//! Other libraries' types and traits, each behind a feature.

#[cfg(feature = "arkworks")]
pub mod arkworks;
#[cfg(feature = "ff")]
pub mod ff;
#[cfg(any(feature = "arkworks", feature = "plonky3"))]
mod foreign;
#[cfg(feature = "plonky3")]
mod plonky3;
#[cfg(feature = "rand")]
mod rand;
#[cfg(feature = "serde")]
pub mod serde;
#[cfg(feature = "wgpu-interop")]
pub mod wgpu_interop;

/// What the impls in a user's crate name.
pub(crate) mod reexports {
    #[cfg(feature = "rand")]
    pub use ::rand;
    #[cfg(feature = "ff")]
    pub use {super::ff as ff_support, ::ff, ::rand_core, ::subtle};
    #[cfg(feature = "serde")]
    pub use {super::serde as encoding, ::serde};
}

/// Without the feature there is nothing to implement.
#[cfg(not(feature = "rand"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __rand_field {
    ($kind:ident $field:ident) => {};
}

/// Without the feature there is nothing to implement.
#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __serde_field {
    ($kind:ident $field:ident) => {};
}

/// Without the feature, the attribute's option is a mistake.
#[cfg(not(feature = "ff"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __ff_field {
    ($field:ident) => {
        ::core::compile_error!("the option `ff` needs the feature of that name; add `features = [\"ff\"]` to gpu-field in Cargo.toml");
    };
}
