//! Chains of dependent products, by which benchmarks measure multiplication apart from memory.

use std::borrow::Cow;

use gpu_field_templates::kernel::MAIN;
use gpu_field_templates::kernel::elementwise::{Packet, Stretch, program_module};
use gpu_field_templates::program::{Program, Step};
use gpu_field_templates::spec::Flavour;

use super::FieldTest;
use super::elementwise::Elementwise;
use crate::field::Description;
use crate::gpu::Shader;
use crate::{Column, Error, FieldElement, Result};

#[derive(Clone, PartialEq, Eq, Hash)]
struct Chain {
    field: Description,
    rounds: u32,
    products_per_round: u32,
}

impl Shader for Chain {
    fn source(&self, flavour: Flavour) -> Result<Cow<'static, str>> {
        let body = Program::new(|graph, [x, y]| {
            let last = (1..self.products_per_round).fold(x, |x, _| graph.push(Step::Mul(x, y)));
            Step::Mul(last, y)
        });
        let program = Program::new(|_, [start, operand]| Step::Repeat {
            body,
            times: self.rounds,
            start,
            operand,
        });
        Ok(program_module(self.field.spec(), flavour, &program)?.into())
    }
}

/// Runs x = x * y on each pair of elements, in a loop of `rounds` rounds. Both counts are from 1 up.
pub fn chain<F: FieldElement>(
    x: &Column<F>,
    y: &Column<F>,
    rounds: u32,
    products_per_round: u32,
) -> Result<Column<F>> {
    let shader = Chain { field: F::description(), rounds, products_per_round };
    let spec = shader.field.spec();
    let products = u64::from(rounds) * u64::from(products_per_round);
    let kernel = Elementwise {
        spec,
        shader: &shader,
        entry: MAIN,
        elements_per_thread: Packet::of(spec).elements,
        products,
        operand: &[],
        stretch: Stretch::default(),
    };
    x.storage.check_matches(&y.storage)?;
    let gpu = x.device().tested(&FieldTest::basic(&shader.field))?.ok_or(Error::NeedsGpu)?;
    let results = x.storage.like()?;
    kernel.run(gpu, &results, &[&x.storage, &y.storage])?;
    Ok(Column::from_storage(results))
}
