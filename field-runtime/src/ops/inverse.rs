//! Inverses and quotients. Many elements share one inversion.

use gpu_field_templates::arith::product_iterations;
use gpu_field_templates::kernel::helper::{Helper, INVERSE_THREADS};
use gpu_field_templates::limb::MAX_ITERATIONS;

use super::helper::HelperShader;
use super::self_test::{FieldTest, Kernel};
use super::tasks::{MIN_TASK_LEN, for_each_run};
use crate::data::{Job, Storage};
use crate::field::{Description, plain};
use crate::gpu::{Buffer, Gpu, Launch, Origin, Script, Step};
use crate::{Column, Error, FieldElement, Result};

/// A thread takes more elements than this only while enough threads are left to fill a large GPU.
const MIN_RUN_LEN: usize = 16;
const FULL_THREADS: usize = 1 << 16;

impl<F: FieldElement> Column<F> {
    /// 1 / x for each element, and zero for zero. It costs a few products an element.
    pub fn inverse(&self) -> Result<Self> {
        let has_zero = self.device().as_gpu().map(|gpu| gpu.allocate(&[4])).transpose()?;
        self.inverse_noting(has_zero.as_ref().map(|words| &words[0]))
    }

    /// x / y for each pair of elements. If any y is zero, then reading the quotients, or anything that is
    /// computed from them, is an error.
    pub fn div(&self, other: &Self) -> Result<Self> {
        self.storage.check_matches(&other.storage)?;
        let mut quotients = other.inverse_of_divisors()?;
        quotients.mul_assign(self)?;
        Ok(quotients)
    }

    /// [`Column::div`] in place. It needs room for one more column while it runs.
    pub fn div_assign(&mut self, other: &Self) -> Result<()> {
        self.storage.check_matches(&other.storage)?;
        self.mul_assign(&other.inverse_of_divisors()?)
    }

    fn inverse_of_divisors(&self) -> Result<Self> {
        let Some(gpu) = self.device().as_gpu() else {
            let mut inverses = self.inverse()?;
            if self.storage.host::<F>().contains(&plain::zero()) {
                inverses.storage.fault.get_or_insert(Error::ZeroDivisor);
            }
            return Ok(inverses);
        };
        let has_zero = gpu.verdict_word()?;
        let inverses = self.inverse_noting(Some(&has_zero))?;
        let buffers: Vec<_> = inverses.storage.chunks().iter().map(|chunk| &chunk.buffer).collect();
        gpu.attach_verdict(has_zero, Origin::Division, &buffers);
        Ok(inverses)
    }

    /// A GPU needs `has_zero`, a word in which it notes a zero.
    fn inverse_noting(&self, has_zero: Option<&Buffer>) -> Result<Self> {
        let _span = tracing::debug_span!("inverse", len = self.len()).entered();
        let (field, mut results) = (F::description(), self.storage.like()?);
        let job = Job {
            name: "inverse",
            inputs: &[&self.storage],
            plan: &|gpu, results| {
                plan(gpu, &field, &results[0], has_zero.ok_or(Error::NeedsGpu)?, &self.storage)
            },
            host: &|inputs, results| {
                let xs = inputs[0].host::<F>();
                for_each_run(results[0].host_mut(), MIN_TASK_LEN, |first, run| {
                    invert_together(run, &xs[first..first + run.len()])
                })
            },
        };
        job.run(&FieldTest::new(&field, Kernel::Inverse), &mut results)
            .map(|()| Self::from_storage(results))
    }
}

pub(super) fn plan(
    gpu: &Gpu,
    field: &Description,
    results: &Storage,
    has_zero: &Buffer,
    values: &Storage,
) -> Result<()> {
    let (spec, mut script) = (field.spec(), Script::new(gpu));
    let bits = spec.modulus().bits();
    // Each element takes three products, and a quarter of the iterations is left for the inversion.
    let max_run_len = MAX_ITERATIONS as usize / (4 * (1 + product_iterations(spec)));
    for (from, to) in values.chunks().iter().zip(results.chunks()) {
        // At one element for each bit of p, the inversion is a third of the work.
        let run_len = (from.len / FULL_THREADS)
            .min(bits.next_power_of_two() as usize)
            .clamp(MIN_RUN_LEN, max_run_len);
        let threads = from.len.div_ceil(run_len);
        let step = Step {
            parameters: vec![from.len as u32, threads as u32],
            writes: vec![&to.buffer, has_zero],
            reads: vec![&from.buffer],
            workgroups: (threads as u32).div_ceil(INVERSE_THREADS),
            work: Launch::work(spec, threads, 3 * run_len as u64 + 2 * bits),
        };
        script.push(&HelperShader::new(field, Helper::Inverse), step)?;
    }
    script.run()
}

/// Montgomery's trick: one inversion, and three products for each element that is not zero.
pub(crate) fn invert_together<F: FieldElement>(inverses: &mut [F], elements: &[F]) {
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
