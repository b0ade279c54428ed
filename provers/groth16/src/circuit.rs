//! Runs an arkworks circuit as ark-groth16 does, for its matrices or for its assignment.

use ark_ff::PrimeField;
use ark_relations::gr1cs::{
    ConstraintSynthesizer, ConstraintSystem, ConstraintSystemRef, Matrix, OptimizationGoal,
    R1CS_PREDICATE_LABEL, SynthesisError, SynthesisMode,
};

use crate::{Error, Result};

/// The counts of a circuit's variables. The leading 1 is a public one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variables {
    pub public: usize,
    pub private: usize,
}

impl Variables {
    pub fn len(self) -> usize {
        self.public + self.private
    }
}

pub(crate) fn check_fit(what: &'static str, in_circuit: usize, in_key: usize) -> Result<()> {
    if in_circuit == in_key {
        Ok(())
    } else {
        Err(Error::CircuitMismatch { what, in_circuit, in_key })
    }
}

fn synthesize<F: PrimeField>(
    circuit: impl ConstraintSynthesizer<F>,
    mode: SynthesisMode,
    key: Variables,
) -> Result<ConstraintSystemRef<F>> {
    let system = ConstraintSystem::new_ref();
    system.set_optimization_goal(OptimizationGoal::Constraints);
    system.set_mode(mode);
    circuit.generate_constraints(system.clone())?;
    system.finalize();
    check_fit("public inputs", system.num_instance_variables() - 1, key.public - 1)?;
    check_fit("private variables", system.num_witness_variables(), key.private).map(|()| system)
}

/// A, B and C. Below the constraints A has a row for each public variable, and all are padded to a power of two.
pub(crate) fn matrices<F: PrimeField>(
    circuit: impl ConstraintSynthesizer<F>,
    key: Variables,
) -> Result<[Matrix<F>; 3]> {
    let system = synthesize(circuit, SynthesisMode::Setup, key)?;
    let mut counts = system.get_all_predicates_num_constraints().into_iter();
    if let Some((label, _)) =
        counts.find(|(label, count)| label != R1CS_PREDICATE_LABEL && *count > 0)
    {
        return Err(Error::OtherPredicate { label });
    }
    let matrices = system
        .to_matrices()?
        .remove(R1CS_PREDICATE_LABEL)
        .and_then(|matrices| matrices.try_into().ok());
    let [mut a, b, c]: [Matrix<F>; 3] = matrices.ok_or(SynthesisError::PredicateNotFound)?;
    a.extend((0..key.public).map(|variable| vec![(F::ONE, variable)]));
    let height = a.len().next_power_of_two();
    Ok([a, b, c].map(|mut rows| {
        rows.resize(height, Vec::new());
        rows
    }))
}

/// 1, the public inputs and the witness. Without the matrices a circuit runs several times faster.
pub(crate) fn assignment<F: PrimeField>(
    circuit: impl ConstraintSynthesizer<F>,
    key: Variables,
) -> Result<Vec<F>> {
    let mode = SynthesisMode::Prove { construct_matrices: false, generate_lc_assignments: false };
    let system = synthesize(circuit, mode, key)?;
    let system = system.borrow().ok_or(SynthesisError::MissingCS)?;
    Ok([system.instance_assignment()?, system.witness_assignment()?].concat())
}
