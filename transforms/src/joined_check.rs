//! The spot check of a joined extension: its inputs and its outputs give one value at a random point.
//!
//! Its coefficients are never stored, and any wrong one shows in that value, as does any wrong output.

use gpu_field_compute::{Buffer, Recorder, parameters, random_word};
use gpu_field_runtime::algorithm::{
    Description, FieldKernel, ForField, Judge, Partition, Region, Sampler, Samples, Shape, Storage,
    reversed, spots, work,
};
use gpu_field_runtime::{Order, Result};
use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::spec::Flavour;
use num_bigint::BigUint;

use crate::description::{Coset, Transform};
use crate::joined::Joined;
use crate::kernel::fold;
use crate::spot_check::Lane;

/// A longer column is folded in pieces, since a fold takes as much memory as its values.
const PIECE_BITS: u32 = 20;
/// Each piece costs the host a dispatch for each of its bits.
const MAX_PIECE_COUNT_BITS: u32 = 5;
/// The outputs' coset may be half of the field, or all of it but zero.
const POINT_DRAWS: usize = 16;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Fold;

parameters! {
    struct Parameters {
        pairs: u32,
        first_value: u32,
        pair_step: u32,
        partner_step: u32,
        first_factor: u32,
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: its pairs lie in a block or in the last results, and each bit of their indices has a factor.
unsafe impl FieldKernel for Fold {
    type Parameters = Parameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(fold(field.spec(), flavour)?)
    }

    fn label(&self, _: &str) -> String {
        "Fold of values".to_owned()
    }
}

/// Has the kernel compiled beside those of the next submission.
pub(crate) fn request_kernel(recorder: &mut Recorder, field: &Description) {
    recorder.entry_point(&ForField(field.clone(), Fold), "main");
}

/// Samples a few columns of coordinates, each at a point of its own.
pub(crate) fn sample(
    sampler: &mut Sampler,
    joined: &Joined,
    storage: &Storage,
    shape: Shape,
) -> Result<Judge> {
    let Joined { from, to, cosets } = *joined;
    let (p, words) = (from.field.spec().modulus().clone(), from.field.spec().words());
    let dimension = storage.element_bytes() / (4 * words);
    let partition = Partition::of(sampler.before.recorder.limits(), storage, shape)?;
    let mut sides = [
        Side::new(&mut sampler.before, from, cosets[0])?,
        Side::new(&mut sampler.after, to, cosets[1])?,
    ];
    // For each place, the weights of both sides' pieces.
    let mut places = Vec::new();
    for lane in spots(shape.width * dimension) {
        let column = lane / dimension;
        for block in partition.blocks(storage, &Region { rows: 0..1, columns: column..column + 1 })
        {
            let (lane, point) = (Lane::of(&block, dimension, lane), random_point(to, cosets[1]));
            places.push([sides[0].take(&lane, &point)?, sides[1].take(&lane, &point)?]);
        }
    }
    let blowup_bits = to.bits - from.bits;
    Ok(Box::new(move |before, after| {
        // Both sides are linear, so stored words serve as they are.
        let mut samples =
            [before, after].map(|stored| stored.chunks(words).map(BigUint::from_slice));
        places.iter().all(|weights| {
            let [before, after]: [BigUint; 2] = [0, 1].map(|side| {
                weights[side].iter().zip(&mut samples[side]).map(|(weight, x)| weight * x).sum()
            });
            (before << blowup_bits) % &p == after % &p
        })
    }))
}

/// Off the coset, where the value would depend on one output alone.
fn random_point(transform: &Transform, coset: &Coset) -> BigUint {
    let (p, size) = (transform.field.spec().modulus(), BigUint::ONE << transform.bits);
    let on_coset = coset.shift.modpow(&size, p);
    (0..POINT_DRAWS)
        .map(|_| random_word() % p)
        .find(|x| x.modpow(&size, p) != on_coset)
        .unwrap_or_default()
}

/// The inputs or the outputs. A *piece* is their values on a coset of a smaller subgroup.
struct Side<'a, 'gpu> {
    samples: &'a mut Samples<'gpu>,
    transform: &'a Transform,
    coset: &'a Coset,
    piece_bits: u32,
    /// The results of each step but the last, which all folds share.
    steps: Vec<Buffer>,
}

impl<'a, 'gpu> Side<'a, 'gpu> {
    fn new(
        samples: &'a mut Samples<'gpu>,
        transform: &'a Transform,
        coset: &'a Coset,
    ) -> Result<Self> {
        let Transform { field, bits, .. } = transform;
        let piece_bits = bits - bits.saturating_sub(PIECE_BITS).min(MAX_PIECE_COUNT_BITS);
        let sizes: Vec<u64> =
            (1..piece_bits).rev().map(|bits| (4 * field.spec().words() as u64) << bits).collect();
        let steps = samples.recorder.gpu().allocate_all(&sizes)?;
        Ok(Self { samples, transform, coset, piece_bits, steps })
    }

    /// Samples each piece's fold. With the weights that it returns, they sum to the lane's value at the point, times
    /// the count of its rows.
    fn take(&mut self, lane: &Lane, point: &BigUint) -> Result<Vec<BigUint>> {
        let Transform { field, bits, evaluations, .. } = self.transform;
        let (p, count_bits) = (field.spec().modulus(), bits - self.piece_bits);
        let inverse = |x: &BigUint| x.modpow(&(p - 2u32), p);
        let squares = |x| std::iter::successors(Some(x), |x: &BigUint| Some(x * x % p));
        let roots: Vec<BigUint> =
            squares(inverse(&self.coset.root)).take(*bits as usize - 1).collect();
        let (mut ratio, mut weights) = (point * inverse(&self.coset.shift) % p, Vec::new());
        for piece in 0..1u32 << count_bits {
            let (first_row, stride) = match evaluations {
                Order::Natural => (piece, 1 << count_bits),
                _ => ((reversed(piece as usize, count_bits) as u32) << self.piece_bits, 1),
            };
            let values = Lane {
                first: lane.first + first_row * lane.step,
                step: stride * lane.step,
                ..lane.clone()
            };
            let ratios: Vec<BigUint> = squares(ratio.clone()).take(*bits as usize).collect();
            let (within, across) = ratios.split_at(self.piece_bits as usize);
            self.record_fold(
                values,
                &factors(within, &roots[count_bits as usize..], *evaluations),
            )?;
            weights.push(across.iter().fold(BigUint::ONE, |weight, x| weight * (x + 1u32) % p));
            ratio = ratio * &roots[0] % p;
        }
        Ok(weights)
    }

    fn record_fold(&mut self, mut lane: Lane, factors: &[BigUint]) -> Result<()> {
        let Transform { field, evaluations, .. } = self.transform;
        let (gpu, bytes) = (self.samples.recorder.gpu(), 4 * field.spec().words() as u64);
        let factors =
            gpu.upload(&factors.iter().flat_map(|x| field.words(x)).collect::<Vec<_>>())?;
        let (value, mut first_factor) = (gpu.allocate(bytes)?, 0);
        for (pair_bits, folded) in (0..self.piece_bits).rev().zip(self.steps.iter().chain([&value]))
        {
            let (pairs, step) = (1u32 << pair_bits, lane.step);
            let [pair_step, partner_step] = if *evaluations == Order::Natural {
                [step, pairs * step]
            } else {
                [2 * step, step]
            };
            let parameters = Parameters {
                pairs,
                first_value: lane.first,
                pair_step,
                partner_step,
                first_factor,
            };
            (self.samples.recorder)
                .dispatch(
                    &ForField(field.clone(), Fold),
                    &parameters,
                    pairs.div_ceil(WORKGROUP_SIZE),
                )
                .bind("folded", folded)
                .bind("values", lane.values)
                .bind("factors", &factors)
                .work(work(field.spec(), pairs as usize, (pair_bits + 1).into()));
            lane = Lane { values: folded.into(), first: 0, step: 1 };
            first_factor += pair_bits + 1;
        }
        self.samples.ranges.push(value.range(0..bytes));
        Ok(())
    }
}

/// The kernel's `factors` for each step in turn, from the repeated squares of z / x and of the root's inverse.
fn factors(ratios: &[BigUint], roots: &[BigUint], order: Order) -> Vec<BigUint> {
    let steps = ratios.iter().enumerate().flat_map(|(step, ratio)| {
        let mut of_bits = roots[step..].to_vec();
        if order == Order::BitReversed {
            of_bits.reverse();
        }
        std::iter::once(ratio.clone()).chain(of_bits)
    });
    steps.collect()
}
