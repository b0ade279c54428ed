//! The generator, without a GPU.

mod builder;
mod interpreted;
mod moduli;
mod snapshots;
