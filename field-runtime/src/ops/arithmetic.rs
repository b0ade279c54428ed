//! Sums, differences and products, element by element.

use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::kernel::elementwise::{Operation, Packet, Stretch};
use gpu_field_templates::kernel::helper::Helper;

use super::elementwise::Elementwise;
use super::helper::HelperShader;
use super::tasks::{MIN_TASK_LEN, for_each_run};
use crate::data::{Operand, Storage};
use crate::field::{Description, plain};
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
            Operand::Device(value) => {
                self.device().check_same(value.device())?;
                let Some(gpu) = self.device().as_gpu() else { return self.scale(value.read()?) };
                let scaled = scale_plan(gpu, &F::description(), &self.storage, &value.storage);
                return scaled.map(Self::from_storage);
            }
        };
        self.apply(Operation::Scale, &plain::words(&factor), |x| F::host_mul(x, factor))
    }

    fn apply(
        &self,
        operation: Operation,
        operand: &[u32],
        host: impl Fn(F) -> F + Sync,
    ) -> Result<Self> {
        let mut results = self.storage.like()?;
        if self.device().as_gpu().is_some() {
            plan(&F::description(), operation, operand, &mut results, &[&self.storage])?;
        } else {
            let xs = self.storage.host::<F>();
            for_each_run(results.host_mut(), MIN_TASK_LEN, |first, run| {
                run.iter_mut().zip(&xs[first..]).for_each(|(result, &x)| *result = host(x))
            });
        }
        Ok(Self::from_storage(results))
    }

    fn combine(
        &self,
        other: &Self,
        operation: Operation,
        host: impl Fn(F, F) -> F + Sync,
    ) -> Result<Self> {
        self.storage.check_matches(&other.storage)?;
        let mut results = self.storage.like()?;
        if self.device().as_gpu().is_some() {
            plan(
                &F::description(),
                operation,
                &[],
                &mut results,
                &[&self.storage, &other.storage],
            )?;
        } else {
            let (xs, ys) = (self.storage.host::<F>(), other.storage.host::<F>());
            for_each_run(results.host_mut(), MIN_TASK_LEN, |first, run| {
                let pairs = xs[first..].iter().zip(&ys[first..]);
                run.iter_mut().zip(pairs).for_each(|(result, (&x, &y))| *result = host(x, y));
            });
        }
        Ok(Self::from_storage(results))
    }

    fn update(
        &mut self,
        other: &Self,
        operation: Operation,
        host: impl Fn(F, F) -> F + Sync,
    ) -> Result<()> {
        self.storage.check_matches(&other.storage)?;
        if self.device().as_gpu().is_some() {
            return plan(&F::description(), operation, &[], &mut self.storage, &[&other.storage]);
        }
        let ys = other.storage.host::<F>();
        for_each_run(self.storage.host_mut(), MIN_TASK_LEN, |first, run| {
            run.iter_mut().zip(&ys[first..]).for_each(|(x, &y)| *x = host(*x, y))
        });
        Ok(())
    }
}

/// Queues an operation of the field's batch module. `operand` is the stored factor of a scaling.
pub fn plan(
    field: &Description,
    operation: Operation,
    operand: &[u32],
    results: &mut Storage,
    inputs: &[&Storage],
) -> Result<()> {
    let (spec, entry) = (field.spec(), operation.entry());
    Elementwise {
        spec,
        shader: field,
        entry,
        elements_per_thread: Packet::of(spec).elements,
        products: 1,
        operand,
        stretch: Stretch::default(),
    }
    .run(results, inputs)
}

/// Queues the products with a factor that is on the device.
fn scale_plan(
    gpu: &Gpu,
    field: &Description,
    values: &Storage,
    factor: &Storage,
) -> Result<Storage> {
    let (results, mut script) = (values.like()?, Script::new(gpu));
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
    script.run().map(|()| results)
}
