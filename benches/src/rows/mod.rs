//! The rows of the benchmark, one module for each kind.

mod bandwidth;
mod chains;
mod expansion;
mod host;

use gpu_field::Device;

use crate::Result;
use crate::report::Report;

/// One adapter, opened in its best flavour and in the portable one.
pub struct Bench {
    pub device: Device,
    pub portable: Device,
}

type Measure = dyn Fn(&Bench) -> Result<Report>;

pub struct Row {
    /// In lower case, for filters.
    pub name: String,
    pub measure: Box<Measure>,
}

impl Row {
    fn new(name: impl Into<String>, measure: impl Fn(&Bench) -> Result<Report> + 'static) -> Self {
        Self { name: name.into(), measure: Box::new(measure) }
    }
}

pub fn all() -> Vec<Row> {
    [chains::rows(), bandwidth::rows(), host::rows(), expansion::rows()]
        .into_iter()
        .flatten()
        .collect()
}
