//! Sums, differences and products, element by element.

use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::kernel::elementwise::{Operation, Packet, Stretch};
use gpu_field_templates::kernel::helper::Helper;

use super::elementwise::Elementwise;
use super::helper::HelperShader;
use super::self_test::{FieldTest, Kernel};
use super::tasks::{MIN_TASK_LEN, for_each_run};
use crate::data::{Job, Operand, Storage};
use crate::field::{Description, Reference, plain};
use crate::gpu::{Gpu, Launch, Script, Step};
use crate::{Column, FieldElement, Result, Scalar};

/// Each operand must be on the same device and have the same length.
impl<F: FieldElement> Column<F> {
    /// x + y for each pair of elements.
    pub fn add(&self, other: &Self) -> Result<Self> {
        self.combine(other, Operation::Add, F::host_add)
    }

    /// x - y for each pair of elements.
    pub fn sub(&self, other: &Self) -> Result<Self> {
        self.combine(other, Operation::Sub, F::host_sub)
    }

    /// x * y for each pair of elements.
    pub fn mul(&self, other: &Self) -> Result<Self> {
        self.combine(other, Operation::Mul, F::host_mul)
    }

    /// [`Column::add`] in place.
    pub fn add_assign(&mut self, other: &Self) -> Result<()> {
        self.update(other, Operation::AddAssign, F::host_add)
    }

    /// [`Column::sub`] in place.
    pub fn sub_assign(&mut self, other: &Self) -> Result<()> {
        self.update(other, Operation::SubAssign, F::host_sub)
    }

    /// [`Column::mul`] in place.
    pub fn mul_assign(&mut self, other: &Self) -> Result<()> {
        self.update(other, Operation::MulAssign, F::host_mul)
    }

    /// -x for each element.
    pub fn neg(&self) -> Result<Self> {
        self.apply(Operation::Neg, &[], |x| F::host_sub(plain::zero(), x))
    }

    /// x * x for each element.
    pub fn square(&self) -> Result<Self> {
        self.apply(Operation::Square, &[], |x| F::host_mul(x, x))
    }

    /// x * `factor` for each element.
    pub fn scale(&self, factor: impl Scalar<F>) -> Result<Self> {
        let factor = match factor.into_operand() {
            Operand::Host(factor) => factor,
            Operand::Device(value) => return self.scale_by(&value.storage),
        };
        self.apply(Operation::Scale, &plain::words(&factor), |x| F::host_mul(x, factor))
    }

    /// [`Column::neg`] in place.
    pub fn neg_assign(&mut self) -> Result<()> {
        self.change(Operation::NegAssign, &[], |x| F::host_sub(plain::zero(), x))
    }

    /// [`Column::scale`] in place. With a [`Value`](crate::Value), it needs room for a second column.
    pub fn scale_assign(&mut self, factor: impl Scalar<F>) -> Result<()> {
        let factor = match factor.into_operand() {
            Operand::Host(factor) => factor,
            Operand::Device(value) => return self.scale(value).map(|scaled| *self = scaled),
        };
        self.change(Operation::ScaleAssign, &plain::words(&factor), |x| F::host_mul(x, factor))
    }

    fn change(
        &mut self,
        operation: Operation,
        operand: &[u32],
        host: impl Fn(F) -> F + Sync,
    ) -> Result<()> {
        run(&F::description(), operation, operand, &mut self.storage, &[], &|_, results| {
            for_each_run(results.host_mut(), MIN_TASK_LEN, |_, run| {
                run.iter_mut().for_each(|x| *x = host(*x))
            })
        })
    }

    fn scale_by(&self, factor: &Storage) -> Result<Self> {
        self.device().check_same(factor.device())?;
        let (field, mut results) = (F::description(), self.storage.like()?);
        let job = Job {
            name: "scale",
            inputs: &[&self.storage, factor],
            plan: &|gpu, results| scale_plan(gpu, &field, &self.storage, factor, &results[0]),
            host: &|inputs, results| {
                let factor = inputs[1].host()[0];
                each(inputs[0], &mut results[0], |x| F::host_mul(x, factor))
            },
        };
        job.run(&FieldTest::basic(&field), &mut results).map(|()| Self::from_storage(results))
    }

    fn apply(
        &self,
        operation: Operation,
        operand: &[u32],
        host: impl Fn(F) -> F + Sync,
    ) -> Result<Self> {
        let mut results = self.storage.like()?;
        run(
            &F::description(),
            operation,
            operand,
            &mut results,
            &[&self.storage],
            &|inputs, results| each(inputs[0], results, &host),
        )?;
        Ok(Self::from_storage(results))
    }

