//! The operands of the suite.

use fastrand::Rng;
use gpu_field::prelude::*;

use crate::support::{extremes, random_below};

/// Every pair of extremes, as integers and as stored words, then random pairs up to `len`.
pub fn operands<F: PrimeField>(len: usize) -> [Vec<BigUint>; 2] {
    let (p, mut rng) = (F::modulus(), Rng::with_seed(F::BITS.into()));
    let radix_inverse = (BigUint::ONE << (8 * size_of::<F>())).modinv(&p).unwrap();
    let stored = extremes(&p).into_iter().map(|x| x * &radix_inverse % &p);
    let values: Vec<BigUint> = extremes(&p).into_iter().chain(stored).collect();
    let count = values.len();
    [1, count].map(|period| {
        let operand = |i: usize| {
            if i < count * count {
                values[i / period % count].clone()
            } else {
                random_below(&mut rng, &p)
            }
        };
        (0..len).map(operand).collect()
    })
}
