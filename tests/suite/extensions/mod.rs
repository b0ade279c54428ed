//! Extensions and towers, alone and together with their prime fields.

mod conformance;
mod declaration;
mod interpreted;
mod libraries;
mod mixed;
mod oracle;

use bytemuck::{CheckedBitPattern, NoUninit};
use gpu_field::fields::{Bls12_381Fq, Bn254Fq};
use gpu_field::prelude::*;

use crate::support::{elements, integers, random};

#[gpu_extension(base = Bn254Fq, degree = 2, nonresidue = -1)]
pub struct Bn254Fq2;
#[gpu_extension(base = Bls12_381Fq, degree = 2, nonresidue = -1)]
pub struct BlsFq2;
#[gpu_extension(base = BlsFq2, degree = 3, nonresidue = [1, 1])]
pub struct BlsFq6;

/// An extension whose coordinates the tests can reach through its bytes.
pub trait Tested:
    ExtensionField<PrimeSubfield: NoUninit + CheckedBitPattern> + NoUninit + CheckedBitPattern
{
    const DIMENSION: usize = size_of::<Self>() / size_of::<Self::PrimeSubfield>();

    fn from_integers(coordinates: &[BigUint]) -> Self {
        let coordinates = elements::<Self::PrimeSubfield>(coordinates);
        bytemuck::checked::pod_read_unaligned(bytemuck::cast_slice(&coordinates))
    }

    fn coordinates(&self) -> &[Self::PrimeSubfield] {
        bytemuck::checked::cast_slice(bytemuck::bytes_of(self))
    }

    fn integers(&self) -> Vec<BigUint> {
        integers(self.coordinates())
    }

    fn lifted(x: Self::PrimeSubfield) -> Self {
        Self::ONE.mul_prime(x)
    }

    fn random(len: usize, seed: u64) -> Vec<Self> {
        let coordinates = random::<Self::PrimeSubfield>(len * Self::DIMENSION, seed);
        bytemuck::checked::cast_slice(&coordinates).to_vec()
    }
}

impl<E> Tested for E where
    E: ExtensionField<PrimeSubfield: NoUninit + CheckedBitPattern> + NoUninit + CheckedBitPattern
{
}
