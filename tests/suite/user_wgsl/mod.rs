//! Users' own WGSL.

mod calls;
mod faults;
mod inputs;
mod library;
mod limits;
mod refusals;
