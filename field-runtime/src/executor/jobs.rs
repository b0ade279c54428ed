//! Picks the device for each job, and repeats a job on the CPU after a GPU's fault.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use super::roster::{Lease, Roster};
use crate::{Device, Error, Result};

const DEFAULT_THRESHOLD: usize = 1 << 14;

/// Runs jobs on a GPU where that is worthwhile and works, and otherwise on the CPU back end.
///
/// A clone shares its counts. The default uses [`Device::shared`], and opens it only for a job that
/// reaches the threshold.
///
/// ```
/// use gpu_field::fields::BabyBear;
/// use gpu_field::prelude::*;
///
/// let (executor, xs) = (Executor::default(), [BabyBear::from(2); 10]);
/// let product = executor.run(xs.len(), |device| device.upload(&xs)?.product()?.read())?;
/// assert_eq!(product, BabyBear::from(1024));
/// # Ok::<(), gpu_field::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Executor {
    /// `None` stands for the shared device.
    devices: Option<Roster>,
    cpu: Device,
    threshold: usize,
    allows_software: bool,
    counters: Arc<Counters>,
}

/// Where an [`Executor`]'s jobs ran. Each counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunCounts {
    /// Those that ended on the GPU, with a result or with a caller's mistake.
    pub gpu_runs: u64,
    /// Those that went to the CPU from the start.
    pub cpu_runs: u64,
    /// Those that met a device fault, and ran again on the CPU.
    pub fallbacks: u64,
}

#[derive(Debug, Default)]
struct Counters {
    gpu_runs: AtomicU64,
    cpu_runs: AtomicU64,
    fallbacks: AtomicU64,
}

fn count(counter: &AtomicU64) {
    counter.fetch_add(1, Ordering::Relaxed);
}

/// What to report of a job that failed on the CPU after the GPU's `fault`.
fn cause(error: Error, fault: Error) -> Error {
    if error == Error::NeedsGpu { fault } else { error }
}

impl Default for Executor {
    fn default() -> Self {
        Self {
            devices: None,
            cpu: Device::cpu(),
            threshold: DEFAULT_THRESHOLD,
            allows_software: false,
            counters: Arc::default(),
        }
    }
}

impl Executor {
    /// An executor whose large jobs go to this device.
    pub fn new(device: Device) -> Self {
        Self::with_devices([device])
    }

    /// One that gives each large job to an idle one of these devices, or else to the one with the fewest jobs. Jobs
    /// run on their callers' threads, so call it from several. It passes over a device that is lost.
    pub fn with_devices(devices: impl IntoIterator<Item = Device>) -> Self {
        Self { devices: Some(Roster::new(devices)), ..Self::default() }
    }

    /// The default one, with counts that the whole process shares.
    pub fn shared() -> Self {
        // An executor itself cannot be a static in a browser.
        static COUNTERS: LazyLock<Arc<Counters>> = LazyLock::new(Arc::default);
        Self { counters: COUNTERS.clone(), ..Self::default() }
    }

    /// Smaller jobs than this go to the CPU. The default is 2^14.
    #[must_use]
    pub fn threshold(self, size: usize) -> Self {
        Self { threshold: size, ..self }
    }

    /// Whether to use an adapter that runs shaders on the CPU. By default it is passed over, since the
    /// CPU back end is faster.
    #[must_use]
    pub fn allow_software(self, allow: bool) -> Self {
        Self { allows_software: allow, ..self }
    }

    /// The device that a job of this size would go to first. Only the shared device's opening can fail.
    pub fn device_for(&self, size: usize) -> Result<Device> {
        Ok(self.adapter_for(size)?.map_or_else(|| self.cpu.clone(), Lease::into_device))
    }

