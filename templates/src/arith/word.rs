//! Steps that the one-word reductions share.

use crate::limb::{Builder, Word};

/// x * y and some addends, as a `u64`.
pub(super) fn mul_add(b: &mut Builder, x: Word, y: Word, addends: &[Word]) -> Word {
    let product = b.mul_wide(x, y);
    addends.iter().fold(product, |sum, &addend| {
        let addend = b.widen(addend);
        b.add(sum, addend)
    })
}
