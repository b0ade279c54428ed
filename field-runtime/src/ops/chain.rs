//! Chains of dependent products, by which benchmarks measure multiplication apart from memory.

use gpu_field_compute::{Recorder, parameters};
use gpu_field_templates::arith::product_iterations;
use gpu_field_templates::kernel::{WORKGROUP_SIZE, chain};
use gpu_field_templates::limb::MAX_ITERATIONS;
use gpu_field_templates::spec::Flavour;

use super::FieldTest;
use crate::field::Description;
use crate::kernel::{FieldKernel, ForField, work};
use crate::{Column, Error, FieldElement, Result};

#[derive(Clone, PartialEq, Eq, Hash)]
struct Chain {
    products_per_round: u32,
}

parameters! {
    struct Parameters {
        len: u32,
        rounds: u32,
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: all three columns have the same buffers, and the loop counts up to a `u32`.
unsafe impl FieldKernel for Chain {
    type Parameters = Parameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(chain::module(field.spec(), flavour, self.products_per_round)?)
    }

    fn label(&self, _: &str) -> String {
        "Chain".to_owned()
    }
}

/// Runs x = x * y on each pair of elements, in a loop whose count of `rounds` reaches the kernel as data.
pub fn chain<F: FieldElement>(
    x: &Column<F>,
    y: &Column<F>,
    rounds: u32,
    products_per_round: u32,
) -> Result<Column<F>> {
    let (field, products) = (F::description(), u64::from(rounds) * u64::from(products_per_round));
    let iterations = u64::from(rounds) + products * product_iterations(field.spec()) as u64;
    if iterations > MAX_ITERATIONS {
        let reason = format!("a thread would loop {iterations} times, and may {MAX_ITERATIONS}");
        return Err(Error::Kernel { reason });
    }
    x.storage.check_matches(&y.storage)?;
    let gpu = x.device().tested(&FieldTest::basic(&field))?.ok_or(Error::NeedsGpu)?;
    let (results, mut recorder) = (x.storage.like()?, Recorder::new(gpu));
    for ((to, xs), ys) in results.chunks().iter().zip(x.storage.chunks()).zip(y.storage.chunks()) {
        let (kernel, len) = (ForField(field.clone(), Chain { products_per_round }), to.len as u32);
        recorder
            .dispatch(&kernel, &Parameters { len, rounds }, len.div_ceil(WORKGROUP_SIZE))
            .bind("results", &to.buffer)
            .bind("xs", &xs.buffer)
            .bind("ys", &ys.buffer)
            .work(work(field.spec(), to.len, products));
    }
    recorder.submit()?;
    Ok(Column::from_storage(results))
}
