//! Sums and running sums of `u32`s.

use gpu_field_compute::{self as compute, Buffer, Origin, Recorder, parameters};
use gpu_field_templates::kernel::movement::{COUNTS_TILE_LEN, Movement};

use super::exercise::{WordExercise, WordTest, scrambled};
use super::scan::Inclusion;
use crate::data::{Job, Storage, record_entry};
use crate::{Column, Device, Error, Result, Value};

/// If the sum of all elements reaches 2^32, reading any of these results is an error.
impl Column<u32> {
    /// The sum of the elements, which is zero if there are none.
    pub fn sum(&self) -> Result<Value<u32>> {
        Ok(Value::from_storage(self.scan_counts(None)?.remove(0)))
    }

    /// x0, x0 + x1, and so on, up to the sum of all.
    pub fn running_sum(&self) -> Result<Self> {
        Ok(Self::from_storage(self.scan_counts(Some(Inclusion::Inclusive))?.remove(1)))
    }

    /// 0, x0, x0 + x1, and so on, without the sum of all: where each bin of a histogram starts.
    pub fn running_sum_exclusive(&self) -> Result<Self> {
        Ok(Self::from_storage(self.scan_counts(Some(Inclusion::Exclusive))?.remove(1)))
    }

    /// The total and then, if they are wanted, the running sums.
    fn scan_counts(&self, inclusion: Option<Inclusion>) -> Result<Vec<Storage>> {
        let _span = tracing::debug_span!("scan_counts", len = self.len()).entered();
        let total = Storage::new(self.device(), 1, 4)
            .and_then(|total| if self.is_empty() { total.zeroed() } else { Ok(total) });
        let mut outputs = [total]
            .into_iter()
            .chain(inclusion.map(|_| self.storage.like()))
            .collect::<Result<Vec<_>>>()?;
        if self.is_empty() {
            return Ok(outputs);
        }
        let job = Job {
            name: "a scan of counts",
            inputs: &[&self.storage],
            record: &|recorder, outputs| {
                let levels =
                    Levels { has_overflow: recorder.fault_word(Counts)?, total: &outputs[0] };
                levels.record(recorder, &self.storage, outputs.get(1).zip(inclusion))
            },
            host: &|inputs, outputs| on_host(inputs[0].host(), inclusion, outputs),
            spot_check: None,
        };
        job.run_all(&WordTest(Counts), &mut outputs).map(|()| outputs)
    }
}

fn on_host(counts: &[u32], inclusion: Option<Inclusion>, outputs: &mut [Storage]) {
    let total: u64 = counts.iter().fold(0, |sum: u64, &count| sum.saturating_add(count.into()));
    outputs[0].host_mut()[0] = total as u32;
    if let Some(results) = outputs.get_mut(1) {
        let mut sum = 0u32;
        for (result, &count) in results.host_mut::<u32>().iter_mut().zip(counts) {
            let next = sum.wrapping_add(count);
            (*result, sum) =
                (if inclusion == Some(Inclusion::Exclusive) { sum } else { next }, next);
        }
    }
    if total > u64::from(u32::MAX) {
        outputs.iter_mut().for_each(|output| output.spoil_on_host(Error::Overflow));
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Counts;

impl Origin for Counts {
    fn error(&self, _: u32) -> compute::Error {
        Error::Overflow.into()
    }
}

impl WordExercise for Counts {
    fn run(&self, device: &Device) -> Result<Column<u32>> {
        device.upload(&scrambled(COUNTS_TILE_LEN + 7, 1 << 19))?.running_sum()
    }
}

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Parameters {
        len: u32,
        tiles: u32,
        first_tile: u32,
        is_exclusive: bool,
        has_carries: bool,
    }
}

/// What the levels of one scan share.
struct Levels<'a> {
    has_overflow: Buffer,
    total: &'a Storage,
}

impl Levels<'_> {
    fn record(
        &self,
        recorder: &mut Recorder,
        values: &Storage,
        output: Option<(&Storage, Inclusion)>,
    ) -> Result<()> {
        let tiles_in = |len: usize| len.div_ceil(COUNTS_TILE_LEN as usize);
        let count = values.chunks().iter().map(|chunk| tiles_in(chunk.len)).sum();
        let totals = (count > 1).then(|| Storage::new(values.device(), count, 4)).transpose()?;
        let carries =
            totals.as_ref().filter(|_| output.is_some()).map(Storage::like).transpose()?;
        let pass =
            |recorder: &mut Recorder, per_tile: &Storage, output: Option<(&Storage, Inclusion)>| {
                for (index, chunk) in values.chunks().iter().enumerate() {
                    let (per_tile, first_tile) =
                        per_tile.locate(index * tiles_in(values.chunks()[0].len));
                    let is_exclusive = matches!(output, Some((_, Inclusion::Exclusive)));
                    let parameters = Parameters {
                        len: chunk.len as u32,
                        tiles: tiles_in(chunk.len) as u32,
                        first_tile,
                        is_exclusive,
                        has_carries: count > 1,
                    };
                    let dispatch = record_entry(
                        recorder,
                        Movement::Counts,
                        output.map_or("total", |_| "spread"),
                        &parameters,
                        parameters.tiles,
                    );
                    dispatch.bind("values", &chunk.buffer).work(32 * chunk.len as u64);
                    match output {
                        Some((results, _)) => dispatch
                            .bind("results", &results.chunks()[index].buffer)
                            .bind("carries", per_tile),
                        None => dispatch
                            .bind("totals", per_tile)
                            .bind("has_overflow", &self.has_overflow),
                    };
                }
            };
        pass(recorder, totals.as_ref().unwrap_or(self.total), None);
        if let Some(totals) = &totals {
            self.record(
                recorder,
                totals,
                carries.as_ref().map(|carries| (carries, Inclusion::Exclusive)),
            )?;
        }
        if output.is_some() {
            // A single tile has no carry. It binds the total, to inherit any overflow.
            pass(recorder, carries.as_ref().unwrap_or(self.total), output);
        }
        Ok(())
    }
}
