//! Runs the kernels of a field's batch module, whose sum, difference and product every self-test starts with.

use gpu_field_compute::{Recorder, parameters};
use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::kernel::elementwise::{Operation, Packet};
use gpu_field_templates::spec::Flavour;

use super::exercise::{self, Exercise, Operands};
use crate::data::{Job, Storage};
use crate::device::SelfTest;
use crate::field::{Description, plain};
use crate::kernel::{FieldKernel, ForField, work};
use crate::{Device, DynColumn, Result};

/// The samples, and every pair of them. An extension takes fewer, since the host is slow on those.
const SAMPLES: usize = 16;
const PAIRS: usize = SAMPLES * SAMPLES;
const BASICS: [Operation; 3] = [Operation::Add, Operation::Sub, Operation::Mul];

/// A field's batch module.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Batch;

parameters! {
    pub struct Parameters {
        pub(super) threads: u32,
        pub(super) top: u32,
        pub(super) lowest: u32,
        pub(super) is_continued: bool,
        pub(super) operand: Vec<u32>,
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: all operands have the same buffers, which are padded to whole packets, and an exponent fits an element.
unsafe impl FieldKernel for Batch {
    type Parameters = Parameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        field.batch_module(flavour).map(Into::into)
    }

    fn label(&self, entry: &str) -> String {
        entry.to_owned()
    }
}

/// Runs an operation, or `host` in its place. `operand` is the stored factor of a scaling, and the inputs match the results.
pub(super) fn run(
    field: &Description,
    operation: Operation,
    operand: &[u32],
    results: &mut Storage,
    inputs: &[&Storage],
    host: &dyn Fn(&[&Storage], &mut Storage),
) -> Result<()> {
    let _span = tracing::debug_span!("elementwise", entry = operation.entry(), len = results.len())
        .entered();
    let job = Job {
        name: operation.entry(),
        inputs,
        record: &|recorder, results| {
            record(recorder, field, operation, operand, &results[0], inputs);
            Ok(())
        },
        host: &|inputs, results| host(inputs, &mut results[0]),
        spot_check: None,
    };
    job.run(&FieldTest::new(field, operation), results)
}

fn record(
    recorder: &mut Recorder,
    field: &Description,
    operation: Operation,
    operand: &[u32],
    results: &Storage,
    inputs: &[&Storage],
) {
    let entry = recorder.entry_point(&ForField(field.clone(), Batch), operation.entry());
    for (index, chunk) in results.chunks().iter().enumerate() {
        let threads = chunk.len.div_ceil(Packet::of(field.spec()).elements) as u32;
        let parameters = Parameters {
            threads,
            top: 0,
            lowest: 0,
            is_continued: false,
            operand: operand.to_vec(),
        };
        let dispatch =
            recorder.dispatch_entry(&entry, &parameters, threads.div_ceil(WORKGROUP_SIZE));
        dispatch.bind("results", &chunk.buffer).work(work(field.spec(), chunk.len, 1));
        for (name, input) in ["first", "second"].into_iter().zip(inputs) {
            dispatch.bind(name, &input.chunks()[index].buffer);
        }
    }
}

/// [`run`] where the field is a value.
pub(super) fn run_dynamic(
    operation: Operation,
    operand: &[u32],
    results: &mut DynColumn,
    inputs: &[&DynColumn],
) -> Result<()> {
    use Operation::*;
    inputs.iter().try_for_each(|input| results.check_matches(input))?;
    let (field, inputs): (_, Vec<_>) =
        (&results.field.0, inputs.iter().map(|input| &input.storage).collect());
    run(field, operation, operand, &mut results.storage, &inputs, &|inputs, results| {
        let inputs: Vec<&Storage> = operation
            .is_in_place()
            .then_some(&*results)
            .into_iter()
            .chain(inputs.iter().copied())
            .collect();
        let bytes = DynColumn::on_host(field, &inputs, |reference, operands| {
            let (zero, factor) = (reference.integer(0), reference.decode(plain::bytes(operand)));
            let result = |(i, x): (usize, &Vec<_>)| match operation {
                Add | AddAssign => reference.add(x, &operands[1][i]),
                Sub | SubAssign => reference.sub(x, &operands[1][i]),
                Mul | MulAssign => reference.mul(x, &operands[1][i]),
                Neg | NegAssign => reference.sub(&zero, x),
                Square => reference.mul(x, x),
                Scale | ScaleAssign => reference.mul(x, &factor[0]),
            };
            operands[0].iter().enumerate().map(result).collect()
        });
        results.host_bytes_mut().copy_from_slice(&bytes);
    })
}

impl Exercise for Operation {
    fn run(&self, operands: &Operands) -> Result<Vec<DynColumn>> {
        use Operation::*;
        let (samples, len) =
            (operands.samples(0, SAMPLES), SAMPLES.max(PAIRS / operands.field.spec().dimension()));
        let factor = bytemuck::pod_collect_to_vec(&operands.reference.encode(&samples[..1]));
        let partners = || {
            operands
                .upload((0..len).map(|i| samples[(i + i / SAMPLES) % SAMPLES].clone()).collect())
        };
        let x = operands.upload(operands.samples(0, len))?;
        let y = matches!(self, Add | Sub | Mul | AddAssign | SubAssign | MulAssign)
            .then(partners)
            .transpose()?;
        let (mut results, x) =
            if self.is_in_place() { (x, None) } else { (x.with(x.storage.like()?), Some(x)) };
        run_dynamic(*self, &factor, &mut results, &x.iter().chain(&y).collect::<Vec<_>>())
            .map(|()| vec![results])
    }
}

/// The self-test of a field's sum, difference and product, and of one more exercise.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FieldTest<E = Operation>(Description, E);

impl<E: Exercise> FieldTest<E> {
    /// That of an exercise in this field.
    pub fn new(field: &Description, exercise: E) -> Self {
        Self(field.clone(), exercise)
    }
}

impl FieldTest {
    /// Just those three.
    pub fn basic(field: &Description) -> Self {
        Self::new(field, Operation::Mul)
    }
}

impl<E: Exercise> SelfTest for FieldTest<E> {
    fn rehearse(&self, probe: &Device, recorder: &mut Recorder) -> Result<()> {
        let Self(field, own) = self;
        for basic in BASICS {
            recorder.entry_point(&ForField(field.clone(), Batch), basic.entry());
        }
        own.rehearse(field, probe, recorder)
    }

    async fn mismatch(&self, probe: &Device) -> Result<Option<String>> {
        let Self(field, own) = self;
        for basic in BASICS {
            if (own as &dyn std::any::Any).downcast_ref() != Some(&basic)
                && let Some(mismatch) = exercise::mismatch(&basic, field, probe).await?
            {
                return Ok(Some(mismatch));
            }
        }
        exercise::mismatch(own, field, probe).await
    }
}
