//! From residues to their integers.
//!
//! Garner's method gives the digits of x = d0 + m0 (d1 + m1 (d2 + ...)), and Horner's rule on those
//! gives its words. Both take time that is quadratic in the channels, and constants that are linear.

use gpu_field_templates::kernel::rns::{Header, Kernel, Operation};
use num_bigint::BigUint;
use rayon::prelude::*;

use super::RnsBasis;
use super::basis::{Inverses, TILE};
use super::dispatch::Dispatch;
use super::integers::{Radices, horner};
use super::lines::{Tile, batch_len, gather, resized, runs, task_items};
use super::residue::{Residue, sub, with_residue};
use super::residues::Residues;
use super::self_test::RnsTest;
use crate::data::Storage;
use crate::device::Trial;
use crate::field::plain;
use crate::gpu::{Gpu, Script, Waiting, Watch};
use crate::{Device, Result};

impl Residues {
    /// Gives `finish` each item as the integer from 0 to M - 1.
    pub(super) async fn integers<T: Default + Send + PartialEq>(
        &self,
        waiting: Waiting,
        finish: impl Fn(BigUint) -> T + Sync,
    ) -> Result<Vec<T>> {
        let on_host = |lines: &Storage| with_residue!(self.grid.basis, R => self.integers_on_host::<R, T>(lines.host(), &finish));
        let Some(gpu) = self.device().tested(&RnsTest::new(self.basis(), Kernel::Words))? else {
            return Ok(on_host(&self.storage));
        };
        let trial = Trial::new(gpu, Watch::default());
        let integers = with_residue!(self.grid.basis, R => self.integers_on_gpu::<R, T>(&trial.gpu, waiting, &finish).await)?;
        if self.device().verifies() && trial.is_needed() {
            let expected = on_host(&self.storage.on_cpu(&Device::cpu(), waiting).await?);
            let index = integers.iter().zip(&expected).position(|(x, y)| x != y);
            trial.conclude(index.map(|index| format!("item {index} was reconstructed wrongly")))?;
        }
        Ok(integers)
    }

    fn integers_on_host<R: Residue, T: Default + Send>(
        &self,
        lines: &[R],
        finish: impl Fn(BigUint) -> T + Sync,
    ) -> Vec<T> {
        let (moduli, inverses) = (self.grid.basis.moduli(), self.grid.basis.inverses());
        let line_len = self.grid.line_len();
        let integer = |item| {
            let mut digits = Vec::with_capacity(moduli.len());
            for ((residue, &m), &Inverses { outer, inner }) in
                gather(lines, line_len, item).zip(moduli).zip(inverses)
            {
                let lower = digits
                    .iter()
                    .zip(moduli)
                    .rfold(0, |x, (&digit, &radix)| R::mul_add(x, radix, digit, m));
                digits.push(R::mul_add(
                    R::mul_add(sub(residue.into(), lower, m), outer, 0, m),
                    inner,
                    0,
                    m,
                ));
            }
            finish(
                digits
                    .iter()
                    .zip(moduli)
                    .rfold(BigUint::ZERO, |x, (digit, radix)| x * radix + digit),
            )
        };
        let mut integers = Vec::new();
        extend(&mut integers, self.len(), moduli.len().pow(2), &|first, run| {
            (first..).zip(run).for_each(|(item, place)| *place = integer(item));
        });
        integers
    }

    async fn integers_on_gpu<R: Residue, T: Default + Send>(
        &self,
        gpu: &Gpu,
        waiting: Waiting,
        finish: impl Fn(BigUint) -> T + Sync,
    ) -> Result<Vec<T>> {
        let word_count = self.grid.basis.product().bits().div_ceil(R::BITS.into()) as usize;
        let (mut integers, mut staged) = (Vec::with_capacity(self.len()), Vec::new());
        for items in runs(0..self.grid.line_len(), batch_len(gpu, &self.grid.basis)?) {
            let batch = Batch { gpu, basis: &self.grid.basis, items: items.len() };
            let digits = batch.tiles(self.grid.channels().len())?;
            gpu.copy(
                &self.grid.spans(gpu, &self.storage, items.clone(), self.grid.channels())?,
                &Tile::spans(&digits),
            )?;
            batch.find_digits(&digits)?;
            let words = batch.find_words(digits, word_count)?;

            let lines = resized::<R>(&mut staged, word_count * items.len())?;
            self.device().read(&Tile::spans(&words), plain::bytes_mut(lines), waiting).await?;
            let count = self.len().min(items.end) - items.start;
            extend(&mut integers, count, word_count, &|first, run| {
                let mut words = Vec::new();
                for (item, place) in (first..).zip(run) {
                    words.clear();
                    words.extend(gather(lines, items.len(), item));
                    *place = finish(BigUint::from_slice(plain::cast::<R, u32>(&words)));
                }
            });
        }
        Ok(integers)
    }
}

