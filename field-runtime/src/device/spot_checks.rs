//! Samples of pipelines' first results, which wait on the device for the next read.

use std::sync::{Arc, Mutex, OnceLock};

use gpu_field_compute::{BufferRange, Gpu, NewPipelines, Waiting, lock};

use crate::{Error, Result};

/// A thread that can wait settles them at this count, since each keeps its pipelines alive.
const MAX_PENDING: usize = 64;

/// Whether the words that were sampled after an operation are right, given those from before it.
pub type Judge = Box<dyn Fn(&[u32], &[u32]) -> bool + Send + Sync>;

pub(crate) struct SpotCheck {
    pub name: &'static str,
    pub pipelines: NewPipelines,
    /// Those from before the operation, and then the rest.
    pub samples: BufferRange,
    pub words_before: usize,
    pub judge: Judge,
}

impl SpotCheck {
    /// Its samples, unless they are spoiled. After an error they are still there for another try.
    async fn read(&self, gpu: &Gpu, waiting: Waiting) -> Result<Option<Vec<u32>>> {
        // Reading them would count as reporting the refusal.
        if self.samples.is_refused() {
            return Ok(None);
        }
        let mut words = vec![0u32; self.samples.bytes() as usize / 4];
        let (samples, bytes) =
            (std::slice::from_ref(&self.samples), bytemuck::cast_slice_mut(&mut words));
        match gpu.unlimited().read(samples, bytes, waiting).await.map_err(Error::from) {
            Err(error @ (Error::OutOfMemory { .. } | Error::DeviceLost { .. })) => Err(error),
            outcome => Ok(outcome.ok().map(|()| words)),
        }
    }
}

#[derive(Default)]
pub(crate) struct SpotChecks {
    pending: Mutex<Vec<Arc<SpotCheck>>>,
    /// It stays, since any data may have come from the same kernels.
    failure: OnceLock<Error>,
}

impl SpotChecks {
    pub fn check(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Another thread that finds the pipelines vouched for also finds their check.
    #[cfg_attr(
        target_family = "wasm",
        allow(clippy::arc_with_non_send_sync, reason = "a browser's device has one thread")
    )]
    pub fn add(&self, gpu: &Gpu, check: SpotCheck) -> Result<()> {
        let mut pending = lock(&self.pending);
        pending.push(Arc::new(check));
        pending.last().inspect(|check| check.pipelines.vouch(true));
        let is_full = pending.len() >= MAX_PENDING && !cfg!(target_family = "wasm");
        drop(pending);
        if is_full { pollster::block_on(self.settle(gpu, Waiting::Blocking)) } else { Ok(()) }
    }

    /// Each stays listed until it is judged, so that no other thread's read passes it by.
    pub async fn settle(&self, gpu: &Gpu, waiting: Waiting) -> Result<()> {
        let pending = lock(&self.pending).clone();
        for check in pending {
            match check.read(gpu, waiting).await? {
                // Whatever spoiled the samples spoiled the result too, so the next one is checked.
                None => check.pipelines.vouch(false),
                Some(words) => {
                    let (before, after) = words.split_at(check.words_before);
                    if !(check.judge)(before, after) {
                        let mismatch = format!("a spot check of {} failed", check.name);
                        self.failure.get_or_init(|| Error::Verification {
                            adapter: gpu.info().in_full(),
                            mismatch,
                        });
                    }
                }
            }
            lock(&self.pending).retain(|other| !Arc::ptr_eq(other, &check));
        }
        self.check()
    }
}
