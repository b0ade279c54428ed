//! A user's own WGSL: the checks on it, and the module that runs one of its functions on columns.

mod call;
mod check;
mod diagnosis;
mod fault;
mod flatten;
mod form;
mod guards;
mod limits;
mod misuse;
mod operators;
mod rules;
mod shader;
mod source;
mod syntax;

pub use call::{Argument, Call, ENTRY, Position, Slice, THREADS, buffer_name};
pub use check::check_for_any_fields;
pub use fault::Fault;
pub use form::{ElementType, NamedField};
pub use limits::with_deep_stack;
pub use shader::shader_module;
pub use source::{Source, WgslError};
