//! What `verify(true)` adds to an operation.

use std::sync::Arc;

use crate::gpu::{Gpu, Watch};
use crate::{Error, Result};

/// One run of an operation, whose result is checked if it took a pipeline that is not verified yet.
pub(crate) struct Trial {
    /// The view to run it on.
    pub gpu: Gpu,
    watch: Arc<Watch>,
}

impl Trial {
    pub fn new(gpu: &Gpu, watch: Watch) -> Self {
        let watch = Arc::new(watch);
        Self { gpu: gpu.watched(Some(&watch)), watch }
    }

    pub fn is_needed(&self) -> bool {
        self.watch.met_unverified()
    }

    /// `mismatch` says where the result differs from the CPU back end's.
    pub fn conclude(self, mismatch: Option<String>) -> Result<()> {
        let Some(mismatch) = mismatch else {
            self.watch.approve();
            return Ok(());
        };
        self.gpu.forget_tables();
        Err(Error::Verification { adapter: self.gpu.info().in_full(), mismatch })
    }
}
