//! A browser says only later whether it accepted a buffer or a shader, and drops a whole submission that uses
//! one that it refused. So a command on an object that has no answer yet is submitted alone. A refusal then
//! spoils what that command wrote, and whatever is computed from it, and nothing else.

use std::cell::{OnceCell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use futures_channel::oneshot;

use crate::driver::{Later, Seam};
use crate::{Error, Result};

/// A driver, with what it has refused.
pub(crate) struct Link {
    seam: Seam,
    refusals: Rc<RefCell<Refusals>>,
}

impl Deref for Link {
    type Target = Seam;

    fn deref(&self) -> &Seam {
        &self.seam
    }
}

/// What one command depends on.
pub(crate) struct Uses {
    /// Whether the browser has answered for each of its pipelines and buffers.
    is_answered: bool,
    dependence: Dependence,
}

impl Uses {
    /// `contents` says of each buffer's whether the command writes them.
    pub fn new<'a>(
        objects: impl Iterator<Item = &'a Standing>,
        contents: impl Iterator<Item = (&'a Standing, bool)>,
    ) -> Self {
        let mut dependence = Dependence { causes: objects.cloned().collect(), written: Vec::new() };
        let is_answered = dependence.causes.iter().all(|object| object.0.get().is_some());
        for (contents, is_written) in contents {
            dependence.causes.push(contents.clone());
            dependence.written.extend(is_written.then(|| contents.clone()));
        }
        Self { is_answered, dependence }
    }
}

impl Link {
    pub fn new(seam: Seam) -> Self {
        Self { seam, refusals: Rc::default() }
    }

    /// Runs `create`. A refusal shows in the object's standing, once the browser has answered.
    pub fn create<T>(
        &self,
        refusal: impl FnOnce(String) -> Error + 'static,
        create: impl FnOnce() -> T,
    ) -> Result<(T, Standing)> {
        let (created, answer) = self.caught(create);
        self.check().map(|()| (created, self.expect(answer, refusal, 0)))
    }

    /// Runs `record`, which queues one command. `submit` submits what the queue holds, and gives its token's total.
    pub fn recording<Q>(
        &self,
        queue: &mut Q,
        Uses { is_answered, mut dependence }: Uses,
        submit: fn(&mut Q) -> Result<u32>,
        record: impl FnOnce(&mut Q) -> Result<()>,
    ) -> Result<()> {
        dependence.causes.iter().try_for_each(Standing::check)?;
        if is_answered {
            record(queue)?;
        } else {
            let before = submit(queue)?;
            let (after, answer) = self.caught(|| record(queue).and_then(|()| submit(queue)));
            dependence.causes.push(self.expect(
                answer,
                |reason| Error::Kernel { reason },
                after?.wrapping_sub(before),
            ));
        }
        let refusals = &mut *self.refusals.borrow_mut();
        refusals.commands.extend((refusals.unanswered > 0).then_some(dependence));
        Ok(())
    }

    /// Waits for every answer. An error if a refusal has spoiled these, or with none, if one is still unreported.
    pub async fn check_refusals(&self, standings: Vec<Standing>) -> Result<()> {
        while self.refusals.borrow().unanswered > 0 {
            let (waiter, answered) = oneshot::channel();
            self.refusals.borrow_mut().waiters.push(waiter);
            answered.await.map_err(|_| self.lose("the browser dropped a request"))?;
        }
        let outcome = standings.iter().try_for_each(Standing::check);
        let is_reported = standings.is_empty() || outcome.is_err();
        let unreported = self.refusals.borrow_mut().unreported.take_if(|_| is_reported);
        outcome.and(unreported.map_or(Ok(()), Err))
    }

    /// What the submissions that were dropped would have added to the token.
    pub fn refused_serials(&self) -> u32 {
        self.refusals.borrow().serials
    }

    fn expect(
        &self,
        answer: Later<'static, Option<String>>,
        refusal: impl FnOnce(String) -> Error + 'static,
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
pub(crate) struct Standing(Rc<OnceCell<Result<()>>>);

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
struct Refusals {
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
