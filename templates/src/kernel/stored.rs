//! The types in which kernels load and store words.

use crate::limb::{Shape, Slot};
use crate::wgsl;

/// `len` stored words, grouped so that a thread moves them in the fewest accesses.
pub fn stored_shape(len: usize) -> Shape {
    match len {
        1 => Shape::Word,
        _ if len.is_multiple_of(4) => Shape::Vectors(4),
        _ if len.is_multiple_of(2) => Shape::Vectors(2),
        _ => Shape::Array,
    }
}

/// A parameter of that shape.
pub fn stored_slot(name: &'static str, len: usize) -> Slot {
    Slot::words(name, stored_shape(len), len)
}

/// The WGSL type of that shape.
pub fn stored_type(len: usize) -> String {
    wgsl::type_name(&stored_shape(len), len)
}

/// A parameter of one word.
pub fn word_slot(name: &'static str) -> Slot {
    stored_slot(name, 1)
}
