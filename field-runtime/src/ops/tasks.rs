//! Divides the CPU back end's work among rayon's threads.

use rayon::prelude::*;

use crate::FieldElement;
use crate::data::Storage;
use crate::field::plain;

/// The fewest elements that are worth a task.
pub const MIN_TASK_LEN: usize = 1 << 10;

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

/// Writes a function of each element.
pub(super) fn each<F: FieldElement>(
    input: &Storage,
    results: &mut Storage,
    host: impl Fn(F) -> F + Sync,
) {
    let xs = input.host::<F>();
    for_each_run(results.host_mut(), MIN_TASK_LEN, |first, run| {
        run.iter_mut().zip(&xs[first..]).for_each(|(result, &x)| *result = host(x))
    });
}