    fn combine(
        &self,
        other: &Self,
        operation: Operation,
        host: impl Fn(F, F) -> F + Sync,
    ) -> Result<Self> {
        self.storage.check_matches(&other.storage)?;
        let (inputs, mut results) = ([&self.storage, &other.storage], self.storage.like()?);
        run(&F::description(), operation, &[], &mut results, &inputs, &|inputs, results| {
            let (xs, ys) = (inputs[0].host::<F>(), inputs[1].host::<F>());
            for_each_run(results.host_mut(), MIN_TASK_LEN, |first, run| {
                let pairs = xs[first..].iter().zip(&ys[first..]);
                run.iter_mut().zip(pairs).for_each(|(result, (&x, &y))| *result = host(x, y));
            })
        })?;
        Ok(Self::from_storage(results))
    }

    fn update(
        &mut self,
        other: &Self,
        operation: Operation,
        host: impl Fn(F, F) -> F + Sync,
    ) -> Result<()> {
        self.storage.check_matches(&other.storage)?;
        run(
            &F::description(),
            operation,
            &[],
            &mut self.storage,
            &[&other.storage],
            &|inputs, results| {
                let ys = inputs[0].host::<F>();
                for_each_run(results.host_mut(), MIN_TASK_LEN, |first, run| {
                    run.iter_mut().zip(&ys[first..]).for_each(|(x, &y)| *x = host(*x, y))
                })
            },
        )
    }
}

fn each<F: FieldElement>(input: &Storage, results: &mut Storage, host: impl Fn(F) -> F + Sync) {
    let xs = input.host::<F>();
    for_each_run(results.host_mut(), MIN_TASK_LEN, |first, run| {
        run.iter_mut().zip(&xs[first..]).for_each(|(result, &x)| *result = host(x))
    });
}

/// Runs an operation of a field that has no Rust type. `operand` is the stored factor of a scaling.
pub(crate) fn untyped(
    field: &Description,
    operation: Operation,
    operand: &[u32],
    results: &mut Storage,
    inputs: &[&Storage],
) -> Result<()> {
    let reference = Reference::new(field.spec());
    results.check_element_bytes(reference.element_bytes())?;
    for input in inputs {
        input.check_element_bytes(reference.element_bytes())?;
        results.check_matches(input)?;
    }
    run(field, operation, operand, results, inputs, &|inputs, results| {
        use Operation::*;
        let own = operation.is_in_place().then_some(&*results);
        let operands: Vec<_> = own
            .iter()
            .chain(inputs)
            .map(|storage| reference.decode(storage.host_bytes()))
            .collect();
        let (zero, factor) = (reference.integer(0), reference.decode(plain::bytes(operand)));
        let result = |(i, x): (usize, &Vec<_>)| match operation {
            Add | AddAssign => reference.add(x, &operands[1][i]),
            Sub | SubAssign => reference.sub(x, &operands[1][i]),
            Mul | MulAssign => reference.mul(x, &operands[1][i]),
            Neg | NegAssign => reference.sub(&zero, x),
            Square => reference.mul(x, x),
            Scale | ScaleAssign => reference.mul(x, &factor[0]),
        };
        let elements: Vec<_> = operands[0].iter().enumerate().map(result).collect();
        results.host_bytes_mut().copy_from_slice(&reference.encode(&elements));
    })
}

/// An operation of the field's batch module, or `host` in its place.
fn run(
    field: &Description,
    operation: Operation,
    operand: &[u32],
    results: &mut Storage,
    inputs: &[&Storage],
    host: &dyn Fn(&[&Storage], &mut Storage),
) -> Result<()> {
    let kernel = Elementwise {
        spec: field.spec(),
        shader: field,
        entry: operation.entry(),
        elements_per_thread: Packet::of(field.spec()).elements,
        products: 1,
        operand,
        stretch: Stretch::default(),
    };
    let job = Job {
        name: operation.entry(),
        inputs,
        plan: &|gpu, results| kernel.run(gpu, &results[0], inputs),
        host: &|inputs, results| host(inputs, &mut results[0]),
    };
    job.run(&FieldTest::new(field, Kernel::Entry(operation)), results)
}

/// Queues the products with a factor that is on the device.
fn scale_plan(
    gpu: &Gpu,
    field: &Description,
    values: &Storage,
    factor: &Storage,
    results: &Storage,
) -> Result<()> {
    let mut script = Script::new(gpu);
    for (from, to) in values.chunks().iter().zip(results.chunks()) {
        let packets = from.len.div_ceil(Packet::of(field.spec()).elements) as u32;
        let step = Step {
            parameters: vec![packets],
            writes: vec![&to.buffer],
            reads: vec![&from.buffer, factor.locate(0).0],
            workgroups: packets.div_ceil(WORKGROUP_SIZE),
            work: Launch::work(field.spec(), from.len, 1),
        };
        script.push(&HelperShader::new(field, Helper::Scale), step)?;
    }
    script.run()
}
