//! Host arithmetic, devices and columns for gpu-field.
//!
//! This crate is a part of gpu-field and makes no promise of a stable API: use `gpu-field`.
//!
//! Each module uses only `error` and those before it: `field`, `gpu`, `device`, `data`, `ops`.

#[cfg(target_endian = "big")]
compile_error!("gpu-field copies elements to GPUs as they are, and so needs a little-endian host");

mod data;
mod device;
mod error;
mod field;
mod gpu;
mod ops;

pub use data::Column;
pub use device::{Device, DeviceBuilder};
pub use error::{Error, Result};
pub use field::{Element, Field, FieldElement, PrimeField};
pub use gpu::DeviceInfo;
pub use num_bigint::{BigInt, BigUint};

/// What generated code, tests and benchmarks need. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use bytemuck;

    pub use crate::__prime_field as prime_field;
    pub use crate::data::Storage;
    pub use crate::field::{Computable, Description, Embedded, Parameters, Plain, Residue, divide};
    pub use crate::ops::{chain, untyped};
}
