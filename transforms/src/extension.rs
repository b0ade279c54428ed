//! Runs a low-degree extension: as one job where its passes can be joined, and else as two transforms.

#![expect(unsafe_code, reason = "kernels write the data's own buffers")]

use gpu_field_compute::Recorder;
use gpu_field_runtime::algorithm::{
    Description, Exercise, FieldTest, Job, Operands, Shape, Storage,
};
use gpu_field_runtime::{Columns, Device, DynColumn, FieldElement, Result};

use crate::description::{Direction, Transform};
use crate::joined::Joined;
use crate::run::{SmallTransform, run};
use crate::{host, joined_check};

/// Takes values at the first transform's points to those at the second's. Both have natural coefficients.
/// The result has the device, the width and the layout of `like`.
///
/// # Safety
/// `fill` reads nothing, and unless it fails it writes exactly as many rows, from the top, as the first transform has.
pub(crate) unsafe fn extend<F: FieldElement, D: Columns<Element = F>>(
    transforms: &[Transform; 2],
    like: &D,
    fill: impl FnOnce(&mut D) -> Result<()>,
) -> Result<D> {
    let [from, to] = transforms;
    let _span = tracing::debug_span!("extend", from = from.bits, to = to.bits).entered();
    let shape = Shape { height: 1 << to.bits, ..like.shape() };
    // SAFETY: only its device is looked at.
    let device = unsafe { like.raw().storage() }.device();
    let Some(joined) = Joined::new(transforms, device, shape, size_of::<F>()) else {
        let mut extension = like.zeros_like(shape.height)?;
        fill(&mut extension)?;
        run(from, Direction::Inverse, &mut extension)?;
        return run(to, Direction::Forward, &mut extension).map(|()| extension);
    };
    let job = Job {
        name: "an extension",
        inputs: &[],
        record: &|recorder, rows| {
            joined.record(recorder, &rows[0], shape)?;
            if recorder.will_compile() && device.spot_checks() {
                joined_check::request_kernel(recorder, &from.field);
            }
            Ok(())
        },
        host: &|_, rows| on_host::<F>(transforms, &mut rows[0], shape),
        spot_check: Some(&|sampler, rows| joined_check::sample(sampler, &joined, &rows[0], shape)),
    };
    // SAFETY: `fill` writes the rows that the job reads, and the job stores reduced elements in all.
    unsafe {
        let mut extension = like.__unspecified_like(shape.height)?;
        fill(&mut extension)?;
        job.run(&FieldTest::new(&from.field, BothWays), extension.raw_mut().storage())?;
        Ok(extension)
    }
}

/// For a device that verifies.
fn on_host<F: FieldElement>([from, to]: &[Transform; 2], rows: &mut Storage, shape: Shape) {
    let (device, row_bytes) = (rows.device().clone(), shape.steps().row * size_of::<F>());
    let strips = rows.host_bytes_mut().chunks_mut(shape.height * row_bytes);
    strips.for_each(|strip| strip[row_bytes << from.bits..].fill(0));
    // SAFETY: these are a copy of the data's own elements, and zeros.
    let elements = unsafe { rows.elements_mut() };
    host::run::<F::PrimeSubfield>(&device, from, Direction::Inverse, elements, shape);
    host::run::<F::PrimeSubfield>(&device, to, Direction::Forward, elements, shape);
}

/// The self-test: a small NTT in each direction.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct BothWays;

const BOTH_WAYS: [SmallTransform; 2] = [
    SmallTransform { is_circle: false, direction: Direction::Inverse },
    SmallTransform { is_circle: false, direction: Direction::Forward },
];

impl Exercise for BothWays {
    fn run(&self, operands: &Operands) -> Result<Vec<DynColumn>> {
        let [inverse, forward] = BOTH_WAYS.map(|small| small.run(operands));
        Ok(inverse?.into_iter().chain(forward?).collect())
    }

    fn rehearse(&self, field: &Description, probe: &Device, recorder: &mut Recorder) -> Result<()> {
        BOTH_WAYS.iter().try_for_each(|small| small.rehearse(field, probe, recorder))
    }
}
