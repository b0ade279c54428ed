//! The rows of the benchmark, one module for each kind.

mod bandwidth;
mod builds;
mod chains;
mod circle;
mod executor;
mod first_use;
mod fused;
mod groth16;
mod helpers;
mod host;
mod msm;
mod provers;
mod rings;
mod rns;
mod safeguards;
mod scaling;
mod stark;
mod steps;
mod transforms;
mod trees;

use gpu_field::__private::{DispatchTime, profile};
use gpu_field::{Device, DeviceBuilder};

use crate::report::Report;
use crate::{Result, timing};

/// One adapter, opened in its best flavour and in the portable one.
pub struct Bench {
    pub builder: DeviceBuilder,
    pub device: Device,
    pub portable: Device,
    /// Whether to print the GPU's own time for each dispatch of an operation.
    pub shows_passes: bool,
}

impl Bench {
    /// [`timing::seconds`], and then the passes of one more run if they are wanted.
    fn seconds<T>(
        &self,
        device: &Device,
        mut run: impl FnMut() -> gpu_field::Result<T>,
    ) -> Result<f64> {
        let seconds = timing::seconds(device, &mut run)?;
        self.show_passes(device, run).map(|()| seconds)
    }

    fn show_passes<T>(
        &self,
        device: &Device,
        mut run: impl FnMut() -> gpu_field::Result<T>,
    ) -> Result<()> {
        if self.shows_passes {
            let dispatches = profile(device, || run().map(drop))?;
            if dispatches.is_empty() {
                println!("| (this adapter has no timestamps) | | | |");
            }
            dispatches.iter().for_each(|DispatchTime { label, seconds }| {
                println!("| - {label} | {:.4} ms | | |", seconds * 1e3)
            });
        }
        Ok(())
    }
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
    [
        chains::rows(),
        bandwidth::rows(),
        host::rows(),
        transforms::rows(),
        circle::rows(),
        fused::rows(),
        helpers::rows(),
        steps::rows(),
        msm::rows(),
        trees::rows(),
        rings::rows(),
        rns::rows(),
        executor::rows(),
        provers::rows(),
        groth16::rows(),
        stark::rows(),
        safeguards::rows(),
        scaling::rows(),
        first_use::rows(),
        builds::rows(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
