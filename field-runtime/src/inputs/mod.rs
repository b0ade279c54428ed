//! The inputs of an expression or of a user's function, and where each row finds them.

mod input;
mod located;
mod mapping;
mod scratch;

pub use input::Input;
pub(crate) use input::{Cycle, Reading, Rows};
pub(crate) use located::{Located, position_or_push};
pub(crate) use mapping::Mapping;
pub(crate) use scratch::Scratch;
