//! The driver that wgpu is.

pub(super) mod adapter;
mod bindings;
mod connection;
mod implementation;
mod mapping;
