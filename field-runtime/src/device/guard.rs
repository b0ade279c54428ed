//! Lets an operation use a GPU only in a flavour that has passed the operation's self-test.

use std::sync::{Mutex, OnceLock};

use gpu_field_compute::{Cache, Gpu, Key, Options, Recorder, Safeguards, Waiting, lock};

use super::Device;
use super::spot_checks::SpotChecks;
use crate::{Error, Result};

const MAX_OUTCOMES: usize = 4096;

/// How a self-test waits for its results.
pub const TEST_WAITING: Waiting =
    if cfg!(target_family = "wasm") { Waiting::Async } else { Waiting::Blocking };

/// Known answers for some kernels. It is also the key of its outcome.
pub trait SelfTest: Key {
    /// Whether there is anything to run.
    const HAS_ANSWERS: bool = true;

    /// Asks for kernels that it will use, so that they compile beside the first job's. Nothing that it records runs.
    fn rehearse(&self, _probe: &Device, _recorder: &mut Recorder) -> Result<()> {
        Ok(())
    }

    /// Describes the first wrong answer, with its operands. The probe runs no self-tests of its own.
    fn mismatch(&self, probe: &Device) -> impl Future<Output = Result<Option<String>>>;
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

/// Records a job, for [`Recorder::rehearse`].
pub(crate) type Rehearsal<'a> = &'a dyn Fn(&mut Recorder) -> Result<()>;

/// What a builder collects.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub options: Options,
    pub verify: bool,
}

pub(crate) struct Guard {
    best: Gpu,
    portable: Gpu,
    /// How the wide flavour failed.
    pub demotion: OnceLock<Error>,
    /// In the portable flavour, and in the wide one.
    outcomes: [Mutex<Cache<Result<()>>>; 2],
    pub spot_checks: SpotChecks,
    pub settings: Settings,
    /// Where nothing can block, these run before the next read.
    #[cfg(target_family = "wasm")]
    deferred: Mutex<Vec<Deferred>>,
}

impl Guard {
    pub fn new(best: Gpu, settings: Settings) -> Self {
        Self {
            portable: best.portable(),
            best,
            demotion: OnceLock::new(),
            outcomes: [(); 2].map(|()| Mutex::new(Cache::new(MAX_OUTCOMES, 0))),
            spot_checks: SpotChecks::default(),
            settings,
            #[cfg(target_family = "wasm")]
            deferred: Mutex::default(),
        }
    }

    /// The view that operations start from.
    pub fn gpu(&self) -> &Gpu {
        if self.demotion.get().is_some() { &self.portable } else { &self.best }
    }

    /// An error if the device is lost, or has given a wrong result.
    pub fn check(&self) -> Result<()> {
        self.spot_checks.check()?;
        Ok(self.best.check()?)
    }

    fn outcomes(&self, gpu: &Gpu) -> &Mutex<Cache<Result<()>>> {
        &self.outcomes[usize::from(gpu.limits().has_u64)]
    }

    /// A view that has passed `test`. Before its first run, its kernels are compiled together with those of `job`.
    pub fn tested<T: SelfTest>(&self, test: &T, job: Rehearsal) -> Result<&Gpu> {
        let gpu = self.gpu();
        self.check()?;
        if !T::HAS_ANSWERS || self.settings.options.safeguards == Safeguards::None {
            return Ok(gpu);
        }
        let known = lock(self.outcomes(gpu)).get(test);
        match known.unwrap_or_else(|| self.first_use(gpu, test, job)) {
            Err(error) if blames_kernels(&error) && gpu.limits().has_u64 => {
                tracing::warn!(%error, "using the portable flavour from now on");
                self.demotion.get_or_init(|| error);
                self.tested(test, job)
            }
            outcome => outcome.map(|()| gpu),
        }
    }

    fn first_use(&self, gpu: &Gpu, test: &impl SelfTest, job: Rehearsal) -> Result<()> {
        let is_run = self.settings.options.safeguards != Safeguards::WithoutSelfTests;
        // A browser compiles in the background by itself.
        if cfg!(not(target_family = "wasm")) {
            // Whatever fails here fails again in the test or the job, and is reported there.
            let _ = Recorder::rehearse(gpu, |recorder| {
                job(recorder)?;
                if is_run { test.rehearse(&probe(gpu), recorder) } else { Ok(()) }
            });
        }
        if is_run {
            return self.start(gpu, test);
        }
        lock(self.outcomes(gpu)).insert(test, Ok(()), 0);
        Ok(())
    }

    async fn run(&self, gpu: &Gpu, test: &impl SelfTest) -> Result<()> {
        let probe = probe(gpu);
        let mismatch = tracing::Instrument::instrument(
            test.mismatch(&probe),
            tracing::debug_span!("self_test"),
        );
        let outcome = mismatch.await.and_then(|mismatch| {
            mismatch.map_or(Ok(()), |mismatch| {
                Err(Error::SelfTest { adapter: gpu.info().in_full(), mismatch })
            })
        });
        if outcome.as_ref().err().is_none_or(blames_kernels) {
            lock(self.outcomes(gpu)).insert(test, outcome.clone(), 0);
        }
        outcome
    }
}

fn probe(gpu: &Gpu) -> Device {
    let mut settings = Settings::default();
    settings.options.safeguards = Safeguards::WithoutSelfTests;
    Device::with_gpu(gpu.probe(), settings)
}

/// Whether the kernels are at fault, and not the device's memory or its life.
fn blames_kernels(error: &Error) -> bool {
    matches!(error, Error::SelfTest { .. } | Error::Kernel { .. })
}

#[cfg(not(target_family = "wasm"))]
impl Guard {
    fn start(&self, gpu: &Gpu, test: &impl SelfTest) -> Result<()> {
        pollster::block_on(self.run(gpu, test))
    }

    pub async fn run_deferred(&self) -> Result<()> {
        Ok(())
    }
}

/// A browser has only the portable flavour, so no operation needs a self-test's outcome to start.
#[cfg(target_family = "wasm")]
impl Guard {
    fn start(&self, gpu: &Gpu, test: &impl SelfTest) -> Result<()> {
        lock(self.outcomes(gpu)).insert(test, Ok(()), 0);
        let test = test.clone();
        lock(&self.deferred).push(std::rc::Rc::new(move |guard: &Self| {
            let test = test.clone();
            Box::pin(async move { guard.run(guard.gpu(), &test).await })
        }));
        Ok(())
    }

    /// Runs the deferred self-tests. One that fails stays, since any data may depend on its kernels. One whose
    /// shader is refused goes, since that shader has made no data.
    pub async fn run_deferred(&self) -> Result<()> {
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
