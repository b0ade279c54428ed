//! Running sums and products, and Horner's rule.
//!
//! A scan folds runs of neighbours into totals, scans those in the same way, and then spreads what
//! each run is carried over its elements.

use gpu_field_compute::{Recorder, parameters};
use gpu_field_templates::kernel::elementwise::Packet;
use gpu_field_templates::kernel::helper::{Helper, Scan};
use gpu_field_templates::spec::Flavour;
use num_bigint::BigUint;
use rayon::prelude::*;

use super::tasks::MIN_TASK_LEN;
use super::{Exercise, FieldTest, Operands};
use crate::data::{Job, Storage, write_constant};
use crate::field::{self, Description, plain};
use crate::kernel::{FieldKernel, ForField, work};
use crate::{Column, DynColumn, FieldElement, Result, Scalar, Value};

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
pub(super) enum Inclusion {
    Inclusive,
    Exclusive,
}

impl<F: FieldElement> Column<F> {
    /// x0, x0 + x1, and so on, up to the sum of all.
    pub fn running_sum(&self) -> Result<Self> {
        self.running(Scan::Sum, Inclusion::Inclusive)
    }

    /// 0, x0, x0 + x1, and so on, without the sum of all.
    pub fn running_sum_exclusive(&self) -> Result<Self> {
        self.running(Scan::Sum, Inclusion::Exclusive)
    }

    /// x0, x0 * x1, and so on, up to the product of all.
    pub fn running_product(&self) -> Result<Self> {
        self.running(Scan::Product, Inclusion::Inclusive)
    }

    /// 1, x0, x0 * x1, and so on, without the product of all, as a grand product is committed to.
    pub fn running_product_exclusive(&self) -> Result<Self> {
        self.running(Scan::Product, Inclusion::Exclusive)
    }

    /// The value at `point` of the polynomial with these coefficients, lowest first.
    pub fn evaluate(&self, point: impl Scalar<F>) -> Result<Value<F>> {
        let point = point.into_operand().on(self.device())?;
        Ok(Value::from_storage(self.scan(Scan::Horner, Some(point), None)?.remove(0)))
    }

    /// Divides the polynomial with these coefficients, lowest first, by x - `point`.
    pub fn divide_by_linear(&self, point: impl Scalar<F>) -> Result<LinearDivision<F>> {
        let point = point.into_operand().on(self.device())?;
        let mut outputs = self.scan(Scan::Horner, Some(point), Some(Inclusion::Exclusive))?;
        let quotient = Self::from_storage(outputs.remove(1));
        Ok(LinearDivision { quotient, remainder: Value::from_storage(outputs.remove(0)) })
    }

    fn running(&self, scan: Scan, inclusion: Inclusion) -> Result<Self> {
        Ok(Self::from_storage(self.scan(scan, None, Some(inclusion))?.remove(1)))
    }

    fn scan(
        &self,
        scan: Scan,
        point: Option<Value<F>>,
        inclusion: Option<Inclusion>,
    ) -> Result<Vec<Storage>> {
        let point = point.as_ref().map(|point| &*point.storage);
        run(&F::description(), scan, &self.storage, point, inclusion, &|inputs, outputs| {
            let output = outputs
                .get_mut(1)
                .zip(inclusion)
                .map(|(results, inclusion)| Output { results: results.host_mut(), inclusion });
            let total = on_host::<F>(scan, inputs[1].host()[0], inputs[0].host(), output);
            outputs[0].host_mut()[0] = total;
        })
    }
}

impl DynColumn {
    /// See [`Column::running_sum`].
    pub fn running_sum(&self) -> Result<Self> {
        Ok(self.scan(Scan::Sum, None, Some(Inclusion::Inclusive))?.remove(1))
    }

    /// See [`Column::running_product`].
    pub fn running_product(&self) -> Result<Self> {
        Ok(self.scan(Scan::Product, None, Some(Inclusion::Inclusive))?.remove(1))
    }

