//! Runs an operation on whichever back end holds its data, with that device's checks.

use gpu_field_compute::{NewPipelines, Recorder, Waiting};

use super::{Sampler, Storage};
use crate::device::{Judge, SelfTest};
use crate::{Device, Error, Result};

/// Records the work that writes the outputs. It may submit early only if the outputs are new. A first use also [rehearses](Recorder::rehearse) it.
type Record<'a> = &'a dyn Fn(&mut Recorder, &[Storage]) -> Result<()>;
/// Computes the outputs from the inputs, all of which are on the CPU back end.
type Host<'a> = &'a dyn Fn(&[&Storage], &mut [Storage]);
/// Says what to sample of the inputs and of these outputs, and how to judge it.
type Sample<'a> = &'a dyn Fn(&mut Sampler, &[Storage]) -> Result<Judge>;

/// An operation's two versions, and its check.
pub struct Job<'a> {
    /// For the error if it goes wrong.
    pub name: &'static str,
    /// What it reads, besides its outputs.
    pub inputs: &'a [&'a Storage],
    /// The GPU's version.
    pub record: Record<'a>,
    /// The CPU back end's.
    pub host: Host<'a>,
    /// For the first result of each pipeline. It needs none if its self-test runs them all.
    pub spot_check: Option<Sample<'a>>,
}

impl Job<'_> {
    /// [`Job::run_all`] with one output.
    pub fn run(&self, test: &impl SelfTest, output: &mut Storage) -> Result<()> {
        self.run_all(test, std::slice::from_mut(output))
    }

    /// Runs it in a flavour that has passed `test`. There is at least one output, and everything is on its device.
    pub fn run_all(&self, test: &impl SelfTest, outputs: &mut [Storage]) -> Result<()> {
        let device = outputs[0].device().clone();
        let rehearsal = |recorder: &mut Recorder| (self.record)(recorder, outputs);
        match device.tested_with(test, &rehearsal)? {
            Some(gpu) => self.on_gpu(&device, &mut Recorder::new(gpu), outputs),
            None => {
                (self.host)(self.inputs, outputs);
                if let Err(fault) = self.inputs.iter().try_for_each(|input| input.check_on_host()) {
                    outputs.iter_mut().for_each(|output| output.spoil_on_host(fault.clone()));
                }
                Ok(())
            }
        }
    }

    fn on_gpu(
        &self,
        device: &Device,
        recorder: &mut Recorder,
        outputs: &mut [Storage],
    ) -> Result<()> {
        (self.record)(recorder, outputs)?;
        let new = recorder.prepare()?.clone();
        let Some(guard) = device.guard().filter(|_| !new.is_empty()) else {
            return Ok(recorder.submit()?);
        };
        match self.spot_check {
            _ if guard.settings.verify => self.verified(recorder, &new, outputs),
            _ if !device.spot_checks() => Ok(recorder.submit()?),
            None => Ok(recorder.submit().map(|()| new.vouch(true))?),
            Some(sample) => {
                let spare = recorder.gpu().unlimited();
                let mut sampler = Sampler::new(&spare);
                let judge = sample(&mut sampler, outputs)?;
                guard.spot_checks.add(&spare, sampler.surround(recorder, self.name, new, judge)?)
            }
        }
    }

    /// Submits the work, and compares all of its results with the CPU back end's. If they differ, they are undone.
    fn verified(
        &self,
        recorder: &mut Recorder,
        new: &NewPipelines,
        outputs: &mut [Storage],
    ) -> Result<()> {
        let cpu = Device::cpu();
        let copy = |storage: &Storage| pollster::block_on(storage.on_cpu(&cpu, Waiting::Blocking));
        // A fault in the data belongs to the read, and leaves nothing to compare.
        let on_cpu = |storages: &mut dyn Iterator<Item = &Storage>| match storages
            .map(copy)
            .collect::<Result<Vec<_>>>()
        {
            Err(error) if error.is_device_fault() => Err(error),
            copies => Ok(copies.ok()),
        };
        let before = on_cpu(&mut self.inputs.iter().copied().chain(&*outputs))?;
        recorder.submit()?;
        let (Some(before), Some(found)) = (before, on_cpu(&mut outputs.iter())?) else {
            return Ok(());
        };
        let (inputs, originals) = before.split_at(self.inputs.len());
        let mut expected = originals.iter().map(Storage::try_clone).collect::<Result<Vec<_>>>()?;
        (self.host)(&inputs.iter().collect::<Vec<_>>(), &mut expected);
        let Some(mismatch) = found
            .iter()
            .zip(&expected)
            .find_map(|(found, expected)| self.mismatch(found, expected))
        else {
            new.vouch(true);
            return Ok(());
        };
        recorder.gpu().forget_tables();
        outputs
            .iter_mut()
            .zip(originals)
            .try_for_each(|(output, original)| output.write(original.host_bytes()))?;
        Err(Error::Verification { adapter: recorder.gpu().info().in_full(), mismatch })
    }

    fn mismatch(&self, found: &Storage, expected: &Storage) -> Option<String> {
        let index = found.first_difference(expected)?;
        Some(format!("element {index} of {} from {} differs", found.len(), self.name))
    }
}
