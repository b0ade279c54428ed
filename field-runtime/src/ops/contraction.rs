//! Products of a prime field's matrix with a vector of an extension, along its rows or its columns.

use gpu_field_compute::{Buffer, Limits, Recorder, parameters};
use gpu_field_templates::kernel::contraction::{Contraction, WorkgroupShape};
use gpu_field_templates::kernel::divisor;
use gpu_field_templates::spec::Flavour;
use rayon::prelude::*;

use super::tasks::MIN_TASK_LEN;
use super::{Exercise, FieldTest, Operands, Tiling};
use crate::data::{Job, Partition, Region, Shape, Shaped, Storage};
use crate::field::{self, Description, plain};
use crate::kernel::{FieldKernel, ForField, work};
use crate::{
    Column, Columns, DynColumn, Error, FieldElement, Layout, Matrix, Result, Scalar, Value,
};

const TEST_OUTPUTS: usize = 2;

impl<F: FieldElement> Matrix<F> {
    /// The sum of the columns, each times its weight. The weights are of the same field, or of an extension of a prime one.
    pub fn combine<E: FieldElement<PrimeSubfield = F::PrimeSubfield>>(
        &self,
        weights: &Column<E>,
    ) -> Result<Column<E>> {
        if size_of::<F>() > size_of::<F::PrimeSubfield>() && F::description() != E::description() {
            return Err(Error::Unsupported {
                what: "`combine`",
                context: "a matrix of an extension and weights of another field; `lift` them",
            });
        }
        contract(self, Terms::Columns, weights)
    }

    /// The sum of each column.
    pub fn column_sums(&self) -> Result<Column<F>> {
        contract_storage(self.raw().0, self.shape, Terms::Rows, None)
    }
}

impl<P: FieldElement<PrimeSubfield = P>> Matrix<P> {
    /// The dot product of each column with `weights`, which may be of an extension.
    pub fn dot_lifted<E: FieldElement<PrimeSubfield = P>>(
        &self,
        weights: &Column<E>,
    ) -> Result<Column<E>> {
        contract(self, Terms::Rows, weights)
    }

    /// [`Column::evaluate_lifted`] for each column.
    pub fn evaluate_lifted<E: FieldElement<PrimeSubfield = P>>(
        &self,
        point: impl Scalar<E>,
    ) -> Result<Column<E>> {
        self.dot_lifted(&self.device().powers(point, self.height())?)
    }
}

impl<P: FieldElement<PrimeSubfield = P>> Column<P> {
    /// [`Column::dot`] with a column of an extension.
    pub fn dot_lifted<E: FieldElement<PrimeSubfield = P>>(
        &self,
        weights: &Column<E>,
    ) -> Result<Value<E>> {
        Ok(Value::from_storage(contract(self, Terms::Rows, weights)?.storage))
    }

    /// [`Column::evaluate`] at a point of an extension. It needs room for a column of the point's powers.
    pub fn evaluate_lifted<E: FieldElement<PrimeSubfield = P>>(
        &self,
        point: impl Scalar<E>,
    ) -> Result<Value<E>> {
        self.dot_lifted(&self.device().powers(point, self.len())?)
    }
}

/// What has a weight. The other direction has the outputs.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Terms {
    Rows,
    Columns,
}

/// A number for each direction.
#[derive(Clone, Copy)]
struct Axes<T> {
    outputs: T,
    terms: T,
}

impl Terms {
    fn axes<T>(self, rows: T, columns: T) -> Axes<T> {
        match self {
            Self::Rows => Axes { outputs: columns, terms: rows },
            Self::Columns => Axes { outputs: rows, terms: columns },
        }
    }
}

