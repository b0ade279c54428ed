//! The permutation on the host. It runs several states side by side, so each step is a loop that a compiler can vectorise.

#![expect(unsafe_code, reason = "no safe call goes between elements and their stored words")]

use std::sync::Arc;

use gpu_field_runtime::algorithm::{from_stored, stored_words};
use gpu_field_runtime::{BigUint, FieldElement};

use super::instance::Rounds;
use super::layers::{Layer, Operations};

const LANES: usize = 16;

/// The integer is below the modulus.
pub(super) fn element<F: FieldElement>(integer: &BigUint) -> F {
    elements(&F::description().words(integer)).next().expect("there are words for one")
}

pub(super) fn integer<F: FieldElement>(x: &F) -> BigUint {
    F::description().integers(&words(&[*x])).remove(0)
}

pub(super) fn words<F: FieldElement>(elements: &[F]) -> Vec<u32> {
    elements.iter().flat_map(|&x| stored_words(&F::__reduced(x))).collect()
}

pub(super) fn elements<F: FieldElement>(words: &[u32]) -> impl Iterator<Item = F> {
    // SAFETY: this crate has only reduced elements' words for a sponge.
    words.chunks_exact(size_of::<F>() / 4).map(|words| unsafe { from_stored(words) })
}

/// Each call takes or gives the stored words of reduced elements.
pub(crate) trait HostPermutation: Send + Sync {
    /// Any number of states, one after another.
    fn permute(&self, states: &mut [u32]);

    /// The integer is below the modulus.
    fn element(&self, integer: u64) -> Vec<u32>;

    /// The first element's integer, modulo 2^64.
    fn low_bits(&self, words: &[u32]) -> u64;
}

/// A layer's factors.
struct Lanes<'a, F, const N: usize>(&'a [F]);

impl<F: FieldElement, const N: usize> Operations for Lanes<'_, F, N> {
    type Value = [F; N];

    fn add(&mut self, x: &[F; N], y: &[F; N]) -> [F; N] {
        std::array::from_fn(|lane| F::host_add(x[lane], y[lane]))
    }

    fn sub(&mut self, x: &[F; N], y: &[F; N]) -> [F; N] {
        std::array::from_fn(|lane| F::host_sub(x[lane], y[lane]))
    }

    fn mul(&mut self, x: &[F; N], y: &[F; N]) -> [F; N] {
        std::array::from_fn(|lane| F::host_mul(x[lane], y[lane]))
    }

    fn scale(&mut self, x: &[F; N], factor: usize, _: Option<i32>) -> [F; N] {
        self.mul(x, &[self.0[factor]; N])
    }
}

fn factors<F: FieldElement>(layer: &Layer) -> Vec<F> {
    layer.factors.iter().map(element).collect()
}

pub(super) struct Host<F> {
    rounds: Arc<Rounds>,
    /// The first layer's, a full round's and a partial one's.
    factors: [Vec<F>; 3],
    constants: Vec<F>,
    /// The element that is stored as 1, and its inverse.
    unit: F,
    radix: F,
}

impl<F: FieldElement> Host<F> {
    pub fn new(rounds: Arc<Rounds>) -> Self {
        let unit = element(&F::description().spec().to_canonical(&BigUint::ONE));
        let factors = [&rounds.first, &rounds.full, &rounds.partial].map(factors);
        Self {
            constants: elements(&rounds.constants).collect(),
            rounds,
            factors,
            unit,
            radix: F::host_inverse(unit),
        }
    }

    /// Exactly `N` states.
    fn permute_lanes<const N: usize>(&self, words: &mut [u32], values: &mut Vec<[F; N]>) {
        let (Rounds { first, full, partial, full_count, .. }, size) =
            (&*self.rounds, size_of::<F>() / 4);
        let (width, stride) = (first.inputs, first.inputs * size);
        values.clear();
        values.extend((0..width).map(|index| {
            std::array::from_fn(|lane| {
                elements(&words[lane * stride + index * size..]).next().unwrap_or(self.unit)
            })
        }));
        let mut run = |layer: &Layer, factors: &[F], constants: &[F]| {
            values.extend(constants.iter().map(|&constant| [constant; N]));
            layer.run(&mut Lanes(factors), values);
        };
        let (of_full, of_partial) = self.constants.split_at(full_count * width);
        run(first, &self.factors[0], &[]);
        for (round, constants) in of_full.chunks(width).enumerate() {
            if 2 * round == *full_count {
                of_partial.chunks(1).for_each(|constant| run(partial, &self.factors[2], constant));
            }
            run(full, &self.factors[1], constants);
        }
        for (lane, state) in words.chunks_mut(stride).enumerate() {
            for (words, lanes) in state.chunks_exact_mut(size).zip(&*values) {
                // SAFETY: an element is so many words, and nothing else.
                unsafe { words.as_mut_ptr().cast::<F>().write_unaligned(lanes[lane]) };
            }
        }
    }
}

impl<F: FieldElement> HostPermutation for Host<F> {
    fn permute(&self, states: &mut [u32]) {
        let (stride, mut wide, mut single) =
            (self.rounds.first.inputs * size_of::<F>() / 4, Vec::new(), Vec::new());
        let mut batches = states.chunks_exact_mut(LANES * stride);
        batches.by_ref().for_each(|batch| self.permute_lanes::<LANES>(batch, &mut wide));
        batches
            .into_remainder()
            .chunks_mut(stride)
            .for_each(|state| self.permute_lanes::<1>(state, &mut single));
    }

    fn element(&self, integer: u64) -> Vec<u32> {
        let mut stored = vec![integer as u32, (integer >> 32) as u32];
        stored.resize(size_of::<F>() / 4, 0);
        elements(&stored).flat_map(|x| stored_words(&F::host_mul(x, self.radix))).collect()
    }

    fn low_bits(&self, words: &[u32]) -> u64 {
        let integer =
            elements(words).take(1).flat_map(|x| stored_words(&F::host_mul(x, self.unit)));
        integer.zip([0, 32]).map(|(word, shift)| u64::from(word) << shift).sum()
    }
}

/// For a linear layer, by Gaussian elimination on the unit vectors' images.
pub(super) fn is_invertible<F: FieldElement>(layer: &Layer) -> bool {
    let (width, factors, zero) = (layer.inputs, factors::<F>(layer), element::<F>(&BigUint::ZERO));
    let image = |index| {
        let mut values =
            (0..width).map(|other| [if other == index { F::host_one() } else { zero }]).collect();
        layer.run(&mut Lanes(&factors), &mut values);
        values.into_flattened()
    };
    let mut rows: Vec<Vec<F>> = (0..width).map(image).collect();
    (0..width).all(|column| {
        let Some(index) =
            rows.iter().position(|row| words(&row[column..=column]) != words(&[zero]))
        else {
            return false;
        };
        let pivot = rows.swap_remove(index);
        let inverse = F::host_inverse(pivot[column]);
        for row in &mut rows {
            let factor = F::host_mul(row[column], inverse);
            row.iter_mut()
                .zip(&pivot)
                .for_each(|(x, &y)| *x = F::host_sub(*x, F::host_mul(factor, y)));
        }
        true
    })
}
