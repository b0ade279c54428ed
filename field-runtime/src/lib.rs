//! Host arithmetic, devices and columns for gpu-field.
//!
//! Programs use these through `gpu-field`. A crate that adds an algorithm also needs [`algorithm`].
//!
//! Each module uses only `error` and those before it: `field`, `kernel`, `device`, `data`, `ops`,
//! `inputs`, `expr`, `user`, `rns`, `executor`, `interop`.

#[cfg(target_endian = "big")]
compile_error!("gpu-field copies elements to GPUs as they are, and so needs a little-endian host");

mod data;
mod device;
mod error;
mod executor;
mod expr;
mod field;
mod inputs;
pub mod interop;
mod kernel;
mod ops;
mod rns;
mod user;

pub use data::{Column, Columns, DynColumn, Layout, Matrix, Order, Part, Readable, Scalar, Value};
pub use device::{Device, DeviceBuilder};
pub use error::{Error, Result};
pub use executor::{Executor, RunCounts};
pub use expr::{Algebra, Expr, Fuse, Outputs, Row};
pub use field::{DynField, Element, ExtensionField, Field, FieldElement, PrimeField};
pub use gpu_field_compute::{DeviceInfo, MemoryUse};
pub use inputs::Input;
pub use num_bigint::{BigInt, BigUint};
pub use ops::{LinearDivision, SparseMatrix};
pub use rns::{RnsBasis, RnsColumn};
pub use user::{Call, Results, Shader, Wgsl};

/// What an algorithm is written with: a [`Job`](algorithm::Job) has its GPU's and its CPU's version, and runs the
/// right one on some [`Storage`](algorithm::Storage) with the device's checks. `gpu-field-transforms` is the model.
///
/// These may change in any release before 1.0.
pub mod algorithm {
    pub use crate::data::{
        Block, Chunk, Job, Partition, Raw, Region, Shape, Shaped, Steps, Storage, overwrite,
        per_binding, reversed, typed,
    };
    pub use crate::data::{Sampler, Samples, spots};
    pub use crate::device::{Judge, SelfTest, TEST_WAITING};
    pub use crate::field::plain::{from_stored, words as stored_words, zeros};
    pub use crate::field::{Computable, Description, Integers, Reference, bits_of, power};
    pub use crate::kernel::{FieldKernel, ForField, flavour, work};
    pub use crate::ops::{
        Exercise, FieldTest, IndexBound, MIN_TASK_LEN, Operands, copy_top, invert_together, padded,
        reverse,
    };
}

/// What generated code, tests and benchmarks need. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use bytemuck;
    pub use gpu_field_compute::testing::*;
    pub use gpu_field_compute::{DispatchTime, Safeguards};
    pub use gpu_field_templates::user::ElementType;

    pub use crate::device::hooks::*;
    pub use crate::expr::{Contains, Term, constant_term};
    pub use crate::field::{
        Blueprint, Computable, CubeRoot, Description, Embedded, Irreducibility, Literal,
        Parameters, Plain, Residue, binomial, divide, from_literal,
    };
    #[cfg(any(feature = "ff", feature = "rand", feature = "serde"))]
    pub use crate::interop::reexports::*;
    pub use crate::ops::{Tiling, chain};
    pub use crate::{
        __expression_operators as expression_operators, __extension_field as extension_field,
        __ff_field as ff_field, __prime_field as prime_field,
    };
}
