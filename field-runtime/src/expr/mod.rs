//! Fused expressions: a closure records a graph, which is scheduled and then run on either back end.

mod algebra;
mod fuse;
mod graph;
mod handle;
mod host;
mod mixed;
mod multilinear;
mod outputs;
mod parts;
mod schedule;
mod segments;
mod spot_check;
mod term;
mod values;

pub use algebra::Algebra;
pub use fuse::{Fuse, Row};
pub use handle::{Contains, Expr};
pub use outputs::Outputs;
pub use term::{Term, constant_term};
