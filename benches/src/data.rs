//! Random operands, and the comparison of results.

use bytemuck::{CheckedBitPattern, NoUninit};
use gpu_field::{FieldElement, PrimeField};
use rayon::prelude::*;

use crate::Result;

/// A field whose elements the peers can be given as bytes.
pub trait BenchField: PrimeField + NoUninit {}

impl<F: PrimeField + NoUninit> BenchField for F {}

/// Uniform elements.
pub fn random<F: PrimeField>(len: usize, seed: u64) -> Vec<F> {
    let element = |index: usize| {
        let mut rng = fastrand::Rng::with_seed((seed << 40) ^ index as u64);
        let mut bytes = [0; 128];
        loop {
            rng.fill(&mut bytes[..F::BITS.div_ceil(8) as usize]);
            bytes[F::BITS as usize / 8] &= (1 << (F::BITS % 8)) - 1;
            if let Ok(element) = F::from_le_bytes(&bytes[..size_of::<F>()]) {
                return element;
            }
        }
    };
    (0..len).into_par_iter().map(element).collect()
}

/// Uniform elements of a field or of an extension.
pub fn random_elements<E>(len: usize, seed: u64) -> Vec<E>
where
    E: FieldElement<PrimeSubfield: BenchField> + CheckedBitPattern,
{
    let coordinates =
        random::<E::PrimeSubfield>(len * size_of::<E>() / size_of::<E::PrimeSubfield>(), seed);
    bytemuck::checked::cast_slice(&coordinates).to_vec()
}

pub fn check<T: PartialEq>(who: &str, found: &[T], expected: &[T]) -> Result<()> {
    if found == expected { Ok(()) } else { Err(format!("{who} gave a wrong result").into()) }
}
