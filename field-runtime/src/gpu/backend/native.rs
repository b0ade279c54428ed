//! Submitting and waiting outside a browser.
//!
//! Both go through wgpu's core, because `wgpu::Device::poll` panics when the device is lost.

use futures_channel::oneshot::Receiver;

use super::Driver;
use super::queue::{Queue, Uses};
use crate::gpu::{Span, Waiting};
use crate::{Error, Result};

/// Whether a thread may wait for the GPU.
pub(super) const CAN_BLOCK: bool = true;

/// A place in the queue. The default is its start.
#[derive(Clone, Copy, Default)]
pub(super) struct Submission(Option<u64>);

impl Driver {
    /// An error if the device is lost. wgpu tells of a destroyed one only when its queue is empty.
    pub(super) fn check(&self) -> Result<()> {
        self.fault.check()?;
        match self.device.as_core() {
            Some(device) if !device.is_valid() => Err(self.fault.record("it was destroyed")),
            _ => Ok(()),
        }
    }

    /// A handle for one new buffer. Dropping a buffer scans every other that its handle has made.
    pub(super) fn own_handle(&self) -> wgpu::Device {
        self.device.as_core().map_or_else(|| self.device.clone(), wgpu::Device::from_core)
    }

    /// `wgpu::Device::destroy` panics while another thread has a buffer mapped.
    pub(super) fn destroy(&self) {
        self.device.as_core().inspect(|device| device.destroy());
    }

    pub(super) fn submit(&self, commands: wgpu::CommandBuffer) -> Result<Submission> {
        let index = self
            .queue
            .as_core()
            .zip(commands.as_core())
            .and_then(|(queue, commands)| queue.submit(&[commands]));
        self.check()?;
        index
            .map(|index| Submission(Some(index)))
            .ok_or_else(|| self.fault.record("a submission was refused"))
    }

    /// Blocks until the submission is done, and runs the callbacks that are due.
    pub(super) fn wait(&self, submission: Submission) -> Result<()> {
        // A poll of a lost device waits for the buffers that other threads have mapped.
        self.check()?;
        let poll_type = match submission.0 {
            None => wgpu::wgt::PollType::Poll,
            submission_index => wgpu::wgt::PollType::Wait { submission_index, timeout: None },
        };
        if let Some(Err(error)) = self.device.as_core().map(|device| device.poll(poll_type)) {
            return Err(self.fault.record(error));
        }
        self.check()
    }

    /// What a callback sends once the submission is done.
    pub(super) async fn receive<T>(
        &self,
        submission: Submission,
        receiver: Receiver<T>,
        waiting: Waiting,
    ) -> Result<T> {
        if waiting == Waiting::Async {
            let (done, polled) = futures_channel::oneshot::channel();
            let driver = self.clone();
            // No callback runs unless some thread polls. Without a new thread, this one does.
            let _ = std::thread::Builder::new().spawn(move || done.send(driver.wait(submission)));
            polled.await.unwrap_or_else(|_| self.wait(submission))?;
        } else {
            self.wait(submission)?;
        }
        receiver.await.map_err(|_| self.fault.record("the driver dropped a request"))
    }

    /// Runs `create`, and keeps the errors that it causes away from the fault state.
    pub(super) fn create<T>(
        &self,
        refusal: impl FnOnce(wgpu::Error) -> Error,
        create: impl FnOnce() -> T,
    ) -> Result<(T, Standing)> {
        let (created, answer) = self.in_scopes(create);
        let error = pollster::block_on(answer);
        // A lost device reports no errors, and creates nothing.
        self.check()?;
        error.map_or(Ok((created, Standing)), |error| Err(refusal(error)))
    }

    /// Runs `record`. Whatever it uses was accepted when it was created.
    pub(super) fn recording(
        &self,
        queue: &mut Queue,
        _: Uses,
        record: impl FnOnce(&mut Queue) -> Result<()>,
    ) -> Result<()> {
        record(queue)
    }

    pub(super) async fn check_refusals(&self, _: &[Span<'_>]) -> Result<()> {
        Ok(())
    }

    pub(super) fn refused_serials(&self) -> u32 {
        0
    }
}

/// Whether an object was refused. Here a refusal comes at once, so none that exists was.
#[derive(Clone, Default)]
pub(super) struct Standing;

impl Standing {
    pub fn check(&self) -> Result<()> {
        Ok(())
    }
}
