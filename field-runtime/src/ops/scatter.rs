//! Sums of field elements by bin. They are summed as integers, with atomics, and reduced at the end.

use gpu_field_compute::{Recorder, parameters};
use gpu_field_templates::kernel::helper::Helper;
use gpu_field_templates::kernel::movement::Movement;
use gpu_field_templates::kernel::{WORKGROUP_SIZE, divisor};
use gpu_field_templates::spec::Flavour;

use super::exercise::scrambled;
use super::indices::{Bound, check_countable};
use super::{Exercise, FieldTest, Operands};
use crate::data::{Job, Storage, record_movement};
use crate::field::{Computable, Description, plain};
use crate::kernel::{FieldKernel, ForField, work};
use crate::{Column, DynColumn, FieldElement, Result};

const TEST_LEN: u32 = 67;
const TEST_BINS: u32 = 9;

impl<F: FieldElement> Column<F> {
    /// For each of so many bins, the sum of the elements that have its index beside them. If an index is not below
    /// `bins`, reading the result is an error. It needs room for a second result, up to twice as large.
    pub fn scatter_add(&self, indices: &Column<u32>, bins: usize) -> Result<Self> {
        let _span = tracing::debug_span!("scatter_add", len = self.len(), bins).entered();
        self.storage.check_matches(&indices.storage)?;
        check_countable(&indices.storage)?;
        let (prime, bound) = (F::PrimeSubfield::description(), Bound::new(bins, &indices.storage)?);
        let mut sums = self.unspecified(bins)?;
        let job = Job {
            name: "scatter_add",
            inputs: &[&self.storage, &indices.storage],
            record: &|recorder, sums| {
                record(recorder, &prime, &self.storage, &indices.storage, bound, &sums[0])
            },
            host: &|inputs, sums| {
                let (indices, bins) = (inputs[1].host::<u32>(), sums[0].host_mut::<F>());
                bins.fill(plain::zero());
                for (&x, &index) in inputs[0].host().iter().zip(indices) {
                    let sum = &mut bins[index.min(bound.last()) as usize];
                    *sum = F::host_add(*sum, x);
                }
                bound.check_on_host(indices, &mut sums[0]);
            },
            spot_check: None,
        };
        job.run(&FieldTest::new(&prime, Remainders), &mut sums.storage).map(|()| sums)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Remainders;

impl Exercise for Remainders {
    fn run(&self, operands: &Operands) -> Result<Vec<DynColumn>> {
        let column = |len: u32| operands.upload(operands.samples(0, len as usize));
        let (values, sums) = (column(TEST_LEN)?, column(TEST_BINS)?);
        let (indices, mut recorder) =
            (values.device().upload(&scrambled(TEST_LEN, TEST_BINS))?, values.device().recorder()?);
        record(
            &mut recorder,
            operands.field,
            &values.storage,
            &indices.storage,
            Bound(sums.len()),
            &sums.storage,
        )?;
        recorder.submit()?;
        Ok(vec![sums])
    }

    fn expected(&self, operands: &Operands) -> Result<Vec<DynColumn>> {
        let mut sums = vec![operands.reference.integer(0); TEST_BINS as usize];
        for (x, index) in
            operands.samples(0, TEST_LEN as usize).iter().zip(scrambled(TEST_LEN, TEST_BINS))
        {
            sums[index as usize] = operands.reference.add(&sums[index as usize], x);
        }
        Ok(vec![operands.upload(sums)?])
    }
}

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Additions {
        dimension: [u32; 2],
        words: u32,
        threads: u32,
        first_value: u32,
        first_index: u32,
        first_bin: u32,
        bins: u32,
        last_bin: u32,
    }
}

parameters! {
    struct Parameters {
        len: u32,
        first_result: u32,
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: a buffer of sums has no more elements than one of the results, and so lies within one.
unsafe impl FieldKernel for Remainders {
    type Parameters = Parameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(Helper::Remainders.module(field.spec(), flavour)?)
    }

    fn label(&self, _: &str) -> String {
        "Remainders".to_owned()
    }
}

fn record(
    recorder: &mut Recorder,
    prime: &Description,
    values: &Storage,
    indices: &Storage,
    bound: Bound,
    results: &Storage,
) -> Result<()> {
    let words = prime.spec().words();
    let dimension = values.element_bytes() / (4 * words);
    let (sums, excess) = (
        Storage::new(values.device(), results.len(), 4 * dimension * (words + 1))?,
        recorder.fault_word(bound)?,
    );
    for bins in sums.within_buffers(0..sums.len()) {
        let sums = sums.locate(bins.start).0;
        recorder.clear(sums);
        // No element is smaller than an index, so a buffer of values has its indices in one.
        for rows in
            values.within_buffers(0..values.len()).filter(|_| bins.start <= bound.last() as usize)
        {
            let [(values, first_value), (indices, first_index)] =
                [values, indices].map(|column| column.locate(rows.start));
            let additions = Additions {
                dimension: divisor(dimension as u32),
                words: words as u32,
                threads: (rows.len() * dimension) as u32,
                first_value,
                first_index,
                first_bin: bins.start as u32,
                bins: bins.len() as u32,
                last_bin: bound.last(),
            };
            record_movement(recorder, Movement::Scatter, &additions, additions.threads)
                .bind("sums", sums)
                .bind("excess", &excess)
                .bind("values", values)
                .bind("indices", indices)
                // All may go to one address, and take turns.
                .work(4096 * words as u64 * u64::from(additions.threads));
        }
        let (target, first) = results.locate(bins.start);
        let parameters = Parameters {
            len: (bins.len() * dimension) as u32,
            first_result: first * dimension as u32,
        };
        recorder
            .dispatch(
                &ForField(prime.clone(), Remainders),
                &parameters,
                parameters.len.div_ceil(WORKGROUP_SIZE),
            )
            .bind("results", target)
            .bind("sums", sums)
            .work(work(prime.spec(), parameters.len as usize, 2 * words as u64 + 3));
    }
    Ok(())
}
