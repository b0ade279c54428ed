//! A fault is an error, never data.

mod adapters;
mod injected;
mod memory;
mod model;
mod self_tests;
mod threads;
mod workload;
