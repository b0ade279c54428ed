//! Copies of listed rows, such as those that a verifier's queries open.

use gpu_field_compute::{Recorder, parameters};
use gpu_field_templates::kernel::divisor;
use gpu_field_templates::kernel::movement::{Movement, Unit};

use super::tasks::for_each;
use crate::data::{
    Block, Job, Partition, Region, Shape, Storage, record_literal, record_movement, spots,
};
use crate::{Column, Columns, Element, Error, Layout, Matrix, Result};

/// A longer list of rows is uploaded.
const MAX_LITERAL_PAIRS: usize = 2048;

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
        inputs: &[source.raw().0],
        record: &|recorder, target| record(recorder, source.raw().0, from, &target[0], indices),
        host: &|source, target| {
            on_host::<D::Element>(source[0].host(), from, target[0].host_mut(), &|row| indices[row])
        },
        spot_check: Some(&|sampler, target| {
            let (to, places) = (
                Shape { height: indices.len(), ..from },
                spots(indices.len()).zip(spots(from.width)),
            );
            sampler.moved(
                source.raw().0,
                &target[0],
                places
                    .map(|(row, column)| [from.index(indices[row], column), to.index(row, column)]),
            )
        }),
    };
    job.run(&(), target.raw_mut().0).map(|()| target)
}

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Parameters {
        element: [u32; 2],
        columns: [u32; 2],
        source: [u32; 3],
        first_pair: u32,
        destination: [u32; 3],
        threads: u32,
    }
}

/// One dispatch for each pair of buffers that share a listed row.
fn record(
    recorder: &mut Recorder,
    source: &Storage,
    from: Shape,
    target: &Storage,
    indices: &[usize],
) -> Result<()> {
    let element_bytes = source.element_bytes();
    let sources = Partition::new(recorder.limits(), from, element_bytes)?;
    let targets =
        Partition::new(recorder.limits(), Shape { height: indices.len(), ..from }, element_bytes)?;
    let blocks_of = |&row: &usize| [row / targets.rows, indices[row] / sources.rows];
    let mut rows: Vec<usize> = (0..indices.len()).collect();
    rows.sort_by_key(blocks_of);
    let local =
        |&row: &usize| [row % targets.rows, indices[row] % sources.rows].map(|row| row as u32);
    let list: Vec<[u32; 2]> = rows.iter().map(local).collect();
    let mut pairs = Storage::new(source.device(), list.len(), size_of::<[u32; 2]>())?;
    match pairs.chunks() {
        [only] if list.len() <= MAX_LITERAL_PAIRS => {
            record_literal(recorder, &only.buffer, list.as_flattened())
        }
        _ => pairs.write(bytemuck::cast_slice(&list))?,
    }

    let unit = Unit::dividing(element_bytes);
    for (rows, list) in rows.chunks(pairs.chunks()[0].len).zip(pairs.chunks()) {
        let mut first_pair = 0;
        for bucket in rows.chunk_by(|a, b| blocks_of(a) == blocks_of(b)) {
            let one_row = |row: usize, columns| Region { rows: row..row + 1, columns };
            for reading in sources.blocks(source, &one_row(indices[bucket[0]], 0..from.width)) {
                let read = one_row(bucket[0], reading.region.columns.clone());
                for writing in targets.blocks(target, &read) {
                    let columns = read.overlap(&writing.region).columns;
                    let side = |block: &Block| {
                        let steps = block.shape.steps();
                        let start = block.position(block.region.rows.start, columns.start);
                        [start, steps.column as u32, steps.row as u32]
                    };
                    let threads = unit.count(bucket.len() * columns.len() * element_bytes);
                    let parameters = Parameters {
                        element: divisor(unit.count(element_bytes)),
                        columns: divisor(columns.len() as u32),
                        source: side(&reading),
                        first_pair,
                        destination: side(&writing),
                        threads,
                    };
                    record_movement(recorder, Movement::Gather(unit), &parameters, threads)
                        .bind("destination", writing.buffer)
                        .bind("source", reading.buffer)
                        .bind("pairs", &list.buffer);
                }
            }
            first_pair += bucket.len() as u32;
        }
    }
    Ok(())
}

/// `index` gives the source's row for one of the target's.
pub(super) fn on_host<T: Element>(
    source: &[T],
    from: Shape,
    target: &mut [T],
    index: &(dyn Fn(usize) -> usize + Sync),
) {
    let (steps, height) = (from.steps(), target.len() / from.width);
    for_each(target, |position, x| {
        let (row, column) = match from.layout {
            Layout::RowMajor => (position / from.width, position % from.width),
            Layout::ColumnMajor => (position % height, position / height),
        };
        *x = source[index(row) * steps.row + column * steps.column];
    });
}
