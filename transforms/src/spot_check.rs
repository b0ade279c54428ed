//! Holds a transform against its definition at a few places.
//!
//! A value of a polynomial is a weighted sum of its coefficients, and an NTT's coefficient one of its values. Each weight
//! is a product with a factor for every bit of its row's index, so a small kernel finds the sum some bits at a time.
//! Summing the *outputs* gives one of the inputs back, and so even a single wrong output shows. A circle FFT's coefficients
//! have no such sum, so there the forward direction sums the inputs.

use gpu_field_compute::{BufferRange, Recorder, parameters};
use gpu_field_runtime::algorithm::{
    Block, Description, FieldKernel, ForField, Judge, Partition, Region, Sampler, Shape, Storage,
    reversed, spots, work,
};
use gpu_field_runtime::{Order, Result};
use gpu_field_templates::arith::product_iterations;
use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::limb::MAX_ITERATIONS;
use gpu_field_templates::spec::Flavour;
use num_bigint::BigUint;

use crate::circle_twiddles::Node;
use crate::description::{Coset, Direction, Domain, Transform};
use crate::kernel::weighted_sum;
use crate::passes::Strips;

/// The most bits of an index that one dispatch sums over.
const LEVEL_BITS: u32 = 6;

#[derive(Clone, PartialEq, Eq, Hash)]
struct WeightedSum;

