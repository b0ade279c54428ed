//! Running sums and products, and Horner's rule.
//!
//! A scan folds runs of neighbours into totals, scans those in the same way, and then spreads what
//! each run is carried over its elements.

use gpu_field_templates::kernel::elementwise::Packet;
use gpu_field_templates::kernel::helper::{Helper, Scan};
use rayon::prelude::*;

use super::helper::HelperShader;
use super::self_test::{FieldTest, Kernel};
use super::tasks::MIN_TASK_LEN;
use crate::data::{Job, Storage};
use crate::field::{self, Description, plain};
use crate::gpu::{Gpu, Launch, Script, Step};
use crate::{Column, FieldElement, Result, Scalar, Value};

/// The result of [`Column::divide_by_linear`].
#[derive(Debug)]
#[non_exhaustive]
pub struct LinearDivision<F: FieldElement> {
    /// As many coefficients as the dividend has, of which the highest is zero.
    pub quotient: Column<F>,
    /// The dividend's value at the point.
    pub remainder: Value<F>,
}

/// Whether an element's running value takes in the element itself.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Inclusive,
    Exclusive,
}

impl<F: FieldElement> Column<F> {
    /// x0, x0 + x1, and so on, up to the sum of all.
    pub fn running_sum(&self) -> Result<Self> {
        self.running(Scan::Sum, Reach::Inclusive)
    }

    /// 0, x0, x0 + x1, and so on, without the sum of all.
    pub fn running_sum_exclusive(&self) -> Result<Self> {
        self.running(Scan::Sum, Reach::Exclusive)
    }

    /// x0, x0 * x1, and so on, up to the product of all.
    pub fn running_product(&self) -> Result<Self> {
        self.running(Scan::Product, Reach::Inclusive)
    }

    /// 1, x0, x0 * x1, and so on, without the product of all, as a grand product is committed to.
    pub fn running_product_exclusive(&self) -> Result<Self> {
        self.running(Scan::Product, Reach::Exclusive)
    }

    /// The value at `point` of the polynomial with these coefficients, lowest first.
    pub fn evaluate(&self, point: impl Scalar<F>) -> Result<Value<F>> {
        let point = point.into_operand().on(self.device())?;
        Ok(Value::from_storage(self.scan(Scan::Horner, Some(point), None)?.remove(0)))
    }

    /// Divides the polynomial with these coefficients, lowest first, by x - `point`.
    pub fn divide_by_linear(&self, point: impl Scalar<F>) -> Result<LinearDivision<F>> {
        let point = point.into_operand().on(self.device())?;
        let mut outputs = self.scan(Scan::Horner, Some(point), Some(Reach::Exclusive))?;
        let quotient = Self::from_storage(outputs.remove(1));
        Ok(LinearDivision { quotient, remainder: Value::from_storage(outputs.remove(0)) })
    }

    fn running(&self, scan: Scan, reach: Reach) -> Result<Self> {
        Ok(Self::from_storage(self.scan(scan, None, Some(reach))?.remove(1)))
    }

    /// The total of all elements and then, given their reach, the running values.
    fn scan(
        &self,
        scan: Scan,
        point: Option<Value<F>>,
        reach: Option<Reach>,
    ) -> Result<Vec<Storage>> {
        let _span = tracing::debug_span!("scan", ?scan, len = self.len()).entered();
        let (field, identity) = (F::description(), Value::new(self.device(), identity(scan))?);
        let (point, identity) = (&point.as_ref().unwrap_or(&identity).storage, &identity.storage);
        let total = if self.is_empty() { identity.try_clone() } else { identity.like() };
        let mut outputs = [total]
            .into_iter()
            .chain(reach.map(|_| self.storage.like()))
            .collect::<Result<Vec<_>>>()?;
        if self.is_empty() {
            return Ok(outputs);
        }
        let job = Job {
            name: "a scan",
            inputs: &[&self.storage, point],
            plan: &|gpu, outputs| {
                let output = reach.map(|reach| Output { results: &outputs[1], reach });
                Plan { gpu, field: &field, scan, point, identity, total: &outputs[0] }.level(
                    0,
                    &self.storage,
                    output,
                )
            },
            host: &|inputs, outputs| {
                let output = outputs
                    .get_mut(1)
                    .zip(reach)
                    .map(|(results, reach)| Output { results: results.host_mut(), reach });
                let total = on_host::<F>(scan, inputs[1].host()[0], inputs[0].host(), output);
                outputs[0].host_mut()[0] = total;
            },
        };
        job.run_all(&FieldTest::new(&field, Kernel::Scan(scan)), &mut outputs).map(|()| outputs)
    }
}

