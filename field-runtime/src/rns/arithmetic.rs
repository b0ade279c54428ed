//! Sums, differences and products, item by item.

use gpu_field_templates::kernel::rns::{Kernel, Operation};
use num_bigint::{BigInt, Sign};
use rayon::prelude::*;

use super::RnsColumn;
use super::basis::remainder;
use super::dispatch::Dispatch;
use super::lines::runs;
use super::residue::{Residue, add, sub, with_residue};
use crate::gpu::{Gpu, Script};
use crate::ops::MIN_TASK_LEN;
use crate::{Error, Result};

/// Each operand must have the same basis, length and device.
impl RnsColumn {
    /// x + y for each pair of items.
    pub fn add(&self, other: &Self) -> Result<Self> {
        self.apply(Operation::Add, Some(other), &[])
    }

    /// x - y for each pair of items.
    pub fn sub(&self, other: &Self) -> Result<Self> {
        self.apply(Operation::Sub, Some(other), &[])
    }

    /// x * y for each pair of items.
    pub fn mul(&self, other: &Self) -> Result<Self> {
        self.apply(Operation::Mul, Some(other), &[])
    }

    /// -x for each item.
    pub fn neg(&self) -> Result<Self> {
        self.apply(Operation::Neg, None, &[])
    }

    /// x * `factor` for each item. The factor may be of any size.
    pub fn scale(&self, factor: &BigInt) -> Result<Self> {
        self.apply(Operation::Scale, None, &self.residues_of(factor))
    }

    /// [`RnsColumn::add`] in place.
    pub fn add_assign(&mut self, other: &Self) -> Result<()> {
        self.assign(Operation::Add, Some(other), &[])
    }

    /// [`RnsColumn::sub`] in place.
    pub fn sub_assign(&mut self, other: &Self) -> Result<()> {
        self.assign(Operation::Sub, Some(other), &[])
    }

    /// [`RnsColumn::mul`] in place.
    pub fn mul_assign(&mut self, other: &Self) -> Result<()> {
        self.assign(Operation::Mul, Some(other), &[])
    }

    /// [`RnsColumn::neg`] in place.
    pub fn neg_assign(&mut self) -> Result<()> {
        self.assign(Operation::Neg, None, &[])
    }

    /// [`RnsColumn::scale`] in place.
    pub fn scale_assign(&mut self, factor: &BigInt) -> Result<()> {
        self.assign(Operation::Scale, None, &self.residues_of(factor))
    }

    fn residues_of(&self, x: &BigInt) -> Vec<u64> {
        self.basis.moduli().iter().map(|&m| signed_remainder(x, m)).collect()
    }

    fn check_matches(&self, other: Option<&Self>) -> Result<()> {
        other.map_or(Ok(()), |other| {
            self.device().check_same(other.device())?;
            self.basis.check_same(&other.basis)?;
            Error::check_len(self.len(), other.len())
        })
    }

    fn apply(&self, operation: Operation, other: Option<&Self>, factors: &[u64]) -> Result<Self> {
        self.check_matches(other)?;
        let Some(gpu) = self.device().as_gpu() else {
            let mut results = self.try_clone()?;
            return results.assign(operation, other, factors).map(|()| results);
        };
        let results = Self::unspecified(self.device(), &self.basis, self.len())?;
        let inputs: Vec<&Self> = [self].into_iter().chain(other).collect();
        results.plan(gpu, Kernel::Apply(operation), &inputs, factors).map(|()| results)
    }

    fn assign(
        &mut self,
        operation: Operation,
        other: Option<&Self>,
        factors: &[u64],
    ) -> Result<()> {
        self.check_matches(other)?;
        match self.device().as_gpu() {
            Some(gpu) => self.plan(gpu, Kernel::Assign(operation), other.as_slice(), factors)?,
            None => with_residue!(self.basis, R => self.on_host::<R>(operation, other, factors)),
        }
        Ok(())
    }

    /// Queues a kernel that writes this column. Only a scaling has `factors`.
    fn plan(&self, gpu: &Gpu, kernel: Kernel, inputs: &[&Self], factors: &[u64]) -> Result<()> {
        let _span = tracing::debug_span!("rns", ?kernel, len = self.len()).entered();
        let (basis, mut script) = (&self.basis, Script::new(gpu));
        for (index, block) in self.blocks(gpu, 0..self.line_len(), self.channels())?.enumerate() {
            let read = inputs.iter().map(|input| &input.storage.chunks()[index].buffer);
            let buffers: Vec<_> = [block.buffer].into_iter().chain(read).collect();
            let (first, line_bytes) =
                (block.region.columns.start, block.shape.height * basis.residue_bytes());
            for channels in runs(block.region.columns, basis.width().max_channels()) {
                Dispatch::elementwise(
                    kernel,
                    &buffers,
                    channels.start - first..channels.end - first,
                    line_bytes,
                )
                .push(
                    &mut script,
                    basis,
                    basis.channels(channels, |i| factors.get(i).copied().unwrap_or(0)),
                )?;
            }
        }
        script.run()
    }

    fn on_host<R: Residue>(&mut self, operation: Operation, other: Option<&Self>, factors: &[u64]) {
        let (line_len, moduli) = (self.line_len().max(1), self.basis.moduli());
        let others = other.map_or(&[][..], |other| other.storage.host::<R>());
        let lines = self.storage.host_mut::<R>().par_chunks_mut(line_len).enumerate();
        lines.with_min_len(MIN_TASK_LEN.div_ceil(line_len)).for_each(|(channel, line)| {
            let m = moduli[channel];
            line.par_iter_mut().enumerate().with_min_len(MIN_TASK_LEN).for_each(
                |(item, residue)| {
                    let (x, y) = ((*residue).into(), || others[channel * line_len + item].into());
                    *residue = R::truncated(match operation {
                        Operation::Add => add(x, y(), m),
                        Operation::Sub => sub(x, y(), m),
                        Operation::Mul => R::mul_add(x, y(), 0, m),
                        Operation::Neg => sub(0, x, m),
                        Operation::Scale => R::mul_add(x, factors[channel], 0, m),
                    });
                },
            );
        });
    }
}

/// x modulo m, from 0 up.
pub(super) fn signed_remainder(x: &BigInt, m: u64) -> u64 {
    let magnitude = remainder(x.magnitude(), m);
    if x.sign() == Sign::Minus { sub(0, magnitude, m) } else { magnitude }
}
