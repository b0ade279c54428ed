//! Small runs of an operation, whose results on a GPU are held against those on big integers.

use std::cell::RefCell;
use std::fmt::Debug;

use gpu_field_compute::{Key, Recorder};
use num_bigint::BigUint;

use crate::device::{SelfTest, TEST_WAITING};
use crate::field::{Description, Integers, Reference};
use crate::{Column, Device, DynColumn, Result};

/// A small run of an operation's kernels.
pub trait Exercise: Key + Debug {
    /// Its results, on the operands' device.
    fn run(&self, operands: &Operands) -> Result<Vec<DynColumn>>;

    /// What they should be. These operands are on the CPU back end.
    fn expected(&self, operands: &Operands) -> Result<Vec<DynColumn>> {
        self.run(operands)
    }

    /// As [`SelfTest::rehearse`]. It needs none if every job has its kernels.
    fn rehearse(
        &self,
        _field: &Description,
        _probe: &Device,
        _recorder: &mut Recorder,
    ) -> Result<()> {
        Ok(())
    }
}

/// Gives an [`Exercise`] its inputs: sixteen samples of a field, half of them extreme.
#[derive(Debug)]
pub struct Operands<'a> {
    /// The field.
    pub field: &'a Description,
    /// Its arithmetic.
    pub reference: &'a Reference<'a>,
    device: &'a Device,
    samples: &'a [Integers],
    /// For the error.
    uploaded: RefCell<Vec<Vec<Integers>>>,
}

impl Operands<'_> {
    /// The samples in turn, from the one at `first`.
    pub fn samples(&self, first: usize, len: usize) -> Vec<Integers> {
        self.samples.iter().cycle().skip(first).take(len).cloned().collect()
    }

    /// The same with one for zero, which would hide every other factor of a product.
    pub fn factors(&self, first: usize, len: usize) -> Vec<Integers> {
        let [zero, one] = [0, 1].map(|x| self.reference.integer(x));
        self.samples(first, len)
            .into_iter()
            .map(|x| if x == zero { one.clone() } else { x })
            .collect()
    }

    /// A column of these.
    pub fn upload(&self, elements: Vec<Integers>) -> Result<DynColumn> {
        let column = DynColumn::upload(self.device, self.field, &self.reference.encode(&elements));
        self.uploaded.borrow_mut().push(elements);
        column
    }
}

/// A small run of kernels that compute with words, and not in a field.
pub(super) trait WordExercise: Key + Debug {
    fn run(&self, device: &Device) -> Result<Column<u32>>;
}

/// Holds such a run against the CPU back end's.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct WordTest<E>(pub E);

impl<E: WordExercise> SelfTest for WordTest<E> {
    async fn mismatch(&self, probe: &Device) -> Result<Option<String>> {
        let cpu = Device::cpu();
        let (found, expected) = (
            self.0.run(probe)?.storage.on_cpu(&cpu, TEST_WAITING).await?,
            self.0.run(&cpu)?.storage,
        );
        Ok(found.first_difference(&expected).map(|index| {
            let [found, expected] = [&found, &expected].map(|storage| storage.host::<u32>()[index]);
            format!("in {:?}, word {index} was {found:#x}, and not {expected:#x}", self.0)
        }))
    }
}

/// Words below `bound` with no pattern, of which the small ones are the commonest.
pub(super) fn scrambled(len: u32, bound: u32) -> Vec<u32> {
    (1..=len).map(|i| (i.wrapping_mul(i).wrapping_mul(0x9e37_79b9) >> (i % 32)) % bound).collect()
}

/// Describes the first wrong result of an exercise on the probe.
pub(super) async fn mismatch(
    exercise: &impl Exercise,
    field: &Description,
    probe: &Device,
) -> Result<Option<String>> {
    let (reference, cpu) = (&Reference::new(field.spec()), Device::cpu());
    let samples = &reference.samples();
    let [on_probe, on_cpu] = [probe, &cpu].map(|device| Operands {
        field,
        reference,
        device,
        samples,
        uploaded: RefCell::default(),
    });
    for (found, expected) in exercise.run(&on_probe)?.iter().zip(exercise.expected(&on_cpu)?) {
        let found = found.storage.on_cpu(&cpu, TEST_WAITING).await?;
        let Some(index) = found.first_difference(&expected.storage) else { continue };
        let size = found.element_bytes();
        let [found, expected] = [&found, &expected.storage]
            .map(|storage| BigUint::from_bytes_le(&storage.host_bytes()[index * size..][..size]));
        return Ok(Some(format!(
            "in {exercise:?} modulo {}, the stored words at index {index} were {found:#x}, and not {expected:#x}, from the operands {:?}",
            field.spec().modulus(),
            on_probe.uploaded.take()
        )));
    }
    Ok(None)
}
