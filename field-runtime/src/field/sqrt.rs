//! Square roots, by Tonelli and Shanks, in a field of 2^s * t + 1 elements with t odd.

use super::{Computable, ExtensionField, bits_of, plain, power};

/// For an x that is not zero, given x^((t - 1) / 2) and a `unit` of order 2^`s`.
pub(super) fn tonelli_shanks<F: Computable>(x: F, half_power: F, mut unit: F, s: u32) -> Option<F> {
    let (mul, one) = (F::host_mul, F::host_one());
    let square = |x| mul(x, x);
    // root^2 = x * error throughout, and the error's order falls in each round.
    let mut root = mul(x, half_power);
    let (mut error, mut unit_order_bits) = (mul(root, half_power), s as usize);
    while error != one {
        let squares = std::iter::successors(Some(error), |&x| Some(square(x)));
        let error_order_bits = squares.take(unit_order_bits).position(|x| x == one)?;
        let correction = (error_order_bits + 1..unit_order_bits).fold(unit, |x, _| square(x));
        (unit, unit_order_bits) = (square(correction), error_order_bits);
        root = mul(root, correction);
        error = mul(error, unit);
    }
    Some(root)
}

pub(super) fn in_extension<E: ExtensionField>(x: E) -> Option<E> {
    if x.is_zero() {
        return Some(x);
    }
    let units = E::description().spec().order() - 1u32;
    let s = units.trailing_zeros()? as u32;
    let [t, half] = [s, s + 1].map(|shift| (&units >> shift).to_u64_digits());
    // Half of all elements are no squares, and their t-th powers have the whole order.
    let mut state = 1u64;
    let mut candidates = std::iter::repeat_with(|| {
        let mut candidate = [E::ZERO];
        for coordinate in plain::cast_mut::<E, E::PrimeSubfield>(&mut candidate) {
            state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
            *coordinate = (state >> 32).into();
        }
        power(candidate[0], bits_of(&t))
    });
    let unit = candidates.find(|&unit| (1..s).fold(unit, |x, _| x.square()) == -E::ONE)?;
    tonelli_shanks(x, power(x, bits_of(&half)), unit, s)
}