    /// [`Column::evaluate`], as a column of one element.
    pub fn evaluate(&self, point: &BigUint) -> Result<Self> {
        let mut value = Storage::new(self.device(), 1, self.storage.element_bytes())?;
        write_constant(&mut value, self.stored(point)?)?;
        Ok(self.scan(Scan::Horner, Some(&value), None)?.remove(0))
    }

    /// Its running values are inclusive.
    fn scan(
        &self,
        scan: Scan,
        point: Option<&Storage>,
        inclusion: Option<Inclusion>,
    ) -> Result<Vec<Self>> {
        let outputs =
            run(&self.field.0, scan, &self.storage, point, inclusion, &|inputs, outputs| {
                let bytes = Self::on_host(&self.field.0, inputs, |reference, mut inputs| {
                    let (mut values, mut state) =
                        (inputs.remove(0), reference.integer((scan == Scan::Product).into()));
                    for i in in_order(scan, values.len()) {
                        state = match scan {
                            Scan::Sum => reference.add(&state, &values[i]),
                            Scan::Product => reference.mul(&state, &values[i]),
                            Scan::Horner => {
                                reference.add(&reference.mul(&state, &inputs[0][0]), &values[i])
                            }
                        };
                        values[i].clone_from(&state);
                    }
                    [state].into_iter().chain(values).collect()
                });
                let (total, running) = bytes.split_at(self.storage.element_bytes());
                outputs
                    .iter_mut()
                    .zip([total, running])
                    .for_each(|(output, bytes)| output.host_bytes_mut().copy_from_slice(bytes));
            });
        Ok(outputs?.into_iter().map(|output| self.with(output)).collect())
    }
}

/// Enough elements for two levels, and a last short run.
impl Exercise for Scan {
    fn run(&self, operands: &Operands) -> Result<Vec<DynColumn>> {
        let column = |len| operands.upload(operands.factors(0, len));
        column(67)?.scan(*self, Some(&column(1)?.storage), Some(Inclusion::Inclusive))
    }
}

/// The total of all values and then, if they are wanted, the running ones. `host` gets the values and the point.
fn run(
    field: &Description,
    scan: Scan,
    values: &Storage,
    point: Option<&Storage>,
    inclusion: Option<Inclusion>,
    host: &dyn Fn(&[&Storage], &mut [Storage]),
) -> Result<Vec<Storage>> {
    let _span = tracing::debug_span!("scan", ?scan, len = values.len()).entered();
    let mut identity = Storage::new(values.device(), 1, values.element_bytes())?;
    write_constant(&mut identity, field.small((scan == Scan::Product).into()))?;
    let (point, identity) = (point.unwrap_or(&identity), &identity);
    let total = if values.is_empty() { identity.try_clone() } else { identity.like() };
    let mut outputs =
        [total].into_iter().chain(inclusion.map(|_| values.like())).collect::<Result<Vec<_>>>()?;
    if values.is_empty() {
        return Ok(outputs);
    }
    let job = Job {
        name: "a scan",
        inputs: &[values, point],
        record: &|recorder, outputs| {
            let output = inclusion.map(|inclusion| Output { results: &outputs[1], inclusion });
            Levels { field, scan, point, identity, total: &outputs[0] }
                .record(recorder, 0, values, output)
        },
        host,
        spot_check: None,
    };
    job.run_all(&FieldTest::new(field, scan), &mut outputs).map(|()| outputs)
}

/// The indices below `len`, in the scan's direction.
fn in_order(scan: Scan, len: usize) -> impl Iterator<Item = usize> {
    (0..len).map(move |k| if scan == Scan::Horner { len - 1 - k } else { k })
}

/// Where running values go.
struct Output<T> {
    results: T,
    inclusion: Inclusion,
}

fn identity<F: FieldElement>(scan: Scan) -> F {
    if scan == Scan::Product { F::host_one() } else { plain::zero() }
}

