//! Submitting and waiting in a browser, where the event loop runs every callback.
//!
//! A browser says only later whether it accepted a buffer or a shader, and drops a whole submission that uses
//! one that it refused. So a command on an object that has no answer yet is submitted alone. A refusal then
//! spoils what that command wrote, and whatever is computed from it, and nothing else.

use std::cell::OnceCell;
use std::rc::Rc;

use futures_channel::oneshot::{self, Receiver};

use super::Driver;
use super::queue::{Queue, Uses};
use crate::gpu::{Span, Waiting};
use crate::{Error, Result};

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

    pub(super) fn own_handle(&self) -> &wgpu::Device {
        &self.device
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

    /// Runs `create`. A refusal shows in the object's standing, once the browser has answered.
    pub(super) fn create<T>(
        &self,
        refusal: impl FnOnce(wgpu::Error) -> Error + 'static,
        create: impl FnOnce() -> T,
    ) -> Result<(T, Standing)> {
        let (created, answer) = self.in_scopes(create);
        self.check().map(|()| (created, self.expect(answer, refusal, 0)))
    }

    /// Runs `record`, which queues one command.
    pub(super) fn recording(
        &self,
        queue: &mut Queue,
        Uses { pipeline, buffers, writes }: Uses,
        record: impl FnOnce(&mut Queue) -> Result<()>,
    ) -> Result<()> {
        let objects = pipeline.into_iter().flat_map(|pipeline| &pipeline.standings);
        let objects = objects.chain(buffers.iter().map(|buffer| &buffer.standing));
        let mut causes: Vec<Standing> =
            objects.clone().chain(buffers.iter().map(|buffer| &buffer.contents)).cloned().collect();
        causes.iter().try_for_each(Standing::check)?;
        if objects.clone().all(|object| object.0.get().is_some()) {
            record(queue)?;
        } else {
            queue.submit(self)?;
            let total = queue.token.total;
            let (outcome, answer) =
                self.in_scopes(|| record(queue).and_then(|()| queue.submit(self)));
            let refusal = |error: wgpu::Error| Error::Kernel { reason: error.to_string() };
            causes.push(self.expect(answer, refusal, queue.token.total.wrapping_sub(total)));
            outcome?;
        }
        let refusals = &mut *self.refusals.borrow_mut();
        if refusals.unanswered > 0 {
            let written = buffers[..writes].iter().map(|buffer| buffer.contents.clone()).collect();
            refusals.commands.push(Dependence { causes, written });
        }
        Ok(())
    }

    /// Waits for every answer. An error if a refusal has spoiled these, or with none, if one is still unreported.
    pub(super) async fn check_refusals(&self, spans: &[Span<'_>]) -> Result<()> {
        while self.refusals.borrow().unanswered > 0 {
            let (waiter, answered) = oneshot::channel();
            self.refusals.borrow_mut().waiters.push(waiter);
            answered.await.map_err(|_| self.fault.record("the browser dropped a request"))?;
        }
        let mut standings =
            spans.iter().flat_map(|span| [&span.buffer.standing, &span.buffer.contents]);
        let outcome = standings.try_for_each(Standing::check);
        let is_reported = spans.is_empty() || outcome.is_err();
        let unreported = self.refusals.borrow_mut().unreported.take_if(|_| is_reported);
        outcome.and(unreported.map_or(Ok(()), Err))
    }

    /// What the submissions that were dropped would have added to the token.
    pub(super) fn refused_serials(&self) -> u32 {
        self.refusals.borrow().serials
    }

    fn expect(
        &self,
        answer: impl Future<Output = Option<wgpu::Error>> + 'static,
        refusal: impl FnOnce(wgpu::Error) -> Error + 'static,
        serials: u32,
    ) -> Standing {
        let (standing, refusals) = (Standing::default(), self.refusals.clone());
        let answered = standing.clone();
        refusals.borrow_mut().unanswered += 1;
        wasm_bindgen_futures::spawn_local(async move {
            let error = answer.await.map(refusal);
            answered.0.get_or_init(|| error.clone().map_or(Ok(()), Err));
            refusals.borrow_mut().answer(error, serials);
        });
        standing
    }
}

/// Whether an object, or a buffer's contents, met with a refusal. An object's is empty until it has its answer.
#[derive(Clone, Default)]
pub(super) struct Standing(Rc<OnceCell<Result<()>>>);

impl Standing {
    pub fn check(&self) -> Result<()> {
        self.0.get().cloned().unwrap_or(Ok(()))
    }
}

/// What spoils one command's results.
struct Dependence {
    causes: Vec<Standing>,
    written: Vec<Standing>,
}

#[derive(Default)]
pub(super) struct Refusals {
    unanswered: usize,
    /// Those since the oldest question that is unanswered.
    commands: Vec<Dependence>,
    waiters: Vec<oneshot::Sender<()>>,
    unreported: Option<Error>,
    serials: u32,
}

impl Refusals {
    fn answer(&mut self, error: Option<Error>, serials: u32) {
        if let Some(error) = error {
            self.serials = self.serials.wrapping_add(serials);
            self.unreported.get_or_insert(error);
        }
        self.unanswered -= 1;
        if self.unanswered > 0 {
            return;
        }
        for Dependence { causes, written } in self.commands.drain(..) {
            if let Err(error) = causes.iter().try_for_each(Standing::check) {
                written.iter().for_each(|contents| drop(contents.0.set(Err(error.clone()))));
            }
        }
        for waiter in self.waiters.drain(..) {
            // A read may have been abandoned.
            let _ = waiter.send(());
        }
    }
}
