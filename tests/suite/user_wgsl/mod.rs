//! Users' own WGSL.

mod calls;
mod faults;
mod limits;
mod refusals;
