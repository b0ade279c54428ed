//! Operations on columns. Each has its public API, its GPU plan and its CPU version side by side.

mod arithmetic;
mod chain;
mod elementwise;
mod power;

pub use chain::chain;

/// The GPU's plans, for a field that has no Rust type. The storage must hold that field's elements.
pub mod untyped {
    pub use super::arithmetic::plan as arithmetic;
    pub use super::power::plan as power;
}
