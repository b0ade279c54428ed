//! One column at every size, since faults hide where the plan of passes changes.

use gpu_field::fields::Mersenne31;
use gpu_field::prelude::*;
use gpu_field_oracles::{self as oracles, Oracle, baby_bear, bn254, naive};

use super::{ORDERS, Pair};
use crate::support::{
    CPU, LARGE_TILES, PORTABLE, PORTABLE_SPLIT, WIDE, WIDE_SPLIT, is_thorough, random,
};

#[derive(Clone, Copy, PartialEq)]
enum Coverage {
    /// Every pair of orders, plain and on a coset.
    Full,
    /// One of those eight for each size, in turn. Each is its own shader, and slow to compile.
    Rotating,
}

/// All of `sizes` in a thorough run, and else `few`.
fn sizes(sizes: impl IntoIterator<Item = u32>, few: &[u32]) -> Vec<u32> {
    if is_thorough() { sizes.into_iter().collect() } else { few.to_vec() }
}

fn check<F: PrimeField>(
    oracle: Oracle<F>,
    devices: &[&Device],
    sizes: impl IntoIterator<Item = u32>,
    coverage: Coverage,
) {
    let sizes: Vec<u32> = sizes.into_iter().collect();
    assert!(!sizes.is_empty());
    for (turn, bits) in sizes.into_iter().enumerate() {
        let mut coefficients = random::<F>(1 << bits, bits.into());
        // A run of the greatest element drives unreduced sums to their bounds.
        coefficients[..(1 << bits) / 4].fill(-F::ONE);
        let coset_shift = random::<F>(9, 99).into_iter().find(|x| !x.is_zero()).unwrap();
        for (on_coset, shift) in [F::ONE, coset_shift].into_iter().enumerate() {
            let is_wanted = |index: &usize| {
                coverage == Coverage::Full || 2 * index + on_coset == 3 * (turn + 1) % 8
            };
            let wanted: Vec<usize> = (0..ORDERS.len()).filter(is_wanted).collect();
            if wanted.is_empty() {
                continue;
            }
            let pair = Pair {
                evaluations: oracle(&coefficients, shift),
                coefficients: coefficients.clone(),
            };
            let ntt = Ntt::new(1 << bits).unwrap().coset(shift);
            for device in devices {
                wanted.iter().for_each(|&index| pair.check(device, &ntt, ORDERS[index]));
            }
        }
    }
}

#[test]
fn the_cpu_back_end() {
    check(baby_bear, &[&CPU], 0..=16, Coverage::Full);
    check(oracles::goldilocks, &[&CPU], 0..=14, Coverage::Full);
    check(bn254, &[&CPU], 0..=13, Coverage::Full);
}

#[test]
fn baby_bear_wide() {
    check(baby_bear, &[&WIDE], sizes(0..=15, &[0, 1, 5]), Coverage::Full);
    check(baby_bear, &[&WIDE], 2..=if is_thorough() { 22 } else { 20 }, Coverage::Rotating);
}

#[test]
fn baby_bear_portable() {
    check(baby_bear, &[&PORTABLE], 0..=2, Coverage::Full);
    check(baby_bear, &[&PORTABLE], sizes(3..=20, &[3, 8, 12, 13, 17]), Coverage::Rotating);
}

#[test]
fn baby_bear_in_many_buffers() {
    check(baby_bear, &[&WIDE_SPLIT], sizes(15..=17, &[16]), Coverage::Full);
    check(baby_bear, &[&PORTABLE_SPLIT], 14..=17, Coverage::Rotating);
}

#[test]
fn large_tiles() {
    check(oracles::goldilocks, &[&LARGE_TILES], [12, 18], Coverage::Rotating);
    check(baby_bear, &[&LARGE_TILES], [1, 3, 9, 12, 13, 17, 20], Coverage::Rotating);
}

#[test]
fn goldilocks() {
    check(oracles::goldilocks, &[&WIDE], sizes(0..=16, &[0, 2, 7, 10, 13, 16]), Coverage::Rotating);
    check(oracles::goldilocks, &[&PORTABLE, &WIDE_SPLIT], [1, 5, 11, 15], Coverage::Rotating);
}

#[test]
fn bn254_wide() {
    check(bn254, &[&WIDE], sizes(0..=17, &[0, 1, 4, 9, 17]), Coverage::Rotating);
    check(bn254, &[&WIDE_SPLIT], [13], Coverage::Full);
}

#[test]
fn bn254_portable() {
    check(bn254, &[&PORTABLE], [1, 2, 5], Coverage::Rotating);
    check(bn254, &[&PORTABLE_SPLIT], sizes([7, 13], &[12]), Coverage::Rotating);
}

#[test]
fn bls12_381() {
    check(oracles::bls12_381, &[&CPU, &WIDE], sizes([8, 9, 16], &[8]), Coverage::Rotating);
}

#[test]
fn fields_of_every_shape() {
    macro_rules! check_fields {
        ($($modulus:literal: $sizes:expr,)*) => {$({
            #[gpu_field(modulus = $modulus)]
            struct Felt;
            check::<Felt>(naive, &[&CPU, &WIDE, &PORTABLE], $sizes, Coverage::Rotating);
        })*};
    }
    check_fields! {
        "3": [0, 1],
        "257": [8, 3],
        "2^32 - 2^20 + 1": [9, 2],
        "2^64 - 2^40 + 1": [7],
        "2^128 - 45 * 2^40 + 1": [9],
        "2^130 + 69 * 2^10 + 1": [5],
    }
    check::<Mersenne31>(naive, &[&CPU, &WIDE, &PORTABLE], [0, 1], Coverage::Full);

    #[gpu_field(modulus = "2^1024 - 156 * 2^10 + 1")]
    struct Huge;
    check::<Huge>(naive, &[&CPU, &WIDE], [3], Coverage::Rotating);
}

#[test]
fn the_smallest_bindings() {
    let device = Device::builder().max_binding_size(4 << 10).gpu().unwrap();
    check(bn254, &[&device], [9], Coverage::Full);
    check(bn254, &[&device], [15], Coverage::Rotating);
}
