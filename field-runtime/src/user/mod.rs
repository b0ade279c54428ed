//! Users' own WGSL, run on each row of some columns.

mod call;
mod code;
mod plan;
mod results;

pub use call::Call;
pub use code::Wgsl;
pub use results::Results;
