//! Sums, differences and products, item by item.

use gpu_field_compute::Recorder;
use gpu_field_templates::kernel::rns::{Kernel, Operation};
use num_bigint::{BigInt, Sign};

use super::basis::remainder;
use super::dispatch::record_elementwise;
use super::grid::Grid;
use super::lines::runs;
use super::residue::{Residue, add, sub, with_residue};
use super::residues::Residues;
use super::self_test::RnsTest;
use crate::data::{Job, Storage};
use crate::ops::tasks::{for_each, for_each_line};
use crate::{Error, Result};

impl Residues {
    /// The residues of a scaling's factor, or none.
    pub(super) fn factors(&self, factor: Option<&BigInt>) -> Vec<u64> {
        let moduli = self.grid.basis.moduli();
        factor.map_or(Vec::new(), |x| moduli.iter().map(|&m| signed_remainder(x, m)).collect())
    }

    pub(super) fn check_matches(&self, other: Option<&Self>) -> Result<()> {
        other.map_or(Ok(()), |other| {
            self.device().check_same(other.device())?;
            self.grid.basis.check_same(&other.grid.basis)?;
            Error::check_same_len(self.len(), other.len())
        })
    }

    pub(super) fn apply(
        &self,
        operation: Operation,
        other: Option<&Self>,
        factors: &[u64],
    ) -> Result<Self> {
        let mut results = Self::unspecified(self.device(), self.basis(), self.len())?;
        let inputs: Vec<&Storage> =
            [self].into_iter().chain(other).map(|column| &column.storage).collect();
        results.run(Kernel::Apply(operation), operation, &inputs, factors).map(|()| results)
    }

    pub(super) fn assign(
        &mut self,
        operation: Operation,
        other: Option<&Self>,
        factors: &[u64],
    ) -> Result<()> {
        self.run(
            Kernel::Assign(operation),
            operation,
            other.map(|other| &other.storage).as_slice(),
            factors,
        )
    }

    /// Runs a kernel that writes this column. Only a scaling has `factors`.
    fn run(
        &mut self,
        kernel: Kernel,
        operation: Operation,
        inputs: &[&Storage],
        factors: &[u64],
    ) -> Result<()> {
        let _span = tracing::debug_span!("rns", ?kernel, len = self.len()).entered();
        let grid = &self.grid;
        let job = Job {
            name: "RNS arithmetic",
            inputs,
            record: &|recorder, results| {
                record(recorder, grid, kernel, &results[0], inputs, factors)
            },
            host: &|mut inputs, results| {
                if kernel == Kernel::Apply(operation) {
                    results[0].copy_on_host(inputs[0]);
                    inputs = &inputs[1..];
                }
                let other = inputs.first().copied();
                with_residue!(grid.basis, R => on_host::<R>(grid, operation, &mut results[0], other, factors))
            },
            spot_check: None,
        };
        job.run(&RnsTest::new(&grid.basis, kernel), &mut self.storage)
    }
}

fn record(
    recorder: &mut Recorder,
    grid: &Grid,
    kernel: Kernel,
    results: &Storage,
    inputs: &[&Storage],
    factors: &[u64],
) -> Result<()> {
    let basis = &grid.basis;
    for (index, block) in
        grid.blocks(recorder.limits(), results, 0..grid.line_len(), grid.channels())?.enumerate()
    {
        let read = inputs.iter().map(|input| &input.chunks()[index].buffer);
        let buffers: Vec<_> = [block.buffer].into_iter().chain(read).collect();
        let (first, line_bytes) =
            (block.region.columns.start, block.shape.height * basis.residue_bytes());
        for channels in runs(block.region.columns, basis.width().max_channels()) {
            let lines = channels.start - first..channels.end - first;
            let constants = basis.channels(channels, |i| factors.get(i).copied().unwrap_or(0));
            record_elementwise(recorder, basis, kernel, &buffers, lines, line_bytes, constants);
        }
    }
    Ok(())
}

fn on_host<R: Residue>(
    grid: &Grid,
    operation: Operation,
    results: &mut Storage,
    other: Option<&Storage>,
    factors: &[u64],
) {
    let (line_len, moduli) = (grid.line_len().max(1), grid.basis.moduli());
    let others = other.map_or(&[][..], Storage::host::<R>);
    for_each_line(results.host_mut::<R>(), line_len, |channel, line| {
        let m = moduli[channel];
        for_each(line, |item, residue| {
            let (x, y) = ((*residue).into(), || others[channel * line_len + item].into());
            *residue = R::truncated(match operation {
                Operation::Add => add(x, y(), m),
                Operation::Sub => sub(x, y(), m),
                Operation::Mul => R::mul_add(x, y(), 0, m),
                Operation::Neg => sub(0, x, m),
                Operation::Scale => R::mul_add(x, factors[channel], 0, m),
            });
        });
    });
}

/// x modulo m, from 0 up.
pub(super) fn signed_remainder(x: &BigInt, m: u64) -> u64 {
    let magnitude = remainder(x.magnitude(), m);
    if x.sign() == Sign::Minus { sub(0, magnitude, m) } else { magnitude }
}
