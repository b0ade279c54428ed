//! A challenger's twin on the device, which draws FRI's challenges there so that no layer waits for a read. The host's
//! transcript follows later, and must draw the same.

use gpu_field::hashes::Poseidon2;
use gpu_field::{Column, Device, Layout, Value};

use crate::challenger::Duplex;
use crate::table::basis;
use crate::{ExtensionOf, Result, StarkField};

pub(crate) struct Shadow<F, E> {
    permutation: Poseidon2<F>,
    state: Column<F>,
    /// A block's padding multiplies the state by the first, and adds the second.
    padding: [Column<F>; 2],
    /// Each element's share in a challenge.
    weights: Column<E>,
}

impl<F: StarkField, E: ExtensionOf<F>> Shadow<F, E> {
    /// For a sponge that has just sampled, and commitments of `len` elements. Each of those must be one block, and so must a challenge.
    pub fn new(
        device: &Device,
        permutation: Poseidon2<F>,
        duplex: Duplex<F>,
        len: usize,
    ) -> Result<Option<Self>> {
        let (width, rate) = (duplex.state.len(), duplex.rate);
        if len.max(E::DIMENSION) > rate {
            return Ok(None);
        }
        let [zeros, ones] = [F::ZERO, F::ONE].map(|x| {
            let mut padded = duplex.clone();
            padded.state.fill(x);
            padded.pad(len);
            padded.state
        });
        let factors: Vec<F> = ones.iter().zip(&zeros).map(|(&one, &zero)| one - zero).collect();
        let mut weights = vec![E::ZERO; width];
        weights[..rate]
            .iter_mut()
            .rev()
            .zip(basis::<F, E>())
            .for_each(|(weight, unit)| *weight = unit);
        Ok(Some(Self {
            permutation,
            state: device.upload(&duplex.state)?,
            padding: [device.upload(&factors)?, device.upload(&zeros)?],
            weights: device.upload(&weights)?,
        }))
    }

    /// The challenge that follows this commitment.
    pub fn draw(&mut self, commitment: &Column<F>) -> Result<Value<E>> {
        let [factors, addends] = &self.padding;
        self.state = commitment
            .device()
            .map([&self.state, factors, addends], |[x, factor, addend]| x * factor + addend)?;
        self.permutation.absorb(&mut self.state, commitment)?;
        let mut row = self.state.take_matrix(self.weights.len(), Layout::RowMajor)?;
        let challenge = row.combine(&self.weights)?.value(0)?;
        self.state = row.take_flat()?;
        Ok(challenge)
    }
}