fn contract<E: FieldElement>(
    matrix: &impl Columns,
    terms: Terms,
    weights: &Column<E>,
) -> Result<Column<E>> {
    let (values, shape) = (matrix.raw().0, matrix.shape());
    values.device().check_same(weights.device())?;
    let rule = match terms {
        Terms::Rows => "give a weight for each row",
        Terms::Columns => "give a weight for each column",
    };
    Error::check_len(terms.axes(shape.height, shape.width).terms, weights.len(), rule)?;
    contract_storage(values, shape, terms, Some(&weights.storage))
}

/// The values are of `E`, or with weights, may be of its prime field.
fn contract_storage<E: FieldElement>(
    values: &Storage,
    shape: Shape,
    terms: Terms,
    weights: Option<&Storage>,
) -> Result<Column<E>> {
    let _span = tracing::debug_span!("contract", ?terms, %shape).entered();
    let (counts, steps) = (
        terms.axes(shape.height, shape.width),
        terms.axes(shape.steps().row, shape.steps().column),
    );
    if shape.height == 0 {
        return values.device().zeros(counts.outputs);
    }
    let kind = match weights {
        None => Contraction::Plain,
        Some(_) if values.element_bytes() > size_of::<E::PrimeSubfield>() => Contraction::Whole,
        Some(_) if (terms, shape.layout) == (Terms::Columns, Layout::RowMajor) => {
            Contraction::WeightedRows
        }
        Some(_) => Contraction::Weighted,
    };
    let (field, mut results) =
        (E::description(), Storage::new(values.device(), counts.outputs, size_of::<E>())?);
    let pieces_of = |limits: &Limits, results: &Storage| {
        pieces(limits, kind, values, shape, terms, weights, results)
    };
    if let Some(gpu) = values.device().as_gpu()
        && pieces_of(gpu.limits(), &results)?.iter().any(|piece| piece.tiling(&field).splits > 1)
    {
        values.device().tested(&FieldTest::new(&field, Contraction::Plain))?;
    }
    let job = Job {
        name: "a product of a matrix and a vector",
        inputs: &[values, weights.unwrap_or(values)],
        record: &|recorder, results| {
            pieces_of(recorder.limits(), &results[0])?
                .into_iter()
                .try_for_each(|piece| piece.record(recorder, &field))
        },
        host: &|inputs, results| {
            let (whole, primes, weights) =
                (inputs[0].host::<E>(), inputs[0].host(), inputs[1].host::<E>());
            let term = |position: usize, term: usize| match kind {
                Contraction::Plain => whole[position],
                Contraction::Weighted | Contraction::WeightedRows => {
                    field::mul_prime(weights[term], primes[position])
                }
                Contraction::Whole => E::host_mul(weights[term], whole[position]),
            };
            on_host(term, counts.terms, steps, results[0].host_mut())
        },
        spot_check: None,
    };
    job.run(&FieldTest::new(&field, kind), &mut results).map(|()| Column::from_storage(results))
}

/// Records the sums of the columns of a row-major matrix in one buffer, or their addition to earlier ones.
pub(crate) fn record_column_sums(
    recorder: &mut Recorder,
    field: &Description,
    matrix: &Buffer,
    height: usize,
    sums: &Storage,
    is_continued: bool,
) -> Result<()> {
    let (counts, steps) =
        (Axes { outputs: sums.len(), terms: height }, Axes { outputs: 1, terms: sums.len() });
    let values = Start(matrix.clone(), 0);
    Piece {
        kind: Contraction::Plain,
        counts,
        steps,
        weights: values.clone(),
        values,
        results: Start::at(sums, 0),
        is_continued,
    }
    .record(recorder, field)
}

