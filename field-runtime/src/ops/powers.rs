//! The powers of one element, as a column.

use gpu_field_compute::{Recorder, parameters};
use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::kernel::helper::Helper;
use gpu_field_templates::spec::Flavour;

use super::tasks::{MIN_TASK_LEN, for_each_run};
use super::{FieldTest, reverse};
use crate::data::{Job, Storage, reversed, spots};
use crate::field::{self, Description, plain};
use crate::kernel::{FieldKernel, ForField, work};
use crate::{Column, Device, FieldElement, Order, Result, Scalar};

/// log2 of the powers that a thread makes, which share the cost of finding its first.
const RUN_BITS: u32 = 6;

impl Device {
    /// 1, `base`, `base`^2, and so on: `len` elements.
    pub fn powers<F: FieldElement>(&self, base: impl Scalar<F>, len: usize) -> Result<Column<F>> {
        powers(self, base, len, Order::Natural)
    }
}

/// In bit-reversed order `len` is a power of two.
pub(crate) fn powers<F: FieldElement>(
    device: &Device,
    base: impl Scalar<F>,
    len: usize,
    order: Order,
) -> Result<Column<F>> {
    let _span = tracing::debug_span!("powers", len).entered();
    let base = base.into_operand().on(device)?;
    let (field, mut results) = (F::description(), Storage::new(device, len, size_of::<F>())?);
    let job = Job {
        name: "powers",
        inputs: &[&base.storage],
        record: &|recorder, results| {
            record(recorder, &field, &base.storage, &results[0], order);
            Ok(())
        },
        host: &|inputs, results| {
            let (base, powers): (F, &mut [F]) = (inputs[0].host()[0], results[0].host_mut());
            for_each_run(powers, MIN_TASK_LEN, |first, run| {
                let mut power = field::power(base, field::bits_of(&[first as u64]));
                run.iter_mut().for_each(|x| (*x, power) = (power, F::host_mul(power, base)));
            });
            if order == Order::BitReversed {
                reverse::on_host(powers, len.ilog2());
            }
        },
        spot_check: Some(&|sampler, results| {
            let rows: Vec<usize> = spots(len).collect();
            sampler.before.take(&base.storage, 0);
            rows.iter().for_each(|&row| sampler.after.take(&results[0], row));
            Ok(Box::new(move |base, powers| {
                let exponent = |&row: &usize| {
                    if order == Order::Natural { row } else { reversed(row, len.ilog2()) }
                };
                let power = |exponent| {
                    field::power(plain::from_words::<F>(base), field::bits_of(&[exponent as u64]))
                };
                rows.iter().map(exponent).map(power).eq(plain::elements::<F>(powers))
            }))
        }),
    };
    job.run(&FieldTest::basic(&field), &mut results).map(|()| Column::from_storage(results))
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Powers;

parameters! {
    struct Parameters {
        len: u32,
        thread_bits: u32,
        run_bits: u32,
        is_reversed: bool,
        offset: [u32; 2],
        thread_shift: u32,
        step_bit: u32,
        exponent_bits: u32,
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: it stores below the buffer's length, and an exponent has at most 64 bits.
unsafe impl FieldKernel for Powers {
    type Parameters = Parameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(Helper::Powers.module(field.spec(), flavour)?)
    }

    fn label(&self, _: &str) -> String {
        "Powers".to_owned()
    }
}

fn record(
    recorder: &mut Recorder,
    field: &Description,
    base: &Storage,
    results: &Storage,
    order: Order,
) {
    let bits_for = |len: usize| len.next_power_of_two().ilog2();
    let all_bits = bits_for(results.len());
    for (index, chunk) in results.chunks().iter().enumerate() {
        let bits = bits_for(chunk.len);
        let run_bits = RUN_BITS.min(bits);
        let thread_bits = bits - run_bits;
        // In bit-reversed order it is the low bits of an exponent that pick the buffer.
        let (offset, thread_shift, step_bit) = match order {
            Order::Natural => (index * results.chunks()[0].len, 0, thread_bits),
            Order::BitReversed => {
                (reversed(index, all_bits - bits), all_bits - thread_bits, all_bits - bits)
            }
        };
        let parameters = Parameters {
            len: chunk.len as u32,
            thread_bits,
            run_bits,
            is_reversed: order == Order::BitReversed,
            offset: [offset as u32, (offset as u64 >> 32) as u32],
            thread_shift,
            step_bit,
            exponent_bits: all_bits,
        };
        recorder
            .dispatch(
                &ForField(field.clone(), Powers),
                &parameters,
                (1u32 << thread_bits).div_ceil(WORKGROUP_SIZE),
            )
            .bind("powers", &chunk.buffer)
            .bind("bases", base.locate(0).0)
            .work(work(field.spec(), chunk.len, 2));
    }
}
