//! Divides the CPU back end's work among rayon's threads.

use rayon::prelude::*;

use crate::FieldElement;
use crate::field::plain;

/// The fewest elements that are worth a task.
pub(crate) const MIN_TASK_LEN: usize = 1 << 10;

/// Calls `task` on each run of `len` elements, with the index of its first.
pub(super) fn for_each_run<F: FieldElement>(
    elements: &mut [F],
    len: usize,
    task: impl Fn(usize, &mut [F]) + Sync,
) {
    // Rayon's code is large, so it sees only words, and is compiled once for all fields and tasks.
    fn on_words(words: &mut [u32], len: usize, task: &(dyn Fn(usize, &mut [u32]) + Sync)) {
        words.par_chunks_mut(len).enumerate().for_each(|(index, run)| task(index, run));
    }
    on_words(plain::cast_mut(elements), len * size_of::<F>() / 4, &|index, run| {
        task(index * len, plain::cast_mut(run))
    });
}
