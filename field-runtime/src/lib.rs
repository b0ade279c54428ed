//! Host arithmetic, devices and columns for gpu-field.
//!
//! This crate is a part of gpu-field and makes no promise of a stable API: use `gpu-field`.
//!
//! Each module uses only `error` and those before it: `field`, `gpu`, `device`, `data`, `ops`,
//! `expr`, `user`, `transform`, `untyped`, `rns`, `executor`, `interop`.

#[cfg(target_endian = "big")]
compile_error!("gpu-field copies elements to GPUs as they are, and so needs a little-endian host");

mod data;
mod device;
mod error;
mod executor;
mod expr;
mod field;
mod gpu;
pub mod interop;
mod ops;
mod rns;
mod transform;
mod untyped;
mod user;

pub use data::{Column, Columns, Layout, Matrix, Order, Scalar, Value};
pub use device::{Device, DeviceBuilder};
pub use error::{Error, Result};
pub use executor::{Executor, RunCounts};
pub use expr::{Expr, Fuse, Input, Outputs, Row};
pub use field::{Element, ExtensionField, Field, FieldElement, PrimeField};
pub use gpu::{DeviceInfo, MemoryUse};
pub use num_bigint::{BigInt, BigUint};
pub use ops::LinearDivision;
pub use rns::{RnsBasis, RnsColumn};
pub use transform::{CircleFft, Ntt, groth16};
pub use user::{Call, Results, Wgsl};

/// What generated code, tests and benchmarks need. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use bytemuck;
    pub use gpu_field_templates::user::ElementType;

    pub use crate::data::{Shape, Storage};
    pub use crate::device::hooks::*;
    pub use crate::field::{
        Blueprint, Computable, CubeRoot, Description, Embedded, Literal, Parameters, Plain,
        Residue, Verdict, binomial, divide,
    };
    #[cfg(feature = "wgpu-interop")]
    pub use crate::gpu::instance_descriptors;
    pub use crate::gpu::{DispatchTime, Injection, Reach, Safeguards};
    #[cfg(any(feature = "ff", feature = "rand", feature = "serde"))]
    pub use crate::interop::reexports::*;
    pub use crate::ops::chain;
    pub use crate::transform::{Coset, Direction, Domain, Transform};
    pub use crate::untyped::UntypedColumn;
    pub use crate::{
        __extension_field as extension_field, __ff_field as ff_field, __prime_field as prime_field,
    };
}
