//! Users' own WGSL.

mod calls;
mod faults;
mod refusals;
