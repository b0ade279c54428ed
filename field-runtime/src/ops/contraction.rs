//! Products of a prime field's matrix with a vector of an extension, along its rows or its columns.

use std::borrow::Cow;
use std::ops::Range;

use gpu_field_templates::kernel::contraction::{Contraction, Team};
use gpu_field_templates::kernel::divisor;
use gpu_field_templates::spec::Flavour;
use rayon::prelude::*;

use super::FieldTest;
use super::tasks::MIN_TASK_LEN;
use crate::data::{Division, Job, Region, Shape, Storage};
use crate::field::{self, Description, plain};
use crate::gpu::{Buffer, Gpu, Launch, Script, Shader, Step};
use crate::{Column, Columns, Error, FieldElement, Matrix, Result, Scalar, Value};

/// The workgroups that fill a large GPU.
const FULL_GROUPS: usize = 1024;
/// The terms of one output that a thread takes. Fewer are not worth a lane, or a split.
const MIN_LANE_TERMS: usize = 16;
const MIN_SPLIT_TERMS: usize = 64;
const MAX_TERMS: usize = 1024;

impl<P: FieldElement<PrimeSubfield = P>> Matrix<P> {
    /// The sum of the columns, each times its weight. The weights may be of an extension.
    pub fn combine<E: FieldElement<PrimeSubfield = P>>(
        &self,
        weights: &Column<E>,
    ) -> Result<Column<E>> {
        contract(self, Terms::Columns, weights)
    }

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
#[derive(Clone, Copy, Debug)]
enum Terms {
    Rows,
    Columns,
}

/// A figure for each direction.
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
    matrix: &impl Columns<Element = E::PrimeSubfield>,
    terms: Terms,
    weights: &Column<E>,
) -> Result<Column<E>> {
    let (values, shape) = (matrix.storage(), matrix.shape());
    let _span = tracing::debug_span!("contract", ?terms, %shape).entered();
    let counts = terms.axes(shape.height, shape.width);
    values.device().check_same(weights.device())?;
    let rule = match terms {
        Terms::Rows => "give a weight for each row",
        Terms::Columns => "give a weight for each column",
    };
    Error::check_len(counts.terms, weights.len(), rule)?;
    if shape.height == 0 {
        return values.device().zeros(counts.outputs);
    }
    let (field, mut results) = (E::description(), weights.unspecified(counts.outputs)?);
    let (weights, steps) = (&weights.storage, terms.axes(shape.steps().row, shape.steps().column));
    let job = Job {
        name: "a product of a matrix and a vector",
        inputs: &[values, weights],
        plan: &|gpu, results| {
            Plan { gpu, field: &field, weights }.run(values, shape, terms, &results[0])
        },
        host: &|inputs, results| {
            on_host::<E>(inputs[0].host(), steps, inputs[1].host(), results[0].host_mut())
        },
    };
    job.run(&FieldTest::basic(&field), &mut results.storage).map(|()| results)
}

/// A task takes a short run of outputs through a run of terms, so that either layout stays in cache.
fn on_host<E: FieldElement>(
    values: &[E::PrimeSubfield],
    steps: Axes<usize>,
    weights: &[E],
    results: &mut [E],
) {
    const RUN_LEN: usize = 64;
    results.par_chunks_mut(RUN_LEN).enumerate().for_each(|(run, results)| {
        let partial = |(task, weights): (usize, &[E])| {
            let mut sums = vec![plain::zero(); results.len()];
            for (term, &weight) in (task * MIN_TASK_LEN..).zip(weights) {
                for (output, sum) in (run * RUN_LEN..).zip(&mut sums) {
                    let value = values[output * steps.outputs + term * steps.terms];
                    *sum = E::host_add(*sum, field::mul_prime(weight, value));
                }
            }
            sums
        };
        let add =
            |x: Vec<E>, y: Vec<E>| x.into_iter().zip(y).map(|(x, y)| E::host_add(x, y)).collect();
        let sums = weights.par_chunks(MIN_TASK_LEN).enumerate().map(partial).reduce_with(add);
        results.copy_from_slice(&sums.unwrap_or_default());
    });
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct ContractionShader(Description, Contraction);

impl Shader for ContractionShader {
    fn source(&self, flavour: Flavour) -> Result<Cow<'static, str>> {
        Ok(self.1.module(self.0.spec(), flavour)?.into())
    }

    fn label(&self, _: &str) -> String {
        format!("{:?} contraction", self.1)
    }
}

