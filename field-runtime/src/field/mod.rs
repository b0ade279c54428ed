//! The traits of elements and fields, and the host's arithmetic.

mod description;
mod expansion;
pub(crate) mod plain;
mod residue;
mod text;
mod traits;
mod words;

pub use description::{Description, Embedded};
pub use expansion::divide;
pub use plain::Plain;
pub use residue::Residue;
pub use traits::{Computable, Element, Field, FieldElement, PrimeField};
pub use words::Parameters;

/// `base` to the power whose bits these are, highest first.
pub(crate) fn power<F: Computable>(base: F, bits: impl Iterator<Item = bool>) -> F {
    let mut bits = bits.skip_while(|bit| !bit);
    let start = if bits.next().is_some() { base } else { F::host_one() };
    bits.fold(start, |power, bit| {
        let square = F::host_mul(power, power);
        if bit { F::host_mul(square, base) } else { square }
    })
}

/// The bits of little-endian words, highest first.
pub(crate) fn bits_of(words: &[u64]) -> impl Iterator<Item = bool> {
    words.iter().rev().flat_map(|word| (0..64).rev().map(move |bit| (word >> bit) & 1 == 1))
}
