//! Number-theoretic transforms, circle FFTs and Groth16's quotient. Use them through the `gpu-field` crate.
//!
//! This crate uses only what those below it make public, and is the model for an algorithm of your own. Each module
//! uses only those before it: [`kernel`], `description`, [`passes`], `tables`, `circle_twiddles`, `twiddles`,
//! `dispatches`, `host`, `reference`, `spot_check`, `run`, `dynamic`, `ntt`, `circle`, `quotient`, [`groth16`], and
//! the adapters.

#[cfg(feature = "arkworks")]
pub mod arkworks;
mod circle;
mod circle_twiddles;
mod description;
mod dispatches;
mod dynamic;
pub mod groth16;
mod host;
pub mod kernel;
mod ntt;
pub mod passes;
#[cfg(feature = "plonky3")]
pub mod plonky3;
mod quotient;
mod reference;
mod remainders;
mod run;
mod spot_check;
mod tables;
mod twiddles;

pub use circle::CircleFft;
pub use dynamic::DynNtt;
pub use ntt::Ntt;
