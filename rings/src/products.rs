//! Products and their sums, which are taken value by value.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ptr;

use gpu_field_compute::{Recorder, parameters};
use gpu_field_runtime::algorithm::{Job, Storage};
use gpu_field_runtime::{Error, Result};
use gpu_field_templates::kernel::divisor;

use crate::kernel::{Operation, dispatch, work};
use crate::rows::{HostRows, Run, runs, update_rows};
use crate::self_test::RingTest;
use crate::{Form, Polynomials, Ring};

/// With the result and the channels, these are the eight buffers that every device can bind.
const FACTORS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Parameters {
        places: Vec<u32>,
        channels: [u32; 2],
        result_place: [u32; 2],
        len: u32,
        bits: u32,
        terms: u32,
        is_continued: bool,
    }
}

impl Polynomials {
    /// x * y for each pair of polynomials. Operands that hold values need no transform.
    pub fn mul(&self, other: &Self) -> Result<Self> {
        Self::sum_of_products([(self, other)])
    }

    /// The sum of x * y over at least one pair of batches. No product is stored on the way.
    pub fn sum_of_products<'a>(
        pairs: impl IntoIterator<Item = (&'a Self, &'a Self)>,
    ) -> Result<Self> {
        let factors: Vec<&Self> = pairs.into_iter().flat_map(<[_; 2]>::from).collect();
        let first = factors.first().ok_or(Error::Empty { what: "the list of products" })?;
        let (ring, len) = (&first.ring, first.result_len(factors.iter().copied())?);
        let mut distinct = HashMap::new();
        for &factor in &factors {
            if let Entry::Vacant(place) = distinct.entry(ptr::from_ref(factor)) {
                place.insert(factor.in_form(Form::Values)?);
            }
        }
        let values: Vec<&Storage> =
            factors.iter().map(|&factor| &distinct[&ptr::from_ref(factor)].storage).collect();
        let mut result = Self::unspecified(first.device(), ring, len, Form::Values)?;
        let job = Job {
            name: "a product of polynomials",
            inputs: &values,
            record: &|recorder, result| record(recorder, ring, &values, &result[0]),
            host: &|values, result| on_host(ring, values, &mut result[0]),
            spot_check: None,
        };
        job.run(&RingTest::Products(ring.width()), &mut result.storage)?;
        result.into_form(first.form)
    }
}

fn record(
    recorder: &mut Recorder,
    ring: &Ring,
    factors: &[&Storage],
    result: &Storage,
) -> Result<()> {
    for run in runs(result, factors) {
        let (result, len) = (Run::new(result, ring, &run), run.len() * ring.residues());
        for (index, factors) in factors.chunks(FACTORS.len()).enumerate() {
            let factors: Vec<Run> =
                factors.iter().map(|factor| Run::new(factor, ring, &run)).collect();
            let parameters = Parameters {
                places: factors.iter().flat_map(|factor| factor.place).collect(),
                channels: divisor(ring.channel_count() as u32),
                result_place: result.place,
                len: len as u32,
                bits: ring.bits(),
                terms: factors.len() as u32 / 2,
                is_continued: index > 0,
            };
            let dispatch = dispatch(recorder, Operation::Products, ring, &parameters, len / 2)?;
            dispatch.bind("results", result.buffer).work(work(ring, len, factors.len()));
            for (name, factor) in FACTORS.into_iter().zip(factors.iter().cycle()) {
                dispatch.bind(name, factor.buffer);
            }
        }
    }
    Ok(())
}

fn on_host(ring: &Ring, factors: &[&Storage], result: &mut Storage) {
    let factors: Vec<HostRows> = factors.iter().map(|factor| HostRows::new(factor, ring)).collect();
    update_rows(result, ring, |row, sums| {
        let channel = ring.channels()[row.channel];
        sums.fill(0);
        for pair in factors.chunks(2) {
            for ((sum, &x), &y) in sums.iter_mut().zip(&*pair[0].row(row)).zip(&*pair[1].row(row)) {
                *sum = channel.add(*sum, channel.mul_prepared(x, y));
            }
        }
        sums.iter_mut().for_each(|sum| *sum = channel.prepared(*sum));
    });
}
