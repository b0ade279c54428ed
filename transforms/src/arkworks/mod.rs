//! arkworks' transforms, and Groth16's quotient.

mod reduction;
mod transforms;

pub use reduction::{ExecutorSource, GpuReduction, SharedExecutor};
pub use transforms::{fft_in_place, ifft_in_place, ntt, quotient};
