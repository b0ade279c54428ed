//! ark-groth16's whole proofs. The input is the key, and r and s come from a generator with the seed 0.

use ark_ec::pairing::Pairing;
use ark_ff::UniformRand;
use ark_groth16::{Groth16, Proof, ProvingKey};
use ark_relations::gr1cs::{
    ConstraintSynthesizer, ConstraintSystem, OptimizationGoal, R1CS_PREDICATE_LABEL,
};
use ark_serialize::{CanonicalDeserialize, CanonicalSerialize};
use ark_std::rand::SeedableRng;
use ark_std::rand::rngs::StdRng;

use crate::circuit::Chains;
use crate::job::{Result, Timed, time_slow};

fn inputs<E: Pairing>() -> Result<(ProvingKey<E>, [E::ScalarField; 2])> {
    let mut rng = StdRng::seed_from_u64(0);
    Ok((
        ProvingKey::deserialize_uncompressed_unchecked(std::io::stdin().lock())?,
        [(); 2].map(|()| UniformRand::rand(&mut rng)),
    ))
}

fn encode<E: Pairing>(proof: Proof<E>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Ok(proof.serialize_uncompressed(&mut bytes).map(|()| bytes)?)
}

pub fn from_circuit<E: Pairing>(circuit: Chains) -> Result<Timed> {
    let (key, [r, s]) = inputs::<E>()?;
    time_slow(|| (), |()| Groth16::<E>::create_proof_with_reduction(circuit, &key, r, s), encode)
}

pub fn from_assignment<E: Pairing>(circuit: Chains) -> Result<Timed> {
    let ((key, [r, s]), system) = (inputs::<E>()?, ConstraintSystem::new_ref());
    system.set_optimization_goal(OptimizationGoal::Constraints);
    circuit.generate_constraints(system.clone())?;
    system.finalize();
    let (matrices, assignment) = (
        &system.to_matrices()?[R1CS_PREDICATE_LABEL],
        [system.instance_assignment()?, system.witness_assignment()?].concat(),
    );
    let (inputs, constraints) = (system.num_instance_variables(), system.num_constraints());
    time_slow(
        || (),
        |()| {
            Groth16::<E>::create_proof_with_reduction_and_matrices(
                &key,
                r,
                s,
                matrices,
                inputs,
                constraints,
                &assignment,
            )
        },
        encode,
    )
}
