//! Reading a modulus as people write it, checking it, and finding its roots of unity.

mod expression;
mod factors;
mod primality;
mod roots;
mod token;

use num_bigint::{BigInt, BigUint};

pub use expression::{ParseError, evaluate};
pub use primality::is_prime;
pub use roots::{RootError, Roots};

/// The width of the largest modulus.
pub const MAX_BITS: u64 = 1024;

/// Why some text is not a usable modulus.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message is its variant's description")]
pub enum ModulusError {
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error("the modulus is {0}; write an odd prime, 3 or more")]
    TooSmall(BigInt),
    #[error("the modulus has {0} bits; write a prime of at most {MAX_BITS} bits")]
    TooLarge(u64),
    #[error("the modulus {modulus} is not prime: {factor} divides it; write an odd prime")]
    HasFactor { modulus: BigUint, factor: u32 },
    #[error("the modulus {0} is not prime: it fails the Baillie-PSW test; write an odd prime")]
    Composite(BigUint),
}

/// The prime that `text` spells.
pub fn parse(text: &str) -> Result<BigUint, ModulusError> {
    check(evaluate(text)?)
}

/// Accepts an odd prime of at most [`MAX_BITS`] bits.
pub fn check(candidate: BigInt) -> Result<BigUint, ModulusError> {
    if candidate.bits() > MAX_BITS {
        return Err(ModulusError::TooLarge(candidate.bits()));
    }
    if candidate <= BigInt::from(2) {
        return Err(ModulusError::TooSmall(candidate));
    }
    let (_, modulus) = candidate.into_parts();
    // A small factor is the most useful clue to a typing error.
    let divides = |&d: &u32| BigUint::from(d) < modulus && &modulus % d == BigUint::ZERO;
    if let Some(factor) = (2..1000).find(divides) {
        return Err(ModulusError::HasFactor { modulus, factor });
    }
    if is_prime(&modulus) { Ok(modulus) } else { Err(ModulusError::Composite(modulus)) }
}
