//! Powers, element by element.

use gpu_field_compute::Recorder;
use gpu_field_templates::arith::product_iterations;
use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::kernel::elementwise::POWER;
use gpu_field_templates::limb::MAX_ITERATIONS;
use num_bigint::BigUint;

use super::elementwise::{Batch, Parameters};
use super::tasks::{MIN_TASK_LEN, for_each_run};
use super::{Exercise, FieldTest, Operands};
use crate::data::{Job, Storage};
use crate::field::{self, Description};
use crate::kernel::{ForField, work};
use crate::{Column, DynColumn, FieldElement, Result};

impl<F: FieldElement> Column<F> {
    /// Each element to a power of any length, given lowest word first. 0^0 is 1.
    pub fn pow(&self, exponent: &[u64]) -> Result<Self> {
        let exponent = BigUint::from_slice(bytemuck::cast_slice(exponent));
        let powers =
            run(&F::description(), &self.storage, &exponent, &|bases, exponent, results| {
                let (xs, exponent) = (bases.host::<F>(), exponent.to_u64_digits());
                for_each_run(
                    results.host_mut(),
                    MIN_TASK_LEN.div_ceil(1 + 64 * exponent.len()),
                    |first, run| {
                        let power = |x| field::power(x, field::bits_of(&exponent));
                        run.iter_mut()
                            .zip(&xs[first..])
                            .for_each(|(result, &x)| *result = power(x));
                    },
                )
            });
        powers.map(Self::from_storage)
    }
}

impl DynColumn {
    /// Each element to a power of any length. 0^0 is 1.
    pub fn pow(&self, exponent: &BigUint) -> Result<Self> {
        let powers = run(&self.field.0, &self.storage, exponent, &|bases, exponent, results| {
            let bytes = Self::on_host(&self.field.0, &[bases], |reference, bases| {
                bases[0].iter().map(|x| reference.pow(x, exponent)).collect()
            });
            results.host_bytes_mut().copy_from_slice(&bytes);
        });
        Ok(self.with(powers?))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Power;

impl Exercise for Power {
    fn run(&self, operands: &Operands) -> Result<Vec<DynColumn>> {
        Ok(vec![operands.upload(operands.samples(0, 16))?.pow(&0b10_1101u32.into())?])
    }
}

fn run(
    field: &Description,
    bases: &Storage,
    exponent: &BigUint,
    host: &dyn Fn(&Storage, &BigUint, &mut Storage),
) -> Result<Storage> {
    let _span = tracing::debug_span!("elementwise", entry = POWER, len = bases.len()).entered();
    let (exponent, mut results) = (&shortened(field, exponent), bases.like()?);
    let job = Job {
        name: "pow",
        inputs: &[bases],
        record: &|recorder, results| {
            record(recorder, field, exponent, bases, &results[0]);
            Ok(())
        },
        host: &|inputs, results| host(inputs[0], exponent, &mut results[0]),
        spot_check: None,
    };
    job.run(&FieldTest::new(field, Power), &mut results).map(|()| results)
}

/// An exponent below the field's order with the same effect. A positive one stays positive, for the sake of 0^e.
fn shortened(field: &Description, exponent: &BigUint) -> BigUint {
    if *exponent == BigUint::ZERO {
        BigUint::ZERO
    } else {
        (exponent - 1u32) % (field.spec().order() - 1u32) + 1u32
    }
}

/// The exponent, which has no more words than an element, goes in as many dispatches as a thread's limit on iterations demands.
fn record(
    recorder: &mut Recorder,
    field: &Description,
    exponent: &BigUint,
    bases: &Storage,
    results: &Storage,
) {
    let (spec, entry) =
        (field.spec(), recorder.entry_point(&ForField(field.clone(), Batch), POWER));
    let max_bits = (MAX_ITERATIONS as usize / (1 + 2 * product_iterations(spec))) as u32;
    let (mut top, mut is_continued) = (exponent.bits() as u32, false);
    loop {
        let lowest = top.saturating_sub(max_bits);
        for (from, to) in bases.chunks().iter().zip(results.chunks()) {
            let parameters = Parameters {
                threads: from.len as u32,
                top,
                lowest,
                is_continued,
                operand: exponent.to_u32_digits(),
            };
            recorder
                .dispatch_entry(&entry, &parameters, parameters.threads.div_ceil(WORKGROUP_SIZE))
                .bind("powers", &to.buffer)
                .bind("bases", &from.buffer)
                .work(work(spec, from.len, 2 * u64::from(top - lowest)));
        }
        if lowest == 0 {
            return;
        }
        (top, is_continued) = (lowest + 1, true);
    }
}
