//! Lets an operation use a GPU only in a flavour that has passed the operation's self-test.

use std::sync::{Mutex, OnceLock};

use gpu_field_templates::spec::Flavour;

use super::Device;
use crate::gpu::{Cache, Gpu, Key, Options, Safeguards, Waiting, lock};
use crate::{Error, Result};

const MAX_OUTCOMES: usize = 4096;

/// How a self-test waits for its results.
pub(crate) const TEST_WAITING: Waiting =
    if cfg!(target_family = "wasm") { Waiting::Async } else { Waiting::Blocking };

/// Known answers for some kernels. It is also the key of its outcome.
pub(crate) trait SelfTest: Key {
    const HAS_ANSWERS: bool = true;

    /// Describes the first wrong answer, with its operands. The probe runs no self-tests of its own.
    async fn mismatch(&self, probe: &Device) -> Result<Option<String>>;
}

/// Kernels that only move elements have none.
impl SelfTest for () {
    const HAS_ANSWERS: bool = false;

    async fn mismatch(&self, _: &Device) -> Result<Option<String>> {
        Ok(None)
    }
}

#[cfg(target_family = "wasm")]
type Deferred =
    std::rc::Rc<dyn Fn(&Guard) -> std::pin::Pin<Box<dyn Future<Output = Result<()>> + '_>>>;

pub(super) struct Guard {
    best: Gpu,
    portable: Gpu,
    /// How the wide flavour failed.
    pub demotion: OnceLock<Error>,
    outcomes: Mutex<Cache<Result<()>>>,
    pub options: Options,
    /// Where nothing can block, these run before the next read.
    #[cfg(target_family = "wasm")]
    deferred: Mutex<Vec<Deferred>>,
}

impl Guard {
    pub fn new(best: Gpu, options: Options) -> Self {
        Self {
            portable: best.portable(),
            best,
            demotion: OnceLock::new(),
            outcomes: Mutex::new(Cache::new(MAX_OUTCOMES, 0)),
            options,
            #[cfg(target_family = "wasm")]
            deferred: Mutex::default(),
        }
    }

    /// The view that operations start from.
    pub fn gpu(&self) -> &Gpu {
        if self.demotion.get().is_some() { &self.portable } else { &self.best }
    }

    /// A view that has passed `test`.
    pub fn tested<T: SelfTest>(&self, test: &T) -> Result<&Gpu> {
        let gpu = self.gpu();
        gpu.check_ready()?;
        if !T::HAS_ANSWERS || self.options.safeguards != Safeguards::All {
            return Ok(gpu);
        }
        let known = lock(&self.outcomes).get(test, gpu.limits().flavour);
        match known.unwrap_or_else(|| self.start(gpu, test)) {
            Err(error) if is_verdict(&error) && gpu.limits().flavour == Flavour::Wide => {
                tracing::warn!(%error, "using the portable flavour from now on");
                self.demotion.get_or_init(|| error);
                self.tested(test)
            }
            outcome => outcome.map(|()| gpu),
        }
    }

    async fn run(&self, gpu: &Gpu, test: &impl SelfTest) -> Result<()> {
        let options = Options { safeguards: Safeguards::WithoutSelfTests, ..Options::default() };
        let probe = Device::with_gpu(gpu.probe(), options);
        let mismatch = tracing::Instrument::instrument(
            test.mismatch(&probe),
            tracing::debug_span!("self_test"),
        );
        let outcome = mismatch.await.and_then(|mismatch| {
            mismatch.map_or(Ok(()), |mismatch| {
                Err(Error::SelfTest { adapter: gpu.info().in_full(), mismatch })
            })
        });
        if outcome.as_ref().err().is_none_or(is_verdict) {
            lock(&self.outcomes).insert(test, gpu.limits().flavour, outcome.clone(), 0);
        }
        outcome
    }
}

/// Whether the kernels are at fault, and not the device's memory or its life.
fn is_verdict(error: &Error) -> bool {
    matches!(error, Error::SelfTest { .. } | Error::Kernel { .. })
}

#[cfg(not(target_family = "wasm"))]
impl Guard {
    fn start(&self, gpu: &Gpu, test: &impl SelfTest) -> Result<()> {
        pollster::block_on(self.run(gpu, test))
    }

    pub async fn settle(&self) -> Result<()> {
        Ok(())
    }
}

/// A browser has only the portable flavour, so no operation needs a self-test's outcome to start.
#[cfg(target_family = "wasm")]
impl Guard {
    fn start(&self, gpu: &Gpu, test: &impl SelfTest) -> Result<()> {
        lock(&self.outcomes).insert(test, gpu.limits().flavour, Ok(()), 0);
        let test = test.clone();
        lock(&self.deferred).push(std::rc::Rc::new(move |guard: &Self| {
            let test = test.clone();
            Box::pin(async move { guard.run(guard.gpu(), &test).await })
        }));
        Ok(())
    }

    /// Runs the deferred self-tests. One that fails stays, since any data may depend on its kernels. One whose
    /// shader is refused goes, since that shader has made no data.
    pub async fn settle(&self) -> Result<()> {
        while let Some(test) = { lock(&self.deferred).first().cloned() } {
            let outcome = test(self).await;
            if matches!(outcome, Ok(()) | Err(Error::Kernel { .. })) {
                lock(&self.deferred).retain(|other| !std::rc::Rc::ptr_eq(other, &test));
            }
            outcome?;
        }
        Ok(())
    }
}
