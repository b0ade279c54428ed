//! A transform of interleaved columns on big integers, for self-tests and for a field that is a value.

use num_bigint::BigUint;

use crate::circle_twiddles::Node;
use crate::description::{Coset, Direction, Domain, Transform};
use gpu_field_runtime::Order;
use gpu_field_runtime::algorithm::reversed;
use gpu_field_runtime::algorithm::{Integers, Reference};

pub(crate) fn run(transform: &Transform, direction: Direction, bytes: &mut [u8]) {
    let Transform { field, bits, domain, coefficients, evaluations } = transform;
    let (reference, p, bits) = (Reference::new(field.spec()), field.spec().modulus(), *bits);
    let is_forward = direction == Direction::Forward;
    let powers = |base: &BigUint, first: BigUint| -> Vec<Integers> {
        let base = if is_forward { base.clone() } else { base.modpow(&(p - 2u32), p) };
        std::iter::successors(Some(vec![first]), |x| Some(vec![&x[0] * &base % p]))
            .take(1 << bits)
            .collect()
    };
    let (roots, shift) = match domain {
        Domain::Coset(Coset { root, shift }) => (powers(root, BigUint::ONE), shift),
        Domain::Circle => (Vec::new(), &BigUint::ONE),
    };
    let halvings = if is_forward { 0 } else { bits };
    let factors = powers(shift, ((p + 1u32) >> 1u32).modpow(&halvings.into(), p));
    let scale = |values: &mut [Integers]| {
        values.iter_mut().zip(&factors).for_each(|(x, k)| *x = reference.mul(x, k))
    };
    let reverse_unless = |values: &mut [Integers], order: Order, wanted: Order| {
        let swaps = (0..values.len()).filter(|&i| order != wanted && i < reversed(i, bits));
        swaps.for_each(|i| values.swap(i, reversed(i, bits)));
    };
    let stage = |values: &mut [Integers], level: u32| {
        for (index, block) in values.chunks_mut(1 << (bits - level)).enumerate() {
            let twiddle = match domain {
                Domain::Coset(_) => roots[reversed(index, bits - 1)].clone(),
                Domain::Circle => vec![Node { bits, level, index }.twiddle(direction).into()],
            };
            let (lows, highs) = block.split_at_mut(block.len() / 2);
            for (x, y) in lows.iter_mut().zip(highs) {
                (*x, *y) = if is_forward {
                    let product = reference.mul(y, &twiddle);
                    (reference.add(x, &product), reference.sub(x, &product))
                } else {
                    (reference.add(x, y), reference.mul(&reference.sub(x, y), &twiddle))
                };
            }
        }
    };

    let mut all = reference.decode(bytes);
    let count = all.len() >> bits;
    for first in 0..count {
        let values =
            &mut all[first..].iter_mut().step_by(count).map(std::mem::take).collect::<Vec<_>>()[..];
        if is_forward {
            reverse_unless(values, *coefficients, Order::Natural);
            scale(values);
            (0..bits).for_each(|level| stage(values, level));
            reverse_unless(values, *evaluations, Order::BitReversed);
        } else {
            reverse_unless(values, *evaluations, Order::BitReversed);
            (0..bits).rev().for_each(|level| stage(values, level));
            scale(values);
            reverse_unless(values, *coefficients, Order::Natural);
        }
        all[first..]
            .iter_mut()
            .step_by(count)
            .zip(values)
            .for_each(|(place, value)| std::mem::swap(place, value));
    }
    bytes.copy_from_slice(&reference.encode(&all));
}