/// A buffer, and a position in it.
type Start<'a> = (&'a Buffer, u32);

/// A part of the work whose values, weights and results each lie in one buffer.
#[derive(Clone, Copy)]
struct Piece<'a> {
    kind: Contraction,
    counts: Axes<usize>,
    steps: Axes<usize>,
    values: Start<'a>,
    weights: Start<'a>,
    results: Start<'a>,
    is_continued: bool,
}

struct Plan<'a> {
    gpu: &'a Gpu,
    field: &'a Description,
    weights: &'a Storage,
}

/// A range of a column's elements, cut where its buffers end.
fn within_buffers(
    range: &Range<usize>,
    column: &Storage,
) -> impl Iterator<Item = Range<usize>> + use<> {
    let (each, Range { start, end }) = (column.chunks()[0].len, range.clone());
    (start / each..end.div_ceil(each))
        .map(move |index| start.max(index * each)..end.min((index + 1) * each))
}

impl Plan<'_> {
    /// Blocks come in an order in which each output meets its first term first.
    fn run(&self, values: &Storage, shape: Shape, terms: Terms, results: &Storage) -> Result<()> {
        let whole = Region { rows: 0..shape.height, columns: 0..shape.width };
        for block in Division::new(self.gpu, shape, values.element_bytes())?.blocks(values, &whole)
        {
            let ranges = terms.axes(&block.region.rows, &block.region.columns);
            let steps = terms.axes(block.shape.steps().row, block.shape.steps().column);
            for outputs in within_buffers(ranges.outputs, results) {
                for terms in within_buffers(ranges.terms, self.weights) {
                    let first = (outputs.start - ranges.outputs.start) * steps.outputs
                        + (terms.start - ranges.terms.start) * steps.terms;
                    self.queue(Piece {
                        kind: Contraction::Weighted,
                        counts: Axes { outputs: outputs.len(), terms: terms.len() },
                        steps,
                        values: (block.buffer, first as u32),
                        weights: self.weights.locate(terms.start),
                        results: results.locate(outputs.start),
                        is_continued: terms.start > 0,
                    })?;
                }
            }
        }
        Ok(())
    }

    fn queue(&self, piece: Piece) -> Result<()> {
        let Piece { counts: Axes { outputs, terms }, steps, .. } = piece;
        let team = Team::of(self.field.spec());
        let (threads, reach) = (team.threads as usize, team.reach as usize);
        // Neighbouring threads read neighbouring values.
        let is_along_terms = steps.terms == 1;
        let lanes = match is_along_terms {
            true => (terms / MIN_LANE_TERMS).next_power_of_two().min(threads),
            false => threads / outputs.div_ceil(reach).next_power_of_two().min(threads),
        };
        let places = threads / lanes;
        let tiles = outputs.div_ceil(places * reach);
        let splits = (FULL_GROUPS / tiles)
            .min(terms / (lanes * MIN_SPLIT_TERMS))
            .max(terms.div_ceil(lanes * MAX_TERMS));

        // A split has at least 64 terms, so these take less room than the values, and one buffer.
        let partial_bytes = (splits * outputs * self.weights.element_bytes()) as u64;
        let partials = (splits > 1).then(|| self.gpu.allocate(&[partial_bytes])).transpose()?;
        let (target, is_continued) = partials
            .as_ref()
            .map_or((piece.results, piece.is_continued), |partials| ((&partials[0], 0), false));
        let shifts = if is_along_terms { [0, lanes.ilog2()] } else { [places.ilog2(), 0] };
        let groups = (tiles * splits) as u32;
        let parameters = [
            &[outputs as u32, terms as u32][..],
            &divisor(splits as u32),
            &[groups, lanes.ilog2()],
            &shifts,
            &[piece.values.1, steps.outputs as u32, steps.terms as u32, piece.weights.1],
            &[target.1, is_continued.into()],
        ];
        let step = Step {
            parameters: parameters.concat(),
            writes: vec![target.0],
            reads: vec![piece.values.0, piece.weights.0],
            workgroups: groups,
            work: Launch::work(self.field.spec(), outputs * terms, 1),
        };
        let mut script = Script::new(self.gpu);
        script.push(&ContractionShader(self.field.clone(), piece.kind), step)?;
        script.run()?;
        if splits == 1 {
            return Ok(());
        }
        self.queue(Piece {
            kind: Contraction::Plain,
            counts: Axes { outputs, terms: splits },
            steps: Axes { outputs: 1, terms: outputs },
            values: target,
            ..piece
        })
    }
}