/// A task takes a short run of outputs through a run of terms, so that either layout stays in cache. `term` gets a
/// value's position and its term's number.
fn on_host<E: FieldElement>(
    term: impl Fn(usize, usize) -> E + Sync,
    terms: usize,
    steps: Axes<usize>,
    results: &mut [E],
) {
    const RUN_LEN: usize = 64;
    results.par_chunks_mut(RUN_LEN).enumerate().for_each(|(run, results)| {
        let partial = |task: usize| {
            let mut sums = vec![plain::zero(); results.len()];
            for index in task * MIN_TASK_LEN..terms.min((task + 1) * MIN_TASK_LEN) {
                for (output, sum) in (run * RUN_LEN..).zip(&mut sums) {
                    *sum = E::host_add(
                        *sum,
                        term(output * steps.outputs + index * steps.terms, index),
                    );
                }
            }
            sums
        };
        let add =
            |x: Vec<E>, y: Vec<E>| x.into_iter().zip(y).map(|(x, y)| E::host_add(x, y)).collect();
        let sums = (0..terms.div_ceil(MIN_TASK_LEN)).into_par_iter().map(partial).reduce_with(add);
        results.copy_from_slice(&sums.unwrap_or_default());
    });
}

parameters! {
    pub struct Parameters {
        outputs: u32,
        terms: u32,
        splits: [u32; 2],
        groups: u32,
        lane_bits: u32,
        lane_shift: u32,
        place_shift: u32,
        first_value: u32,
        output_step: u32,
        term_step: u32,
        first_weight: u32,
        first_result: u32,
        is_continued: bool,
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: a piece's values, weights and results each lie in its buffers, and its loops advance by a positive stride.
unsafe impl FieldKernel for Contraction {
    type Parameters = Parameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(self.module(field.spec(), flavour)?)
    }

    fn label(&self, _: &str) -> String {
        format!("{self:?} contraction")
    }
}

/// A buffer, and a position in it.
#[derive(Clone)]
struct Start(Buffer, u32);

impl Start {
    fn at(column: &Storage, index: usize) -> Self {
        let (buffer, position) = column.locate(index);
        Self(buffer.clone(), position)
    }
}

/// A part of the work whose values, weights and results each lie in one buffer.
struct Piece {
    kind: Contraction,
    counts: Axes<usize>,
    steps: Axes<usize>,
    values: Start,
    weights: Start,
    results: Start,
    is_continued: bool,
}

/// In this order each output meets its first term first.
fn pieces(
    limits: &Limits,
    kind: Contraction,
    values: &Storage,
    shape: Shape,
    terms: Terms,
    weights: Option<&Storage>,
    results: &Storage,
) -> Result<Vec<Piece>> {
    let (whole, mut pieces) =
        (Region { rows: 0..shape.height, columns: 0..shape.width }, Vec::new());
    for block in Partition::new(limits, shape, values.element_bytes())?.blocks(values, &whole) {
        let ranges = terms.axes(&block.region.rows, &block.region.columns);
        let steps = terms.axes(block.shape.steps().row, block.shape.steps().column);
        for outputs in results.within_buffers(ranges.outputs.clone()) {
            let runs = weights.map_or_else(
                || vec![ranges.terms.clone()],
                |weights| weights.within_buffers(ranges.terms.clone()).collect(),
            );
            for terms in runs {
                let first = (outputs.start - ranges.outputs.start) * steps.outputs
                    + (terms.start - ranges.terms.start) * steps.terms;
                pieces.push(Piece {
                    kind,
                    counts: Axes { outputs: outputs.len(), terms: terms.len() },
                    steps,
                    values: Start(block.buffer.clone(), first as u32),
                    weights: weights.map_or_else(
                        || Start(block.buffer.clone(), 0),
                        |weights| Start::at(weights, terms.start),
                    ),
                    results: Start::at(results, outputs.start),
                    is_continued: terms.start > 0,
                });
            }
        }
    }
    Ok(pieces)
}

impl Piece {
    fn tiling(&self, field: &Description) -> Tiling {
        Tiling::new(
            WorkgroupShape::of(field.spec()),
            self.counts.outputs,
            self.counts.terms,
            self.steps.terms == 1,
        )
    }

    fn record(self, recorder: &mut Recorder, field: &Description) -> Result<()> {
        let (Axes { outputs, terms }, Tiling { lanes, places, tiles, splits }) =
            (self.counts, self.tiling(field));
        let target = match splits {
            1 => self.results.clone(),
            // A split has at least 64 terms, so these take less room than the values, and one buffer.
            _ => Start(
                recorder.gpu().allocate((splits * outputs * 4 * field.spec().words()) as u64)?,
                0,
            ),
        };
        let [lane_shift, place_shift] =
            if self.steps.terms == 1 { [0, lanes.ilog2()] } else { [places.ilog2(), 0] };
        let parameters = Parameters {
            outputs: outputs as u32,
            terms: terms as u32,
            splits: divisor(splits as u32),
            groups: (tiles * splits) as u32,
            lane_bits: lanes.ilog2(),
            lane_shift,
            place_shift,
            first_value: self.values.1,
            output_step: self.steps.outputs as u32,
            term_step: self.steps.terms as u32,
            first_weight: self.weights.1,
            first_result: target.1,
            is_continued: self.is_continued && splits == 1,
        };
        recorder
            .dispatch(&ForField(field.clone(), self.kind), &parameters, parameters.groups)
            .bind("results", &target.0)
            .bind("values", &self.values.0)
            .bind("weights", &self.weights.0)
            .work(work(field.spec(), outputs * terms, 1));
        if splits == 1 {
            return Ok(());
        }
        let (counts, steps) =
            (Axes { outputs, terms: splits }, Axes { outputs: 1, terms: outputs });
        Self { kind: Contraction::Plain, counts, steps, values: target, ..self }
            .record(recorder, field)
    }
}

/// A self-test's counts of terms, which reach each way in which the kernel sums its lanes.
fn test_terms(kind: Contraction) -> impl Iterator<Item = usize> {
    let counts: &[usize] = if kind == Contraction::WeightedRows { &[5, 35, 260] } else { &[35] };
    counts.iter().copied()
}

/// Weighted terms are the coordinates of the samples.
impl Exercise for Contraction {
    fn run(&self, operands: &Operands) -> Result<Vec<DynColumn>> {
        let column = |first, len| operands.upload(operands.samples(first, len));
        let start = |column: &DynColumn| Start::at(&column.storage, 0);
        let sums = |terms| {
            let (values, weights, results) =
                (column(0, TEST_OUTPUTS * terms)?, column(3, terms)?, column(0, TEST_OUTPUTS)?);
            let piece = Piece {
                kind: *self,
                counts: Axes { outputs: TEST_OUTPUTS, terms },
                steps: Axes { outputs: terms, terms: 1 },
                values: start(&values),
                weights: start(&weights),
                results: start(&results),
                is_continued: false,
            };
            let mut recorder = values.device().recorder()?;
            piece.record(&mut recorder, operands.field)?;
            recorder.submit()?;
            Ok(results)
        };
        test_terms(*self).map(sums).collect()
    }

    fn expected(&self, operands: &Operands) -> Result<Vec<DynColumn>> {
        let reference = operands.reference;
        let sums = |terms| {
            let (values, weights) =
                (operands.samples(0, TEST_OUTPUTS * terms), operands.samples(3, terms));
            let coordinates = values.concat();
            let term = |index: usize| match self {
                Self::Plain => values[index].clone(),
                Self::Whole => reference.mul(&values[index], &weights[index % terms]),
                Self::Weighted | Self::WeightedRows => weights[index % terms]
                    .iter()
                    .map(|x| x * &coordinates[index] % operands.field.spec().modulus())
                    .collect(),
            };
            let sum = |output| {
                (output * terms..(output + 1) * terms)
                    .fold(reference.integer(0), |sum, index| reference.add(&sum, &term(index)))
            };
            operands.upload((0..TEST_OUTPUTS).map(sum).collect())
        };
        test_terms(*self).map(sums).collect()
    }
}