    fn adapter_for(&self, size: usize) -> Result<Option<Lease<'_>>> {
        if size < self.threshold { Ok(None) } else { self.adapter(self.allows_software) }
    }

    fn adapter(&self, allows_software: bool) -> Result<Option<Lease<'_>>> {
        let suits = |device: &Device| {
            device.info().is_gpu() && (allows_software || !device.info().is_software())
        };
        Ok(match &self.devices {
            Some(devices) => devices.lease(suits),
            None => Some(Device::shared()?).filter(suits).map(Lease::uncounted),
        })
    }

    /// Runs a job on [`Executor::device_for`] its size, and waits for the work that it queued.
    ///
    /// After a fault of the GPU, lack of memory included, this warns through `tracing` and runs the job
    /// again on the CPU, so a job must leave its inputs intact. Any other error is returned.
    ///
    /// Your own WGSL has no CPU version. A job that calls it goes to the adapter at any size, and is an
    /// error if there is none or it fails.
    pub fn run<T>(&self, size: usize, job: impl Fn(&Device) -> Result<T>) -> Result<T> {
        let adapter = match self.adapter_for(size)? {
            Some(adapter) => adapter,
            None => match self.after_cpu(job(&self.cpu)) {
                ControlFlow::Break(outcome) => return outcome,
                ControlFlow::Continue(adapter) => adapter,
            },
        };
        let outcome = adapter.block("run_async", async {
            job(&adapter).and_then(|result| adapter.wait().map(|()| result))
        });
        drop(adapter);
        match self.after_gpu(outcome, size) {
            ControlFlow::Break(outcome) => outcome,
            ControlFlow::Continue(fault) => job(&self.cpu).map_err(|error| cause(error, fault)),
        }
    }

    /// [`Executor::run`] for a job that reads through the `_async` calls.
    pub async fn run_async<T>(
        &self,
        size: usize,
        job: impl AsyncFn(&Device) -> Result<T>,
    ) -> Result<T> {
        let adapter = match self.adapter_for(size)? {
            Some(adapter) => adapter,
            None => match self.after_cpu(job(&self.cpu).await) {
                ControlFlow::Break(outcome) => return outcome,
                ControlFlow::Continue(adapter) => adapter,
            },
        };
        let outcome = async { Ok((job(&adapter).await?, adapter.wait_async().await?).0) }.await;
        drop(adapter);
        match self.after_gpu(outcome, size) {
            ControlFlow::Break(outcome) => outcome,
            ControlFlow::Continue(fault) => {
                job(&self.cpu).await.map_err(|error| cause(error, fault))
            }
        }
    }

    /// Goes on to the adapter if the job needs one.
    fn after_cpu<T>(&self, outcome: Result<T>) -> ControlFlow<Result<T>, Lease<'_>> {
        if let Err(Error::NeedsGpu) = outcome
            && let Ok(Some(adapter)) = self.adapter(true)
        {
            return ControlFlow::Continue(adapter);
        }
        self.count_cpu_run();
        ControlFlow::Break(outcome)
    }

    /// Goes on to the CPU after a fault.
    fn after_gpu<T>(&self, outcome: Result<T>, size: usize) -> ControlFlow<Result<T>, Error> {
        match outcome {
            Err(fault) if fault.is_device_fault() => {
                self.fall_back(&fault, size);
                ControlFlow::Continue(fault)
            }
            outcome => {
                count(&self.counters.gpu_runs);
                ControlFlow::Break(outcome)
            }
        }
    }

    /// The result of a job that ends in a read, or `None` if another library's own code should compute it.
    /// That code knows sizes and fields that kernels do not, so any error is a fallback.
    pub fn offload<T>(&self, size: usize, job: impl FnOnce(&Device) -> Result<T>) -> Option<T> {
        let Some(adapter) = self.adapter_for(size).transpose() else {
            self.count_cpu_run();
            return None;
        };
        let outcome = adapter.and_then(|adapter| job(&adapter));
        outcome
            .inspect(|_| count(&self.counters.gpu_runs))
            .inspect_err(|error| self.fall_back(error, size))
            .ok()
    }

    fn count_cpu_run(&self) {
        tracing::debug!(
            threshold = self.threshold,
            self.allows_software,
            "the job is below the threshold, or has no adapter to run on, so it runs on the CPU"
        );
        count(&self.counters.cpu_runs);
    }

    fn fall_back(&self, error: &Error, size: usize) {
        tracing::warn!(%error, size, "the GPU failed, so the job runs on the CPU");
        count(&self.counters.fallbacks);
    }

    /// Where the jobs so far ran.
    pub fn counts(&self) -> RunCounts {
        let Counters { gpu_runs, cpu_runs, fallbacks } = &*self.counters;
        let [gpu_runs, cpu_runs, fallbacks] =
            [gpu_runs, cpu_runs, fallbacks].map(|counter| counter.load(Ordering::Relaxed));
        RunCounts { gpu_runs, cpu_runs, fallbacks }
    }
}
