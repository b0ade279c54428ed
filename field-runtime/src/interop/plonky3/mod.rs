//! Plonky3 0.8: its fields as elements, and its DFT on a GPU.
//!
//! BabyBear, KoalaBear, Mersenne31, Goldilocks and their binomial extensions are
//! [`FieldElement`](crate::FieldElement)s. Unreduced values are reduced on upload.

mod dft;
mod fields;

pub use dft::GpuDft;
