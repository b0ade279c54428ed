//! Prime fields on any GPU: annotate a modulus, and get a Rust type and fast WGSL kernels.
//!
//! ```
//! use gpu_field::prelude::*;
//!
//! #[gpu_field(modulus = "2^251 + 17*2^192 + 1")]
//! pub struct Felt;
//!
//! # fn main() -> gpu_field::Result<()> {
//! let device = Device::new()?;
//! let xs: Vec<Felt> = (1..=1000).map(Felt::from).collect();
//! let column = device.upload(&xs)?;
//! let ones = column.mul(&column.inverse()?)?.to_vec()?;
//! assert!(ones.iter().all(|&x| x == Felt::ONE));
//! # Ok(())
//! # }
//! ```
//!
//! [`macro@gpu_field`] declares a field, and [`fields`] has the common ones. A [`Device`] is a GPU or
//! the CPU back end, and a [`Column`] or a [`Matrix`] holds elements on it. [`Ntt`] transforms them.
//!
//! wgpu is behind the default feature `gpu`. Without it there are still the host types, their WGSL
//! and the CPU back end.

pub mod fields;

pub use gpu_field_macros::gpu_field;
#[doc(hidden)]
pub use gpu_field_runtime::__private;
#[doc(inline)]
pub use gpu_field_runtime::{
    BigInt, BigUint, Column, Columns, Device, DeviceBuilder, DeviceInfo, Element, Error, Field,
    FieldElement, Layout, Matrix, Ntt, Order, PrimeField, Result, groth16,
};

/// Every common name but [`Result`], [`Error`] and the ready-made [`fields`].
pub mod prelude {
    pub use crate::{
        BigInt, BigUint, Column, Device, Element, Field, FieldElement, Layout, Matrix, Ntt, Order,
        PrimeField, gpu_field, groth16,
    };
    // The methods stay in scope where another library's trait shadows one of the names.
    pub use crate::{Field as _, PrimeField as _};
}

/// Runs the examples in the manual as tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/fields.md")]
    struct Fields;
    #[doc = include_str!("../docs/devices.md")]
    struct Devices;
    #[doc = include_str!("../docs/transforms.md")]
    struct Transforms;
}
