//! A tree over a matrix that comes some columns at a time.

use gpu_field_compute::Recorder;
use gpu_field_runtime::algorithm::typed;
use gpu_field_runtime::{Element, Error, Layout, Matrix, Result};

use super::MerkleTree;
use super::build::Plan;
use crate::hasher::{Absorbs, Source};
use crate::leaves::Messages;

impl<D: Element> MerkleTree<D> {
    /// Joins equally tall matrices side by side into a column-major one of `width` columns, and commits to that.
    ///
    /// Each is hashed before the next is asked for, so the GPU works while the host uploads. Meanwhile the device
    /// holds a state of the hash for each row.
    #[expect(unsafe_code, reason = "storage has no type")]
    pub fn commit_panels<H: Absorbs<T, Digest = D>, T: Element>(
        hasher: &H,
        width: usize,
        panels: impl IntoIterator<Item = Result<Matrix<T>>>,
    ) -> Result<(Matrix<T>, Self)> {
        let mut panels = panels.into_iter();
        let first = panels.next().ok_or(Error::Empty { what: "the data of a tree" })??;
        let device = first.device().clone();
        let mut matrix = device.zero_matrix(first.height(), width, Layout::ColumnMajor)?;
        let (rows, nodes) = (hasher.__rows(), hasher.__nodes());
        let plan = Plan::new(&rows, &nodes, &[Source::of(&matrix)])?;
        let mut panels = std::iter::once(Ok(first)).chain(panels);

        // The CPU back end has nothing to overlap, and a device that verifies compares whole jobs.
        let Some(gpu) = device.tested(&plan.test())?.filter(|_| !device.verifies()) else {
            let end = panels.try_fold(0, |start, panel| place(&mut matrix, start, panel))?;
            check_width(width, end)?;
            return Self::commit(hasher, &[&matrix]).map(|tree| (matrix, tree));
        };
        let (heap, mut recorder) = (plan.allocate_heap(&device)?, Recorder::new(gpu));
        let (mut states, mut start, words) = (Vec::new(), 0, size_of::<T>() / 4);
        for panel in panels {
            let end = place(&mut matrix, start, panel)?;
            let sources = [Source::of(&matrix)];
            let messages =
                Messages::in_parts(gpu.limits(), &rows, &sources, &heap, plan.outline.start(0))?;
            for (index, batch) in messages.batches().enumerate() {
                if start == 0 {
                    states.push(messages.allocate_states(&recorder, batch.len())?);
                }
                messages.record(
                    &mut recorder,
                    batch,
                    start * words..end * words,
                    &states[index],
                )?;
            }
            recorder.submit()?;
            start = end;
        }
        check_width(width, start)?;
        plan.record_levels(&mut recorder, &heap)?;
        recorder.submit()?;
        // SAFETY: it holds zeros and digests, whose elements a sponge leaves reduced.
        Ok((matrix, Self { heap: unsafe { typed(heap) }, outline: plan.outline }))
    }
}

/// Gives the column after the panel's last.
fn place<T: Element>(
    matrix: &mut Matrix<T>,
    start: usize,
    panel: Result<Matrix<T>>,
) -> Result<usize> {
    let panel = panel?;
    matrix.set_columns(start, &panel).map(|()| start + panel.width())
}

fn check_width(width: usize, found: usize) -> Result<()> {
    Error::check_len(width, found, "the panels' widths must add up to the matrix's")
}
