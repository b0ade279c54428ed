//! What the generator knows about a field: its modulus and how its elements are stored.

use num_bigint::BigUint;

use crate::modulus::MAX_BITS;

/// The modulus 2^31 - 1.
pub const MERSENNE31: u64 = (1 << 31) - 1;
/// The modulus 2^64 - 2^32 + 1.
pub const GOLDILOCKS: u64 = 0xffff_ffff_0000_0001;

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

/// A prime field as kernels see it. Equal specs can share every kernel.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FieldSpec {
    modulus: BigUint,
    form: StoredForm,
}

impl FieldSpec {
    /// The field of a prime that passed [`crate::modulus::check`], in gpu-field's own layout.
    pub fn new(modulus: BigUint) -> Self {
        let form = match modulus.bits() {
            _ if has_own_reduction(&modulus) => StoredForm::Canonical,
            ..=32 => StoredForm::Montgomery32,
            bits => StoredForm::Montgomery64 { words: bits.div_ceil(64) as usize },
        };
        Self { modulus, form }
    }

    /// The same field in another library's layout.
    pub fn with_form(self, form: StoredForm) -> Result<Self, FormError> {
        let modulus = self.modulus;
        let fits = match form {
            StoredForm::Canonical => has_own_reduction(&modulus),
            StoredForm::Montgomery32 => modulus.bits() <= 32,
            StoredForm::Montgomery64 { words } => {
                (modulus.bits().div_ceil(64)..=MAX_BITS / 64).contains(&(words as u64))
            }
        };
        if fits { Ok(Self { modulus, form }) } else { Err(FormError { modulus, form }) }
    }

    /// The prime p.
    pub fn modulus(&self) -> &BigUint {
        &self.modulus
    }

    /// How an element is stored.
    pub fn form(&self) -> StoredForm {
        self.form
    }

    /// The `u32` words in one stored element.
    pub fn words(&self) -> usize {
        match self.form {
            StoredForm::Canonical => self.modulus.bits().div_ceil(32) as usize,
            StoredForm::Montgomery32 => 1,
            StoredForm::Montgomery64 { words } => 2 * words,
        }
    }

    /// The k for which x is stored as x * 2^k mod p.
    pub fn radix_bits(&self) -> u32 {
        if self.form == StoredForm::Canonical { 0 } else { 32 * self.words() as u32 }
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

    /// An integer below p as [`Self::words`] little-endian words.
    pub fn split(&self, integer: &BigUint) -> Vec<u32> {
        let mut words = integer.to_u32_digits();
        words.resize(self.words(), 0);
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
