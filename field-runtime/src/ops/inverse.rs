//! Inverses and quotients. Many elements share one inversion.

use gpu_field_compute::{self as compute, Origin, Recorder, parameters};
use gpu_field_templates::arith::product_iterations;
use gpu_field_templates::kernel::helper::{Helper, INVERSE_THREADS};
use gpu_field_templates::limb::MAX_ITERATIONS;
use gpu_field_templates::spec::Flavour;

use super::tasks::{MIN_TASK_LEN, for_each_run};
use super::{Exercise, FieldTest, Operands};
use crate::data::{Job, Storage};
use crate::field::{Description, plain};
use crate::kernel::{FieldKernel, ForField, work};
use crate::{Column, DynColumn, Error, FieldElement, Result};

/// A thread takes more elements than this only while enough threads are left to fill a large GPU.
const MIN_RUN_LEN: usize = 16;
const FULL_THREADS: usize = 1 << 16;

impl<F: FieldElement> Column<F> {
    /// 1 / x for each element, and zero for zero. It costs a few products an element.
    pub fn inverse(&self) -> Result<Self> {
        self.inverted(Zero::Stays)
    }

    /// x / y for each pair of elements. If any y is zero, then reading the quotients, or anything that is
    /// computed from them, is an error.
    pub fn div(&self, other: &Self) -> Result<Self> {
        self.storage.check_matches(&other.storage)?;
        let mut quotients = other.inverted(Zero::Fails)?;
        quotients.mul_assign(self)?;
        Ok(quotients)
    }

    /// [`Column::div`] in place. It needs room for one more column while it runs.
    pub fn div_assign(&mut self, other: &Self) -> Result<()> {
        self.storage.check_matches(&other.storage)?;
        self.mul_assign(&other.inverted(Zero::Fails)?)
    }

    fn inverted(&self, zero: Zero) -> Result<Self> {
        let inverses = run(&F::description(), &self.storage, zero, &|inputs, results| {
            let xs = inputs[0].host::<F>();
            for_each_run(results[0].host_mut(), MIN_TASK_LEN, |first, run| {
                invert_together(run, &xs[first..first + run.len()])
            })
        });
        inverses.map(Self::from_storage)
    }
}

impl DynColumn {
    /// See [`Column::inverse`].
    pub fn inverse(&self) -> Result<Self> {
        self.inverted(Zero::Stays)
    }

    /// See [`Column::div`].
    pub fn div(&self, other: &Self) -> Result<Self> {
        self.check_matches(other)?;
        let mut quotients = other.inverted(Zero::Fails)?;
        quotients.mul_assign(self).map(|()| quotients)
    }

    fn inverted(&self, zero: Zero) -> Result<Self> {
        let inverses = run(&self.field.0, &self.storage, zero, &|inputs, results| {
            let bytes = Self::on_host(&self.field.0, inputs, |reference, inputs| {
                inputs[0].iter().map(|x| reference.inverse(x)).collect()
            });
            results[0].host_bytes_mut().copy_from_slice(&bytes);
        });
        Ok(self.with(inverses?))
    }
}

/// What becomes of a zero.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Zero {
    Stays,
    Fails,
}

impl Origin for Zero {
    fn error(&self, _: u32) -> compute::Error {
        Error::ZeroDivisor.into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Inverse;

/// Checks x times its inverse, since the host would take long over inverses in a tower.
impl Exercise for Inverse {
    fn run(&self, operands: &Operands) -> Result<Vec<DynColumn>> {
        let xs = operands.upload(operands.samples(0, 16))?;
        Ok(vec![xs.inverse()?.mul(&xs)?])
    }

    fn expected(&self, operands: &Operands) -> Result<Vec<DynColumn>> {
        let integer = |x| operands.reference.integer(x);
        Ok(vec![
            operands.upload(
                operands
                    .samples(0, 16)
                    .into_iter()
                    .map(|x| integer((x != integer(0)).into()))
                    .collect(),
            )?,
        ])
    }
}

fn run(
    field: &Description,
    values: &Storage,
    zero: Zero,
    host: &dyn Fn(&[&Storage], &mut [Storage]),
) -> Result<Storage> {
    let _span = tracing::debug_span!("inverse", len = values.len()).entered();
    let mut results = values.like()?;
    let job = Job {
        name: "inverse",
        inputs: &[values],
        record: &|recorder, results| record(recorder, field, values, zero, &results[0]),
        host: &|inputs, results| {
            host(inputs, results);
            let is_zero = |x: &[u32]| x.iter().all(|&word| word == 0);
            if zero == Zero::Fails && inputs[0].host().chunks(field.spec().words()).any(is_zero) {
                results[0].spoil_on_host(Error::ZeroDivisor);
            }
        },
        spot_check: None,
    };
    job.run(&FieldTest::new(field, Inverse), &mut results).map(|()| results)
}

parameters! {
    struct Parameters {
        len: u32,
        threads: u32,
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: the values and results have the same buffers, and there is at least one thread, which is the stride.
unsafe impl FieldKernel for Inverse {
    type Parameters = Parameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(Helper::Inverse.module(field.spec(), flavour)?)
    }

    fn label(&self, _: &str) -> String {
        "Inverse".to_owned()
    }
}

fn record(
    recorder: &mut Recorder,
    field: &Description,
    values: &Storage,
    zero: Zero,
    results: &Storage,
) -> Result<()> {
    let has_zero = match zero {
        Zero::Stays => recorder.gpu().allocate(4)?,
        Zero::Fails => recorder.fault_word(zero)?,
    };
    let spec = field.spec();
    let bits = spec.modulus().bits();
    // Each element takes three products, and a quarter of the iterations is left for the inversion.
    let max_run_len = MAX_ITERATIONS as usize / (4 * (1 + product_iterations(spec)));
    for (from, to) in values.chunks().iter().zip(results.chunks()) {
        // At one element for each bit of p, the inversion is a third of the work.
        let run_len = (from.len / FULL_THREADS)
            .min(bits.next_power_of_two() as usize)
            .clamp(MIN_RUN_LEN, max_run_len);
        let threads = from.len.div_ceil(run_len);
        let parameters = Parameters { len: from.len as u32, threads: threads as u32 };
        recorder
            .dispatch(
                &ForField(field.clone(), Inverse),
                &parameters,
                parameters.threads.div_ceil(INVERSE_THREADS),
            )
            .bind("inverses", &to.buffer)
            .bind("has_zero", &has_zero)
            .bind("values", &from.buffer)
            .work(work(spec, threads, 3 * run_len as u64 + 2 * bits));
    }
    Ok(())
}

/// Montgomery's trick: one inversion, and three products for each element that is not zero.
pub fn invert_together<F: FieldElement>(inverses: &mut [F], elements: &[F]) {
    let zero = plain::zero();
    let mut product = F::host_one();
    for (before, &x) in inverses.iter_mut().zip(elements) {
        (*before, product) =
            if x == zero { (zero, product) } else { (product, F::host_mul(product, x)) };
    }
    let mut inverse = F::host_inverse(product);
    for (before, &x) in inverses.iter_mut().zip(elements).rev().filter(|(_, x)| **x != zero) {
        (*before, inverse) = (F::host_mul(*before, inverse), F::host_mul(inverse, x));
    }
}
