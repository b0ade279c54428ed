//! A circuit for arkworks: the prover knows a preimage under many rounds of x -> (x + round)^5.

use ark_ff::PrimeField;
use ark_relations::gr1cs::{ConstraintSynthesizer, ConstraintSystemRef, SynthesisError, Variable};
use ark_relations::lc;

/// The statement, with its witness.
#[derive(Clone, Copy)]
pub struct Preimage<F> {
    /// The witness.
    pub secret: F,
    /// The public input.
    pub image: F,
    /// Each takes three constraints.
    pub rounds: u64,
}

impl<F: PrimeField> Preimage<F> {
    /// A true statement whose domain has `size` points, from 8 up.
    pub fn new(secret: F, size: usize) -> Self {
        let rounds = (size as u64 - 3) / 3;
        Self {
            secret,
            image: (0..rounds).fold(secret, |x, round| (x + F::from(round)).pow([5])),
            rounds,
        }
    }
}

impl<F: PrimeField> ConstraintSynthesizer<F> for Preimage<F> {
    fn generate_constraints(self, system: ConstraintSystemRef<F>) -> Result<(), SynthesisError> {
        let image = system.new_input_variable(|| Ok(self.image))?;
        let (mut value, mut variable) =
            (self.secret, system.new_witness_variable(|| Ok(self.secret))?);
        for round in (0..self.rounds).map(F::from) {
            let (base, sum) = (value + round, || lc!() + variable + (round, Variable::One));
            let square = system.new_witness_variable(|| Ok(base.square()))?;
            let fourth = system.new_witness_variable(|| Ok(base.square().square()))?;
            value = base.square().square() * base;
            let fifth = system.new_witness_variable(|| Ok(value))?;
            system.enforce_r1cs_constraint(sum, sum, || square.into())?;
            system.enforce_r1cs_constraint(|| square.into(), || square.into(), || fourth.into())?;
            system.enforce_r1cs_constraint(|| fourth.into(), sum, || fifth.into())?;
            variable = fifth;
        }
        system.enforce_r1cs_constraint(|| variable.into(), || Variable::One.into(), || image.into())
    }
}
