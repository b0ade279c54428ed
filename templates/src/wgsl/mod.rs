//! The one printer: limb code and skeletons become WGSL text here.

mod function;
mod names;
mod skeleton;

pub use function::{print, type_name};
pub use names::{NameError, Names};
pub use skeleton::Skeleton;
