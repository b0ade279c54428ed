//! Sums, products and dot products of whole columns.

use gpu_field_compute::{Recorder, parameters};
use gpu_field_templates::kernel::elementwise::Packet;
use gpu_field_templates::kernel::helper::{Fold, Helper};
use gpu_field_templates::spec::Flavour;
use rayon::prelude::*;

use super::tasks::MIN_TASK_LEN;
use super::{Exercise, FieldTest, Operands};
use crate::data::{Job, Storage, write_constant};
use crate::field::{Description, plain};
use crate::kernel::{FieldKernel, ForField, work};
use crate::{Column, DynColumn, FieldElement, Result, Value};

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
        let total =
            run(&F::description(), fold, &self.storage, &weights.storage, &|inputs, total| {
                total[0].host_mut()[0] = on_host::<F>(fold, inputs[0].host(), inputs[1].host())
            });
        total.map(Value::from_storage)
    }
}

/// Each result is a column of one element.
impl DynColumn {
    /// See [`Column::sum`].
    pub fn sum(&self) -> Result<Self> {
        self.fold(Fold::Sum, self)
    }

    /// See [`Column::product`].
    pub fn product(&self) -> Result<Self> {
        self.fold(Fold::Product, self)
    }

    /// See [`Column::dot`].
    pub fn dot(&self, other: &Self) -> Result<Self> {
        self.check_matches(other)?;
        self.fold(Fold::Dot, other)
    }

    fn fold(&self, fold: Fold, weights: &Self) -> Result<Self> {
        let total = run(&self.field.0, fold, &self.storage, &weights.storage, &|inputs, total| {
            let bytes = Self::on_host(&self.field.0, inputs, |reference, inputs| {
                let identity = reference.integer((fold == Fold::Product).into());
                vec![inputs[0].iter().zip(&inputs[1]).fold(identity, |total, (x, y)| match fold {
                    Fold::Sum => reference.add(&total, x),
                    Fold::Product => reference.mul(&total, x),
                    Fold::Dot => reference.add(&total, &reference.mul(x, y)),
                })]
            });
            total[0].host_bytes_mut().copy_from_slice(&bytes);
        });
        Ok(self.with(total?))
    }
}

impl Exercise for Fold {
    fn run(&self, operands: &Operands) -> Result<Vec<DynColumn>> {
        let column = |first| operands.upload(operands.factors(first, 67));
        Ok(vec![column(0)?.fold(*self, &column(3)?)?])
    }
}

fn run(
    field: &Description,
    fold: Fold,
    values: &Storage,
    weights: &Storage,
    host: &dyn Fn(&[&Storage], &mut [Storage]),
) -> Result<Storage> {
    let _span = tracing::debug_span!("fold", ?fold, len = values.len()).entered();
    let mut total = Storage::new(values.device(), 1, values.element_bytes())?;
    if values.is_empty() {
        return write_constant(&mut total, field.small((fold == Fold::Product).into()))
            .map(|()| total);
    }
    if fold == Fold::Dot
        && values
            .chunks()
            .first()
            .is_some_and(|first| groups(field, first.len) * values.chunks().len() > 1)
    {
        values.device().tested(&FieldTest::new(field, Fold::Sum))?;
    }
    let job = Job {
        name: "a fold",
        inputs: &[values, weights],
        record: &|recorder, total| record(recorder, field, fold, values, weights, &total[0]),
        host,
        spot_check: None,
    };
    job.run(&FieldTest::new(field, fold), &mut total).map(|()| total)
}

fn on_host<F: FieldElement>(fold: Fold, values: &[F], weights: &[F]) -> F {
    let pairs = values.par_iter().zip(weights).with_min_len(MIN_TASK_LEN);
    match fold {
        Fold::Sum => pairs.map(|(&x, _)| x).reduce(plain::zero, F::host_add),
        Fold::Product => pairs.map(|(&x, _)| x).reduce(F::host_one, F::host_mul),
        Fold::Dot => pairs.map(|(&x, &y)| F::host_mul(x, y)).reduce(plain::zero, F::host_add),
    }
}

parameters! {
    pub struct Parameters {
        len: u32,
        packets: u32,
        groups: u32,
        first_partial: u32,
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: both inputs have the same padded buffers, each workgroup has a partial result, and the stride is positive.
unsafe impl FieldKernel for Fold {
    type Parameters = Parameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(Helper::Fold(*self).module(field.spec(), flavour)?)
    }

    fn label(&self, _: &str) -> String {
        format!("Fold({self:?})")
    }
}

/// The workgroups for a buffer of this length, a power of two.
fn groups(field: &Description, len: usize) -> usize {
    let group_packets = Fold::threads(field.spec()) as usize * MIN_THREAD_PACKETS;
    (len.div_ceil(Packet::of(field.spec()).elements) / group_packets)
        .next_power_of_two()
        .min(MAX_GROUPS)
}

/// Folds each buffer into the same count of partial results, and then folds those.
fn record(
    recorder: &mut Recorder,
    field: &Description,
    fold: Fold,
    values: &Storage,
    weights: &Storage,
    total: &Storage,
) -> Result<()> {
    let groups = groups(field, values.chunks()[0].len);
    let count = groups * values.chunks().len();
    let partials = (count > 1)
        .then(|| Storage::new(values.device(), count, values.element_bytes()))
        .transpose()?;
    for (index, (left, right)) in values.chunks().iter().zip(weights.chunks()).enumerate() {
        let (target, first_partial) = partials.as_ref().unwrap_or(total).locate(index * groups);
        let packets = left.len.div_ceil(Packet::of(field.spec()).elements) as u32;
        let parameters =
            Parameters { len: left.len as u32, packets, groups: groups as u32, first_partial };
        recorder
            .dispatch(&ForField(field.clone(), fold), &parameters, parameters.groups)
            .bind("partials", target)
            .bind("values", &left.buffer)
            .bind("weights", &right.buffer)
            .work(work(field.spec(), left.len, (fold != Fold::Sum).into()));
    }
    let rest = if fold == Fold::Dot { Fold::Sum } else { fold };
    partials.map_or(Ok(()), |partials| record(recorder, field, rest, &partials, &partials, total))
}
