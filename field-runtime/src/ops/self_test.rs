//! Known answers for a field's arithmetic, and for the kernels that do not depend on a size.

use gpu_field_templates::kernel::elementwise::Operation;
use gpu_field_templates::kernel::helper::{Fold, Scan};
use num_bigint::BigUint;

use super::scan::{self, Output, Reach};
use super::{arithmetic, fold, inverse, power};
use crate::data::Storage;
use crate::device::{SelfTest, TEST_WAITING};
use crate::field::{Description, Integers, Reference};
use crate::gpu::Gpu;
use crate::{Device, Error, Result};

/// Every pair of the samples. An extension takes fewer, since the host is slow on those.
const PAIRS: usize = 256;
/// Enough for a scan of two levels, and a last short run.
const LEN: usize = 67;

/// The kernels that one operation runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kernel {
    Entry(Operation),
    Power,
    Inverse,
    Fold(Fold),
    Scan(Scan),
}

/// A field's sum, difference and product, and one more kernel.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct FieldTest {
    field: Description,
    kernel: Kernel,
}

impl FieldTest {
    pub(super) fn new(field: &Description, kernel: Kernel) -> Self {
        Self { field: field.clone(), kernel }
    }

    /// Just those three.
    pub fn basic(field: &Description) -> Self {
        Self::new(field, Kernel::Entry(Operation::Mul))
    }
}

impl SelfTest for FieldTest {
    async fn mismatch(&self, probe: &Device) -> Result<Option<String>> {
        let answers = Answers::new(&self.field, probe);
        let basics = [Operation::Add, Operation::Sub, Operation::Mul].map(Kernel::Entry);
        for kernel in basics.into_iter().filter(|&basic| basic != self.kernel).chain([self.kernel])
        {
            let gpu = probe.as_gpu().ok_or(Error::NeedsGpu)?;
            let mismatch = match kernel {
                Kernel::Entry(operation) => answers.entry(operation).await?,
                Kernel::Power => answers.power(gpu).await?,
                Kernel::Inverse => answers.inverse(gpu).await?,
                Kernel::Fold(fold) => answers.fold(gpu, fold).await?,
                Kernel::Scan(scan) => answers.scan(gpu, scan).await?,
            };
            if let Some(mismatch) = mismatch {
                return Ok(Some(format!("in {kernel:?} {mismatch}")));
            }
        }
        Ok(None)
    }
}

/// Puts a field's operands to a probe, and holds its answers against the reference's.
pub(crate) struct Answers<'a> {
    field: &'a Description,
    probe: &'a Device,
    reference: Reference<'a>,
    samples: Vec<Integers>,
}

impl<'a> Answers<'a> {
    pub fn new(field: &'a Description, probe: &'a Device) -> Self {
        let reference = Reference::new(field.spec());
        Self { field, probe, samples: reference.samples(), reference }
    }

    /// The samples in turn, from the one at `first`.
    pub fn operands(&self, first: usize, len: usize) -> Vec<Integers> {
        self.samples.iter().cycle().skip(first).take(len).cloned().collect()
    }

    pub fn upload(&self, device: &Device, elements: &[Integers]) -> Result<Storage> {
        Storage::upload(device, &self.reference.encode(elements), self.reference.element_bytes())
    }

    /// `operands` gives those of the result at an index.
    pub async fn compare(
        &self,
        found: &Storage,
        expected: &Storage,
        operands: impl Fn(usize) -> Vec<Integers>,
    ) -> Result<Option<String>> {
        let found = found.on_cpu(expected.device(), TEST_WAITING).await?;
        Ok(found.first_difference(expected).map(|index| {
            let size = found.element_bytes();
            let [found, expected] =
                [&found, expected].map(|storage| BigUint::from_bytes_le(&storage.host_bytes()[index * size..][..size]));
            format!(
                "modulo {}, the operands {:?} gave the stored words {found:#x} at index {index}, and not {expected:#x}",
                self.field.spec().modulus(),
                operands(index)
            )
        }))
    }

    async fn expect(
        &self,
        found: &Storage,
        expected: &[Integers],
        operands: impl Fn(usize) -> Vec<Integers>,
    ) -> Result<Option<String>> {
        self.compare(found, &self.upload(&Device::cpu(), expected)?, operands).await
    }

