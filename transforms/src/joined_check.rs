//! The spot check of a joined extension: its inputs and its outputs give one value at a random point.
//!
//! Its coefficients are never stored, and any wrong one shows in that value, as does any wrong output.

use gpu_field_compute::{BufferRange, Recorder, parameters};
use gpu_field_runtime::algorithm::{
    Description, FieldKernel, ForField, Judge, Partition, Region, Sampler, Shape, Storage, spots,
    work,
};
use gpu_field_runtime::{Order, Result};
use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::spec::Flavour;
use num_bigint::BigUint;

use crate::description::{Coset, Transform};
use crate::joined::Joined;
use crate::kernel::fold;
use crate::spot_check::Lane;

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

/// Samples a few columns of coordinates.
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
    let point = BigUint::from(spots(usize::MAX).last().unwrap_or(0)) % &p;
    let mut lanes = Vec::new();
    for lane in spots(shape.width * dimension) {
        let column = lane / dimension;
        let blocks = partition.blocks(storage, &Region { rows: 0..1, columns: column..column + 1 });
        lanes.extend(blocks.map(|block| Lane::of(&block, dimension, lane)));
    }
    for (samples, transform, coset) in
        [(&mut sampler.before, from, cosets[0]), (&mut sampler.after, to, cosets[1])]
    {
        let factors = factors(transform, coset, &point);
        samples.ranges.extend(record_folds(&mut samples.recorder, transform, &factors, &lanes)?);
    }
    let blowup_bits = to.bits - from.bits;
    Ok(Box::new(move |before, after| {
        // Both sides are linear, so stored words serve as they are.
        let [before, after] =
            [before, after].map(|stored| stored.chunks(words).map(BigUint::from_slice));
        before.zip(after).all(|(before, after)| (before << blowup_bits) % &p == after)
    }))
}

/// The kernel's `factors`, for each step in turn.
fn factors(transform: &Transform, Coset { root, shift }: &Coset, point: &BigUint) -> Vec<BigUint> {
    let (p, bits) = (transform.field.spec().modulus(), transform.bits as usize);
    let inverse = |x: &BigUint| x.modpow(&(p - 2u32), p);
    let squares = |x| std::iter::successors(Some(x), |x: &BigUint| Some(x * x % p));
    let roots: Vec<BigUint> = squares(inverse(root)).take(bits - 1).collect();
    let steps = (0..bits).zip(squares(point * inverse(shift) % p)).flat_map(|(step, ratio)| {
        let mut of_bits = roots[step..].to_vec();
        if transform.evaluations == Order::BitReversed {
            of_bits.reverse();
        }
        std::iter::once(ratio).chain(of_bits)
    });
    steps.collect()
}

/// Where each lane's value at the point will be, times the count of its rows.
fn record_folds(
    recorder: &mut Recorder,
    transform: &Transform,
    factors: &[BigUint],
    lanes: &[Lane],
) -> Result<Vec<BufferRange>> {
    let (Transform { field, bits, evaluations, .. }, gpu) = (transform, recorder.gpu());
    let bytes = 4 * field.spec().words() as u64;
    let factors = gpu.upload(&factors.iter().flat_map(|x| field.words(x)).collect::<Vec<_>>())?;
    let value = |lane: &Lane| {
        let (mut lane, mut first_factor) = (lane.clone(), 0);
        for pair_bits in (0..*bits).rev() {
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
            let folded = gpu.allocate(u64::from(pairs) * bytes)?;
            recorder
                .dispatch(
                    &ForField(field.clone(), Fold),
                    &parameters,
                    pairs.div_ceil(WORKGROUP_SIZE),
                )
                .bind("folded", &folded)
                .bind("values", lane.values)
                .bind("factors", &factors)
                .work(work(field.spec(), pairs as usize, (pair_bits + 1).into()));
            lane = Lane { values: (&folded).into(), first: 0, step: 1 };
            first_factor += pair_bits + 1;
        }
        Ok(lane.values.slice(0..bytes))
    };
    lanes.iter().map(value).collect()
}
