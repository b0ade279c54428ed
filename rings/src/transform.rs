//! The negacyclic transform of every row, in place.
//!
//! Stage by stage from the top bit of an index down, block k of a heap has the twiddle psi^reverse(k). The inverse runs
//! them backwards. The inverse of a block's twiddle is minus that of its mirror image in the same level, so one table serves both.

use std::ops::Range;

use gpu_field_compute::{Recorder, parameters};
use gpu_field_runtime::Result;
use gpu_field_runtime::algorithm::{Job, Storage};
use gpu_field_templates::kernel::divisor;
use gpu_field_templates::kernel::rns::Width;
use rayon::prelude::*;

use crate::channel::Channel;
use crate::kernel::{Operation, dispatch, work};
use crate::rows::update_rows;
use crate::self_test::RingTest;
use crate::tile::Shape;
use crate::{Form, Ring};

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Parameters {
        rounds: Vec<u32>,
        channels: [u32; 2],
        round_count: u32,
        rows: u32,
        tiles: u32,
        bits: u32,
        row_bits: u32,
        run_bits: u32,
        gap_bits: u32,
        is_first: bool,
        is_last: bool,
    }
}

/// Gives them this form, from the other.
pub(crate) fn run(ring: &Ring, form: Form, storage: &mut Storage) -> Result<()> {
    let _span =
        tracing::debug_span!("ring transform", ?form, n = ring.n(), polynomials = storage.len())
            .entered();
    let job = Job {
        name: "a transform of polynomials",
        inputs: &[],
        record: &|recorder, storage| record(recorder, ring, form, &storage[0]),
        host: &|_, storage| on_host(ring, form, &mut storage[0]),
        spot_check: None,
    };
    job.run(&RingTest::Transform(ring.width(), form), storage)
}

/// What `transform.wgsl` calls so.
#[derive(Clone, Copy)]
struct Round {
    shift: u32,
    stages: u32,
}

struct Pass {
    run_bits: u32,
    /// The bits of an index in a tile that it has stages on.
    stages: Range<u32>,
}

/// The sizes that a row's passes share.
#[derive(Clone, Copy)]
struct Tiling {
    shape: Shape,
    /// log2 of a row's vectors.
    bits: u32,
    /// log2 of one row's places in a tile. A short row is padded to one thread's registers.
    row_bits: u32,
}

impl Tiling {
    fn new(ring: &Ring) -> Self {
        let shape = Shape::of(ring.width(), ring.bits());
        let bits = ring.bits() - shape.lane_bits;
        Self { shape, bits, row_bits: bits.clamp(shape.register_bits, shape.tile_bits()) }
    }

    /// In the forward direction.
    fn passes(self) -> Vec<Pass> {
        let Self { shape: Shape { register_bits, .. }, bits, row_bits } = self;
        // A row that is longer than a tile has about half of its stages, in whole rounds, in a strided pass.
        let high = if bits > row_bits { bits / 2 / register_bits * register_bits } else { 0 };
        let strided = (high > 0)
            .then_some(Pass { run_bits: row_bits - high, stages: row_bits - high..row_bits });
        strided.into_iter().chain([Pass { run_bits: row_bits, stages: 0..bits - high }]).collect()
    }

    /// In the forward direction.
    fn rounds(self, stages: &Range<u32>) -> Vec<Round> {
        let (register_bits, run_bits) = (self.shape.register_bits, self.shape.run_bits());
        let max_shift = self.row_bits - register_bits;
        let round = |top: u32| {
            let bottom = top.saturating_sub(register_bits).max(stages.start);
            Round { shift: bottom, stages: (1 << (top - bottom)) - 1 }
        };
        let rounds =
            (stages.start + 1..=stages.end).rev().step_by(register_bits as usize).map(round);
        let exchange = (stages.is_empty() || (stages.start < run_bits && max_shift >= run_bits))
            .then_some(Round { shift: max_shift, stages: 0 });
        rounds.chain(exchange).collect()
    }
}

