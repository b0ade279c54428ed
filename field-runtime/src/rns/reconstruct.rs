//! From residues to their integers.
//!
//! Garner's method gives the digits of x = d0 + m0 (d1 + m1 (d2 + ...)), and Horner's rule on those
//! gives its words. Both take time that is quadratic in the channels, and constants that are linear.

use gpu_field_compute::{Recorder, Waiting, parameters};
use gpu_field_templates::kernel::rns::{Kernel, Operation};
use num_bigint::BigUint;
use rayon::prelude::*;

use super::RnsBasis;
use super::basis::{Inverses, TILE};
use super::dispatch::{self, Load, record_elementwise};
use super::integers::{Horner, Radices};
use super::lines::{Stage, Tile, batch_len, gather, runs, task_items};
use super::residue::{Residue, sub, with_residue};
use super::residues::Residues;
use super::self_test::RnsTest;
use crate::data::Storage;
use crate::field::plain;
use crate::{Device, Error, Result};

impl Residues {
    /// Gives `finish` each item as the integer from 0 to M - 1.
    pub(super) async fn integers<T: Default + Send + PartialEq>(
        &self,
        waiting: Waiting,
        finish: impl Fn(BigUint) -> T + Sync,
    ) -> Result<Vec<T>> {
        let on_host = |lines: &Storage| with_residue!(self.grid.basis, R => self.integers_on_host::<R, T>(lines.host(), &finish));
        if self.grid.channels().len() > TILE {
            for kernel in
                [Kernel::Horner, Kernel::Assign(Operation::Sub), Kernel::Assign(Operation::Scale)]
            {
                self.device().tested(&RnsTest::new(self.basis(), kernel))?;
            }
        }
        let Some(gpu) = self.device().tested(&RnsTest::new(self.basis(), Kernel::Words))? else {
            return Ok(on_host(&self.storage));
        };
        let mut recorder = Recorder::new(gpu);
        let integers = with_residue!(self.grid.basis, R => self.integers_on_gpu::<R, T>(&mut recorder, waiting, &finish).await)?;
        let new = recorder.prepare()?;
        if !new.is_empty() && self.device().guard().is_some_and(|guard| guard.settings.verify) {
            let expected = on_host(&self.storage.on_cpu(&Device::cpu(), waiting).await?);
            if let Some(index) = integers.iter().zip(&expected).position(|(x, y)| x != y) {
                return Err(Error::Verification {
                    adapter: gpu.info().in_full(),
                    mismatch: format!("item {index} was reconstructed wrongly"),
                });
            }
            new.vouch(true);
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
        recorder: &mut Recorder<'_>,
        waiting: Waiting,
        finish: impl Fn(BigUint) -> T + Sync,
    ) -> Result<Vec<T>> {
        let word_count = self.grid.basis.product().bits().div_ceil(R::BITS.into()) as usize;
        let (mut integers, mut stage) = (Vec::with_capacity(self.len()), Stage::default());
        for items in runs(0..self.grid.line_len(), batch_len(recorder.gpu(), &self.grid.basis)?) {
            let batch = Batch { basis: &self.grid.basis, items: items.len() };
            let digits = batch.tiles(recorder, self.grid.channels().len())?;
            recorder.copy(
                &self.grid.ranges(
                    recorder.limits(),
                    &self.storage,
                    items.clone(),
                    self.grid.channels(),
                )?,
                &Tile::ranges(&digits),
            );
            batch.find_digits(recorder, &digits)?;
            let words = batch.find_words(recorder, digits, word_count)?;
            let lines = stage.lines::<R>(word_count * items.len())?;
            self.device()
                .read_ranges(&Tile::ranges(&words), plain::bytes_mut(lines), waiting)
                .await?;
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

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Digits {
        threads: u32,
        count: u32,
        channels: Vec<u32>,
    }
}

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Words {
        threads: u32,
        count: u32,
        is_continued: bool,
        word_count: u32,
        channels: Vec<u32>,
    }
}

/// The items that are reconstructed together.
struct Batch<'a> {
    basis: &'a RnsBasis,
    items: usize,
}

impl Batch<'_> {
    fn line_bytes(&self) -> usize {
        self.items * self.basis.residue_bytes()
    }

