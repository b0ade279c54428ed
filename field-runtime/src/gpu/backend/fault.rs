//! A device's fault state. The first fault stays, and makes every later call an error.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};

use crate::{Error, Result};

#[derive(Clone, Default)]
pub(super) struct Fault(Arc<OnceLock<String>>);

impl Fault {
    /// Takes over wgpu's error handler, which would panic. An error that no call expected leaves
    /// the queue in an unknown state, so it counts as a loss.
    pub fn watching(device: &wgpu::Device) -> Self {
        let fault = Self::default();
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.record(error))));
        device.set_device_lost_callback(move |reason, message| {
            drop(on_loss.record(format_args!("{reason:?}: {message}")))
        });
        fault
    }

    /// Returns the error of the first fault, which is the cause of any later one.
    pub fn record(&self, reason: impl Display) -> Error {
        Error::DeviceLost { reason: self.0.get_or_init(|| reason.to_string()).clone() }
    }

    pub fn check(&self) -> Result<()> {
        self.0.get().map_or(Ok(()), |reason| Err(self.record(reason)))
    }
}
