//! Arithmetic modulo p = 2^64 - 2^32 + 1, in which 2^64 = 2^32 - 1 and 2^96 = -1. A result is any `u64`.

use super::word::mul_add;
use crate::limb::{Binary, Builder, Error, Word};
use crate::spec::GOLDILOCKS;

/// x + y, for y < p.
pub(super) fn add(b: &mut Builder, x: Word, y: Word) -> Word {
    step(b, Binary::Add, x, y)
}

/// x - y, for y < p.
pub(super) fn sub(b: &mut Builder, x: Word, y: Word) -> Word {
    step(b, Binary::Sub, x, y)
}

/// y is at least 2^32 short of 2^64. So the high half alone shows a wrap, and its mending cannot wrap.
fn step(b: &mut Builder, op: Binary, x: Word, y: Word) -> Word {
    if y.max() >= GOLDILOCKS {
        b.refuse(Error::Malformed("Goldilocks adds and subtracts only reduced values"));
    }
    let result = b.wrapping(op, x, y);
    let (before, after) = (b.high(x), b.high(result));
    let has_wrapped = match op {
        Binary::Add => b.wrapping(Binary::Less, after, before),
        _ => b.wrapping(Binary::Less, before, after),
    };
    let (ones, zero) = (b.u32(u32::MAX), b.u32(0));
    let correction = b.select(has_wrapped, ones, zero);
    let correction = b.widen(correction);
    b.wrapping(op, result, correction)
}

/// x / 2^`bits`, for 1 to 32 bits. 1 / 2^32 is 1 - 2^32.
pub(super) fn halved(b: &mut Builder, x: Word, bits: u32) -> Word {
    let (low, high, zero) = (b.low(x), b.high(x), b.u32(0));
    let (fraction, quotient) = if bits == 32 {
        (low, b.widen(high))
    } else {
        let [fraction, carried] = [low, high].map(|half| b.shift_left(half, 32 - bits));
        let [low, high] = [low, high].map(|half| b.shift_right(half, bits));
        let low = b.wrapping(Binary::Or, low, carried);
        (fraction, b.join(low, high))
    };
    let (raised, fraction) = (b.join(zero, fraction), b.widen(fraction));
    let multiple = b.wrapping(Binary::Sub, raised, fraction);
    let multiple = b.at_most(multiple, GOLDILOCKS - 1);
    sub(b, quotient, multiple)
}

/// x * y for any two `u64`.
pub(super) fn mul(b: &mut Builder, x: Word, y: Word) -> Word {
    let [x, y] = [x, y].map(|word| [b.low(word), b.high(word)]);
    let lowest = b.mul_wide(x[0], y[0]);
    let carry = b.high(lowest);
    let left = mul_add(b, x[0], y[1], &[carry]);
    // For a square the builder finds that the two middle products are one.
    let middle = b.low(left);
    let right = mul_add(b, y[0], x[1], &[middle]);
    let carries = [b.high(left), b.high(right)];
    let upper = mul_add(b, x[1], y[1], &carries);
    let words = [b.low(lowest), b.low(right), b.low(upper), b.high(upper)];
    reduce(b, words)
}

/// The words stand for (w0 - w2 - w3) + (w1 + w2) 2^32, which is summed in two's complement.
fn reduce(b: &mut Builder, words: [Word; 4]) -> Word {
    let [w0, w1, w2, w3] = words.map(|word| b.widen(word));
    let lower = b.wrapping(Binary::Sub, w0, w2);
    let lower = b.wrapping(Binary::Sub, lower, w3);
    let (low, borrow) = (b.low(lower), b.high(lower));
    let (upper, borrow) = (b.add(w1, w2), b.sign_extend(borrow));
    let upper = b.wrapping(Binary::Add, upper, borrow);
    // `upper` is from -2 to 2^33 - 2, so a carry of -1, 0 or 1 times 2^32 - 1 cannot wrap the result.
    let (high, carry) = (b.low(upper), b.high(upper));
    let high = b.wrapping(Binary::Add, high, carry);
    let (raised, carry) = (b.join(low, high), b.sign_extend(carry));
    b.wrapping(Binary::Sub, raised, carry)
}
