//! From integers to their residues.

use std::iter::repeat;
use std::ops::Range;

use gpu_field_compute::{Buffer, Recorder, parameters};
use gpu_field_templates::kernel::divisor;
use gpu_field_templates::kernel::rns::Kernel;
use num_bigint::{BigInt, Sign};
use rayon::prelude::*;

use super::RnsBasis;
use super::arithmetic::signed_remainder;
use super::basis::TILE;
use super::dispatch::{self, Load};
use super::grid::Grid;
use super::lines::{Stage, Tile, batch_len, runs, scatter};
use super::residue::{Residue, with_residue};
use super::residues::Residues;
use super::self_test::RnsTest;
use crate::data::{Job, Storage};
use crate::field::plain;
use crate::ops::MIN_TASK_LEN;
use crate::{Device, Error, Result};

impl Residues {
    /// The integers' residues in a basis, and in its spare channels.
    pub fn of_integers(
        device: &Device,
        basis: &RnsBasis,
        integers: &[BigInt],
    ) -> Result<[Self; 2]> {
        let _span = tracing::debug_span!("upload_rns", len = integers.len()).entered();
        let (product, half) = (basis.product(), (basis.product() + 1u32) >> 1u32);
        let is_outside =
            |x: &BigInt| x.magnitude() >= if x.sign() == Sign::Minus { &half } else { product };
        if let Some(index) =
            integers.par_iter().with_min_len(MIN_TASK_LEN).position_first(is_outside)
        {
            return Err(Error::IntegerOutOfRange {
                index,
                bits: integers[index].bits(),
                product_bits: product.bits(),
            });
        }
        let grids =
            [basis, basis.spare()].map(|basis| Grid { basis: basis.clone(), len: integers.len() });
        let mut lines = [grids[0].allocate(device)?, grids[1].allocate(device)?];
        let job = Job {
            name: "upload_rns",
            inputs: &[],
            record: &|recorder, lines| with_residue!(basis, R => record::<R>(recorder, &grids, lines, integers)),
            host: &|_, lines| {
                for (grid, lines) in grids.iter().zip(lines) {
                    with_residue!(basis, R => on_host::<R>(grid, lines, integers));
                }
            },
            spot_check: None,
        };
        // With its test passed, the job is not rehearsed, which would upload the integers twice.
        let test = RnsTest::new(basis, Kernel::Horner);
        device.tested(&test)?;
        job.run_all(&test, &mut lines)?;
        let ([grid, spare_grid], [storage, spare]) = (grids, lines);
        Ok([Self { grid, storage }, Self { grid: spare_grid, storage: spare }])
    }
}

fn on_host<R: Residue>(grid: &Grid, lines: &mut Storage, integers: &[BigInt]) {
    let (line_len, moduli) = (grid.line_len(), grid.basis.moduli());
    let residues = |item: usize| {
        moduli.iter().map(move |&m| R::truncated(signed_remainder(&integers[item], m)))
    };
    scatter(lines.host_mut(), line_len, integers.len(), residues);
}

/// x in two's complement, without end.
fn complemented<R: Residue>(x: &BigInt) -> impl Iterator<Item = R> {
    let is_negative = x.sign() == Sign::Minus;
    let words = R::words(x.magnitude()).chain(repeat(R::default()));
    words.scan(true, move |is_zero_so_far, word| {
        let (magnitude, carry): (u64, u64) = (word.into(), (*is_zero_so_far).into());
        *is_zero_so_far &= magnitude == 0;
        Some(if is_negative { R::truncated((!magnitude).wrapping_add(carry)) } else { word })
    })
}

/// Each batch is submitted before the next is uploaded.
fn record<R: Residue>(
    recorder: &mut Recorder,
    grids: &[Grid; 2],
    results: &[Storage],
    integers: &[BigInt],
) -> Result<()> {
    let (gpu, mut stage) = (recorder.gpu(), Stage::default());
    for items in runs(0..grids[0].line_len(), batch_len(gpu, &grids[0].basis)?) {
        let (batch, line_bytes) =
            (&integers[items.start..integers.len().min(items.end)], items.len() * size_of::<R>());
        let word_count =
            (batch.iter().map(BigInt::bits).max().unwrap_or(0) / u64::from(R::BITS)) as usize + 1;
        let lines = stage.lines::<R>(word_count * items.len())?;
        scatter(lines, items.len(), batch.len(), |item| complemented(&batch[item]));
        let words = Tile::allocate(gpu, word_count, line_bytes)?;
        gpu.write(plain::bytes(lines), &Tile::ranges(&words))?;

        for (grid, results) in grids.iter().zip(results) {
            reduce::<R>(recorder, grid, results, &items, &words)?;
        }
    }
    Ok(())
}

/// Finds some items' residues from their words.
fn reduce<R: Residue>(
    recorder: &mut Recorder,
    grid: &Grid,
    results: &Storage,
    items: &Range<usize>,
    words: &[Tile],
) -> Result<()> {
    let (basis, line_bytes) = (&grid.basis, items.len() * size_of::<R>());
    let radix = |i: usize| ((1u128 << R::BITS) % u128::from(basis.moduli()[i])) as u64;
    let values =
        Tile::allocate(recorder.gpu(), TILE.min(grid.channels().len()), line_bytes)?.remove(0);
    for channels in runs(grid.channels(), TILE) {
        for (step, digits) in words.iter().rev().enumerate() {
            let horner = Horner {
                values: &values.buffer,
                lines: channels.len(),
                digits,
                items: items.len(),
                is_continued: step > 0,
            };
            horner.record(
                recorder,
                basis,
                Radices::OfWords,
                basis.channels(channels.clone(), radix),
            );
        }
        recorder.copy(
            &[values.first(channels.len())],
            &grid.ranges(recorder.limits(), results, items.clone(), channels)?,
        );
        recorder.submit()?;
    }
    Ok(())
}

/// The weights of some digits.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Radices {
    /// They are an integer's words.
    OfWords,
    /// Their moduli follow the values' channels in the parameters.
    OfModuli,
}

/// Takes a tile of digits into some values, which have a line for each of their channels.
pub(super) struct Horner<'a> {
    pub values: &'a Buffer,
    pub lines: usize,
    pub digits: &'a Tile,
    pub items: usize,
    /// Whether the values have the higher tiles already.
    pub is_continued: bool,
}

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Parameters {
        line: [u32; 2],
        threads: u32,
        count: u32,
        is_continued: bool,
        first_radix: u32,
        channels: Vec<u32>,
    }
}

impl Horner<'_> {
    pub fn record(
        self,
        recorder: &mut Recorder,
        basis: &RnsBasis,
        radices: Radices,
        channels: Vec<u32>,
    ) {
        let Self { values, lines, digits, items, is_continued } = self;
        let (threads, count) = ((items * lines) as u32, digits.lines.len() as u32);
        let first_radix = if radices == Radices::OfModuli { lines as u32 } else { 0 };
        let parameters = Parameters {
            line: divisor(items as u32),
            threads,
            count,
            is_continued,
            first_radix,
            channels,
        };
        dispatch::record(
            recorder,
            basis,
            Kernel::Horner,
            &parameters,
            Load { threads, products: count },
        )
        .bind("values", values)
        .bind("digits", &digits.buffer);
    }
}
