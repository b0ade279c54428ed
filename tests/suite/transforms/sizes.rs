//! One column at every size, since faults hide where the plan of passes changes.

use gpu_field::fields::{BabyBear, Bls12_381Fr, Bn254Fr, Goldilocks, Mersenne31};
use gpu_field::prelude::*;

use super::oracles::{Oracle, arkworks, naive, plonky3};
use super::{ORDERS, Pair};
use crate::support::{CPU, LARGE_TILES, PORTABLE, PORTABLE_SPLIT, WIDE, WIDE_SPLIT, random};

const BABY_BEAR: Oracle<BabyBear> = plonky3::<_, p3_baby_bear::BabyBear>;
const GOLDILOCKS: Oracle<Goldilocks> = plonky3::<_, p3_goldilocks::Goldilocks>;
const BN254: Oracle<Bn254Fr> = arkworks::<_, ark_bn254::Fr>;

#[derive(Clone, Copy, PartialEq)]
enum Coverage {
    /// Every pair of orders, plain and on a coset.
    Full,
    /// One of those eight for each size, in turn. Each is its own shader, and slow to compile.
    Rotating,
}

fn check<F: PrimeField>(
    oracle: Oracle<F>,
    devices: &[&Device],
    sizes: impl IntoIterator<Item = u32>,
    coverage: Coverage,
) {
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
    check(BABY_BEAR, &[&CPU], 0..=16, Coverage::Full);
    check(GOLDILOCKS, &[&CPU], 0..=14, Coverage::Full);
    check(BN254, &[&CPU], 0..=13, Coverage::Full);
}

#[test]
fn baby_bear_wide() {
    check(BABY_BEAR, &[&WIDE], 0..=15, Coverage::Full);
    check(BABY_BEAR, &[&WIDE], 16..=22, Coverage::Rotating);
}

#[test]
fn baby_bear_portable() {
    check(BABY_BEAR, &[&PORTABLE], 0..=2, Coverage::Full);
    check(BABY_BEAR, &[&PORTABLE], 3..=20, Coverage::Rotating);
}

#[test]
fn baby_bear_in_many_buffers() {
    check(BABY_BEAR, &[&WIDE_SPLIT], 15..=17, Coverage::Full);
    check(BABY_BEAR, &[&PORTABLE_SPLIT], 14..=17, Coverage::Rotating);
}

#[test]
fn large_tiles() {
    check(GOLDILOCKS, &[&LARGE_TILES], [12, 18], Coverage::Rotating);
    check(BABY_BEAR, &[&LARGE_TILES], [1, 3, 9, 12, 13, 17, 20], Coverage::Rotating);
}

#[test]
fn goldilocks() {
    check(GOLDILOCKS, &[&WIDE], 0..=16, Coverage::Rotating);
    check(GOLDILOCKS, &[&PORTABLE, &WIDE_SPLIT], [1, 5, 11, 15], Coverage::Rotating);
}

#[test]
fn bn254_wide() {
    check(BN254, &[&WIDE], 0..=17, Coverage::Rotating);
    check(BN254, &[&WIDE_SPLIT], [13], Coverage::Full);
}

#[test]
fn bn254_portable() {
    check(BN254, &[&PORTABLE], [1, 2, 7], Coverage::Rotating);
    check(BN254, &[&PORTABLE_SPLIT], [13], Coverage::Rotating);
}

#[test]
fn bls12_381() {
    check(
        arkworks::<Bls12_381Fr, ark_bls12_381::Fr>,
        &[&CPU, &WIDE],
        [8, 9, 16],
        Coverage::Rotating,
    );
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
    check(BN254, &[&device], [15], Coverage::Rotating);
}
