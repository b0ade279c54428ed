//! Items as their residues in one basis, and the ways on and off a device.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use gpu_field_compute::Waiting;

use super::RnsBasis;
use super::grid::Grid;
use super::lines::{ALIGNMENT, Stage, runs, scatter};
use super::residue::{Residue, with_residue};
use crate::data::Storage;
use crate::field::plain;
use crate::ops::tasks::for_each_line;
use crate::{Device, Error, Result};

/// Residues change their order in the host's memory, this much at a time.
const STAGE_BYTES: usize = 16 << 20;
/// The items that a read reorders together, which take a cache line or two from each channel.
const BLOCK_ITEMS: usize = 16;

pub(super) struct Residues {
    pub grid: Grid,
    /// A line for each channel. Its places past `len` are zero.
    pub storage: Storage,
}

impl Residues {
    pub fn unspecified(device: &Device, basis: &RnsBasis, len: usize) -> Result<Self> {
        let grid = Grid { basis: basis.clone(), len };
        Ok(Self { storage: grid.allocate(device)?, grid })
    }

    /// `residues` are those of the first item, then those of the next, and so on.
    pub fn upload(device: &Device, basis: &RnsBasis, residues: &[u64]) -> Result<Self> {
        let _span = tracing::debug_span!("upload_residues", len = residues.len()).entered();
        let channels = basis.moduli().len();
        if !residues.len().is_multiple_of(channels) {
            return Err(Error::RaggedResidues { len: residues.len(), channels });
        }
        let mut items = Self::unspecified(device, basis, residues.len() / channels)?;
        with_residue!(basis, R => items.write::<R>(residues))?;
        Ok(items)
    }

    pub fn len(&self) -> usize {
        self.grid.len
    }

    pub fn basis(&self) -> &RnsBasis {
        &self.grid.basis
    }

    pub fn device(&self) -> &Device {
        self.storage.device()
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { grid: self.grid.clone(), storage: self.storage.try_clone()? })
    }

    pub async fn to_device(&self, device: &Device, waiting: Waiting) -> Result<Self> {
        Ok(Self {
            grid: self.grid.clone(),
            storage: self.storage.to_device(self.grid.shape(), device, waiting).await?,
        })
    }

    /// The items that pass through the host's memory together, with their padding.
    fn stages(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let each = STAGE_BYTES / (self.grid.channels().len() * self.grid.basis.residue_bytes());
        runs(0..self.grid.line_len(), each.next_multiple_of(ALIGNMENT))
    }

    fn write<R: Residue>(&mut self, residues: &[u64]) -> Result<()> {
        let (channels, len, line_len) =
            (self.grid.channels().len(), self.grid.len, self.grid.line_len());
        // Checking residues as they move saves a pass. The index stays past the end if all are good.
        let (moduli, first_refused) = (self.grid.basis.moduli(), AtomicUsize::new(usize::MAX));
        let residues_of = |item: usize| {
            let residues = &residues[item * channels..][..channels];
            if let Some(channel) = residues.iter().zip(moduli).position(|(x, m)| x >= m) {
                first_refused.fetch_min(item * channels + channel, Relaxed);
            }
            residues.iter().map(|&x| R::truncated(x))
        };
        let check = || {
            let index = first_refused.load(Relaxed);
            let (item, modulus) = (index / channels, moduli[index % channels]);
            let refusal =
                |&residue| Err(Error::ResidueOutOfRange { index, item, residue, modulus });
            residues.get(index).map_or(Ok(()), refusal)
        };
        let Some(gpu) = self.storage.device().as_gpu() else {
            scatter(self.storage.host_mut(), line_len, len, residues_of);
            return check();
        };
        let mut stage = Stage::default();
        for items in self.stages() {
            let lines = stage.lines::<R>(channels * items.len())?;
            scatter(lines, items.len(), len.min(items.end) - items.start, |item| {
                residues_of(items.start + item)
            });
            check()?;
            gpu.write(
                plain::bytes(lines),
                &self.grid.ranges(gpu.limits(), &self.storage, items, self.grid.channels())?,
            )?;
        }
        Ok(())
    }

    pub async fn residues(&self, waiting: Waiting) -> Result<Vec<u64>> {
        with_residue!(self.grid.basis, R => self.read::<R>(waiting).await)
    }

    async fn read<R: Residue>(&self, waiting: Waiting) -> Result<Vec<u64>> {
        let channels = self.grid.channels().len();
        let mut residues = plain::zeros(self.grid.len * channels)?;
        let mut reorder = |lines: &[R], items: Range<usize>| {
            let targets =
                &mut residues[items.start * channels..self.grid.len.min(items.end) * channels];
            for_each_line(targets, BLOCK_ITEMS * channels, |block, targets| {
                for (channel, line) in lines.chunks(items.len()).enumerate() {
                    let targets = targets[channel..].iter_mut().step_by(channels);
                    targets
                        .zip(&line[block * BLOCK_ITEMS..])
                        .for_each(|(target, &x)| *target = x.into());
                }
            });
        };
        let Some(gpu) = self.device().as_gpu() else {
            reorder(self.storage.host(), 0..self.grid.line_len());
            return Ok(residues);
        };
        let mut stage = Stage::default();
        for items in self.stages() {
            let lines = stage.lines::<R>(channels * items.len())?;
            self.device()
                .read_ranges(
                    &self.grid.ranges(
                        gpu.limits(),
                        &self.storage,
                        items.clone(),
                        self.grid.channels(),
                    )?,
                    plain::bytes_mut(lines),
                    waiting,
                )
                .await?;
            reorder(lines, items);
        }
        Ok(residues)
    }
}
