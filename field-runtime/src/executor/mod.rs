//! Where jobs run.

mod jobs;
mod roster;

pub use jobs::{Executor, RunCounts};
