//! Integers on a device, and their residues' ways on and off it.

use std::fmt;
use std::ops::Range;

use rayon::prelude::*;

use super::RnsBasis;
use super::lines::{ALIGNMENT, gather, resized, runs, scatter, task_items};
use super::residue::{Residue, with_residue};
use crate::data::{Block, Division, Region, Shape, Storage};
use crate::field::plain;
use crate::gpu::{Gpu, Span, Waiting};
use crate::{Device, Error, Layout, Result};

/// Residues change their order in the host's memory, this much at a time.
const STAGE_BYTES: usize = 16 << 20;

/// Integers on a device, each as its residues in an [`RnsBasis`]. Arithmetic wraps modulo M.
///
/// An operation that is refused leaves every column as it was.
pub struct RnsColumn {
    pub(super) basis: RnsBasis,
    len: usize,
    /// A line for each channel. Its places past `len` have unspecified values.
    pub(super) storage: Storage,
}

impl Device {
    /// Copies residues to this device: those of the first item, then those of the next, and so on.
    /// Each must be below its modulus.
    pub fn upload_residues(&self, basis: &RnsBasis, residues: &[u64]) -> Result<RnsColumn> {
        let _span = tracing::debug_span!("upload_residues", len = residues.len()).entered();
        let (moduli, channels) = (basis.moduli(), basis.moduli().len());
        if !residues.len().is_multiple_of(channels) {
            return Err(Error::RaggedResidues { len: residues.len(), channels });
        }
        let items = residues.par_chunks(channels).enumerate().with_min_len(task_items(channels));
        let refusal = items.find_map_first(|(item, residues)| {
            let channel =
                residues.iter().zip(moduli).position(|(residue, modulus)| residue >= modulus)?;
            let (index, residue, modulus) =
                (item * channels + channel, residues[channel], moduli[channel]);
            Some(Error::ResidueOutOfRange { index, item, residue, modulus })
        });
        refusal.map_or(Ok(()), Err)?;
        let mut column = RnsColumn::unspecified(self, basis, residues.len() / channels)?;
        with_residue!(basis, R => column.write::<R>(residues))?;
        Ok(column)
    }
}

impl RnsColumn {
    pub(super) fn unspecified(device: &Device, basis: &RnsBasis, len: usize) -> Result<Self> {
        let storage = Self::shape_of(basis, len).allocate(device, basis.residue_bytes())?;
        Ok(Self { basis: basis.clone(), len, storage })
    }

    /// The count of integers.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Its moduli.
    pub fn basis(&self) -> &RnsBasis {
        &self.basis
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.storage.device()
    }

    /// A copy on the same device.
    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { basis: self.basis.clone(), len: self.len, storage: self.storage.try_clone()? })
    }

    /// Waits for the work that is queued, and copies the residues to the host, item after item.
    pub fn to_residues(&self) -> Result<Vec<u64>> {
        self.device().block("to_residues_async", self.residues(Waiting::Blocking))
    }

    /// [`RnsColumn::to_residues`] without blocking.
    pub async fn to_residues_async(&self) -> Result<Vec<u64>> {
        self.residues(Waiting::Async).await
    }

    fn shape_of(basis: &RnsBasis, len: usize) -> Shape {
        Shape {
            height: len.next_multiple_of(ALIGNMENT),
            width: basis.moduli().len(),
            layout: Layout::ColumnMajor,
        }
    }

    pub(super) fn line_len(&self) -> usize {
        Self::shape_of(&self.basis, self.len).height
    }

    pub(super) fn channels(&self) -> Range<usize> {
        0..self.basis.moduli().len()
    }

    /// The buffers that have some of these items in these channels.
    pub(super) fn blocks(
        &self,
        gpu: &Gpu,
        items: Range<usize>,
        channels: Range<usize>,
    ) -> Result<impl Iterator<Item = Block<'_>>> {
        let division =
            Division::new(gpu, Self::shape_of(&self.basis, self.len), self.basis.residue_bytes())?;
        Ok(division.blocks(&self.storage, &Region { rows: items, columns: channels }))
    }

    /// The bytes of those residues, line after line.
    pub(super) fn spans(
        &self,
        gpu: &Gpu,
        items: Range<usize>,
        channels: Range<usize>,
    ) -> Result<Vec<Span<'_>>> {
        let (wanted, bytes) =
            (Region { rows: items.clone(), columns: channels.clone() }, self.basis.residue_bytes());
        let mut spans = Vec::new();
        for block in self.blocks(gpu, items, channels)? {
            let Region { rows, columns } = wanted.overlap(&block.region);
            let adjacent = if rows == block.region.rows { columns.len() } else { 1 };
            spans.extend(runs(columns, adjacent).map(|lines| Span {
                buffer: block.buffer,
                offset: u64::from(block.position(rows.start, lines.start)) * bytes as u64,
                len: (lines.len() * rows.len() * bytes) as u64,
            }));
        }
        Ok(spans)
    }

    /// The items that pass through the host's memory together, with their padding.
    fn stages(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let each = STAGE_BYTES / (self.channels().len() * self.basis.residue_bytes());
        runs(0..self.line_len(), each.next_multiple_of(ALIGNMENT))
    }

    fn write<R: Residue>(&mut self, residues: &[u64]) -> Result<()> {
        let (channels, len, line_len) = (self.channels().len(), self.len, self.line_len());
        let residues_of =
            |item: usize| residues[item * channels..][..channels].iter().map(|&x| R::truncated(x));
        let Some(gpu) = self.device().as_gpu() else {
            scatter(self.storage.host_mut(), line_len, len, residues_of);
            return Ok(());
        };
        let mut staged = Vec::new();
        for items in self.stages() {
            let lines = resized::<R>(&mut staged, channels * items.len())?;
            scatter(lines, items.len(), len.min(items.end) - items.start, |item| {
                residues_of(items.start + item)
            });
            gpu.write(plain::bytes(lines), &self.spans(gpu, items, self.channels())?)?;
        }
        Ok(())
    }

    async fn residues(&self, waiting: Waiting) -> Result<Vec<u64>> {
        with_residue!(self.basis, R => self.read::<R>(waiting).await)
    }

    async fn read<R: Residue>(&self, waiting: Waiting) -> Result<Vec<u64>> {
        let channels = self.channels().len();
        let mut residues = plain::zeros(self.len * channels)?;
        let mut reorder = |lines: &[R], items: Range<usize>| {
            let targets = residues[items.start * channels..self.len.min(items.end) * channels]
                .par_chunks_mut(channels);
            targets.enumerate().with_min_len(task_items(channels)).for_each(|(item, target)| {
                target
                    .iter_mut()
                    .zip(gather(lines, items.len(), item))
                    .for_each(|(target, x)| *target = x.into());
            });
        };
        let Some(gpu) = self.device().as_gpu() else {
            reorder(self.storage.host(), 0..self.line_len());
            return Ok(residues);
        };
        let mut staged = Vec::new();
        for items in self.stages() {
            let lines = resized::<R>(&mut staged, channels * items.len())?;
            gpu.read(
                &self.spans(gpu, items.clone(), self.channels())?,
                plain::bytes_mut(lines),
                waiting,
            )
            .await?;
            reorder(lines, items);
        }
        Ok(residues)
    }
}

impl fmt::Debug for RnsColumn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "RnsColumn({} items in {} channels on {})",
            self.len,
            self.channels().len(),
            self.device().info()
        )
    }
}
