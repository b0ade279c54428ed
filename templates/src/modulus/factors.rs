//! A bounded search for the prime factors of p - 1. Default generators follow from it, so its bounds
//! are fixed.

use num_bigint::BigUint;
use num_integer::Integer;

use super::is_prime;

/// Every prime below this is tried.
const SMALL_PRIME_LIMIT: usize = 1 << 16;
/// A number of up to so many bits is always factored in full.
const FULL_BITS: u64 = 64;
/// A longer one gets this many steps of Pollard's rho, divided by its bits. Macros run unoptimised.
const RHO_BUDGET: u64 = 1 << 20;
/// The steps that share one greatest common divisor.
const BATCH_STEPS: u64 = 256;

/// Numbers above 1 whose product divides `rest`, and which have all its prime factors. Each is a prime
/// unless the search gave up on it.
pub(super) fn distinct(mut rest: BigUint) -> Vec<BigUint> {
    let mut factors = Vec::new();
    let mut take = |rest: &mut BigUint, factor: BigUint| {
        while rest.is_multiple_of(&factor) {
            *rest /= &factor;
        }
        factors.push(factor);
    };
    let mut sieved = vec![false; SMALL_PRIME_LIMIT];
    for prime in 2..SMALL_PRIME_LIMIT {
        if sieved[prime] {
            continue;
        }
        (prime..SMALL_PRIME_LIMIT).step_by(prime).for_each(|multiple| sieved[multiple] = true);
        if &rest % prime == BigUint::ZERO {
            take(&mut rest, prime.into());
        }
    }
    while rest != BigUint::ONE {
        let mut factor = rest.clone();
        while let Some(divisor) = proper_divisor(&factor) {
            factor = divisor;
        }
        take(&mut rest, factor);
    }
    factors
}

/// Pollard's rho with Brent's cycle finding. A walk that meets all of n's factors at once gives way to
/// the next.
fn proper_divisor(n: &BigUint) -> Option<BigUint> {
    let mut steps_left = match n.bits() {
        ..=FULL_BITS if is_prime(n) => return None,
        ..=FULL_BITS => u64::MAX,
        bits => RHO_BUDGET / bits,
    };
    (1u32..).find_map(|increment| {
        let (mut hare, mut tortoise, mut product) = (BigUint::ONE, BigUint::ONE, BigUint::ONE);
        for step in 1u64.. {
            let Some(fewer) = steps_left.checked_sub(1) else { return Some(None) };
            steps_left = fewer;
            hare = (&hare * &hare + increment) % n;
            product = product * (&hare + n - &tortoise) % n;
            if step.is_power_of_two() {
                tortoise.clone_from(&hare);
            }
            if step.is_multiple_of(BATCH_STEPS) {
                match product.gcd(n) {
                    divisor if divisor == *n => break,
                    divisor if divisor != BigUint::ONE => return Some(Some(divisor)),
                    _ => {}
                }
            }
        }
        None
    })?
}
