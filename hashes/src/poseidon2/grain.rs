//! The Grain shift register from which the Poseidon paper draws round constants.

use gpu_field_runtime::{BigUint, FieldElement};

use super::host::element;
use super::{ExternalBlock, Poseidon2Parameters};

/// Its oldest bit is the highest of 80.
struct Grain(u128);

impl Grain {
    fn new(field_bits: u64, width: usize, full_rounds: usize, partial_rounds: usize) -> Self {
        // A prime field, an S-box that is a power, the four counts, and then ones.
        let fields = [
            (1, 2),
            (0, 4),
            (field_bits as usize, 12),
            (width, 12),
            (full_rounds, 10),
            (partial_rounds, 10),
            (usize::MAX, 30),
        ];
        let mut grain = Self(
            fields
                .into_iter()
                .fold(0, |state, (value, bits)| state << bits | value as u128 & ((1 << bits) - 1)),
        );
        (0..160).for_each(|_| _ = grain.step());
        grain
    }

    fn step(&mut self) -> bool {
        let bit =
            [0, 13, 23, 38, 51, 62].into_iter().fold(0, |bit, tap| bit ^ (self.0 >> (79 - tap)))
                & 1;
        self.0 = self.0 << 1 | bit;
        bit == 1
    }

    /// Of each pair of bits, the first says whether the second counts.
    fn bit(&mut self) -> bool {
        loop {
            if let (true, bit) = (self.step(), self.step()) {
                return bit;
            }
        }
    }

    fn below(&mut self, modulus: &BigUint) -> BigUint {
        loop {
            let integer = (0..modulus.bits())
                .fold(BigUint::ZERO, |integer, _| (integer << 1u32) + u32::from(self.bit()));
            if integer < *modulus {
                return integer;
            }
        }
    }
}

impl<F: FieldElement<PrimeSubfield = F>> Poseidon2Parameters<F> {
    /// Parameters whose round constants come from the paper's Grain register. Half of the full rounds come before the partial ones.
    pub fn with_derived_constants(
        power: u32,
        full_rounds: u16,
        partial_rounds: u16,
        external: ExternalBlock<F>,
        diagonal: Vec<F>,
    ) -> Self {
        let (field, width, full_rounds) =
            (F::description(), diagonal.len(), usize::from(full_rounds));
        let mut grain =
            Grain::new(field.spec().modulus().bits(), width, full_rounds, partial_rounds.into());
        let mut constants = |count: usize| {
            (0..count).map(|_| element(&grain.below(field.spec().modulus()))).collect::<Vec<F>>()
        };
        Self {
            power,
            initial: (0..full_rounds / 2).map(|_| constants(width)).collect(),
            partial: constants(partial_rounds.into()),
            terminal: (full_rounds / 2..full_rounds).map(|_| constants(width)).collect(),
            external,
            diagonal,
            off_diagonal: F::host_one(),
        }
    }
}