/// Where running values go.
pub(super) struct Output<T> {
    pub results: T,
    pub reach: Reach,
}

fn identity<F: FieldElement>(scan: Scan) -> F {
    if scan == Scan::Product { F::host_one() } else { plain::zero() }
}

pub(super) struct Plan<'a> {
    pub gpu: &'a Gpu,
    pub field: &'a Description,
    pub scan: Scan,
    pub point: &'a Storage,
    pub identity: &'a Storage,
    /// Where the total of all elements goes.
    pub total: &'a Storage,
}

impl Plan<'_> {
    pub fn level(
        &self,
        depth: u32,
        values: &Storage,
        output: Option<Output<&Storage>>,
    ) -> Result<()> {
        let runs = values.len().div_ceil(Scan::run_len(self.field.spec()));
        if runs == 1 {
            self.pass(depth, values, self.total, None)?;
            return output
                .map_or(Ok(()), |output| self.pass(depth, values, self.identity, Some(output)));
        }
        let totals = Storage::new(values.device(), runs, values.element_bytes())?;
        self.pass(depth, values, &totals, None)?;
        if output.is_none() {
            return self.level(depth + 1, &totals, None);
        }
        let carries = totals.like()?;
        self.level(
            depth + 1,
            &totals,
            Some(Output { results: &carries, reach: Reach::Exclusive }),
        )?;
        self.pass(depth, values, &carries, output)
    }

    /// Writes each run's total to `per_run`, or with an output, spreads the carries in `per_run`.
    fn pass(
        &self,
        depth: u32,
        values: &Storage,
        per_run: &Storage,
        output: Option<Output<&Storage>>,
    ) -> Result<()> {
        let (point, mut script) = (self.point.locate(0).0, Script::new(self.gpu));
        let is_exclusive = output.as_ref().is_some_and(|output| output.reach == Reach::Exclusive);
        let spec = self.field.spec();
        let run_len = Scan::run_len(spec);
        let squarings = depth * run_len.ilog2();
        for (index, chunk) in values.chunks().iter().enumerate() {
            let (side, first_run) = per_run.locate(index * values.chunks()[0].len / run_len);
            let (helper, target) = match &output {
                Some(output) => (Helper::Spread(self.scan), &output.results.chunks()[index].buffer),
                None => (Helper::Total(self.scan), side),
            };
            let runs = chunk.len.div_ceil(run_len) as u32;
            let packets = chunk.len.div_ceil(Packet::of(spec).elements) as u32;
            let step = Step {
                parameters: vec![
                    chunk.len as u32,
                    packets,
                    first_run,
                    squarings,
                    is_exclusive.into(),
                ],
                writes: vec![target],
                reads: [&chunk.buffer, point]
                    .into_iter()
                    .chain(output.is_some().then_some(side))
                    .collect(),
                workgroups: runs.div_ceil(Scan::threads(spec)),
                work: Launch::work(spec, chunk.len, 1),
            };
            script.push(&HelperShader::new(self.field, helper), step)?;
        }
        script.run()
    }
}

/// Returns the total of all values, of which there is at least one.
fn on_host<F: FieldElement>(
    scan: Scan,
    point: F,
    values: &[F],
    output: Option<Output<&mut [F]>>,
) -> F {
    let advance = |state, x| match scan {
        Scan::Sum => F::host_add(state, x),
        Scan::Product => F::host_mul(state, x),
        Scan::Horner => F::host_add(F::host_mul(state, point), x),
    };
    let in_order =
        |len: usize| (0..len).map(move |k| if scan == Scan::Horner { len - 1 - k } else { k });
    let total =
        |run: &[F]| in_order(run.len()).fold(identity(scan), |state, i| advance(state, run[i]));
    let totals: Vec<F> = values.par_chunks(MIN_TASK_LEN).map(total).collect();

    let mut carries = vec![identity(scan); totals.len()];
    let total = match totals[..] {
        [only] => only,
        _ => {
            let upper_point = field::power(point, field::bits_of(&[MIN_TASK_LEN as u64]));
            let upper = Output { results: &mut carries[..], reach: Reach::Exclusive };
            on_host(scan, upper_point, &totals, Some(upper))
        }
    };
    if let Some(Output { results, reach }) = output {
        let runs = (results.par_chunks_mut(MIN_TASK_LEN), values.par_chunks(MIN_TASK_LEN), carries);
        runs.into_par_iter().for_each(|(results, run, mut state)| {
            for i in in_order(run.len()) {
                let next = advance(state, run[i]);
                results[i] = if reach == Reach::Exclusive { state } else { next };
                state = next;
            }
        });
    }
    total
}
