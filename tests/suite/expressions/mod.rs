//! Fused expressions.

mod random;
mod recording;
mod rows;
