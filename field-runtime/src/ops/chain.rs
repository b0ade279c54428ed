//! Chains of dependent products, by which benchmarks measure multiplication apart from memory.

use std::borrow::Cow;

use gpu_field_templates::arith::product_iterations;
use gpu_field_templates::kernel::{WORKGROUP_SIZE, chain};
use gpu_field_templates::limb::MAX_ITERATIONS;
use gpu_field_templates::spec::Flavour;

use super::FieldTest;
use crate::field::Description;
use crate::gpu::{Launch, Script, Shader, Step};
use crate::{Column, Error, FieldElement, Result};

#[derive(Clone, PartialEq, Eq, Hash)]
struct Chain {
    field: Description,
    products_per_round: u32,
}

impl Shader for Chain {
    fn source(&self, flavour: Flavour) -> Result<Cow<'static, str>> {
        Ok(chain::module(self.field.spec(), flavour, self.products_per_round)?.into())
    }
}

/// Runs x = x * y on each pair of elements, in a loop whose count of `rounds` reaches the kernel as data.
pub fn chain<F: FieldElement>(
    x: &Column<F>,
    y: &Column<F>,
    rounds: u32,
    products_per_round: u32,
) -> Result<Column<F>> {
    let shader = Chain { field: F::description(), products_per_round };
    let products = u64::from(rounds) * u64::from(products_per_round);
    let iterations = u64::from(rounds) + products * product_iterations(shader.field.spec()) as u64;
    if iterations > MAX_ITERATIONS {
        let reason = format!("a thread would loop {iterations} times, and may {MAX_ITERATIONS}");
        return Err(Error::Kernel { reason });
    }
    x.storage.check_matches(&y.storage)?;
    let gpu = x.device().tested(&FieldTest::basic(&shader.field))?.ok_or(Error::NeedsGpu)?;
    let (results, mut script) = (x.storage.like()?, Script::new(gpu));
    for (index, chunk) in results.chunks().iter().enumerate() {
        let step = Step {
            parameters: vec![chunk.len as u32, rounds],
            writes: vec![&chunk.buffer],
            reads: [x, y].map(|column| &column.storage.chunks()[index].buffer).into(),
            workgroups: (chunk.len as u32).div_ceil(WORKGROUP_SIZE),
            work: Launch::work(shader.field.spec(), chunk.len, products),
        };
        script.push(&shader, step)?;
    }
    script.run().map(|()| Column::from_storage(results))
}
