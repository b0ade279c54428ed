//! Operations on columns. Each has its public API, its GPU plan and its CPU version side by side.

mod arithmetic;
mod chain;
mod elementwise;
mod matrix;
mod power;
mod rectangle;
pub(crate) mod reverse;

pub use arithmetic::plan as arithmetic_plan;
pub use chain::chain;
pub use power::plan as power_plan;
pub(crate) use rectangle::padded;
