//! What the generator knows about a field: its modulus, how its elements are stored, and its tower.

use std::ops::RangeInclusive;

use num_bigint::BigUint;

use crate::modulus::MAX_BITS;

/// The modulus 2^31 - 1.
pub const MERSENNE31: u64 = (1 << 31) - 1;
/// The modulus 2^64 - 2^32 + 1.
pub const GOLDILOCKS: u64 = 0xffff_ffff_0000_0001;

/// The size of an extension's largest element: six coordinates of 512 bits.
pub const MAX_ELEMENT_BYTES: usize = 384;
/// The most coordinates in an extension's element.
pub const MAX_DIMENSION: usize = 32;
/// The degrees that one step of a tower can have.
pub const DEGREES: RangeInclusive<usize> = 2..=8;

/// What the words of an element x hold. They are little-endian and always below p.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StoredForm {
    /// x itself, for the two moduli that have a reduction of their own.
    Canonical,
    /// x * 2^32 mod p, in one `u32`.
    Montgomery32,
    /// x * 2^(64 * words) mod p.
    Montgomery64 {
        /// The count of `u64` words, which may be more than p needs.
        words: usize,
    },
}

/// A stored form that cannot hold a field's elements.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the modulus {modulus} has no stored form {form:?}")]
pub struct FormError {
    modulus: BigUint,
    form: StoredForm,
}

/// One step of a tower: the polynomials over a base field, modulo x^`degree` - `nonresidue`.
/// Elements of the base are given as the integers of their coordinates.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Binomial {
    /// In [`DEGREES`].
    pub degree: usize,
    /// An element of the base.
    pub nonresidue: Vec<BigUint>,
    /// A root of unity in the base, whose order is the odd part of the degree.
    pub odd_root: Vec<BigUint>,
}

/// A field as kernels see it. Equal specs can share every kernel.
///
/// An extension's element is stored as its *coordinates* in the prime field, lowest first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FieldSpec {
    modulus: BigUint,
    form: StoredForm,
    /// The bits by which the radix falls short of the form's.
    shortfall: u32,
    /// The bits by which it exceeds that.
    excess: u32,
    /// From the prime field up.
    tower: Vec<Binomial>,
}

impl FieldSpec {
    /// The field of a prime that passed [`crate::modulus::check`], in gpu-field's own layout.
    pub fn new(modulus: BigUint) -> Self {
        let form = match modulus.bits() {
            _ if has_own_reduction(&modulus) => StoredForm::Canonical,
            ..=32 => StoredForm::Montgomery32,
            bits => StoredForm::Montgomery64 { words: bits.div_ceil(64) as usize },
        };
        Self { modulus, form, shortfall: 0, excess: 0, tower: Vec::new() }
    }

    /// The same field in another library's layout.
    pub fn with_form(self, form: StoredForm) -> Result<Self, FormError> {
        let Self { modulus, tower, .. } = self;
        let fits = match form {
            StoredForm::Canonical => has_own_reduction(&modulus),
            StoredForm::Montgomery32 => modulus.bits() <= 32,
            StoredForm::Montgomery64 { words } => {
                (modulus.bits().div_ceil(64)..=MAX_BITS / 64).contains(&(words as u64))
            }
        };
        if fits {
            Ok(Self { modulus, form, shortfall: 0, excess: 0, tower })
        } else {
            Err(FormError { modulus, form })
        }
    }

    /// The same words with a radix that is smaller by so many bits, at most all of them.
    pub fn with_shortfall(self, bits: u32) -> Self {
        Self { shortfall: bits, ..self }
    }

    /// The same words with a radix that is greater than the form's by so many bits.
    pub(crate) fn with_excess(self, bits: u32) -> Self {
        Self { shortfall: 0, excess: bits, ..self }
    }

    /// The bits by which the radix falls short of the form's.
    pub fn shortfall(&self) -> u32 {
        self.shortfall
    }

    /// An extension of this field.
    pub fn extended(&self, binomial: Binomial) -> Self {
        let mut spec = self.clone();
        spec.tower.push(binomial);
        spec
    }

    /// The prime field inside this one.
    pub fn prime(&self) -> Self {
        Self { modulus: self.modulus.clone(), tower: Vec::new(), ..*self }
    }

    /// The steps from the prime field up.
    pub fn tower(&self) -> &[Binomial] {
        &self.tower
    }

    /// The coordinates in one element.
    pub fn dimension(&self) -> usize {
        self.tower.iter().map(|binomial| binomial.degree).product()
    }

    /// The count of elements.
    pub fn order(&self) -> BigUint {
        self.modulus.pow(self.dimension() as u32)
    }

    /// The prime p.
    pub fn modulus(&self) -> &BigUint {
        &self.modulus
    }

    /// How a coordinate is stored.
    pub fn form(&self) -> StoredForm {
        self.form
    }

    /// The `u32` words in one stored element.
    pub fn words(&self) -> usize {
        self.dimension() * self.prime_words()
    }

    /// The `u32` words in one stored coordinate.
    pub fn prime_words(&self) -> usize {
        match self.form {
            StoredForm::Canonical => self.modulus.bits().div_ceil(32) as usize,
            StoredForm::Montgomery32 => 1,
            StoredForm::Montgomery64 { words } => 2 * words,
        }
    }

    /// The k for which x is stored as x * 2^k mod p.
    pub fn radix_bits(&self) -> u32 {
        if self.form == StoredForm::Canonical {
            0
        } else {
            32 * self.prime_words() as u32 + self.excess - self.shortfall
        }
    }

    /// The integer that stands for x in memory.
    pub fn to_stored(&self, x: &BigUint) -> BigUint {
        (x << self.radix_bits()) % &self.modulus
    }

    /// The element that a stored integer stands for.
    pub fn to_canonical(&self, stored: &BigUint) -> BigUint {
        let half = (&self.modulus + 1u32) >> 1u32;
        stored * half.modpow(&self.radix_bits().into(), &self.modulus) % &self.modulus
    }

    /// An integer below p as [`Self::prime_words`] little-endian words.
    pub fn split(&self, integer: &BigUint) -> Vec<u32> {
        let mut words = integer.to_u32_digits();
        words.resize(self.prime_words(), 0);
        words
    }
}

fn has_own_reduction(modulus: &BigUint) -> bool {
    matches!(u64::try_from(modulus), Ok(MERSENNE31 | GOLDILOCKS))
}

/// -1/odd modulo 2^64, the multiplier in Montgomery's reduction.
pub const fn negated_inverse(odd: u64) -> u64 {
    // Each Newton step doubles the count of right bits.
    let mut inverse = 1u64;
    while odd.wrapping_mul(inverse) != 1 {
        inverse = inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse)));
    }
    inverse.wrapping_neg()
}

/// Which integer types generated code may use. Both flavours give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flavour {
    /// `u64` too, which needs the adapter's `SHADER_INT64` feature.
    Wide,
    /// Standard WGSL, within WebGPU's default limits.
    Portable,
}
