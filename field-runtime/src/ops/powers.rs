//! The powers of one element, as a column.

use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::kernel::helper::Helper;

use super::helper::HelperShader;
use super::tasks::{MIN_TASK_LEN, for_each_run};
use super::{FieldTest, reverse};
use crate::data::{Job, Storage, reversed};
use crate::field::{self, Description, plain};
use crate::gpu::{Gpu, Launch, Script, Step};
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
        plan: &|gpu, results| plan(gpu, &field, &base.storage, &results[0], order),
        host: &|inputs, results| {
            let (base, powers): (F, &mut [F]) = (inputs[0].host()[0], results[0].host_mut());
            for_each_run(powers, MIN_TASK_LEN, |first, run| {
                let mut power = field::power(base, field::bits_of(&[first as u64]));
                run.iter_mut().for_each(|x| (*x, power) = (power, F::host_mul(power, base)));
            });
            if order == Order::BitReversed {
                reverse::on_host(plain::cast_mut(powers), len.ilog2());
            }
        },
    };
    job.run(&FieldTest::basic(&field), &mut results).map(|()| Column::from_storage(results))
}

fn plan(
    gpu: &Gpu,
    field: &Description,
    base: &Storage,
    results: &Storage,
    order: Order,
) -> Result<()> {
    let bits_for = |len: usize| len.next_power_of_two().ilog2();
    let (all_bits, mut script) = (bits_for(results.len()), Script::new(gpu));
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
        let parameters = [
            [chunk.len as u32, thread_bits, run_bits, (order == Order::BitReversed).into()],
            [offset as u32, (offset as u64 >> 32) as u32, thread_shift, step_bit],
            [all_bits, 0, 0, 0],
        ];
        let step = Step {
            parameters: parameters.concat(),
            writes: vec![&chunk.buffer],
            reads: vec![base.locate(0).0],
            workgroups: (1u32 << thread_bits).div_ceil(WORKGROUP_SIZE),
            work: Launch::work(field.spec(), chunk.len, 2),
        };
        script.push(&HelperShader::new(field, Helper::Powers), step)?;
    }
    script.run()
}
