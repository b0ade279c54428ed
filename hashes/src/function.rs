//! A hash from words to words: its shape, and its version for the host.

use std::sync::Arc;

use sha2::Digest;

use crate::poseidon2::Instance;

/// So that a message's bytes fit a `u32`.
pub(crate) const MAX_MESSAGE_WORDS: usize = (1 << 30) - 64;
const KECCAK_RATE_WORDS: usize = 34;

/// A hash as kernels see it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is named after its hasher")]
pub enum Function {
    Blake2s,
    Blake3,
    Keccak256,
    KeccakSponge,
    Sha256,
    /// The rate and the digest are in words.
    Sponge {
        permutation: Arc<Instance>,
        rate: usize,
        digest: usize,
    },
}

/// What follows a message: one byte, zeros, and two words that are or-ed onto the end.
#[derive(Clone, Copy)]
pub(crate) struct Padding {
    /// With the message's.
    pub words: usize,
    pub marker: u8,
    pub end: [u32; 2],
}

impl Padding {
    pub fn apply(self, message: &[u8]) -> Vec<u32> {
        let mut bytes = [message, &[self.marker]].concat();
        bytes.resize(4 * self.words, 0);
        let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(&bytes);
        words.iter_mut().rev().zip(self.end.into_iter().rev()).for_each(|(word, end)| *word |= end);
        words
    }
}

impl Function {
    /// The state starts with the digest.
    pub(crate) fn digest_words(&self) -> usize {
        if let Self::Sponge { digest, .. } = self { *digest } else { 8 }
    }

    /// The words that one compression takes.
    pub(crate) fn block_words(&self) -> usize {
        match self {
            Self::Blake2s | Self::Blake3 | Self::Sha256 => 16,
            Self::Keccak256 | Self::KeccakSponge => KECCAK_RATE_WORDS,
            Self::Sponge { rate, .. } => *rate,
        }
    }

    /// Where in the state a block goes.
    pub(crate) fn block_start(&self) -> usize {
        if matches!(self, Self::Blake2s | Self::Blake3 | Self::Sha256) { 8 } else { 0 }
    }

    pub(crate) fn state_words(&self) -> usize {
        match self {
            Self::Blake2s | Self::Blake3 | Self::Sha256 => 24,
            Self::Keccak256 | Self::KeccakSponge => 50,
            Self::Sponge { permutation, .. } => permutation.state_words(),
        }
    }

    /// The words beside the state that a message of so many needs: Blake3's stack of subtrees.
    pub(crate) fn stack_words(&self, message_words: usize) -> usize {
        if *self == Self::Blake3 {
            8 * message_words.div_ceil(256).next_power_of_two().ilog2() as usize
        } else {
            0
        }
    }

    pub(crate) fn padding(&self, bytes: usize) -> Padding {
        let zeros = |words| Padding { words, marker: 0, end: [0; 2] };
        match self {
            Self::Blake2s | Self::Blake3 => zeros(16 * bytes.div_ceil(64).max(1)),
            Self::Keccak256 => Padding {
                words: (bytes / 4 + 1).next_multiple_of(KECCAK_RATE_WORDS),
                marker: 1,
                end: [0, 1 << 31],
            },
            Self::KeccakSponge => zeros(2 * bytes.div_ceil(8)),
            Self::Sha256 => {
                let end = bytemuck::cast((8 * bytes as u64).to_be_bytes());
                Padding { words: 16 * (bytes + 9).div_ceil(64), marker: 0x80, end }
            }
            Self::Sponge { .. } => zeros(bytes / 4),
        }
    }

    /// One compression's, in the units of `Dispatch::work`.
    pub(crate) fn work(&self) -> u64 {
        match self {
            Self::Blake2s | Self::Blake3 => 1200,
            Self::Keccak256 | Self::KeccakSponge => 6000,
            Self::Sha256 => 2500,
            Self::Sponge { permutation, .. } => permutation.work(),
        }
    }

    /// The most loop iterations in one compression, and in the loop around it.
    pub(crate) fn iterations(&self) -> usize {
        if let Self::Sponge { permutation, .. } = self { permutation.rounds() + 3 } else { 26 }
    }

    /// Hashes as many messages of one length as there is room for digests. A sponge's hold reduced elements.
    pub(crate) fn on_host(&self, messages: &[u8], digests: &mut [u32]) {
        let count = digests.len() / self.digest_words();
        let message =
            |index: usize| &messages[index * (messages.len() / count)..][..messages.len() / count];
        let hash: fn(&[u8]) -> [u8; 32] = match self {
            Self::Blake2s => |bytes| blake2::Blake2s256::digest(bytes).into(),
            Self::Blake3 => |bytes| blake3::hash(bytes).into(),
            Self::Keccak256 => |bytes| sha3::Keccak256::digest(bytes).into(),
            Self::KeccakSponge => keccak_sponge,
            Self::Sha256 => |bytes| sha2::Sha256::digest(bytes).into(),
            Self::Sponge { permutation, rate, digest } => {
                let (len, mut states) =
                    (permutation.state_words(), vec![0u32; count * permutation.state_words()]);
                for start in (0..message(0).len()).step_by(4 * rate) {
                    let end = message(0).len().min(start + 4 * rate);
                    for (index, state) in states.chunks_mut(len).enumerate() {
                        bytemuck::cast_slice_mut(state)[..end - start]
                            .copy_from_slice(&message(index)[start..end]);
                    }
                    permutation.host.permute(&mut states);
                }
                return digests
                    .chunks_mut(*digest)
                    .zip(states.chunks(len))
                    .for_each(|(words, state)| words.copy_from_slice(&state[..*digest]));
            }
        };
        for (index, digest) in digests.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            *digest = bytemuck::cast(hash(message(index)));
        }
    }
}

fn keccak_sponge(message: &[u8]) -> [u8; 32] {
    let mut lanes = [0u64; 25];
    for block in message.chunks(4 * KECCAK_RATE_WORDS) {
        lanes[(block.len() - 1) / 8] = 0;
        bytemuck::cast_slice_mut(&mut lanes)[..block.len()].copy_from_slice(block);
        keccak::f1600(&mut lanes);
    }
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&lanes[..4]))
}
