//! A user's own WGSL: the checks on it, and the module that runs one of its functions on columns.

mod call;
mod check;
mod form;
mod rules;
mod source;

pub use call::{Argument, Call, ENTRY, Fault, Position, Slice, THREADS};
pub use check::check_for_any_fields;
pub use form::{ElementType, NamedField};
pub use source::{Source, WgslError};

/// The module of `merge.wgsl`.
pub const MERGE: &str = include_str!("../../wgsl/merge.wgsl");
