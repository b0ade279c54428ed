//! Our hashers, as Plonky3 sees their digests.

use gpu_field::hashes::{
    Absorbs, Blake2s, Blake3, Keccak256, KeccakSponge, Poseidon2, Sha256, Sponge,
};
use gpu_field::{Column, Layout};
use serde::Serialize;

use crate::{ExtensionOf, StarkField};

/// A hasher that can stand for a config's `MerkleTreeMmcs`.
///
/// | Hasher | For rows and nodes in Plonky3 |
/// |---|---|
/// | `Sponge` | `PaddingFreeSponge` and `TruncatedPermutation`, over Poseidon2 |
/// | `KeccakSponge` | `SerializingHasher` and `CompressionFunctionFromHasher`, over `PaddingFreeSponge<KeccakF, 25, 17, 4>` |
/// | `Blake2s`, `Blake3`, `Keccak256`, `Sha256` | the same two, over that hash of bytes |
pub trait StarkHasher<F: StarkField, E: ExtensionOf<F>>: Absorbs<F> + Absorbs<E> + Sync {
    /// A digest in Plonky3's type.
    #[doc(hidden)]
    type Wire: Serialize;

    #[doc(hidden)]
    fn wire(digest: Self::Digest) -> Self::Wire;

    /// Those that a challenger may use too.
    #[doc(hidden)]
    fn permutations(&self) -> Vec<Poseidon2<F>> {
        Vec::new()
    }

    /// Digests as a duplex challenger observes them, if they are field elements.
    #[doc(hidden)]
    fn elements(_digests: &Column<Self::Digest>) -> gpu_field::Result<Option<Column<F>>> {
        Ok(None)
    }
}

impl<F: StarkField, E: ExtensionOf<F>, const N: usize> StarkHasher<F, E> for Sponge<F, N>
where
    [F; N]: Serialize,
{
    type Wire = [F; N];

    fn wire(digest: [F; N]) -> [F; N] {
        digest
    }

    fn permutations(&self) -> Vec<Poseidon2<F>> {
        vec![self.permutation().clone(), self.node_permutation().clone()]
    }

    fn elements(digests: &Column<[F; N]>) -> gpu_field::Result<Option<Column<F>>> {
        digests.to_matrix(Layout::RowMajor)?.take_flat().map(Some)
    }
}

macro_rules! of_bytes {
    ($($hasher:ty => $wire:ty),*) => {$(
        impl<F: StarkField, E: ExtensionOf<F>> StarkHasher<F, E> for $hasher {
            type Wire = $wire;

            fn wire(digest: [u32; 8]) -> $wire {
                bytemuck::cast(digest)
            }
        }
    )*};
}

of_bytes!(KeccakSponge => [u64; 4], Blake2s => [u8; 32], Blake3 => [u8; 32], Keccak256 => [u8; 32], Sha256 => [u8; 32]);
