//! Submitting and waiting in a browser, where the event loop runs every callback.

use futures_channel::oneshot::Receiver;

use super::Driver;
use crate::Result;
use crate::gpu::Waiting;

/// Whether a thread may wait for the GPU.
pub(super) const CAN_BLOCK: bool = false;

/// A place in the queue, which a browser does not reveal.
#[derive(Clone, Copy, Default)]
pub(super) struct Submission(());

impl Driver {
    /// An error if the browser has told of a fault.
    pub(super) fn check(&self) -> Result<()> {
        self.fault.check()
    }

    pub(super) fn destroy(&self) {
        self.device.destroy();
    }

    pub(super) fn submit(&self, commands: wgpu::CommandBuffer) -> Result<Submission> {
        self.queue.submit([commands]);
        self.check().map(Submission)
    }

    /// Returns at once. It is the browser that holds work back until there is room for it.
    pub(super) fn wait(&self, _: Submission) -> Result<()> {
        self.check()
    }

    /// What a callback sends once the submission is done.
    pub(super) async fn receive<T>(
        &self,
        _: Submission,
        receiver: Receiver<T>,
        _: Waiting,
    ) -> Result<T> {
        receiver.await.map_err(|_| self.fault.record("the browser dropped a request"))
    }

    /// Runs `create`. A browser reports its errors later, so they reach the fault state and the next read.
    pub(super) fn catching<T>(&self, create: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
        Ok(create())
    }
}
