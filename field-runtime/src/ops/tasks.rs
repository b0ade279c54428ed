//! Divides the CPU back end's work among rayon's threads.

use rayon::prelude::*;

use crate::FieldElement;
use crate::data::Storage;
use crate::field::plain::{self, Plain};

/// The fewest elements that are worth a task.
pub const MIN_TASK_LEN: usize = 1 << 10;

/// Calls `task` on each run of `len` elements, with the index of its first.
pub(crate) fn for_each_run<T: Plain>(
    elements: &mut [T],
    len: usize,
    task: impl Fn(usize, &mut [T]) + Sync,
) {
    // Rayon's code is large, so it sees only words, and is compiled once for all elements and tasks.
    fn on_words(words: &mut [u32], len: usize, task: &(dyn Fn(usize, &mut [u32]) + Sync)) {
        words.par_chunks_mut(len).enumerate().for_each(|(index, run)| task(index, run));
    }
    if size_of::<T>() == 0 {
        return;
    }
    on_words(plain::cast_mut(elements), len * size_of::<T>() / 4, &|index, run| {
        task(index * len, plain::cast_mut(run))
    });
}

/// Calls `task` on each line of `len` elements, with its index.
pub(crate) fn for_each_line<T: Plain>(
    elements: &mut [T],
    len: usize,
    task: impl Fn(usize, &mut [T]) + Sync,
) {
    for_each_run(elements, MIN_TASK_LEN.next_multiple_of(len), |first, run| {
        (first / len..).zip(run.chunks_mut(len)).for_each(|(index, line)| task(index, line))
    });
}

/// Calls `task` on each element, with its index.
pub(crate) fn for_each<T: Plain>(elements: &mut [T], task: impl Fn(usize, &mut T) + Sync) {
    for_each_run(elements, MIN_TASK_LEN, |first, run| {
        (first..).zip(run).for_each(|(index, element)| task(index, element))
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