/// Appends `count` integers, which cost `parts` steps each. `task` fills a run of them, given its first's index.
/// Rayon's code is large, and `dyn` keeps it from being compiled for each caller.
fn extend<T: Default + Send>(
    integers: &mut Vec<T>,
    count: usize,
    parts: usize,
    task: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    let (start, each) = (integers.len(), task_items(parts));
    integers.resize_with(start + count, T::default);
    integers[start..]
        .par_chunks_mut(each)
        .enumerate()
        .for_each(|(index, run)| task(index * each, run));
}

/// The items that are reconstructed together.
struct Batch<'a> {
    gpu: &'a Gpu,
    basis: &'a RnsBasis,
    items: usize,
}

impl Batch<'_> {
    fn line_bytes(&self) -> usize {
        self.items * self.basis.residue_bytes()
    }

    fn tiles(&self, lines: usize) -> Result<Vec<Tile>> {
        Tile::allocate(self.gpu, lines, self.line_bytes())
    }

    fn header(&self, digits: &Tile, figures: [u32; 4]) -> Header {
        Header { line: 0, threads: self.items as u32, count: digits.lines.len() as u32, figures }
    }

    /// Turns residues into digits, a tile at a time: the earlier tiles' digits are taken off and
    /// divided out, and what is left is a problem of one tile.
    fn find_digits(&self, tiles: &[Tile]) -> Result<()> {
        let (basis, inverses) = (self.basis, self.basis.inverses());
        let lower = self.tiles(tiles.get(1).map_or(0, |second| second.lines.len()))?;
        for (index, tile) in tiles.iter().enumerate() {
            let (mut script, own) = (Script::new(self.gpu), || tile.lines.clone());
            if let Some(Tile { buffer: lower, .. }) = lower.first().filter(|_| index > 0) {
                for (step, earlier) in tiles[..index].iter().rev().enumerate() {
                    let channels =
                        [own(), earlier.lines.clone()].map(|lines| basis.channels(lines, |_| 0));
                    horner(lower, &tile.lines, earlier, self.items, Radices::OfModuli, step).push(
                        &mut script,
                        basis,
                        channels.into_iter().flatten(),
                    )?;
                }
                for (operation, buffers) in [
                    (Operation::Sub, &[&tile.buffer, lower][..]),
                    (Operation::Scale, &[&tile.buffer]),
                ] {
                    Dispatch::elementwise(
                        Kernel::Assign(operation),
                        buffers,
                        0..tile.lines.len(),
                        self.line_bytes(),
                    )
                    .push(
                        &mut script,
                        basis,
                        basis.channels(own(), |i| inverses[i].outer),
                    )?;
                }
            }
            Dispatch {
                kernel: Kernel::Digits,
                header: self.header(tile, [0; 4]),
                writes: vec![&tile.buffer],
                reads: Vec::new(),
            }
            .push(&mut script, basis, basis.channels(own(), |i| inverses[i].inner))?;
            script.run()?;
        }
        Ok(())
    }

    fn find_words(&self, digits: Vec<Tile>, word_count: usize) -> Result<Vec<Tile>> {
        let (basis, words) = (self.basis, self.tiles(word_count)?);
        let bits_from = |tile: &Tile| -> usize {
            basis.moduli()[tile.lines.start..].iter().map(|m| m.ilog2() as usize + 1).sum()
        };
        let reaches: Vec<usize> =
            digits.iter().map(|tile| bits_from(tile).div_ceil(8 * basis.residue_bytes())).collect();
        for (index, target) in words.iter().enumerate() {
            let mut script = Script::new(self.gpu);
            // The highest digits alone make an integer that ends before these words.
            let reaching = &digits[..reaches.partition_point(|&reach| reach > index * TILE)];
            for (step, tile) in reaching.iter().rev().enumerate() {
                let header =
                    self.header(tile, [(step > 0).into(), target.lines.len() as u32, 0, 0]);
                Dispatch {
                    kernel: Kernel::Words,
                    header,
                    writes: vec![&target.buffer, &tile.buffer],
                    reads: Vec::new(),
                }
                .push(
                    &mut script,
                    basis,
                    basis.channels(tile.lines.clone(), |_| 0),
                )?;
            }
            script.run()?;
        }
        Ok(words)
    }
}
