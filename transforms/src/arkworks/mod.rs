//! arkworks 0.6: its prime fields as elements, its domains' transforms, and Groth16's quotient.
//!
//! Any `Fp<MontBackend<_, N>, N>` of up to 1024 bits is a [`FieldElement`](gpu_field_runtime::FieldElement), with its
//! own generator and root of unity. So is a `SmallFp` whose modulus is over 2^16. Unreduced values are reduced
//! on upload.

mod reduction;
mod transforms;

pub use reduction::{ExecutorSource, GpuReduction, SharedExecutor};
pub use transforms::{fft_in_place, ifft_in_place, ntt, quotient};
