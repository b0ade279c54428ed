//! Runs a transform on whichever back end has its data, with its self-test and spot check.

use gpu_field_compute::Recorder;
use gpu_field_runtime::algorithm::{
    Description, Exercise, FieldTest, Job, Operands, Shape, Shaped, Storage,
};
use gpu_field_runtime::{Columns, Device, DynColumn, Error, FieldElement, Order, Result};

use crate::description::{Coset, Direction, Domain, Transform};
use crate::{dispatches, host, reference, spot_check};

/// An error unless the data has 2^`bits` rows, or more where that is allowed.
pub(crate) fn check_height(data: &impl Shaped, bits: u32, ignores_padding: bool) -> Result<()> {
    let (size, height) = (1 << bits, data.shape().height);
    if height == size || (height > size && ignores_padding) {
        Ok(())
    } else {
        Err(Error::HeightMismatch { expected: size, found: height })
    }
}

/// log2 of an extension's size.
pub(crate) fn extended_bits(bits: u32, blowup: usize, max_bits: u32) -> Result<u32> {
    let bits = bits + Error::check_power_of_two("the blowup", blowup)?;
    let max_bits = max_bits.min(usize::BITS - 1);
    if bits > max_bits { Err(Error::TransformTooLarge { bits, max_bits }) } else { Ok(bits) }
}

/// The data's prime field is the transform's.
pub(crate) fn run<F: FieldElement>(
    transform: &Transform,
    direction: Direction,
    data: &mut impl Columns<Element = F>,
) -> Result<()> {
    run_interleaved(transform, direction, data, 1)
}

/// [`run`] on each of `count` polynomials that take a column's rows in turn.
#[expect(unsafe_code, reason = "storage has no type")]
pub(crate) fn run_interleaved<F: FieldElement>(
    transform: &Transform,
    direction: Direction,
    data: &mut impl Columns<Element = F>,
    count: usize,
) -> Result<()> {
    run_on(transform, direction, data, count, &|rows, shape| {
        let device = rows.device().clone();
        // SAFETY: these are the data's own elements, or a copy of them.
        host::run::<F::PrimeSubfield>(
            &device,
            transform,
            direction,
            unsafe { rows.elements_mut() },
            shape,
        )
    })
}

/// [`run_interleaved`] where the field is a value.
pub(crate) fn run_dynamic(
    transform: &Transform,
    direction: Direction,
    column: &mut DynColumn,
    count: usize,
) -> Result<()> {
    let bytes = (count * column.field().element_bytes()) << transform.bits;
    run_on(transform, direction, column, count, &|rows, _| {
        reference::run(transform, direction, &mut rows.host_bytes_mut()[..bytes])
    })
}

#[expect(unsafe_code, reason = "kernels write the data's own buffers")]
fn run_on(
    transform: &Transform,
    direction: Direction,
    data: &mut impl Shaped,
    count: usize,
    host: &dyn Fn(&mut Storage, Shape),
) -> Result<()> {
    let shape = Shape { height: data.shape().height / count, ..data.shape() };
    // SAFETY: a transform works in place, and each of its versions stores reduced elements.
    let storage = unsafe { data.raw_mut().storage() };
    // Rows of `count` times the length are transformed like an extension's coordinates.
    storage.grouped(count, |storage| run_job(transform, direction, storage, shape, host))
}

fn run_job(
    transform: &Transform,
    direction: Direction,
    storage: &mut Storage,
    shape: Shape,
    host: &dyn Fn(&mut Storage, Shape),
) -> Result<()> {
    let _span =
        tracing::debug_span!("transform", ?direction, bits = transform.bits, %shape).entered();
    let job = Job {
        name: "a transform",
        inputs: &[],
        record: &|recorder, rows| record(recorder, transform, direction, &rows[0], shape),
        host: &|_, rows| host(&mut rows[0], shape),
        spot_check: Some(&|sampler, rows| {
            spot_check::sample(sampler, transform, direction, &rows[0], shape)
        }),
    };
    job.run(&FieldTest::new(&transform.field, SmallTransform::like(transform, direction)), storage)
}

fn record(
    recorder: &mut Recorder,
    transform: &Transform,
    direction: Direction,
    storage: &Storage,
    shape: Shape,
) -> Result<()> {
    dispatches::record(recorder, transform, direction, storage, shape)?;
    if recorder.will_compile() && storage.device().spot_checks() {
        spot_check::request_kernel(recorder, &transform.field);
    }
    Ok(())
}

/// On a field's first use, compiles side by side the transforms that data of this shape is about to take in turn.
#[expect(unsafe_code, reason = "storage has no type")]
pub(crate) fn compile_together(
    steps: &[(&Transform, Direction)],
    data: &impl Shaped,
) -> Result<()> {
    // SAFETY: a rehearsal reads and writes nothing.
    let (storage, (first, direction)) = (unsafe { data.raw().storage() }, steps[0]);
    let test = FieldTest::new(&first.field, SmallTransform::like(first, direction));
    let rehearsal = |recorder: &mut Recorder| {
        steps.iter().try_for_each(|&(transform, direction)| {
            record(recorder, transform, direction, storage, data.shape())?;
            let small = SmallTransform::like(transform, direction);
            small.rehearse(&transform.field, storage.device(), recorder)
        })
    };
    storage.device().tested_with(&test, &rehearsal).map(drop)
}

/// The self-test, which has a large one's butterflies, tables and exchanges.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SmallTransform {
    pub is_circle: bool,
    pub direction: Direction,
}

impl SmallTransform {
    fn like(transform: &Transform, direction: Direction) -> Self {
        Self { is_circle: matches!(transform.domain, Domain::Circle), direction }
    }

    fn of(&self, field: &Description) -> Transform {
        // Enough stages to pass elements between threads, and for a wide field to use a prepared twiddle.
        let wanted = if field.spec().words() == 1 { 6 } else { 5 };
        let bits = if self.is_circle { wanted } else { field.roots().two_adicity.min(wanted) };
        let domain = match self.is_circle {
            true => Domain::Circle,
            false => Domain::Coset(Coset {
                root: field.root_of_unity(bits),
                shift: field.roots().generator.clone(),
            }),
        };
        Transform {
            field: field.clone(),
            bits,
            domain,
            coefficients: Order::Natural,
            evaluations: Order::BitReversed,
        }
    }
}

impl Exercise for SmallTransform {
    fn run(&self, operands: &Operands) -> Result<Vec<DynColumn>> {
        let transform = self.of(operands.field);
        // Even the smallest has both random and extreme values.
        let mut column = operands.upload(operands.samples(5, 1 << transform.bits))?;
        run_dynamic(&transform, self.direction, &mut column, 1).map(|()| vec![column])
    }

    fn rehearse(&self, field: &Description, probe: &Device, recorder: &mut Recorder) -> Result<()> {
        let transform = self.of(field);
        let shape = Shape::column(1 << transform.bits);
        let storage = shape.allocate(probe, 4 * field.spec().words())?;
        dispatches::record(recorder, &transform, self.direction, &storage, shape)
    }
}
