//! The circuit of the rows `groth16/`. The benchmark compiles this file too.

use ark_ff::PrimeField;
use ark_relations::gr1cs::{ConstraintSynthesizer, ConstraintSystemRef, SynthesisError, Variable};
use ark_relations::lc;

/// A chain of z = (x + y + i) * (y - x), on the last two variables, and one of exclusive ors. Each constraint makes a variable, and
/// nearly every variable is in both A and B, so no base of the key is the identity.
#[derive(Clone, Copy)]
pub struct Chains {
    /// With the two public variables' rows they fill the domain.
    pub domain: usize,
    /// One constraint in so many is of the first chain, whose values are of full size.
    pub period: usize,
}

impl<F: PrimeField> ConstraintSynthesizer<F> for Chains {
    fn generate_constraints(self, system: ConstraintSystemRef<F>) -> Result<(), SynthesisError> {
        let private =
            |value: F| system.new_witness_variable(|| Ok(value)).map(|variable| (variable, value));
        let mut values =
            [(system.new_input_variable(|| Ok(F::GENERATOR))?, F::GENERATOR), private(F::from(3))?];
        // The taps 0 and 3 of a shift register of 31 bits give a long sequence, with as many ones as zeros.
        let mut bits: Vec<_> = (0..31)
            .map(|bit| private(F::from(0x5bd1_e995 >> bit & 1)))
            .collect::<Result<_, _>>()?;
        for index in 0..self.domain - 2 {
            if index % self.period == 0 {
                let ([(x, x_value), (y, y_value)], constant) = (values, F::from(index as u64));
                values =
                    [values[1], private((x_value + y_value + constant) * (y_value - x_value))?];
                system.enforce_r1cs_constraint(
                    || lc!() + x + y + (constant, Variable::One),
                    || lc!() + y - x,
                    || values[1].0.into(),
                )?;
            } else {
                let [(x, x_value), (y, y_value)] = [31, 28].map(|back| bits[bits.len() - back]);
                let z = private(if x_value == y_value { F::ZERO } else { F::ONE })?;
                system.enforce_r1cs_constraint(
                    || lc!() + (F::from(2), x),
                    || y.into(),
                    || lc!() + x + y - z.0,
                )?;
                bits.push(z);
            }
        }
        Ok(())
    }
}
