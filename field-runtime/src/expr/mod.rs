//! Fused expressions: a closure records a graph, which is scheduled and then run on either back end.

mod fuse;
mod graph;
mod handle;
mod host;
mod input;
mod mapping;
mod mixed;
mod outputs;
mod parts;
mod schedule;
mod segments;
mod spot_check;

pub use fuse::{Fuse, Row};
pub use handle::Expr;
pub use input::Input;
pub use outputs::Outputs;
