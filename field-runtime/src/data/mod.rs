//! Data on a device: untyped storage, the handles on it, and the jobs that write it.

mod column;
mod copy;
mod dynamic;
mod job;
mod matrix;
mod movement;
mod order;
mod overwrite;
mod parts;
mod read;
mod sampler;
mod shape;
mod storage;
mod value;

pub use column::{Column, typed};
pub use dynamic::DynColumn;
pub use job::Job;
pub use matrix::{Columns, Matrix, Raw, Shaped};
pub(crate) use movement::{record_entry, record_movement, record_workgroups};
pub use order::{Order, reversed};
pub use overwrite::overwrite;
pub use parts::Part;
pub use read::Readable;
pub use sampler::{Sampler, Samples, spots};
pub use shape::{Block, Layout, Partition, Region, Shape, Steps};
pub use storage::{Chunk, Storage, per_binding};
pub(crate) use value::{Operand, record_literal, write_constant};
pub use value::{Scalar, Value};
