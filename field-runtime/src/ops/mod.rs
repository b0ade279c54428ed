//! Operations on columns. Each has its public API, its GPU plan and its CPU version side by side.

mod arithmetic;
mod chain;
mod contraction;
mod coordinates;
mod elementwise;
mod fold;
mod gather;
mod helper;
mod inverse;
mod matrix;
mod power;
mod powers;
mod rectangle;
pub(crate) mod reverse;
mod scan;
mod select;
mod self_test;
mod tasks;

pub(crate) use arithmetic::untyped as untyped_arithmetic;
pub use chain::chain;
pub(crate) use inverse::invert_together;

pub(crate) use powers::powers;
pub(crate) use rectangle::padded;
pub use scan::LinearDivision;
pub(crate) use self_test::{Answers, FieldTest};
pub(crate) use tasks::MIN_TASK_LEN;
