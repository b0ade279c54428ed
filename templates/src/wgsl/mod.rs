//! The one printer: limb code and skeletons become WGSL text here.

mod aliases;
mod function;
mod names;
mod shape;
mod skeleton;
mod tokens;

pub use aliases::expand_aliases;
pub use function::print;
pub use names::{NameError, Names};
pub use shape::{components, construct, type_name};
pub use skeleton::Skeleton;
pub(crate) use tokens::{Token, tokens};
