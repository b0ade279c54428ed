//! A hash of field elements.

use std::fmt;

use gpu_field_runtime::{Error, FieldElement, Result};

use crate::Poseidon2;
use crate::function::Function;
use crate::hasher::{Absorbs, RowHasher, Sealed};

/// Hashes rows of `F`, or of an extension of it, to digests of `N` elements.
///
/// A row overwrites the rate block by block, with no padding, so a verifier must know its length. A node is the first
/// `N` elements of the permutation of its children and then zeros. These are the rules of Plonky3's `PaddingFreeSponge` and
/// `TruncatedPermutation`.
#[derive(Clone)]
pub struct Sponge<F, const N: usize> {
    rows: Poseidon2<F>,
    rate: usize,
    nodes: Poseidon2<F>,
}

impl<F: FieldElement<PrimeSubfield = F>, const N: usize> Sponge<F, N> {
    /// With one permutation for both rows and nodes. The rate is at least `N`, and below the width.
    pub fn new(permutation: &Poseidon2<F>, rate: usize) -> Result<Self> {
        let width = permutation.width();
        if !(1..=rate).contains(&N) || rate >= width {
            let reason = format!(
                "a sponge needs 1 <= digest <= rate < width, and these are {N}, {rate} and {width}"
            );
            return Err(Error::BadHash { reason });
        }
        Self { rows: permutation.clone(), rate, nodes: permutation.clone() }.nodes(permutation)
    }

    /// The same with another permutation for nodes.
    pub fn nodes(self, permutation: &Poseidon2<F>) -> Result<Self> {
        match permutation.width() {
            width if width >= 2 * N => Ok(Self { nodes: permutation.clone(), ..self }),
            width => Err(Error::BadHash {
                reason: format!("two digests of {N} elements do not fit a width of {width}"),
            }),
        }
    }

    /// The permutation for rows.
    pub fn permutation(&self) -> &Poseidon2<F> {
        &self.rows
    }

    /// That for nodes.
    pub fn node_permutation(&self) -> &Poseidon2<F> {
        &self.nodes
    }
}

impl<F: FieldElement<PrimeSubfield = F>, const N: usize> Sealed for Sponge<F, N> {
    fn __rows(&self) -> Function {
        self.rows.sponge(self.rate, N)
    }

    fn __nodes(&self) -> Function {
        self.nodes.sponge(2 * N, N)
    }
}

impl<F: FieldElement<PrimeSubfield = F>, const N: usize> RowHasher for Sponge<F, N> {
    type Digest = [F; N];
}

#[expect(unsafe_code, reason = "the trait guards a sponge's elements")]
// SAFETY: an extension's element is its coordinates.
unsafe impl<F: FieldElement<PrimeSubfield = F>, T: FieldElement<PrimeSubfield = F>, const N: usize>
    Absorbs<T> for Sponge<F, N>
{
}

impl<F, const N: usize> fmt::Debug for Sponge<F, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sponge")
            .field("rows", &self.rows)
            .field("rate", &self.rate)
            .field("digest", &N)
            .field("nodes", &self.nodes)
            .finish()
    }
}
