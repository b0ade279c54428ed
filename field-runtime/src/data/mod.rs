//! Data on a device: untyped storage, and the typed handles on it.

mod column;
mod copy;
mod job;
mod matrix;
mod order;
mod shape;
mod storage;
mod value;

pub use column::Column;
pub(crate) use copy::movement_step;
pub(crate) use job::Job;
pub use matrix::{Columns, Matrix};
pub use order::Order;
pub(crate) use order::reversed;
pub(crate) use shape::{Block, Division, Region};
pub use shape::{Layout, Shape};
pub use storage::Storage;
pub(crate) use storage::{Chunk, per_binding};
pub(crate) use value::Operand;
pub use value::{Scalar, Value};
