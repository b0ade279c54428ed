//! The traits of elements and fields, and the host's arithmetic.

pub mod binomial;
mod blueprint;
mod constant;
mod description;
mod dynamic;
mod expansion;
mod irreducibility;
mod literals;
pub(crate) mod plain;
mod reference;
mod residue;
mod sqrt;
mod text;
mod tower;
mod traits;
mod words;

pub use blueprint::{Blueprint, Literal};
pub use description::{Description, Embedded};
pub use dynamic::DynField;
pub use expansion::divide;
pub use irreducibility::Irreducibility;
pub use literals::from_literal;
pub use plain::Plain;
pub use reference::{Integers, Reference};
pub use residue::Residue;
pub use traits::{Computable, Element, ExtensionField, Field, FieldElement, PrimeField};
pub use words::{CubeRoot, Parameters};

/// The element of an extension that an element of its prime field is.
#[inline]
pub(crate) fn lift<F: FieldElement>(x: F::PrimeSubfield) -> F {
    let mut lifted = plain::zero();
    plain::cast_mut(std::slice::from_mut(&mut lifted))[0] = x;
    lifted
}

/// x times an element of its prime field.
#[inline]
pub(crate) fn mul_prime<F: FieldElement>(mut x: F, factor: F::PrimeSubfield) -> F {
    for coordinate in plain::cast_mut(std::slice::from_mut(&mut x)) {
        *coordinate = Computable::host_mul(*coordinate, factor);
    }
    x
}

/// `base` to the power whose bits these are, highest first.
pub fn power<F: Computable>(base: F, bits: impl Iterator<Item = bool>) -> F {
    let mut bits = bits.skip_while(|bit| !bit);
    let start = if bits.next().is_some() { base } else { F::host_one() };
    bits.fold(start, |power, bit| {
        let square = F::host_mul(power, power);
        if bit { F::host_mul(square, base) } else { square }
    })
}

/// The bits of little-endian words, highest first.
pub fn bits_of(words: &[u64]) -> impl Iterator<Item = bool> {
    words.iter().rev().flat_map(|word| (0..64).rev().map(move |bit| (word >> bit) & 1 == 1))
}
