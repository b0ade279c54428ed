//! Runs an operation on whichever back end holds its data, with that device's checks.

use super::Storage;
use crate::device::{SelfTest, Trial};
use crate::gpu::{Gpu, Waiting, Watch};
use crate::{Device, Result};

/// Queues the work that writes the outputs. If it is refused a pipeline, it can be run again.
type Plan<'a> = &'a dyn Fn(&Gpu, &[Storage]) -> Result<()>;
/// Computes the outputs from the inputs, all of which are on the CPU back end.
type Host<'a> = &'a dyn Fn(&[&Storage], &mut [Storage]);

/// An operation's two versions.
pub(crate) struct Job<'a> {
    /// For the error if they disagree.
    pub name: &'static str,
    /// What it reads, besides its outputs.
    pub inputs: &'a [&'a Storage],
    pub plan: Plan<'a>,
    pub host: Host<'a>,
}

impl Job<'_> {
    /// [`Job::run_all`] with one output.
    pub fn run(&self, test: &impl SelfTest, output: &mut Storage) -> Result<()> {
        self.run_all(test, std::slice::from_mut(output))
    }

    /// There is at least one output, and everything is on its device.
    pub fn run_all(&self, test: &impl SelfTest, outputs: &mut [Storage]) -> Result<()> {
        let device = outputs[0].device().clone();
        match device.tested(test)? {
            Some(gpu) if device.verifies() => self.run_verified(gpu, outputs),
            Some(gpu) => (self.plan)(gpu, outputs),
            None => {
                (self.host)(self.inputs, outputs);
                if let Some(fault) = self.inputs.iter().find_map(|input| input.fault.as_ref()) {
                    outputs.iter_mut().for_each(|output| output.fault = Some(fault.clone()));
                }
                Ok(())
            }
        }
    }

    fn run_verified(&self, gpu: &Gpu, outputs: &mut [Storage]) -> Result<()> {
        let attempt = Trial::new(gpu, Watch::refusing());
        let outcome = (self.plan)(&attempt.gpu, outputs);
        if !attempt.is_needed() {
            return outcome;
        }
        let (cpu, trial) = (Device::cpu(), Trial::new(gpu, Watch::default()));
        let on_cpu =
            |storage: &Storage| pollster::block_on(storage.on_cpu(&cpu, Waiting::Blocking));
        let inputs = self.inputs.iter().copied().map(on_cpu).collect::<Result<Vec<_>>>()?;
        let originals = outputs.iter().map(on_cpu).collect::<Result<Vec<_>>>()?;
        let mut expected = originals.iter().map(Storage::try_clone).collect::<Result<Vec<_>>>()?;
        (self.host)(&inputs.iter().collect::<Vec<_>>(), &mut expected);

        (self.plan)(&trial.gpu, outputs)?;
        let found = outputs.iter().map(on_cpu).collect::<Result<Vec<_>>>();
        let outcome = found.and_then(|found| {
            trial.conclude(
                found
                    .iter()
                    .zip(&expected)
                    .find_map(|(found, expected)| self.mismatch(found, expected)),
            )
        });
        if outcome.is_err() {
            let mut pairs = outputs.iter_mut().zip(&originals);
            pairs.try_for_each(|(output, original)| output.write(original.host_bytes()))?;
        }
        outcome
    }

    fn mismatch(&self, found: &Storage, expected: &Storage) -> Option<String> {
        let index = found.first_difference(expected)?;
        let size = found.element_bytes();
        let [words, expected_words] = [found, expected].map(|storage| {
            bytemuck::pod_collect_to_vec::<u8, u32>(&storage.host_bytes()[index * size..][..size])
        });
        Some(format!(
            "element {index} of {} from {} has the words {words:x?}, and not {expected_words:x?}",
            found.len(),
            self.name
        ))
    }
}

impl Storage {
    /// The index of an element. Both are on the CPU back end, and equally long.
    pub(crate) fn first_difference(&self, other: &Self) -> Option<usize> {
        let mut pairs = self.host_bytes().iter().zip(other.host_bytes());
        pairs.position(|(x, y)| x != y).map(|byte| byte / self.element_bytes())
    }
}