fn record(recorder: &mut Recorder, ring: &Ring, form: Form, storage: &Storage) -> Result<()> {
    let (tiling, twiddles) = (Tiling::new(ring), ring.twiddle_table(recorder)?);
    let (mut passes, gap_bits) = (tiling.passes(), tiling.bits.saturating_sub(tiling.row_bits));
    if form == Form::Coefficients {
        passes.reverse();
    }
    let operation = if tiling.shape == Shape::of(ring.width(), u32::MAX) {
        Operation::Transform(form)
    } else {
        Operation::PairTransform(form)
    };
    for chunk in storage.chunks() {
        let rows = chunk.len * ring.channel_count();
        let tiles = rows.div_ceil(1 << (tiling.shape.tile_bits() - tiling.row_bits)) << gap_bits;
        for (index, pass) in passes.iter().enumerate() {
            let mut rounds = tiling.rounds(&pass.stages);
            if form == Form::Coefficients {
                rounds.reverse();
            }
            let parameters = Parameters {
                rounds: rounds.iter().flat_map(|round| [round.shift, round.stages, 0, 0]).collect(),
                channels: divisor(ring.channel_count() as u32),
                round_count: rounds.len() as u32,
                rows: rows as u32,
                tiles: tiles as u32,
                bits: tiling.bits,
                row_bits: tiling.row_bits,
                run_bits: pass.run_bits,
                gap_bits,
                is_first: index == 0,
                is_last: index + 1 == passes.len(),
            };
            dispatch(
                recorder,
                operation,
                ring,
                &parameters,
                tiles * tiling.shape.threads() as usize,
            )?
            .bind("data", &chunk.buffer)
            .bind("twiddles", &twiddles)
            .work(work(ring, rows * ring.n(), pass.stages.len() / 2 + 1));
        }
    }
    Ok(())
}

fn on_host(ring: &Ring, form: Form, storage: &mut Storage) {
    let (n, device) = (ring.n(), storage.device().clone());
    let parent = ring.parent();
    let table = device.host_table(parent.clone(), || {
        parent
            .channels()
            .par_iter()
            .map(|channel| channel.twiddles(n, Width::Wide))
            .collect::<Vec<_>>()
            .concat()
    });
    let starts: Vec<usize> =
        ring.channels().iter().map(|channel| ring.first_twiddle(channel)).collect();
    let scales: Vec<u64> =
        ring.channels().iter().map(|channel| channel.prepared(channel.invert(n as u64))).collect();
    update_rows(storage, ring, |row, residues| {
        let (channel, twiddles) =
            (ring.channels()[row.channel], &table[starts[row.channel]..][..n]);
        match form {
            Form::Values => forward(channel, twiddles, residues),
            Form::Coefficients => {
                inverse(channel, twiddles, residues);
                residues
                    .iter_mut()
                    .for_each(|x| *x = channel.mul_prepared(*x, scales[row.channel]));
            }
        }
    });
}

fn butterflies(block: &mut [u64]) -> impl Iterator<Item = (&mut u64, &mut u64)> {
    let (lows, highs) = block.split_at_mut(block.len() / 2);
    lows.iter_mut().zip(highs)
}

fn forward(channel: Channel, twiddles: &[u64], row: &mut [u64]) {
    for level in 0..row.len().ilog2() {
        for (block, &twiddle) in
            row.chunks_exact_mut(row.len() >> level).zip(&twiddles[1 << level..])
        {
            for (x, y) in butterflies(block) {
                let product = channel.mul_prepared(*y, twiddle);
                (*x, *y) = (channel.add(*x, product), channel.sub(*x, product));
            }
        }
    }
}

/// Without its 1/n.
fn inverse(channel: Channel, twiddles: &[u64], row: &mut [u64]) {
    for level in (0..row.len().ilog2()).rev() {
        for (block, &twiddle) in
            row.chunks_exact_mut(row.len() >> level).zip(twiddles[..2 << level].iter().rev())
        {
            for (x, y) in butterflies(block) {
                (*x, *y) =
                    (channel.add(*x, *y), channel.mul_prepared(channel.sub(*y, *x), twiddle));
            }
        }
    }
}