    fn tiles(&self, recorder: &Recorder, lines: usize) -> Result<Vec<Tile>> {
        Tile::allocate(recorder.gpu(), lines, self.line_bytes())
    }

    /// Turns residues into digits, a tile at a time: the earlier tiles' digits are taken off and
    /// divided out, and what is left is a problem of one tile.
    fn find_digits(&self, recorder: &mut Recorder, tiles: &[Tile]) -> Result<()> {
        let (basis, items, inverses) = (self.basis, self.items, self.basis.inverses());
        let lower = self.tiles(recorder, tiles.get(1).map_or(0, |second| second.lines.len()))?;
        for (index, tile) in tiles.iter().enumerate() {
            let (own, lines) = (|| tile.lines.clone(), tile.lines.len());
            if let Some(Tile { buffer: lower, .. }) = lower.first().filter(|_| index > 0) {
                for (step, digits) in tiles[..index].iter().rev().enumerate() {
                    let channels = [own(), digits.lines.clone()]
                        .map(|lines| basis.channels(lines, |_| 0))
                        .concat();
                    Horner { values: lower, lines, digits, items, is_continued: step > 0 }.record(
                        recorder,
                        basis,
                        Radices::OfModuli,
                        channels,
                    );
                }
                for (operation, buffers) in [
                    (Operation::Sub, &[&tile.buffer, lower][..]),
                    (Operation::Scale, &[&tile.buffer]),
                ] {
                    let channels = basis.channels(own(), |i| inverses[i].outer);
                    record_elementwise(
                        recorder,
                        basis,
                        Kernel::Assign(operation),
                        buffers,
                        0..lines,
                        self.line_bytes(),
                        channels,
                    );
                }
            }
            let (threads, count) = (items as u32, lines as u32);
            let parameters =
                Digits { threads, count, channels: basis.channels(own(), |i| inverses[i].inner) };
            dispatch::record(
                recorder,
                basis,
                Kernel::Digits,
                &parameters,
                Load { threads, products: count * count },
            )
            .bind("digits", &tile.buffer);
            recorder.submit()?;
        }
        Ok(())
    }

    fn find_words(
        &self,
        recorder: &mut Recorder,
        digits: Vec<Tile>,
        word_count: usize,
    ) -> Result<Vec<Tile>> {
        let (basis, words) = (self.basis, self.tiles(recorder, word_count)?);
        let bits_from = |tile: &Tile| -> usize {
            basis.moduli()[tile.lines.start..].iter().map(|m| m.ilog2() as usize + 1).sum()
        };
        let lens: Vec<usize> =
            digits.iter().map(|tile| bits_from(tile).div_ceil(8 * basis.residue_bytes())).collect();
        for (index, target) in words.iter().enumerate() {
            // The highest digits alone make an integer that ends before these words.
            let needed = &digits[..lens.partition_point(|&len| len > index * TILE)];
            for (step, tile) in needed.iter().rev().enumerate() {
                let (threads, count, word_count) =
                    (self.items as u32, tile.lines.len() as u32, target.lines.len() as u32);
                let parameters = Words {
                    threads,
                    count,
                    is_continued: step > 0,
                    word_count,
                    channels: basis.channels(tile.lines.clone(), |_| 0),
                };
                dispatch::record(
                    recorder,
                    basis,
                    Kernel::Words,
                    &parameters,
                    Load { threads, products: count * count },
                )
                .bind("words", &target.buffer)
                .bind("digits", &tile.buffer);
            }
            recorder.submit()?;
        }
        Ok(words)
    }
}
