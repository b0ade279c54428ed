//! Powers, element by element.

use gpu_field_templates::arith::product_iterations;
use gpu_field_templates::kernel::elementwise::{POWER, Stretch};
use gpu_field_templates::limb::MAX_ITERATIONS;
use num_bigint::BigUint;

use super::elementwise::Elementwise;
use super::self_test::{FieldTest, Kernel};
use super::tasks::{MIN_TASK_LEN, for_each_run};
use crate::data::{Job, Storage};
use crate::field::{self, Description};
use crate::gpu::Gpu;
use crate::{Column, FieldElement, Result};

impl<F: FieldElement> Column<F> {
    /// Each element to a power of any length, given lowest word first. 0^0 is 1.
    pub fn pow(&self, exponent: &[u64]) -> Result<Self> {
        let field = F::description();
        let exponent = shortened(&field, &BigUint::from_slice(bytemuck::cast_slice(exponent)));
        let mut results = self.storage.like()?;
        let job = Job {
            name: "pow",
            inputs: &[&self.storage],
            plan: &|gpu, results| plan(gpu, &field, &exponent, &results[0], &self.storage),
            host: &|inputs, results| {
                let (xs, exponent) = (inputs[0].host::<F>(), exponent.to_u64_digits());
                let len = MIN_TASK_LEN.div_ceil(1 + 64 * exponent.len());
                for_each_run(results[0].host_mut(), len, |first, run| {
                    let power = |x| field::power(x, field::bits_of(&exponent));
                    run.iter_mut().zip(&xs[first..]).for_each(|(result, &x)| *result = power(x));
                })
            },
        };
        job.run(&FieldTest::new(&field, Kernel::Power), &mut results)
            .map(|()| Self::from_storage(results))
    }
}

/// An exponent below the field's order with the same effect. A positive one stays positive, for the sake of 0^e.
fn shortened(field: &Description, exponent: &BigUint) -> BigUint {
    if *exponent == BigUint::ZERO {
        BigUint::ZERO
    } else {
        (exponent - 1u32) % (field.spec().order() - 1u32) + 1u32
    }
}

/// Queues the powers of `bases`, in as many dispatches as a thread's limit on iterations demands.
/// The exponent has no more words than an element.
pub(super) fn plan(
    gpu: &Gpu,
    field: &Description,
    exponent: &BigUint,
    results: &Storage,
    bases: &Storage,
) -> Result<()> {
    let (spec, operand) = (field.spec(), &exponent.to_u32_digits());
    let max_len = (MAX_ITERATIONS as usize / (1 + 2 * product_iterations(spec))) as u32;
    let mut stretch = Stretch { top: exponent.bits() as u32, ..Stretch::default() };
    loop {
        stretch.lowest = stretch.top.saturating_sub(max_len);
        let products = 2 * u64::from(stretch.top - stretch.lowest);
        Elementwise {
            spec,
            shader: field,
            entry: POWER,
            elements_per_thread: 1,
            products,
            operand,
            stretch,
        }
        .run(gpu, results, &[bases])?;
        if stretch.lowest == 0 {
            return Ok(());
        }
        stretch = Stretch { top: stretch.lowest + 1, is_continued: true, ..stretch };
    }
}