parameters! {
    struct Parameters {
        threads: u32,
        terms: u32,
        first_value: u32,
        value_step: u32,
        first_weight: u32,
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: its rows lie in a block or in the last sums, each term has a weight, and there is at least one thread.
unsafe impl FieldKernel for WeightedSum {
    type Parameters = Parameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(weighted_sum(field.spec(), flavour)?)
    }

    fn label(&self, _: &str) -> String {
        "Weighted sum".to_owned()
    }
}

/// The weight of a row is the product of the factors for the set bits of its position.
struct Weights {
    factors: Vec<BigUint>,
    /// The sum is the element on the other side times this.
    ratio: BigUint,
}

impl Weights {
    /// Those that turn one side into the element at `position` on the other, which `direction` leads to.
    fn new(transform: &Transform, direction: Direction, position: usize) -> Self {
        let Transform { field, bits, domain, coefficients, evaluations } = transform;
        let (p, bits) = (field.spec().modulus(), *bits);
        let (summed, picked) = if direction == Direction::Forward {
            (coefficients, evaluations)
        } else {
            (evaluations, coefficients)
        };
        let index = if *picked == Order::Natural { position } else { reversed(position, bits) };
        let squares =
            |x| std::iter::successors(Some(x), |x| Some(x * x % p)).take(bits as usize).collect();
        let (mut factors, ratio): (Vec<BigUint>, _) = match (domain, direction) {
            (Domain::Coset(Coset { root, shift }), Direction::Forward) => {
                (squares(root.modpow(&index.into(), p) * shift % p), BigUint::ONE)
            }
            (Domain::Coset(Coset { root, shift }), Direction::Inverse) => (
                squares(root.modpow(&((BigUint::ONE << bits) - index), p)),
                (shift.modpow(&index.into(), p) << bits) % p,
            ),
            (Domain::Circle, _) => {
                let factor = |bit| {
                    let twiddle =
                        Node { bits, level: bits - 1 - bit, index: position >> (bit + 1) }
                            .twiddle(Direction::Forward);
                    if (position >> bit) & 1 == 1 { p - twiddle } else { twiddle.into() }
                };
                ((0..bits).map(factor).collect(), BigUint::ONE)
            }
        };
        if *summed == Order::BitReversed {
            factors.reverse();
        }
        Self { factors, ratio }
    }
}

/// The weight of each index whose bits have these factors.
fn products(factors: &[BigUint], p: &BigUint) -> Vec<BigUint> {
    factors.iter().fold(vec![BigUint::ONE], |lower, factor| {
        lower.iter().cloned().chain(lower.iter().map(|x| x * factor % p)).collect()
    })
}

/// Has the kernel compiled beside those of the next submission.
pub(crate) fn request_kernel(recorder: &mut Recorder, field: &Description) {
    recorder.entry_point(&ForField(field.clone(), WeightedSum), "main");
}

/// Samples a transform of storage that has this shape, in a few of its columns of coordinates.
pub(crate) fn sample(
    sampler: &mut Sampler,
    transform: &Transform,
    direction: Direction,
    storage: &Storage,
    shape: Shape,
) -> Result<Judge> {
    let (field, p) = (&transform.field, transform.field.spec().modulus());
    let (words, size) = (field.spec().words(), 1 << transform.bits);
    let dimension = storage.element_bytes() / (4 * words);
    let sums_inputs = matches!(transform.domain, Domain::Circle) && direction == Direction::Forward;
    let (summed, picked) = if sums_inputs {
        (&mut sampler.before, &mut sampler.after)
    } else {
        (&mut sampler.after, &mut sampler.before)
    };
    let way = if sums_inputs || direction == Direction::Inverse {
        Direction::Forward
    } else {
        Direction::Inverse
    };

    let partition = Partition::of(summed.recorder.limits(), storage, shape)?;
    let local_bits = transform.bits.min(partition.rows.ilog2());
    // For each place, the weights of the buffers' sums, and the ratio.
    let mut places = Vec::new();
    // An error in an inner stage can leave half of the other side as it was.
    let random = || spots(size).last().unwrap_or(0);
    let positions = [random() / 2, (size + random()) / 2, random()];
    for (lane, position) in spots(shape.width * dimension).zip(positions) {
        let (column, coordinate) = (lane / dimension, lane % dimension);
        let start = 4 * words * (shape.index(position, column) * dimension + coordinate);
        picked.ranges.extend(storage.ranges_of(start..start + 4 * words));
        let Weights { factors, ratio } = Weights::new(transform, way, position);
        let (local, across) = factors.split_at(local_bits as usize);
        let blocks =
            partition.blocks(storage, &Region { rows: 0..size, columns: column..column + 1 });
        let lanes = blocks.map(|block| Lane::of(&block, dimension, lane));
        summed.ranges.extend(record_sums(&mut summed.recorder, field, local, lanes)?);
        places.push((products(across, p), ratio));
    }
    let p = p.clone();
    Ok(Box::new(move |before, after| {
        // Both sides are linear, so stored words serve as they are.
        let (sums, picks) = if sums_inputs { (before, after) } else { (after, before) };
        let [mut sums, picks] =
            [sums, picks].map(|stored| stored.chunks(words).map(BigUint::from_slice));
        places.iter().zip(picks).all(|((weights, ratio), pick)| {
            pick < p
                && weights.iter().zip(&mut sums).map(|(weight, sum)| weight * sum).sum::<BigUint>()
                    % &p
                    == pick * ratio % &p
        })
    }))
}

/// One coordinate of each row in a buffer.
#[derive(Clone)]
pub(crate) struct Lane {
    pub values: BufferRange,
    pub first: u32,
    pub step: u32,
}

impl Lane {
    /// The one at this position among the coordinates of a whole row.
    pub fn of(block: &Block, dimension: usize, position: usize) -> Self {
        let element = block.position(block.region.rows.start, position / dimension);
        Self {
            values: block.buffer.into(),
            first: element * dimension as u32 + (position % dimension) as u32,
            step: Strips::of(block.shape, dimension).row_len as u32,
        }
    }
}

/// Records each lane's weighted sum, over the high bits of a row first, and returns where they will be.
fn record_sums(
    recorder: &mut Recorder,
    field: &Description,
    factors: &[BigUint],
    lanes: impl Iterator<Item = Lane>,
) -> Result<Vec<BufferRange>> {
    let (spec, gpu, bytes) = (field.spec(), recorder.gpu(), 4 * field.spec().words() as u64);
    let level_bits =
        LEVEL_BITS.min((MAX_ITERATIONS as usize / (1 + product_iterations(spec))).ilog2());
    let levels: Vec<_> = factors
        .rchunks(level_bits as usize)
        .map(|factors| products(factors, spec.modulus()))
        .collect();
    let weights = gpu.upload(
        &levels.iter().flatten().flat_map(|weight| field.words(weight)).collect::<Vec<_>>(),
    )?;
    let sum = |mut lane: Lane| {
        let (mut threads, mut first_weight) = (1u32 << factors.len(), 0);
        for terms in levels.iter().map(|weights| weights.len() as u32) {
            threads /= terms;
            let sums = gpu.allocate(u64::from(threads) * bytes)?;
            let parameters = Parameters {
                threads,
                terms,
                first_value: lane.first,
                value_step: lane.step,
                first_weight,
            };
            recorder
                .dispatch(
                    &ForField(field.clone(), WeightedSum),
                    &parameters,
                    threads.div_ceil(WORKGROUP_SIZE),
                )
                .bind("sums", &sums)
                .bind("values", lane.values)
                .bind("weights", &weights)
                .work(work(spec, (threads * terms) as usize, 1));
            (lane, first_weight) =
                (Lane { values: (&sums).into(), first: 0, step: 1 }, first_weight + terms);
        }
        let start = u64::from(lane.first) * bytes;
        Ok(lane.values.slice(start..start + bytes))
    };
    lanes.map(sum).collect()
}
