//! Sums, products and dot products of whole columns.

use gpu_field_templates::kernel::elementwise::Packet;
use gpu_field_templates::kernel::helper::{Fold, Helper};
use rayon::prelude::*;

use super::helper::HelperShader;
use super::self_test::{FieldTest, Kernel};
use super::tasks::MIN_TASK_LEN;
use crate::data::{Job, Storage};
use crate::field::{Description, plain};
use crate::gpu::{Gpu, Launch, Script, Step};
use crate::{Column, FieldElement, Result, Value};

/// The fewest packets that are worth a thread, and the workgroups that fill a large GPU.
const MIN_THREAD_PACKETS: usize = 16;
const MAX_GROUPS: usize = 2048;

impl<F: FieldElement> Column<F> {
    /// The sum of the elements, which is zero if there are none.
    pub fn sum(&self) -> Result<Value<F>> {
        self.fold(Fold::Sum, self)
    }

    /// The product of the elements, which is one if there are none.
    pub fn product(&self) -> Result<Value<F>> {
        self.fold(Fold::Product, self)
    }

    /// The sum of x * y over each pair of elements.
    pub fn dot(&self, other: &Self) -> Result<Value<F>> {
        self.storage.check_matches(&other.storage)?;
        self.fold(Fold::Dot, other)
    }

    fn fold(&self, fold: Fold, weights: &Self) -> Result<Value<F>> {
        let _span = tracing::debug_span!("fold", ?fold, len = self.len()).entered();
        if self.is_empty() {
            return Value::new(self.device(), on_host(fold, &[], &[]));
        }
        let (field, mut total) = (F::description(), self.unspecified(1)?.storage);
        let job = Job {
            name: "a fold",
            inputs: &[&self.storage, &weights.storage],
            plan: &|gpu, total| plan(gpu, &field, fold, &self.storage, &weights.storage, &total[0]),
            host: &|inputs, total| {
                total[0].host_mut()[0] = on_host::<F>(fold, inputs[0].host(), inputs[1].host())
            },
        };
        job.run(&FieldTest::new(&field, Kernel::Fold(fold)), &mut total)
            .map(|()| Value::from_storage(total))
    }
}

fn on_host<F: FieldElement>(fold: Fold, values: &[F], weights: &[F]) -> F {
    let pairs = values.par_iter().zip(weights).with_min_len(MIN_TASK_LEN);
    match fold {
        Fold::Sum => pairs.map(|(&x, _)| x).reduce(plain::zero, F::host_add),
        Fold::Product => pairs.map(|(&x, _)| x).reduce(F::host_one, F::host_mul),
        Fold::Dot => pairs.map(|(&x, &y)| F::host_mul(x, y)).reduce(plain::zero, F::host_add),
    }
}

/// Folds each buffer into the same power-of-two count of partial results, and then folds those.
pub(super) fn plan(
    gpu: &Gpu,
    field: &Description,
    fold: Fold,
    values: &Storage,
    weights: &Storage,
    total: &Storage,
) -> Result<()> {
    let spec = field.spec();
    let packets = |len: usize| len.div_ceil(Packet::of(spec).elements);
    let group_packets = Fold::threads(spec) as usize * MIN_THREAD_PACKETS;
    let groups =
        (packets(values.chunks()[0].len) / group_packets).next_power_of_two().min(MAX_GROUPS);
    let count = groups * values.chunks().len();
    let partials = (count > 1)
        .then(|| Storage::new(values.device(), count, values.element_bytes()))
        .transpose()?;
    let mut script = Script::new(gpu);
    for (index, (left, right)) in values.chunks().iter().zip(weights.chunks()).enumerate() {
        let (target, first_partial) = partials.as_ref().unwrap_or(total).locate(index * groups);
        let step = Step {
            parameters: vec![
                left.len as u32,
                packets(left.len) as u32,
                groups as u32,
                first_partial,
            ],
            writes: vec![target],
            reads: vec![&left.buffer, &right.buffer],
            workgroups: groups as u32,
            work: Launch::work(spec, left.len, (fold != Fold::Sum).into()),
        };
        script.push(&HelperShader::new(field, Helper::Fold(fold)), step)?;
    }
    script.run()?;
    let rest = if fold == Fold::Dot { Fold::Sum } else { fold };
    partials.map_or(Ok(()), |partials| plan(gpu, field, rest, &partials, &partials, total))
}
