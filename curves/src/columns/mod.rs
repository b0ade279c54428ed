//! Operations on columns of points.

mod dispatches;
mod host;
mod self_test;

use gpu_field_compute::Recorder;
use gpu_field_runtime::algorithm::{Job, Shaped, Storage};
use gpu_field_runtime::{Column, Element, Error, Result, Scalar, Value};

pub(crate) use self::dispatches::Scratch;
pub(crate) use self::host::first_off_curve;
pub(crate) use self::self_test::{Operation, PointsTest};
use crate::launch::storage;
use crate::point::{Defect, Point};

/// Seals [`Points`].
pub trait Sealed {}

impl<C: Point> Sealed for Column<C> {}

/// The operations of a [`Column`] of points. All but `check` only queue their work.
///
/// ```
/// use gpu_field::curves::Bn254G1;
/// use gpu_field::fields::Bn254Fr;
/// use gpu_field::prelude::*;
///
/// let (device, g) = (Device::new()?, Bn254G1::GENERATOR);
/// let points = device.upload(&[g, g + g])?;
/// assert_eq!(points.sum()?.read()?, g * Bn254Fr::from(3));
/// # Ok::<(), gpu_field::Error>(())
/// ```
pub trait Points<C: Point>: Sealed + Sized {
    /// p + q for each pair.
    fn add(&self, other: &Self) -> Result<Self>;

    /// p - q for each pair.
    fn sub(&self, other: &Self) -> Result<Self>;

    /// -p for each point.
    fn neg(&self) -> Result<Self>;

    /// Each point times the scalar beside it.
    fn mul(&self, scalars: &Column<C::Multiplier>) -> Result<Self>;

    /// Each point times one scalar.
    fn scale(&self, scalar: impl Scalar<C::Multiplier>) -> Result<Self>;

    /// The sum of all, which is the identity for none.
    fn sum(&self) -> Result<Value<C>>;

    /// An error with the index of the first point that is off the curve, or else outside the subgroup. It waits.
    fn check(&self) -> Result<()>;

    /// [`Points::check`] without blocking.
    fn check_async(&self) -> impl Future<Output = Result<()>>;
}

/// Runs an operation whose results start as zeros.
#[expect(unsafe_code, reason = "storage has no type")]
fn run<C: Point, T: Element>(
    operation: Operation,
    inputs: &[&Storage],
    len: usize,
    record: impl Fn(&mut Recorder, &Storage) -> Result<()>,
    host: impl Fn(&[&Storage], &mut [T]),
) -> Result<Column<T>> {
    let (device, _span) = (
        inputs[0].device(),
        tracing::debug_span!("points", ?operation, len = inputs[0].len()).entered(),
    );
    inputs.iter().try_for_each(|input| device.check_same(input.device()))?;
    let mut results = device.zeros::<T>(len)?;
    if !inputs[0].is_empty() {
        let job = Job {
            name: "an operation on points",
            inputs,
            record: &|recorder, results| record(recorder, &results[0]),
            // SAFETY: the results are a column of `T`.
            host: &|inputs, results| host(inputs, unsafe { results[0].elements_mut() }),
            spot_check: None,
        };
        // SAFETY: both versions write reduced coordinates, in place.
        job.run(&PointsTest::<C>::new(operation), unsafe { results.raw_mut().storage() })?;
    }
    Ok(results)
}

#[expect(unsafe_code, reason = "storage has no type")]
fn elements<T: Element>(input: &Storage) -> &[T] {
    // SAFETY: each caller names the type of the column that this input is, or is a copy of.
    unsafe { input.elements() }
}

fn add<C: Point>(left: &Column<C>, right: &Column<C>, is_negated: bool) -> Result<Column<C>> {
    Error::check_same_len(left.len(), right.len())?;
    let inputs = [storage(left), storage(right)];
    run::<C, C>(
        Operation::Add,
        &inputs,
        left.len(),
        |recorder, results| dispatches::add::<C>(recorder, inputs, is_negated, results),
        |inputs, results| host::add(elements(inputs[0]), elements(inputs[1]), is_negated, results),
    )
}

