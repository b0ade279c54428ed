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
//! [`macro@gpu_field`] declares a prime field, [`macro@gpu_extension`] an extension, and [`fields`] has
//! the common ones. A [`Device`] is a GPU or the CPU back end, and a [`Column`] or a [`Matrix`] holds
//! elements on it. [`Ntt`] and [`CircleFft`] transform them,
//! [`Device::map`] fuses your own arithmetic on them, and [`Device::call`] runs your WGSL.
//! [`compute`] runs whole kernels of yours. A [`DynField`] is a prime that is known only at run time.
//! An [`RnsColumn`] holds exact integers, and an [`Executor`] picks the device for each job.
//!
//! wgpu is behind the default feature `gpu`. Without it there are still the host types, their WGSL
//! and the CPU back end. The feature `curves` adds points and MSM, `hashes` hashes and trees, and `rings` polynomial rings.
//! The features `arkworks`, `plonky3`, `ff`, `rand`, `serde` and `wgpu-interop`
//! each add one integration.

#[cfg(feature = "curves")]
pub mod curves;
pub mod fields;

#[doc(hidden)]
pub use gpu_field_macros::checked_wgsl as __checked_wgsl;
pub use gpu_field_macros::{Element, gpu_extension, gpu_field};
#[doc(hidden)]
pub use gpu_field_runtime::__private;
#[doc(inline)]
pub use gpu_field_runtime::{
    Algebra, Call, Column, Columns, Device, DeviceBuilder, DeviceInfo, DynColumn, DynField,
    Element, Error, Executor, Expr, ExtensionField, Field, FieldElement, Fuse, Input, Layout,
    LinearDivision, Matrix, MemoryUse, Order, Outputs, PrimeField, Readable, Result, Results,
    RnsBasis, RnsColumn, Row, RunCounts, Scalar, SparseMatrix, Value, Wgsl,
};
/// From num-bigint 0.5.
#[doc(no_inline)]
pub use gpu_field_runtime::{BigInt, BigUint};
#[doc(inline)]
pub use gpu_field_transforms::{CircleFft, DynNtt, Ntt, groth16};

#[cfg(feature = "curves")]
pub use gpu_field_macros::gpu_curve;
#[cfg(feature = "ff")]
#[doc(inline)]
pub use gpu_field_runtime::interop::ff::LongRepr;
#[cfg(feature = "plonky3")]
#[doc(inline)]
pub use gpu_field_transforms::plonky3;

/// arkworks 0.6: its fields and points as elements, its transforms, Groth16's quotient, and with `curves` its MSM.
///
/// Any `Fp<MontBackend<_, N>, N>` of up to 1024 bits is a [`FieldElement`], with its own generator and root of unity. So
/// are a `SmallFp` whose modulus is over 2^16, and their quadratic extensions. Unreduced values are reduced on upload.
#[cfg(feature = "arkworks")]
pub mod arkworks {
    #[cfg(feature = "curves")]
    #[doc(inline)]
    pub use gpu_field_curves::arkworks::*;
    #[doc(inline)]
    pub use gpu_field_transforms::arkworks::*;
}

/// Poseidon2, byte hashes, Merkle trees and grinding. The manual's page on hashes has a whole example.
#[cfg(feature = "hashes")]
pub mod hashes {
    #[doc(inline)]
    pub use gpu_field_hashes::{
        Absorbs, Blake2s, Blake3, ExternalBlock, FriAnswers, FriLayer, Indices, Keccak256,
        KeccakSponge, MerkleTree, Node, Opening, Poseidon2, Poseidon2Parameters, RowHasher, Rows,
        Sha256, Sponge, WitnessPlaces,
    };
}

/// Batches of polynomials modulo x^n + 1 and many primes, for lattice and FHE code. The manual has a page on them.
#[cfg(feature = "rings")]
pub mod rings {
    #[doc(inline)]
    pub use gpu_field_rings::{Form, Polynomials, Ring, primes};
}

/// Kernels of your own, with their own bindings, workgroup memory, atomics and grids.
///
/// [`Device::shader`] makes one, [`Column::parts`] gives it a column's buffers, and [`Device::recorder`] queues its
/// dispatches. The manual's page on kernels has a whole example.
pub mod compute {
    #[doc(inline)]
    pub use gpu_field_compute::{
        Buffer, BufferRange, Card, Checks, Dispatch, EntryPoint, Error, Gpu, Grid, Kernel, Key,
        Limits, Member, NewPipelines, Origin, Parameters, Recorder, Result, Waiting, parameters,
    };
    #[doc(inline)]
    pub use gpu_field_runtime::{Part, Shader};
}

/// Sharing a device and buffers with your own wgpu code.
///
/// This module follows wgpu's major version, which is 31 now: a release that moves to the next one may
/// break code that uses it. Use wgpu through the re-export here, so that the versions agree.
#[cfg(feature = "wgpu-interop")]
pub mod wgpu_interop {
    #[doc(no_inline)]
    pub use gpu_field_runtime::interop::wgpu_interop::wgpu;
    #[doc(inline)]
    pub use gpu_field_runtime::interop::wgpu_interop::{
        copy_from_buffer, copy_from_buffer_async, copy_to_buffer, copy_to_buffer_async, device,
        from_wgpu, queue,
    };
}

/// A [`Wgsl`] whose text naga checks at compile time, against stand-ins for the fields.
///
/// Each `Name = Type` makes a field known to the text. The text comes last: inline, or as
/// `file = "path"`, from the folder of the package's `Cargo.toml`. Several texts are joined.
///
/// ```
/// use gpu_field::fields::Goldilocks;
///
/// let code = gpu_field::wgsl!(Fp = Goldilocks, "
///     fn cube(x: Fp) -> Fp {
///         return fp_mul(fp_square(x), x);
///     }
/// ");
/// ```
#[macro_export]
macro_rules! wgsl {
    ($($tokens:tt)*) => {
        $crate::__checked_wgsl!($crate $($tokens)*)
    };
}

/// Every common name but [`Result`], [`Error`] and the ready-made [`fields`].
pub mod prelude {
    #[cfg(feature = "curves")]
    pub use crate::curves::{Curve as _, Points as _};
    #[cfg(feature = "hashes")]
    #[doc(no_inline)]
    pub use crate::hashes::RowHasher;
    #[doc(no_inline)]
    pub use crate::{
        Algebra, BigInt, BigUint, CircleFft, Column, Device, DynColumn, DynField, DynNtt, Element,
        Executor, Expr, ExtensionField, Field, FieldElement, Layout, Matrix, Ntt, Order,
        PrimeField, RnsBasis, RnsColumn, Value, Wgsl, gpu_extension, gpu_field, groth16, wgsl,
    };
    #[cfg(feature = "curves")]
    #[doc(no_inline)]
    pub use crate::{
        curves::{Curve, Msm},
        gpu_curve,
    };
    // The methods stay in scope where another library's trait shadows one of the names.
    pub use crate::{ExtensionField as _, Field as _, PrimeField as _};
}
