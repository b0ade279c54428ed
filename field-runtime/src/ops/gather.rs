//! Copies of listed rows, such as those that a verifier's queries open.

use gpu_field_templates::kernel::divisor;
use gpu_field_templates::kernel::movement::{Movement, Unit};
use rayon::prelude::*;

use super::tasks::MIN_TASK_LEN;
use crate::data::{Block, Division, Job, Region, Shape, Storage, movement_step};
use crate::gpu::{Gpu, Script};
use crate::{Column, Columns, Element, Error, Layout, Matrix, Result};

impl<T: Element> Column<T> {
    /// A copy of the elements at these indices, which may repeat and come in any order.
    pub fn gather(&self, indices: &[usize]) -> Result<Self> {
        gather(self, self.unspecified(indices.len())?, indices)
    }
}

impl<T: Element> Matrix<T> {
    /// A copy of the rows at these indices, in the same layout.
    pub fn gather(&self, indices: &[usize]) -> Result<Self> {
        let shape = Shape { height: indices.len(), ..self.shape };
        gather(self, Self::unspecified(self.device(), shape)?, indices)
    }
}

fn gather<D: Columns>(source: &D, mut target: D, indices: &[usize]) -> Result<D> {
    let _span = tracing::debug_span!("gather", rows = indices.len()).entered();
    let from = source.shape();
    indices.iter().try_for_each(|&index| Error::check_index(index, from.height))?;
    if indices.is_empty() || size_of::<D::Element>() == 0 {
        return Ok(target);
    }
    let job = Job {
        name: "gather",
        inputs: &[source.storage()],
        plan: &|gpu, target| on_gpu(gpu, source.storage(), from, &target[0], indices),
        host: &|source, target| {
            on_host::<D::Element>(source[0].host(), from, target[0].host_mut(), indices)
        },
    };
    job.run(&(), target.storage_mut()).map(|()| target)
}

/// One dispatch for each pair of buffers that share a listed row.
fn on_gpu(
    gpu: &Gpu,
    source: &Storage,
    from: Shape,
    target: &Storage,
    indices: &[usize],
) -> Result<()> {
    let element_bytes = source.element_bytes();
    let sources = Division::new(gpu, from, element_bytes)?;
    let targets = Division::new(gpu, Shape { height: indices.len(), ..from }, element_bytes)?;
    let blocks_of = |&row: &usize| [row / targets.rows, indices[row] / sources.rows];
    let mut rows: Vec<usize> = (0..indices.len()).collect();
    rows.sort_by_key(blocks_of);
    let local =
        |&row: &usize| [row % targets.rows, indices[row] % sources.rows].map(|row| row as u32);
    let pairs = source.device().upload(&rows.iter().map(local).collect::<Vec<_>>())?.storage;

    let (unit, mut script) = (Unit::dividing(element_bytes), Script::new(gpu));
    for (rows, list) in rows.chunks(pairs.chunks()[0].len).zip(pairs.chunks()) {
        let mut first_pair = 0;
        for bucket in rows.chunk_by(|a, b| blocks_of(a) == blocks_of(b)) {
            let one_row = |row: usize, columns| Region { rows: row..row + 1, columns };
            for reading in sources.blocks(source, &one_row(indices[bucket[0]], 0..from.width)) {
                let read = one_row(bucket[0], reading.region.columns.clone());
                for writing in targets.blocks(target, &read) {
                    let columns = read.overlap(&writing.region).columns;
                    let side = |block: &Block, last: u32| {
                        let steps = block.shape.steps();
                        let start = block.position(block.region.rows.start, columns.start);
                        [start, steps.column as u32, steps.row as u32, last]
                    };
                    let threads = unit.count(bucket.len() * columns.len() * element_bytes);
                    let parameters = [
                        &divisor(unit.count(element_bytes))[..],
                        &divisor(columns.len() as u32),
                        &side(&reading, first_pair),
                        &side(&writing, threads),
                    ];
                    let reads = vec![reading.buffer, &list.buffer];
                    let step =
                        movement_step(parameters.concat(), vec![writing.buffer], reads, threads);
                    script.push(&Movement::Gather(unit), step)?;
                }
            }
            first_pair += bucket.len() as u32;
        }
    }
    script.run()
}

fn on_host<T: Element>(source: &[T], from: Shape, target: &mut [T], indices: &[usize]) {
    let (steps, height) = (from.steps(), indices.len());
    target.par_iter_mut().enumerate().with_min_len(MIN_TASK_LEN).for_each(|(position, x)| {
        let (row, column) = match from.layout {
            Layout::RowMajor => (position / from.width, position % from.width),
            Layout::ColumnMajor => (position % height, position / height),
        };
        *x = source[indices[row] * steps.row + column * steps.column];
    });
}
