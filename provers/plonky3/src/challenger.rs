//! A config's challenger, with grinding that always gives the least witness, and on the device where it can.

use std::sync::{Arc, Mutex, PoisonError};

use gpu_field::Device;
use gpu_field::hashes::{Poseidon2, WitnessPlaces};
use p3_challenger::{
    CanObserve, CanSample, CanSampleBits, DuplexChallenger, GrindingChallenger,
    SerializingChallenger32, SerializingChallenger64,
};
use p3_symmetric::CryptographicPermutation;
use rayon::prelude::*;

use crate::{Error, Result, StarkField};

/// The host finds fewer before a device's answer would be back.
const MIN_DEVICE_BITS: usize = 8;

/// A challenger that a [`Prover`](crate::Prover) can use. An empty `impl` serves for your own, which then grinds on the host.
pub trait StarkChallenger<F: StarkField>:
    GrindingChallenger<Witness = F> + CanSample<F> + Clone + Sync
{
    /// Its state, if it is a duplex sponge.
    #[doc(hidden)]
    fn duplex(&self) -> Option<Duplex<F>> {
        None
    }

    /// Whether that sponge has this permutation.
    #[doc(hidden)]
    fn permutes_as(&self, _: &Poseidon2<F>) -> bool {
        false
    }
}

/// A `DuplexChallenger`'s state.
#[derive(Clone)]
pub struct Duplex<F> {
    pub(crate) state: Vec<F>,
    pub(crate) rate: usize,
    /// The inputs at the state's start that are not yet permuted.
    pending: usize,
}

impl<F: StarkField> Duplex<F> {
    /// Ends a block of `len` inputs, which is padded with zeros, and whose length is added to the capacity.
    pub(crate) fn pad(&mut self, len: usize) {
        self.state[len..self.rate].fill(F::ZERO);
        self.state[self.rate] += F::from_usize(len);
    }

    /// A device's fault comes again at the next read, and is reported there.
    fn grind(mut self, permutation: &Poseidon2<F>, device: &Device, bits: usize) -> Option<F> {
        self.pad(self.pending + 1);
        let places = WitnessPlaces { witness: self.pending, sample: self.rate - 1 };
        permutation.grind(device, &self.state, places, bits as u32).ok()
    }
}

impl<F: StarkField, P, const WIDTH: usize, const RATE: usize> StarkChallenger<F>
    for DuplexChallenger<F, P, WIDTH, RATE>
where
    P: CryptographicPermutation<[F; WIDTH]>,
    Self: GrindingChallenger<Witness = F>,
{
    fn duplex(&self) -> Option<Duplex<F>> {
        let pending = self.input_buffer.len();
        Some(Duplex {
            state: [&self.input_buffer, &self.sponge_state[pending..]].concat(),
            rate: RATE,
            pending,
        })
    }

    fn permutes_as(&self, permutation: &Poseidon2<F>) -> bool {
        let state = std::array::from_fn(F::from_usize);
        let mut permuted = state;
        permutation.permute(&mut permuted).is_ok() && permuted == self.permutation.permute(state)
    }
}

impl<F: StarkField, Inner> StarkChallenger<F> for SerializingChallenger32<F, Inner> where
    Self: GrindingChallenger<Witness = F> + CanSample<F> + Clone + Sync
{
}

impl<F: StarkField, Inner> StarkChallenger<F> for SerializingChallenger64<F, Inner> where
    Self: GrindingChallenger<Witness = F> + CanSample<F> + Clone + Sync
{
}

pub(crate) struct Grinder<'a, F, C> {
    inner: C,
    device: &'a Device,
    /// Its sponge's, if a device can run that.
    pub permutation: Option<Poseidon2<F>>,
    pub sampled: Sampled<F>,
    /// The bits of a proof of work that no element met.
    unmet_bits: Option<usize>,
}

/// A sponge after its latest sample. It can be seen while a transcript borrows the challenger.
#[derive(Clone, Default)]
pub(crate) struct Sampled<F>(Arc<Mutex<Option<Duplex<F>>>>);

impl<F> Sampled<F> {
    pub fn replace(&self, duplex: Option<Duplex<F>>) -> Option<Duplex<F>> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), duplex)
    }
}

impl<'a, F: StarkField, C: StarkChallenger<F>> Grinder<'a, F, C> {
    pub fn new(inner: C, device: &'a Device, permutations: Vec<Poseidon2<F>>) -> Self {
        let permutation =
            permutations.into_iter().find(|permutation| inner.permutes_as(permutation));
        Self { inner, device, permutation, sampled: Sampled::default(), unmet_bits: None }
    }

    /// An error if some proof of work had no witness, as happens where 2^bits is near the field's size.
    pub fn check_work(&self) -> Result<()> {
        self.unmet_bits.map_or(Ok(()), |bits| {
            let reason = format!(
                "no element of the field gives this transcript {bits} bits of work; ask for fewer"
            );
            Err(Error::BadConfig { reason })
        })
    }
}

impl<F, C: CanObserve<T>, T> CanObserve<T> for Grinder<'_, F, C> {
    fn observe(&mut self, value: T) {
        self.inner.observe(value);
    }
}

impl<F: StarkField, C: StarkChallenger<F> + CanSample<T>, T> CanSample<T> for Grinder<'_, F, C> {
    fn sample(&mut self) -> T {
        let sample = CanSample::<T>::sample(&mut self.inner);
        self.sampled.replace(self.inner.duplex());
        sample
    }
}

impl<F, C: CanSampleBits<usize>> CanSampleBits<usize> for Grinder<'_, F, C> {
    fn sample_bits(&mut self, bits: usize) -> usize {
        self.inner.sample_bits(bits)
    }
}

impl<F: StarkField, C: StarkChallenger<F>> GrindingChallenger for Grinder<'_, F, C> {
    type Witness = F;

    fn grind(&mut self, bits: usize) -> F {
        if bits == 0 {
            return F::ZERO;
        }
        let inner = &self.inner;
        let passes = |witness: &F| inner.clone().check_witness(bits, *witness);
        let on_host = || {
            (0..usize::try_from(F::ORDER_U64).unwrap_or(usize::MAX))
                .into_par_iter()
                .map(F::from_usize)
                .by_exponential_blocks()
                .find_first(passes)
        };
        let on_device = self
            .permutation
            .as_ref()
            .filter(|_| bits >= MIN_DEVICE_BITS)
            .and_then(|permutation| inner.duplex()?.grind(permutation, self.device, bits));
        let Some(witness) = on_device.filter(passes).or_else(on_host) else {
            self.unmet_bits = Some(bits);
            return F::ZERO;
        };
        assert!(self.inner.check_witness(bits, witness), "its clone has passed");
        witness
    }
}
