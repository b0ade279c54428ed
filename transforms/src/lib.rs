//! Number-theoretic transforms, circle FFTs and Groth16's quotient. Use them through the `gpu-field` crate.
//!
//! This crate uses only what those below it make public, and is the model for an algorithm of your own. Each module
//! uses only those before it: [`kernel`], `description`, [`passes`], `tables`, `circle_twiddles`, `twiddles`,
//! `dispatches`, `crossings`, `joined`, `host`, `reference`, `spot_check`, `joined_check`, `run`, `extension`,
//! `dynamic`, `ntt`, `circle`, `quotient`, [`groth16`], and the adapters.

#[cfg(feature = "arkworks")]
pub mod arkworks;
mod circle;
mod circle_twiddles;
mod crossings;
mod description;
mod dispatches;
mod dynamic;
mod extension;
pub mod groth16;
mod host;
mod joined;
mod joined_check;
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
