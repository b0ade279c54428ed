//! The self-tests' operands.

use gpu_field_runtime::algorithm::Computable;

use crate::point::{Point, identity, negated, zero};
use crate::xyzz::Xyzz;

/// Points with no pattern, but for equal and opposite ones and the identity.
pub(crate) fn points<C: Point>() -> [C; 8] {
    let [p, q, r] =
        [0x9e37, 0x79b9, 0x7f4b].map(|k| Xyzz::multiple(C::__generator(), &[k]).to_affine());
    [p, p, q, negated(q), identity(), r, negated(p), r]
}

/// One for each of those: full-size ones, equal for the equal and opposite points, and 0, 1 and -1.
pub(crate) fn scalars<C: Point>() -> [C::Multiplier; 8] {
    let one = C::Multiplier::host_one();
    let scrambled = |rounds| {
        (0..rounds).fold(one, |x, _| Computable::host_add(Computable::host_mul(x, x), one))
    };
    [
        scrambled(13),
        scrambled(13),
        scrambled(14),
        scrambled(14),
        scrambled(15),
        Computable::host_sub(zero(), one),
        zero(),
        one,
    ]
}
