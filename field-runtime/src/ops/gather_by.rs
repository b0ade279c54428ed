//! Copies of the rows that a column on the device lists.

use gpu_field_compute::{Recorder, parameters};
use gpu_field_templates::kernel::divisor;
use gpu_field_templates::kernel::movement::{Movement, Unit};

use super::exercise::{WordExercise, WordTest, scrambled};
use super::gather::on_host;
use super::indices::Bound;
use crate::data::{Block, Job, Partition, Region, Shape, Storage, record_movement};
use crate::{Column, Columns, Device, Element, Layout, Matrix, Result};

impl<T: Element> Column<T> {
    /// [`Column::gather`] with indices on the device. If one is out of range, reading the result is an error.
    pub fn gather_by(&self, indices: &Column<u32>) -> Result<Self> {
        gather_by(self, self.unspecified(indices.len())?, &indices.storage)
    }
}

impl<T: Element> Matrix<T> {
    /// [`Column::gather_by`] of its rows, in the same layout.
    pub fn gather_by(&self, indices: &Column<u32>) -> Result<Self> {
        gather_by(
            self,
            Self::unspecified(self.device(), Shape { height: indices.len(), ..self.shape })?,
            &indices.storage,
        )
    }
}

fn gather_by<D: Columns>(source: &D, mut target: D, indices: &Storage) -> Result<D> {
    let _span = tracing::debug_span!("gather_by", rows = indices.len()).entered();
    let (from, source) = (source.shape(), source.raw().0);
    source.device().check_same(indices.device())?;
    let (bound, unit) = (Bound::new(from.height, indices)?, Unit::dividing(source.element_bytes()));
    if indices.is_empty() || source.element_bytes() == 0 {
        return Ok(target);
    }
    let job = Job {
        name: "gather_by",
        inputs: &[source, indices],
        record: &|recorder, target| record(recorder, source, from, indices, bound, &target[0]),
        host: &|inputs, target| {
            let indices = inputs[1].host::<u32>();
            on_host::<D::Element>(inputs[0].host(), from, target[0].host_mut(), &|row| {
                indices[row].min(bound.last()) as usize
            });
            bound.check_on_host(indices, &mut target[0]);
        },
        spot_check: None,
    };
    job.run(&WordTest(Gather(unit)), target.raw_mut().0).map(|()| target)
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Gather(Unit);

impl WordExercise for Gather {
    fn run(&self, device: &Device) -> Result<Column<u32>> {
        let (mut words, indices) =
            (device.upload(&scrambled(240, u32::MAX))?, device.upload(&scrambled(50, 10))?);
        match self.0 {
            Unit::Word => {
                words.take_matrix(3, Layout::ColumnMajor)?.gather_by(&indices)?.take_flat()
            }
            Unit::Vector => words
                .take_matrix(8, Layout::RowMajor)?
                .to_rows::<8>()?
                .gather_by(&indices)?
                .to_matrix(Layout::RowMajor)?
                .take_flat(),
        }
    }
}

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Parameters {
        element: [u32; 2],
        columns: [u32; 2],
        source: [u32; 3],
        first_index: u32,
        destination: [u32; 3],
        threads: u32,
        first_row: u32,
        rows: u32,
        last_row: u32,
    }
}

/// One dispatch for each buffer of the target and each of the source that shares columns with it.
fn record(
    recorder: &mut Recorder,
    source: &Storage,
    from: Shape,
    indices: &Storage,
    bound: Bound,
    target: &Storage,
) -> Result<()> {
    let (bytes, to) = (source.element_bytes(), Shape { height: indices.len(), ..from });
    let (sources, targets) = (
        Partition::new(recorder.limits(), from, bytes)?,
        Partition::new(recorder.limits(), to, bytes)?,
    );
    let (unit, excess) = (Unit::dividing(bytes), recorder.fault_word(bound)?);
    for writing in targets.blocks(target, &Region { rows: 0..to.height, columns: 0..to.width }) {
        for reading in sources.blocks(
            source,
            &Region {
                rows: 0..(bound.last() as usize).saturating_add(1),
                columns: writing.region.columns.clone(),
            },
        ) {
            let columns = reading.region.overlap(&writing.region).columns;
            let side = |block: &Block, row| {
                [
                    block.position(row, columns.start),
                    block.shape.steps().column as u32,
                    block.shape.steps().row as u32,
                ]
            };
            for rows in indices.within_buffers(writing.region.rows.clone()) {
                let (list, first_index) = indices.locate(rows.start);
                let parameters = Parameters {
                    element: divisor(unit.count(bytes)),
                    columns: divisor(columns.len() as u32),
                    source: side(&reading, reading.region.rows.start),
                    first_index,
                    destination: side(&writing, rows.start),
                    threads: unit.count(rows.len() * columns.len() * bytes),
                    first_row: reading.region.rows.start as u32,
                    rows: reading.region.rows.len() as u32,
                    last_row: bound.last(),
                };
                record_movement(
                    recorder,
                    Movement::GatherBy(unit),
                    &parameters,
                    parameters.threads,
                )
                .bind("destination", writing.buffer)
                .bind("excess", &excess)
                .bind("source", reading.buffer)
                .bind("indices", list);
            }
        }
    }
    Ok(())
}
