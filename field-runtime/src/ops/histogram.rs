//! How often each index occurs.

use gpu_field_compute::{Recorder, parameters};
use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::kernel::movement::{HISTOGRAM_THREAD_LEN, Movement};

use super::exercise::{WordExercise, WordTest, scrambled};
use super::indices::{Bound, check_countable};
use crate::data::{Job, Storage, record_workgroups};
use crate::{Column, Device, Result};

impl Column<u32> {
    /// The count of each index below `bins`. If one is not below it, reading the result is an error.
    pub fn histogram(&self, bins: usize) -> Result<Self> {
        let _span = tracing::debug_span!("histogram", len = self.len(), bins).entered();
        check_countable(&self.storage)?;
        let (bound, mut counts) = (Bound::new(bins, &self.storage)?, self.device().zeros(bins)?);
        let job = Job {
            name: "histogram",
            inputs: &[&self.storage],
            record: &|recorder, counts| record(recorder, &self.storage, bound, &counts[0]),
            host: &|indices, counts| {
                let (indices, bins) = (indices[0].host::<u32>(), counts[0].host_mut::<u32>());
                indices.iter().for_each(|&index| bins[index.min(bound.last()) as usize] += 1);
                bound.check_on_host(indices, &mut counts[0]);
            },
            spot_check: None,
        };
        job.run(&WordTest(Histogram), &mut counts.storage).map(|()| counts)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Histogram;

impl WordExercise for Histogram {
    fn run(&self, device: &Device) -> Result<Column<u32>> {
        device.upload(&scrambled(5000, 900))?.histogram(900)
    }
}

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Parameters {
        len: u32,
        first_bin: u32,
        bins: u32,
        last_bin: u32,
    }
}

fn record(
    recorder: &mut Recorder,
    indices: &Storage,
    bound: Bound,
    counts: &Storage,
) -> Result<()> {
    let excess = recorder.fault_word(bound)?;
    for bins in counts
        .within_buffers(0..counts.len())
        .take_while(|bins| bins.start <= bound.last() as usize)
    {
        for chunk in indices.chunks() {
            let parameters = Parameters {
                len: chunk.len as u32,
                first_bin: bins.start as u32,
                bins: bins.len() as u32,
                last_bin: bound.last(),
            };
            record_workgroups(
                recorder,
                Movement::Histogram,
                &parameters,
                parameters.len.div_ceil(HISTOGRAM_THREAD_LEN * WORKGROUP_SIZE),
            )
            .bind("counts", counts.locate(bins.start).0)
            .bind("excess", &excess)
            .bind("indices", &chunk.buffer)
            .work(256 * chunk.len as u64);
        }
    }
    Ok(())
}
