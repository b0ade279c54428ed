//! The moduli, and the constants that follow from them.

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use gpu_field_templates::kernel::rns::{Channel, Width};
use gpu_field_templates::modulus;
use num_bigint::BigUint;

use crate::{Error, Result};

const MAX_CHANNELS: usize = 4096;
/// What the greatest [`MAX_CHANNELS`] primes below 2^32 hold.
const MAX_BITS: usize = 32 * MAX_CHANNELS - 1;

/// Conversions take this many channels at a time. Two such tiles fit a dispatch's parameters, and
/// the square of it a thread's loops.
pub(super) const TILE: usize = 56;

/// Pairwise coprime moduli, each of which is a *channel*. Integers are kept modulo their product, M.
///
/// A clone is cheap. Two bases are equal if they have the same moduli in the same order.
#[derive(Clone)]
pub struct RnsBasis(Arc<Facts>);

struct Facts {
    moduli: Vec<u64>,
    reciprocals: Vec<u128>,
    product: BigUint,
    width: Width,
    inverses: OnceLock<Vec<Inverses>>,
    spare: OnceLock<RnsBasis>,
}

/// Modulo one channel, the inverses of two products of earlier moduli.
#[derive(Clone, Copy)]
pub(super) struct Inverses {
    /// Of those in earlier tiles.
    pub outer: u64,
    /// Of those in its own.
    pub inner: u64,
}

fn gcd(x: u64, y: u64) -> u64 {
    if y == 0 { x } else { gcd(y, x % y) }
}

/// x modulo m.
pub(super) fn remainder(x: &BigUint, m: u64) -> u64 {
    (x % m).iter_u64_digits().next().unwrap_or(0)
}

impl RnsBasis {
    /// The basis of 1 to 4,096 pairwise coprime moduli from 2 up, which may be even or composite.
    /// It is faster, and takes half the memory, if all are below 2^32.
    pub fn new(moduli: &[u64]) -> Result<Self> {
        if moduli.is_empty() {
            return Err(Error::Empty { what: "the list of a basis's moduli" });
        }
        if moduli.len() > MAX_CHANNELS {
            return Err(Error::TooManyChannels { count: moduli.len(), max: MAX_CHANNELS });
        }
        let mut product = BigUint::ONE;
        for (index, &modulus) in moduli.iter().enumerate() {
            if modulus < 2 {
                return Err(Error::ModulusTooSmall { index, modulus });
            }
            if gcd(modulus, remainder(&product, modulus)) > 1
                && let Some(&first) = moduli.iter().find(|&&first| gcd(first, modulus) > 1)
            {
                return Err(Error::NotCoprime {
                    first,
                    second: modulus,
                    factor: gcd(first, modulus),
                });
            }
            product *= modulus;
        }
        let is_narrow = moduli.iter().all(|&modulus| u32::try_from(modulus).is_ok());
        Ok(Self(Arc::new(Facts {
            moduli: moduli.to_vec(),
            reciprocals: moduli.iter().map(|&modulus| u128::MAX / u128::from(modulus)).collect(),
            product,
            width: if is_narrow { Width::Narrow } else { Width::Wide },
            inverses: OnceLock::new(),
            spare: OnceLock::new(),
        })))
    }

    /// A fast basis that holds every x with -2^(`bits` - 1) <= x < 2^(`bits` - 1), for up to 131,071 bits.
    ///
    /// It has the primes below 2^32, from the greatest down, until M > 2^`bits`. That will not change.
    pub fn for_bits(bits: usize) -> Result<Self> {
        if bits > MAX_BITS {
            return Err(Error::TooManyBits { bits, max: MAX_BITS });
        }
        // The product of k of them is between 2^(32 k - 1) and 2^(32 k).
        let odd = (3..1 << 32).rev().step_by(2);
        let primes = odd.filter(|&candidate: &u64| modulus::check(candidate.into()).is_ok());
        Self::new(&primes.take(bits / 32 + 1).collect::<Vec<u64>>())
    }

    /// The moduli, in the order of the channels.
    pub fn moduli(&self) -> &[u64] {
        &self.0.moduli
    }

    /// M.
    pub fn product(&self) -> &BigUint {
        &self.0.product
    }

    /// Further channels of the same width, whose moduli's product is over 2^62. They are primes that do not
    /// divide M, and are drawn at random for each process so that no input is sure to suit them.
    pub(super) fn spare(&self) -> &Self {
        static SEED: LazyLock<u64> = LazyLock::new(gpu_field_compute::random_word);
        self.0.spare.get_or_init(|| {
            let (words, mut primes) = (self.width().words(), Vec::new());
            let draws = BuildHasherDefault::<DefaultHasher>::new();
            let candidates = (0u64..)
                .map(|draw| ((draws.hash_one((*SEED, draw)) | (1 << 63)) >> (64 - 32 * words)) | 1);
            for candidate in
                candidates.filter(|&candidate| modulus::check(candidate.into()).is_ok())
            {
                if remainder(self.product(), candidate) != 0 && !primes.contains(&candidate) {
                    primes.push(candidate);
                }
                if primes.len() * words == 2 {
                    break;
                }
            }
            Self::new(&primes).expect("distinct primes are coprime")
        })
    }

    pub(super) fn width(&self) -> Width {
        self.0.width
    }

    pub(super) fn residue_bytes(&self) -> usize {
        4 * self.width().words()
    }

    /// Some channels in a kernel's parameters, given the constant for each index.
    pub(super) fn channels(
        &self,
        range: Range<usize>,
        constant: impl Fn(usize) -> u64,
    ) -> Vec<u32> {
        let channel = |i| Channel {
            modulus: self.0.moduli[i],
            reciprocal: self.0.reciprocals[i],
            constant: constant(i),
        };
        range.flat_map(|i| channel(i).words(self.width())).collect()
    }

    pub(super) fn inverses(&self) -> &[Inverses] {
        self.0.inverses.get_or_init(|| {
            let invert = |x: &BigUint, m: u64| {
                let inverse = BigUint::from(remainder(x, m)).modinv(&m.into());
                remainder(&inverse.expect("the moduli are coprime"), m)
            };
            let (mut outer, mut inverses) = (BigUint::ONE, Vec::new());
            for tile in self.moduli().chunks(TILE) {
                let mut inner = BigUint::ONE;
                for &m in tile {
                    inverses.push(Inverses { outer: invert(&outer, m), inner: invert(&inner, m) });
                    inner *= m;
                }
                outer *= inner;
            }
            inverses
        })
    }

    pub(super) fn check_same(&self, other: &Self) -> Result<()> {
        if self == other {
            return Ok(());
        }
        let channel = self.moduli().iter().zip(other.moduli()).take_while(|(x, y)| x == y).count();
        let [left, right] = [self, other]
            .map(|basis| basis.moduli().get(channel).map_or("none".to_owned(), u64::to_string));
        Err(Error::BasisMismatch { channel, left, right })
    }
}

impl PartialEq for RnsBasis {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.moduli() == other.moduli()
    }
}

impl Eq for RnsBasis {}

impl fmt::Debug for RnsBasis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RnsBasis").field(&self.moduli()).finish()
    }
}
