//! wgpu's handles, and the first thing that went wrong with them.
//!
//! Outside a browser, submitting and waiting go through wgpu's core, because `wgpu::Device::poll` panics when the
//! device is lost. In a browser the event loop runs every callback.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};
#[cfg(not(target_family = "wasm"))]
use std::time::{Duration, Instant};

use crate::driver::Fence;
use crate::{Error, Result};

#[derive(Clone)]
pub(super) struct Connection {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    #[cfg(not(target_family = "wasm"))]
    core: Option<Arc<wgpu::wgc::device::Device>>,
    loss: Arc<OnceLock<String>>,
}

impl Connection {
    /// It leaves wgpu's handlers alone, so a loss shows only in the calls that it makes fail.
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self {
            #[cfg(not(target_family = "wasm"))]
            core: device.as_core(),
            device,
            queue,
            loss: Arc::default(),
        }
    }

    /// Takes over wgpu's error handler, which would panic. An error that no call expected leaves the queue in an
    /// unknown state, so it counts as a loss.
    pub fn watching(self) -> Self {
        let (on_error, on_loss) = (self.loss.clone(), self.loss.clone());
        self.device
            .on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        self.device.set_device_lost_callback(move |reason, message| {
            drop(on_loss.set(format!("{reason:?}: {message}")))
        });
        self
    }

    pub fn lose(&self, reason: impl Display) -> Error {
        Error::DeviceLost { reason: self.loss.get_or_init(|| reason.to_string()).clone() }
    }

    pub fn check(&self) -> Result<()> {
        match self.loss.get() {
            None if self.is_valid() => Ok(()),
            _ => Err(self.lose("it was destroyed")),
        }
    }
}

#[cfg(not(target_family = "wasm"))]
impl Connection {
    /// A wait polls for so long before it sleeps, since waking up takes longer than short work does.
    const MAX_SPIN: Duration = Duration::from_millis(1);

    /// wgpu tells of a destroyed device only when its queue is empty.
    fn is_valid(&self) -> bool {
        self.core.as_ref().is_none_or(|device| device.is_valid())
    }

    /// A handle for one new buffer. Dropping a buffer scans every other that its handle has made.
    pub fn own_handle(&self) -> wgpu::Device {
        self.device.as_core().map_or_else(|| self.device.clone(), wgpu::Device::from_core)
    }

    /// `wgpu::Device::destroy` panics while another thread has a buffer mapped.
    pub fn destroy(&self) {
        self.device.as_core().inspect(|device| device.destroy());
    }

    pub fn submit(&self, commands: wgpu::CommandBuffer) -> Option<Fence> {
        self.queue.as_core()?.submit(&[commands.as_core()?]).map(|index| Fence(Some(index)))
    }

    /// It also runs the callbacks that are due.
    pub fn wait(&self, Fence(submission_index): Fence) -> Result<()> {
        // A poll of a lost device waits for the buffers that other threads have mapped.
        self.check()?;
        let start = Instant::now();
        loop {
            let timeout = (start.elapsed() < Self::MAX_SPIN).then_some(Duration::ZERO);
            let poll_type = match submission_index {
                None => wgpu::wgt::PollType::Poll,
                Some(_) => wgpu::wgt::PollType::Wait { submission_index, timeout },
            };
            match self.device.as_core().map(|device| device.poll(poll_type)) {
                Some(Err(wgpu::wgc::device::WaitIdleError::Timeout)) if timeout.is_some() => {
                    std::thread::yield_now()
                }
                Some(Err(error)) => return Err(self.lose(error)),
                _ => return self.check(),
            }
        }
    }

    /// No callback runs unless some thread polls. Without a new thread, this one does.
    pub async fn wait_async(&self, fence: Fence) -> Result<()> {
        let ((done, polled), connection) = (futures_channel::oneshot::channel(), self.clone());
        let _ = std::thread::Builder::new().spawn(move || done.send(connection.wait(fence)));
        polled.await.unwrap_or_else(|_| self.wait(fence))
    }
}

#[cfg(target_family = "wasm")]
impl Connection {
    fn is_valid(&self) -> bool {
        true
    }

    pub fn own_handle(&self) -> &wgpu::Device {
        &self.device
    }

    pub fn destroy(&self) {
        self.device.destroy();
    }

    pub fn submit(&self, commands: wgpu::CommandBuffer) -> Option<Fence> {
        self.queue.submit([commands]);
        Some(Fence(None))
    }

    /// Returns at once. It is the browser that holds work back until there is room for it.
    pub fn wait(&self, _: Fence) -> Result<()> {
        self.check()
    }

    pub async fn wait_async(&self, _: Fence) -> Result<()> {
        Ok(())
    }
}
