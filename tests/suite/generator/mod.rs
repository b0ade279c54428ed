//! The generator, without a GPU.

mod builder;
mod families;
mod interpreted;
mod moduli;
mod snapshots;
mod translations;