/// `base` times each scalar, which is most of a trusted set-up's work. A table of its multiples makes that about twenty
/// times cheaper than [`Points::mul`].
pub fn multiples_of<C: Point>(base: C, scalars: &Column<C::Multiplier>) -> Result<Column<C>> {
    C::__check()?;
    if !crate::xyzz::Xyzz::from(base).is_on_curve() {
        return Err(Defect::OffCurve.error(None));
    }
    let on_device = scalars.device().upload(&[base])?;
    run::<C, C>(
        Operation::Multiples,
        &[storage(scalars)],
        scalars.len(),
        |recorder, results| {
            dispatches::multiples::<C>(recorder, storage(&on_device), storage(scalars), results)
        },
        |inputs, results| host::multiples(base, elements(inputs[0]), results),
    )
}

impl<C: Point> Points<C> for Column<C> {
    fn add(&self, other: &Self) -> Result<Self> {
        add(self, other, false)
    }

    fn sub(&self, other: &Self) -> Result<Self> {
        add(self, other, true)
    }

    fn neg(&self) -> Result<Self> {
        let record = |recorder: &mut Recorder, results: &Storage| {
            dispatches::neg::<C>(recorder, storage(self), results);
            Ok(())
        };
        run::<C, C>(Operation::Neg, &[storage(self)], self.len(), record, |inputs, results| {
            host::neg(elements(inputs[0]), results)
        })
    }

    fn mul(&self, scalars: &Column<C::Multiplier>) -> Result<Self> {
        Error::check_len(self.len(), scalars.len(), "give a scalar for each point")?;
        run::<C, C>(
            Operation::Mul,
            &[storage(self), storage(scalars)],
            self.len(),
            |recorder, results| {
                dispatches::mul::<C>(recorder, storage(self), 1, storage(scalars), results)
            },
            |inputs, results| host::mul(elements(inputs[0]), elements(inputs[1]), results),
        )
    }

    fn scale(&self, scalar: impl Scalar<C::Multiplier>) -> Result<Self> {
        Points::mul(self, &self.device().filled(scalar, self.len())?)
    }

    fn sum(&self) -> Result<Value<C>> {
        let record = |recorder: &mut Recorder, total: &Storage| {
            dispatches::sum::<C>(recorder, storage(self), total)
        };
        run::<C, C>(Operation::Sum, &[storage(self)], 1, record, |inputs, total| {
            total[0] = host::sum(elements(inputs[0]))
        })?
        .value(0)
    }

    fn check(&self) -> Result<()> {
        self.device()
            .block("check_async", async { first_defect(self.len(), &defects(self)?.to_vec()?) })
    }

    async fn check_async(&self) -> Result<()> {
        first_defect(self.len(), &defects(self)?.to_vec_async().await?)
    }
}

/// The distance from the end of the first point off the curve, and of the first outside the subgroup, or zero.
fn defects<C: Point>(points: &Column<C>) -> Result<Column<u32>> {
    u32::try_from(points.len())
        .map_err(|_| Error::Unsupported { what: "`check`", context: "2^32 points" })?;
    let record = |recorder: &mut Recorder, defects: &Storage| {
        dispatches::check::<C>(recorder, storage(points), defects)
    };
    run::<C, u32>(Operation::Check, &[storage(points)], 2, record, |inputs, defects| {
        host::check::<C>(elements(inputs[0]), defects)
    })
}

fn first_defect(len: usize, distances: &[u32]) -> Result<()> {
    let found = [Defect::OffCurve, Defect::OutsideSubgroup]
        .into_iter()
        .zip(distances)
        .find(|(_, distance)| **distance > 0);
    found.map_or(Ok(()), |(defect, &distance)| Err(defect.error(Some(len - distance as usize))))
}
