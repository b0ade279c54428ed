//! Elements as attributes spell them, for const evaluation.

use super::binomial::Declared;
use super::blueprint::{Blueprint, Literal};
use super::tower::Tower;

impl Blueprint {
    /// Whether the terms sum to zero. Each is a product of some of the literals, by their positions.
    pub const fn is_zero_sum<const N: usize>(
        &self,
        literals: [Literal; N],
        terms: &[&[usize]],
    ) -> bool {
        Tower::new(self).is_zero_sum(literals, terms)
    }
}

/// The element that a literal spells. It is zero for another shape or over two coordinates, which the attribute refuses.
#[expect(unsafe_code, reason = "const evaluation cannot call a field's traits")]
pub const fn from_literal<F: Declared>(literal: &Literal) -> F {
    if !F::BLUEPRINT.can_read(literal) || F::BLUEPRINT.dimension() > 2 {
        return F::ZERO;
    }
    let words = Tower::new(F::BLUEPRINT).stored(literal);
    // SAFETY: no element is longer than the array, which starts with this one's reduced words.
    unsafe { words.as_ptr().cast::<F>().read_unaligned() }
}
