//! Elements and points as the files store them: little-endian, and but for a witness in Montgomery's form, with arkworks' radix.

use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ff::{BigInt, Fp, MontBackend, MontConfig, PrimeField, QuadExtConfig, QuadExtField};

/// Each call takes exactly `BYTES`, and gives nothing for an integer of p or more, or a point off the curve.
pub trait Stored: Copy + Default + Send + Sync {
    const BYTES: usize;

    fn decode(bytes: &[u8]) -> Option<Self>;
}

pub trait StoredScalar: Stored {
    /// A witness's value.
    fn decode_plain(bytes: &[u8]) -> Option<Self>;

    /// A coefficient, which is stored times the radix's square.
    fn decode_coefficient(bytes: &[u8]) -> Option<Self>;
}

fn integer<const N: usize>(bytes: &[u8]) -> BigInt<N> {
    BigInt(std::array::from_fn(|index| u64::from_le_bytes(bytes.as_chunks().0[index])))
}

impl<P: MontConfig<N>, const N: usize> Stored for Fp<MontBackend<P, N>, N> {
    const BYTES: usize = 8 * N;

    fn decode(bytes: &[u8]) -> Option<Self> {
        Some(integer(bytes)).filter(|integer| *integer < P::MODULUS).map(Self::new_unchecked)
    }
}

impl<P: MontConfig<N>, const N: usize> StoredScalar for Fp<MontBackend<P, N>, N> {
    fn decode_plain(bytes: &[u8]) -> Option<Self> {
        Self::from_bigint(integer(bytes))
    }

    fn decode_coefficient(bytes: &[u8]) -> Option<Self> {
        Self::decode(bytes).map(|times_radix| Self::new_unchecked(times_radix.into_bigint()))
    }
}

fn pair<T: Stored>(bytes: &[u8]) -> Option<(T, T)> {
    T::decode(&bytes[..T::BYTES]).zip(T::decode(&bytes[T::BYTES..]))
}

impl<P: QuadExtConfig<BaseField: Stored>> Stored for QuadExtField<P> {
    const BYTES: usize = 2 * P::BaseField::BYTES;

    fn decode(bytes: &[u8]) -> Option<Self> {
        pair(bytes).map(|(c0, c1)| Self::new(c0, c1))
    }
}

/// Without a flag, arkworks' identity is zeros too.
impl<P: SWCurveConfig<BaseField: Stored, ZeroFlag = ()>> Stored for Affine<P> {
    const BYTES: usize = 2 * P::BaseField::BYTES;

    fn decode(bytes: &[u8]) -> Option<Self> {
        pair(bytes).map(|(x, y)| Self::new_unchecked(x, y)).filter(Self::is_on_curve)
    }
}
