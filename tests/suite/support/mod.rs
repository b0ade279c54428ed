//! What many tests need.

mod devices;
mod values;

pub use devices::*;
pub use values::*;
