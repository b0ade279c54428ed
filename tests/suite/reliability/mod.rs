//! A fault is an error, never data.

mod adapters;
mod injected;
mod memory;
mod model;
mod self_tests;
mod spot_checks;
mod threads;
mod workload;
