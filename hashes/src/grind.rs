//! Proofs of work: the least nonce that gives a sample with enough low zero bits.

use gpu_field_compute::{Recorder, Waiting};
use gpu_field_runtime::algorithm::{Job, Storage};
use gpu_field_runtime::{Device, Error, Result};
use rayon::prelude::*;

use crate::function::Function;
use crate::kernel::{Grind, GrindParameters, dispatch};
use crate::leaves::HOST_BATCH;
use crate::self_test::HashTest;

/// With the nonce, that is one chunk of Blake3's.
const MAX_PREFIX_BYTES: usize = 1016;
/// Hours of a large GPU's time.
const MAX_BITS: u32 = 48;
const MAX_BATCH_BITS: u32 = 26;

pub(crate) struct Puzzle {
    pub function: Function,
    /// With zeros for the nonce.
    pub message: Vec<u8>,
    /// In bytes.
    pub nonce_start: usize,
    /// In words.
    pub sample_start: usize,
    pub bits: u32,
    /// Nonces are below this.
    pub end: u64,
}

impl Puzzle {
    pub fn of_bytes(function: Function, prefix: &[u8], bits: u32) -> Result<Self> {
        if prefix.len() > MAX_PREFIX_BYTES {
            let reason = format!(
                "the prefix has {} bytes, and the limit is {MAX_PREFIX_BYTES}; hash it first",
                prefix.len()
            );
            return Err(Error::BadHash { reason });
        }
        Ok(Self {
            function,
            message: [prefix, &[0; 8]].concat(),
            nonce_start: prefix.len(),
            sample_start: 0,
            bits,
            end: u64::MAX,
        })
    }

    fn message(&self, nonce: u64) -> Vec<u8> {
        let (mut message, bytes) = (
            self.message.clone(),
            match &self.function {
                Function::Sponge { permutation, .. } => {
                    bytemuck::pod_collect_to_vec(&permutation.host.element(nonce))
                }
                _ => nonce.to_le_bytes().to_vec(),
            },
        );
        message[self.nonce_start..][..bytes.len()].copy_from_slice(&bytes);
        message
    }

    fn mask(&self) -> u64 {
        (1 << self.bits) - 1
    }

    /// The first of these nonces that solves it.
    fn first_on_host(&self, first: u64, len: usize) -> Option<u64> {
        let (nonces, words) = (first..first + len as u64, self.function.digest_words());
        let mut digests = vec![0; len * words];
        self.function.on_host(
            &nonces.clone().flat_map(|nonce| self.message(nonce)).collect::<Vec<_>>(),
            &mut digests,
        );
        let sample = |digest: &[u32]| match &self.function {
            Function::Sponge { permutation, .. } => {
                permutation.host.low_bits(&digest[self.sample_start..])
            }
            _ => bytemuck::cast([digest[0], digest[1]]),
        };
        nonces
            .zip(digests.chunks(words))
            .find(|(_, digest)| sample(digest) & self.mask() == 0)
            .map(|(nonce, _)| nonce)
    }

    /// Leaves the distance from the batch's end of its first solution, or zero. `first` is a multiple of a power of two
    /// that is at least `len`.
    fn record(
        &self,
        recorder: &mut Recorder,
        first: u64,
        len: u32,
        distance: &Storage,
    ) -> Result<()> {
        let words = self.function.padding(self.message.len()).apply(&self.message(first));
        let parameters = GrindParameters {
            mask: bytemuck::cast(self.mask()),
            len,
            words: words.len() as u32,
            message_bytes: self.message.len() as u32,
            nonce_word: self.nonce_start as u32 / 4,
            nonce_shift: self.nonce_start as u32 % 4 * 8,
            sample_word: self.sample_start as u32,
        };
        let (message, blocks) =
            (recorder.gpu().upload(&words)?, words.len().div_ceil(self.function.block_words()));
        dispatch(
            recorder,
            &Grind(self.function.clone()),
            &self.function,
            &parameters,
            len as usize,
        )?
        .bind("message", &message)
        .bind("distance", &distance.chunks()[0].buffer)
        .work(u64::from(len) * blocks as u64 * self.function.work());
        Ok(())
    }

    pub async fn solve(self, device: &Device, waiting: Waiting) -> Result<u64> {
        let _span = tracing::debug_span!("grind", bits = self.bits);
        if self.bits > MAX_BITS || 1 << self.bits >= self.end {
            let reason = format!(
                "{} bits cannot be ground; the limit is {MAX_BITS}, and 2^bits must be below a field's modulus",
                self.bits
            );
            return Err(Error::BadHash { reason });
        }
        // Such a batch has a solution 49 times in 50, and its threads give up once one before them has found it.
        let batch = 1u64 << (self.bits + 2).min(MAX_BATCH_BITS);
        for first in (0..self.end).step_by(batch as usize) {
            let len = batch.min(self.end - first) as u32;
            let (mut storage, mut distance) = (Storage::new(device, 1, 4)?.zeroed()?, 0u32);
            self.search(first, len, &mut storage)?;
            storage.read(bytemuck::bytes_of_mut(&mut distance), waiting).await?;
            if distance > 0 {
                let nonce = first + u64::from(len.saturating_sub(distance));
                return self.first_on_host(nonce, 1).ok_or_else(|| {
                    Error::verification(device, "a ground nonce solves nothing".to_owned())
                });
            }
        }
        Err(Error::BadHash {
            reason: format!("no element of the field gives {} zero bits", self.bits),
        })
    }

    pub fn search(&self, first: u64, len: u32, distance: &mut Storage) -> Result<()> {
        let job = Job {
            name: "grinding",
            inputs: &[],
            record: &|recorder, distance| self.record(recorder, first, len, &distance[0]),
            host: &|_, distance| {
                let run = |start: usize| {
                    self.first_on_host(first + start as u64, HOST_BATCH.min(len as usize - start))
                };
                let found = (0..len as usize)
                    .into_par_iter()
                    .step_by(HOST_BATCH)
                    .by_exponential_blocks()
                    .find_map_first(run);
                distance[0].host_bytes_mut().copy_from_slice(
                    &found.map_or(0, |nonce| len - (nonce - first) as u32).to_le_bytes(),
                );
            },
            spot_check: None,
        };
        job.run(&HashTest::Grind(self.function.clone()), distance)
    }
}
