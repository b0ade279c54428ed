//! The generator, without a GPU.

mod builder;
mod families;
mod interpreted;
mod limits;
mod moduli;
mod snapshots;
mod translations;