parameters! {
    pub struct Parameters {
        len: u32,
        packets: u32,
        first_run: u32,
        squarings: u32,
        is_exclusive: bool,
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: buffers are padded to whole packets, and a buffer's runs lie in one buffer of the totals or carries.
unsafe impl FieldKernel for Scan {
    type Parameters = Parameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(Helper::Scan(*self).module(field.spec(), flavour)?)
    }

    fn label(&self, entry: &str) -> String {
        format!("Scan({self:?}) {entry}")
    }
}

/// What the levels of one scan share.
struct Levels<'a> {
    field: &'a Description,
    scan: Scan,
    point: &'a Storage,
    identity: &'a Storage,
    /// Where the total of all elements goes.
    total: &'a Storage,
}

impl Levels<'_> {
    fn record(
        &self,
        recorder: &mut Recorder,
        depth: u32,
        values: &Storage,
        output: Option<Output<&Storage>>,
    ) -> Result<()> {
        let runs = values.len().div_ceil(Scan::run_len(self.field.spec()));
        let totals = (runs > 1)
            .then(|| Storage::new(values.device(), runs, values.element_bytes()))
            .transpose()?;
        let carries =
            totals.as_ref().filter(|_| output.is_some()).map(Storage::like).transpose()?;
        self.pass(recorder, depth, values, totals.as_ref().unwrap_or(self.total), None);
        if let Some(totals) = &totals {
            self.record(
                recorder,
                depth + 1,
                totals,
                carries.as_ref().map(|results| Output { results, inclusion: Inclusion::Exclusive }),
            )?;
        }
        if output.is_some() {
            self.pass(recorder, depth, values, carries.as_ref().unwrap_or(self.identity), output);
        }
        Ok(())
    }

    /// Writes each run's total to `per_run`, or with an output, spreads the carries in `per_run`.
    fn pass(
        &self,
        recorder: &mut Recorder,
        depth: u32,
        values: &Storage,
        per_run: &Storage,
        output: Option<Output<&Storage>>,
    ) {
        let entry = recorder.entry_point(
            &ForField(self.field.clone(), self.scan),
            if output.is_some() { "spread" } else { "total" },
        );
        let is_exclusive =
            output.as_ref().is_some_and(|output| output.inclusion == Inclusion::Exclusive);
        let (spec, run_len) = (self.field.spec(), Scan::run_len(self.field.spec()));
        for (index, chunk) in values.chunks().iter().enumerate() {
            let (per_run, first_run) = per_run.locate(index * values.chunks()[0].len / run_len);
            let [runs, packets] =
                [run_len, Packet::of(spec).elements].map(|each| chunk.len.div_ceil(each) as u32);
            let parameters = Parameters {
                len: chunk.len as u32,
                packets,
                first_run,
                squarings: depth * run_len.ilog2(),
                is_exclusive,
            };
            let dispatch =
                recorder.dispatch_entry(&entry, &parameters, runs.div_ceil(Scan::threads(spec)));
            dispatch
                .bind("values", &chunk.buffer)
                .bind("points", self.point.locate(0).0)
                .work(work(spec, chunk.len, 1));
            match &output {
                Some(output) => dispatch
                    .bind("results", &output.results.chunks()[index].buffer)
                    .bind("carries", per_run),
                None => dispatch.bind("totals", per_run),
            };
        }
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
    let total = |run: &[F]| {
        in_order(scan, run.len()).fold(identity(scan), |state, i| advance(state, run[i]))
    };
    let totals: Vec<F> = values.par_chunks(MIN_TASK_LEN).map(total).collect();

    let mut carries = vec![identity(scan); totals.len()];
    let total = match totals[..] {
        [only] => only,
        _ => {
            let upper_point = field::power(point, field::bits_of(&[MIN_TASK_LEN as u64]));
            let upper = Output { results: &mut carries[..], inclusion: Inclusion::Exclusive };
            on_host(scan, upper_point, &totals, Some(upper))
        }
    };
    if let Some(Output { results, inclusion }) = output {
        let runs = (results.par_chunks_mut(MIN_TASK_LEN), values.par_chunks(MIN_TASK_LEN), carries);
        runs.into_par_iter().for_each(|(results, run, mut state)| {
            for i in in_order(scan, run.len()) {
                let next = advance(state, run[i]);
                results[i] = if inclusion == Inclusion::Exclusive { state } else { next };
                state = next;
            }
        });
    }
    total
}
