//! Takes the samples for a spot check.

use gpu_field_compute::{BufferRange, Gpu, NewPipelines, Recorder, random_word};

use super::Storage;
use crate::Result;
use crate::device::{Judge, SpotCheck};

/// Of a larger element that only moves, the end is sampled.
const MAX_MOVED_BYTES: u64 = 256;

/// A few indices below `len`: the first, the last, and one at random.
pub fn spots(len: usize) -> impl Iterator<Item = usize> + Clone {
    let random = random_word() as usize;
    len.checked_sub(1).into_iter().flat_map(move |last| [0, last, random % len])
}

/// What a spot check looks at, on both sides of an operation.
#[derive(Debug)]
pub struct Sampler<'a> {
    /// Just before it.
    pub before: Samples<'a>,
    /// Just after it.
    pub after: Samples<'a>,
}

/// The samples of one moment. The [`Judge`] gets their words, in order.
#[derive(Debug)]
pub struct Samples<'a> {
    /// For work that computes some. Its buffers do not count against the memory limit.
    pub recorder: Recorder<'a>,
    /// What is copied after that work.
    pub ranges: Vec<BufferRange>,
}

impl Samples<'_> {
    /// Adds an element.
    pub fn take(&mut self, storage: &Storage, index: usize) {
        let bytes = storage.element_bytes();
        self.ranges.extend(storage.ranges_of(index * bytes..(index + 1) * bytes));
    }

    fn bytes(&self) -> u64 {
        self.ranges.iter().map(BufferRange::bytes).sum()
    }
}

impl<'a> Sampler<'a> {
    pub(super) fn new(gpu: &'a Gpu) -> Self {
        let [before, after] =
            [(); 2].map(|()| Samples { recorder: Recorder::new(gpu), ranges: Vec::new() });
        Self { before, after }
    }

    /// The check that elements went from the first index of each pair to the second.
    pub fn moved(
        &mut self,
        source: &Storage,
        target: &Storage,
        pairs: impl Iterator<Item = [usize; 2]>,
    ) -> Result<Judge> {
        for [from, to] in pairs {
            self.before.take(source, from);
            self.after.take(target, to);
        }
        for range in self.before.ranges.iter_mut().chain(&mut self.after.ranges) {
            *range = range.slice(range.bytes().saturating_sub(MAX_MOVED_BYTES)..range.bytes());
        }
        Ok(Box::new(|before, after| before == after))
    }

    /// Queues the operation between the copies of its samples. If anything is refused, nothing has changed.
    pub(super) fn surround(
        self,
        operation: &mut Recorder,
        name: &'static str,
        pipelines: NewPipelines,
        judge: Judge,
    ) -> Result<SpotCheck> {
        let Self { mut before, mut after } = self;
        let (middle, end) = (before.bytes(), before.bytes() + after.bytes());
        let samples = before.recorder.gpu().allocate(end)?.range(0..end);
        for (side, bytes) in [(&mut before, 0..middle), (&mut after, middle..end)] {
            side.recorder.copy(&side.ranges, &[samples.slice(bytes)]);
            side.recorder.prepare()?;
        }
        before.recorder.submit()?;
        operation.submit()?;
        after.recorder.submit()?;
        Ok(SpotCheck { name, pipelines, samples, words_before: middle as usize / 4, judge })
    }
}
