//! Number-theoretic transforms, and what is built on them.

mod description;
pub mod groth16;
mod host;
mod ntt;
mod passes;
mod plan;
mod tables;

pub use description::{Direction, Transform};
pub use ntt::Ntt;
pub use plan::plan;
