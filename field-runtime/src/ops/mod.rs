//! Operations on columns. Each has its API, its dispatches, its CPU version and its check side by side.

mod arithmetic;
mod chain;
mod contraction;
mod coordinates;
mod elementwise;
mod exercise;
mod fold;
mod gather;
mod inverse;
mod matrix;
mod power;
mod powers;
mod rectangle;
pub mod reverse;
mod scale;
mod scan;
mod select;
mod tasks;
mod tiling;

pub use chain::chain;
pub use elementwise::FieldTest;
pub use exercise::{Exercise, Operands};
pub use inverse::invert_together;
pub(crate) use powers::powers;
pub use rectangle::padded;
pub use scan::LinearDivision;
pub use tasks::MIN_TASK_LEN;
pub use tiling::Tiling;
