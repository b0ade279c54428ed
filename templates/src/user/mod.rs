//! A user's own WGSL: the checks on it, and the module that runs one of its functions on columns.

mod call;
mod check;
mod constants;
mod diagnosis;
mod entry;
mod fault;
mod flatten;
mod form;
mod guards;
mod library;
mod lifts;
mod limits;
mod misuse;
mod operators;
mod pointers;
mod rules;
mod shader;
mod source;
mod stand_ins;
mod syntax;
mod tables;
mod words;

pub use call::{Argument, Binding, Call, ENTRY, Place, Slice, THREADS, Table, buffer_name};
pub use fault::Fault;
pub use form::{ElementType, NamedField};
pub use limits::with_deep_stack;
pub use shader::shader_module;
pub use source::{Source, WgslError};
pub use stand_ins::check_for_any_fields;
