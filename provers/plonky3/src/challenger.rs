//! A config's challenger, with grinding that always gives the least witness, and on the device where it can.

use gpu_field::Device;
use gpu_field::hashes::{Poseidon2, WitnessPlaces};
use p3_challenger::{
    CanObserve, CanSample, CanSampleBits, DuplexChallenger, GrindingChallenger,
    SerializingChallenger32, SerializingChallenger64,
};
use p3_symmetric::CryptographicPermutation;
use rayon::prelude::*;

use crate::StarkField;

/// The host finds fewer before a device's answer would be back.
const MIN_DEVICE_BITS: usize = 8;

/// A challenger that a [`Prover`](crate::Prover) can use. An empty `impl` serves for your own, which then grinds on the host.
pub trait StarkChallenger<F: StarkField>:
    GrindingChallenger<Witness = F> + CanSample<F> + Clone + Sync
{
    /// The least witness, if one of these permutations is its own.
    #[doc(hidden)]
    fn grind_on(&self, _: &Device, _: &[Poseidon2<F>], _bits: usize) -> Option<F> {
        None
    }
}

impl<F: StarkField, P, const WIDTH: usize, const RATE: usize> StarkChallenger<F>
    for DuplexChallenger<F, P, WIDTH, RATE>
where
    P: CryptographicPermutation<[F; WIDTH]>,
    Self: GrindingChallenger<Witness = F>,
{
    /// A device's fault comes again at the next read, and is reported there.
    fn grind_on(&self, device: &Device, permutations: &[Poseidon2<F>], bits: usize) -> Option<F> {
        // The witness ends a block, which is padded with zeros, and whose length is added to the capacity.
        let (mut state, witness) = (self.sponge_state, self.input_buffer.len());
        state[..RATE].fill(F::ZERO);
        state[..witness].copy_from_slice(&self.input_buffer);
        state[RATE] += F::from_usize(witness + 1);
        let is_own = |permutation: &&Poseidon2<F>| {
            let mut permuted = state;
            permutation.permute(&mut permuted).is_ok()
                && permuted == self.permutation.permute(state)
        };
        permutations
            .iter()
            .find(is_own)?
            .grind(device, &state, WitnessPlaces { witness, sample: RATE - 1 }, bits as u32)
            .ok()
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
    pub inner: C,
    pub device: &'a Device,
    pub permutations: Vec<Poseidon2<F>>,
}

impl<F, C: CanObserve<T>, T> CanObserve<T> for Grinder<'_, F, C> {
    fn observe(&mut self, value: T) {
        self.inner.observe(value);
    }
}

impl<F, C: CanSample<T>, T> CanSample<T> for Grinder<'_, F, C> {
    fn sample(&mut self) -> T {
        self.inner.sample()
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
        let on_device = (bits >= MIN_DEVICE_BITS)
            .then(|| inner.grind_on(self.device, &self.permutations, bits))
            .flatten();
        let witness = on_device
            .filter(passes)
            .or_else(on_host)
            .expect("a field has many more elements than 2^bits");
        assert!(self.inner.check_witness(bits, witness), "its clone has passed");
        witness
    }
}
