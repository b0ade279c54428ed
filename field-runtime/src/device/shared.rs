//! The device that a whole process shares.

use super::Device;
use crate::Result;

impl Device {
    /// One device for the whole process, for libraries that cannot pass one around. The first call
    /// opens it as [`Device::new`] does.
    ///
    /// If it is lost, the next call opens another. If that one is lost too, this gives the CPU back end
    /// from then on. Both warn through `tracing`. A browser has no shared device.
    pub fn shared() -> Result<Self> {
        #[cfg(all(target_family = "wasm", feature = "gpu"))]
        return Self::new();
        #[cfg(not(all(target_family = "wasm", feature = "gpu")))]
        current()
    }
}

#[cfg(not(all(target_family = "wasm", feature = "gpu")))]
fn current() -> Result<Device> {
    use std::sync::{Mutex, PoisonError};

    struct Shared {
        device: Option<Device>,
        losses: u32,
    }

    static SHARED: Mutex<Shared> = Mutex::new(Shared { device: None, losses: 0 });

    let Shared { device, losses } = &mut *SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(Err(error)) = device.as_ref().map(Device::check) {
        *losses += 1;
        // The lost adapter may be gone from the list, and then a name in the environment fails.
        let reopened = if *losses == 1 { Device::new().ok() } else { None };
        let successor = device.insert(reopened.unwrap_or_else(Device::cpu));
        tracing::warn!(%error, successor = %successor.info(), "the shared device was lost");
    }
    match device {
        Some(device) => Ok(device.clone()),
        None => Ok(device.insert(Device::new()?).clone()),
    }
}
