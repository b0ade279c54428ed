//! Straight-line integer code in which every value carries its range.
//!
//! A [`Builder`] writes it and refuses whatever could overflow. [`interpret`] runs it on the host
//! and checks every range on the way.

mod builder;
mod code;
mod double;
mod interpreter;
mod operators;
mod outline;

pub use builder::{Builder, Error, MAX_ITERATIONS};
pub use code::{
    Binary, Function, FunctionId, Import, Module, Node, NodeId, Op, Range, Shape, Signature, Slot,
    Unary, Width, Word,
};
pub use interpreter::{Violation, interpret};
