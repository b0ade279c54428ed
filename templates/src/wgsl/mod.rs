//! The one printer: limb code and skeletons become WGSL text here.

mod function;
mod names;
mod shape;
mod skeleton;

pub use function::print;
pub use names::{NameError, Names};
pub use shape::{components, construct, type_name};
pub use skeleton::Skeleton;
