//! The Baillie-PSW test. No composite is known to pass it, and none below 2^64 does.

use num_bigint::BigUint;
use num_integer::Integer;

/// Whether n is a strong probable prime to base 2, and an extra strong Lucas probable prime.
pub fn is_prime(n: &BigUint) -> bool {
    if n.is_even() || *n == BigUint::ONE {
        return *n == BigUint::from(2u32);
    }
    passes_miller_rabin(n) && passes_lucas(n)
}

fn passes_miller_rabin(n: &BigUint) -> bool {
    let minus_one = n - 1u32;
    let twos = minus_one.trailing_zeros().unwrap_or(0);
    let first = BigUint::from(2u32).modpow(&(&minus_one >> twos), n);
    first == BigUint::ONE
        || std::iter::successors(Some(first), |x| Some(x * x % n))
            .take(twos as usize)
            .any(|x| x == minus_one)
}

/// With Q = 1, and the least P from 3 up for which P^2 - 4 has the Jacobi symbol -1.
fn passes_lucas(n: &BigUint) -> bool {
    // A square has no such P.
    if n.sqrt().pow(2) == *n {
        return false;
    }
    let mut p = 3u64;
    loop {
        match jacobi((p * p - 4).into(), n.clone()) {
            -1 => break,
            // No smaller P found a factor, so this one is P + 2, or 3.
            0 => return *n == BigUint::from(p + 2),
            _ => p += 1,
        }
    }
    let (p, two, order) = (BigUint::from(p) % n, BigUint::from(2u32), n + 1u32);
    let twos = order.trailing_zeros().unwrap_or(0);
    let doubled = |v: &BigUint| (v * v + n - 2u32) % n;

    // V(k) and V(k + 1), as k grows to the order's odd part.
    let (mut v, mut next) = (two.clone(), p.clone());
    for bit in (twos..order.bits()).rev() {
        let between = (&v * &next + n - &p) % n;
        (v, next) = if order.bit(bit) { (between, doubled(&next)) } else { (doubled(&v), between) };
    }
    // (P^2 - 4) U(k) = 2 V(k + 1) - P V(k).
    let is_u_zero = 2u32 * next % n == p * &v % n;
    (is_u_zero && (v == two || v == n - 2u32))
        || std::iter::successors(Some(v), |v| Some(doubled(v)))
            .take(twos as usize - 1)
            .any(|v| v == BigUint::ZERO)
}

/// n is odd.
fn jacobi(mut a: BigUint, mut n: BigUint) -> i8 {
    let mut symbol = 1;
    while let Some(twos) = a.trailing_zeros() {
        a >>= twos;
        // Two is no square modulo 3 or 5 modulo 8, and reciprocity turns the sign if both are 3 modulo 4.
        if (twos % 2 == 1 && n.bit(1) != n.bit(2)) != (a.bit(1) && n.bit(1)) {
            symbol = -symbol;
        }
        (a, n) = (n % &a, a);
    }
    if n == BigUint::ONE { symbol } else { 0 }
}
