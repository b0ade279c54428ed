//! Exact integers as their residues modulo many small numbers.

mod arithmetic;
mod basis;
mod column;
mod dispatch;
mod grid;
mod integers;
mod lines;
mod read;
mod reconstruct;
mod residue;
mod residues;
mod self_test;
mod sum;

pub use basis::RnsBasis;
pub use column::RnsColumn;