    async fn entry(&self, operation: Operation) -> Result<Option<String>> {
        use Operation::*;
        let (count, len) = (self.samples.len(), PAIRS / self.field.spec().dimension());
        let xs = self.operands(0, len.max(count));
        let partner = |i: usize| {
            if matches!(operation, Scale | ScaleAssign) { 0 } else { (i + i / count) % count }
        };
        let ys: Vec<Integers> = (0..xs.len()).map(|i| self.samples[partner(i)].clone()).collect();
        let factor = bytemuck::pod_collect_to_vec(&self.reference.encode(&ys[..1]));
        let run = |device: &Device| {
            let (x, y, mut results) =
                (self.upload(device, &xs)?, self.upload(device, &ys)?, self.upload(device, &xs)?);
            let inputs: &[&Storage] = match operation {
                Add | Sub | Mul => &[&x, &y],
                AddAssign | SubAssign | MulAssign => &[&y],
                Neg | Square | Scale => &[&x],
                NegAssign | ScaleAssign => &[],
            };
            arithmetic::untyped(self.field, operation, &factor, &mut results, inputs)
                .map(|()| results)
        };
        self.compare(&run(self.probe)?, &run(&Device::cpu())?, |i| {
            vec![xs[i].clone(), ys[i].clone()]
        })
        .await
    }

    async fn power(&self, gpu: &Gpu) -> Result<Option<String>> {
        let (xs, exponent) = (&self.samples, BigUint::from(0b10_1101u32));
        let bases = self.upload(self.probe, xs)?;
        let results = bases.like()?;
        power::plan(gpu, self.field, &exponent, &results, &bases)?;
        let expected: Vec<_> = xs.iter().map(|x| self.reference.pow(x, &exponent)).collect();
        self.expect(&results, &expected, |i| vec![xs[i].clone(), vec![exponent.clone()]]).await
    }

    /// Checks x times its inverse, since the host would take long over inverses in a tower.
    async fn inverse(&self, gpu: &Gpu) -> Result<Option<String>> {
        let (xs, zero) = (&self.samples, self.reference.integer(0));
        let values = self.upload(self.probe, xs)?;
        let (inverses, mut products) = (values.like()?, values.like()?);
        inverse::plan(gpu, self.field, &inverses, &gpu.verdict_word()?, &values)?;
        arithmetic::untyped(self.field, Operation::Mul, &[], &mut products, &[&inverses, &values])?;
        let expected: Vec<_> =
            xs.iter().map(|x| self.reference.integer((*x != zero).into())).collect();
        self.expect(&products, &expected, |i| vec![xs[i].clone()]).await
    }

    /// A zero would hide every other factor of a product.
    fn factors(&self, first: usize) -> Vec<Integers> {
        let (zero, one) = (self.reference.integer(0), self.reference.integer(1));
        self.operands(first, LEN)
            .into_iter()
            .map(|x| if x == zero { one.clone() } else { x })
            .collect()
    }

    async fn fold(&self, gpu: &Gpu, fold: Fold) -> Result<Option<String>> {
        let (reference, xs, ys) = (&self.reference, self.factors(0), self.factors(3));
        let identity = reference.integer((fold == Fold::Product).into());
        let total = self.upload(self.probe, std::slice::from_ref(&identity))?;
        fold::plan(
            gpu,
            self.field,
            fold,
            &self.upload(self.probe, &xs)?,
            &self.upload(self.probe, &ys)?,
            &total,
        )?;
        let expected = xs.iter().zip(&ys).fold(identity, |total, (x, y)| match fold {
            Fold::Sum => reference.add(&total, x),
            Fold::Product => reference.mul(&total, x),
            Fold::Dot => reference.add(&total, &reference.mul(x, y)),
        });
        self.expect(&total, &[expected], |_| [&xs[..], &ys].concat()).await
    }

    async fn scan(&self, gpu: &Gpu, scan: Scan) -> Result<Option<String>> {
        let (reference, xs) = (&self.reference, self.factors(0));
        let mut state = [reference.integer((scan == Scan::Product).into())];
        let (values, point) = (self.upload(self.probe, &xs)?, self.upload(self.probe, &xs[..1])?);
        let (identity, results, total) =
            (self.upload(self.probe, &state)?, values.like()?, point.like()?);
        let plan = scan::Plan {
            gpu,
            field: self.field,
            scan,
            point: &point,
            identity: &identity,
            total: &total,
        };
        plan.level(0, &values, Some(Output { results: &results, reach: Reach::Inclusive }))?;

        let mut expected = xs.clone();
        for i in (0..LEN).map(|step| if scan == Scan::Horner { LEN - 1 - step } else { step }) {
            expected[i] = match scan {
                Scan::Sum => reference.add(&state[0], &xs[i]),
                Scan::Product => reference.mul(&state[0], &xs[i]),
                Scan::Horner => reference.add(&reference.mul(&state[0], &xs[0]), &xs[i]),
            };
            state[0].clone_from(&expected[i]);
        }
        let running = self.expect(&results, &expected, |_| xs.clone()).await?;
        Ok(running.or(self.expect(&total, &state, |_| xs.clone()).await?))
    }
}
