//! Whole proofs from arkworks' keys, against ark-groth16. Those from circom's are tested in `provers/groth16`.

use std::sync::LazyLock;

use ark_bn254::{Bn254, Fr};
use ark_ec::AffineRepr;
use ark_ff::{AdditiveGroup, Field, PrimeField, UniformRand};
use ark_groth16::{Groth16, Proof, ProvingKey};
use ark_relations::gr1cs::predicate::PredicateConstraintSystem;
use ark_relations::gr1cs::predicate::polynomial_constraint::SR1CS_PREDICATE_LABEL;
use ark_relations::gr1cs::{
    ConstraintSynthesizer, ConstraintSystemRef, LinearCombination, SynthesisError, Variable,
};
use ark_std::rand::rngs::StdRng;
use ark_std::rand::{Rng, SeedableRng};
use gpu_field::__private::{Injection, inject};
use gpu_field::Device;
use gpu_field_groth16::{DevicePairing, Error, Prover};

use crate::support::{CPU, WIDE, all_devices, is_thorough, open};

/// Each constraint multiplies two random sums of earlier variables, and gives the next one.
#[derive(Clone)]
struct Products<F> {
    assignment: Vec<F>,
    public: usize,
    factors: Vec<[Vec<(F, usize)>; 2]>,
}

impl<F: PrimeField> Products<F> {
    /// The first `inputs` variables after the 1 are free, and the last of those is in no constraint.
    fn new(inputs: usize, public: usize, constraints: usize, seed: u64) -> Self {
        let (mut layout, mut values) = (rng(0), rng(seed));
        let mut assignment: Vec<F> =
            std::iter::once(F::ONE).chain((0..inputs).map(|_| F::rand(&mut values))).collect();
        let constraint = |_| {
            let factors = [4, 2].map(|most| {
                let terms = (0..layout.gen_range(1..=most))
                    .map(|_| (F::rand(&mut layout), layout.gen_range(0..assignment.len())));
                terms.filter(|term| term.1 != inputs).collect::<Vec<_>>()
            });
            assignment.push(
                factors
                    .iter()
                    .map(|terms| terms.iter().map(|&(k, index)| k * assignment[index]).sum::<F>())
                    .product(),
            );
            factors
        };
        Self { factors: (0..constraints).map(constraint).collect(), assignment, public }
    }
}

impl<F: PrimeField> ConstraintSynthesizer<F> for &Products<F> {
    fn generate_constraints(self, system: ConstraintSystemRef<F>) -> Result<(), SynthesisError> {
        let mut variables = vec![Variable::One];
        for (index, &value) in self.assignment.iter().enumerate().skip(1) {
            let value = if system.is_in_setup_mode() {
                Err(SynthesisError::AssignmentMissing)
            } else {
                Ok(value)
            };
            variables.push(if index <= self.public {
                system.new_input_variable(|| value)
            } else {
                system.new_witness_variable(|| value)
            }?);
        }
        let sum = |terms: &[(F, usize)]| {
            LinearCombination(terms.iter().map(|&(k, index)| (k, variables[index])).collect())
        };
        for ([a, b], &product) in
            self.factors.iter().zip(&variables[variables.len() - self.factors.len()..])
        {
            // A symbolic sum, as gadgets make them.
            let a = system.new_lc(|| sum(a))?;
            system.enforce_r1cs_constraint(|| a.into(), || sum(b), || product.into())?;
        }
        Ok(())
    }
}

fn rng(seed: u64) -> StdRng {
    StdRng::seed_from_u64(seed)
}

fn set_up<E: DevicePairing>(circuit: &Products<E::Scalar>) -> ProvingKey<E> {
    Groth16::<E>::generate_random_parameters_with_reduction(circuit, &mut rng(1)).unwrap()
}

fn expected<E: DevicePairing>(circuit: &Products<E::Scalar>, key: &ProvingKey<E>) -> Proof<E> {
    Groth16::<E>::create_random_proof_with_reduction(circuit, key, &mut rng(2)).unwrap()
}

fn usual(seed: u64) -> Products<Fr> {
    Products::new(5, 2, 29, seed)
}

static KEY: LazyLock<ProvingKey<Bn254>> = LazyLock::new(|| set_up(&usual(1)));

/// A software adapter takes a minute to compile each further flavour of a group.
fn devices() -> Vec<&'static Device> {
    if is_thorough() { all_devices().into() } else { vec![&CPU, &WIDE] }
}

fn check<E: DevicePairing>(circuit: &Products<E::Scalar>, devices: &[&Device]) {
    let key = set_up::<E>(circuit);
    let expected = expected(circuit, &key);
    for device in devices {
        let prover = Prover::new(device, &key, circuit).unwrap();
        assert!(prover.prove(circuit, &mut rng(2)).unwrap() == expected, "{}", device.info());
    }
}

#[test]
fn every_call_gives_arkworks_proof() {
    let (circuit, mut random) = (usual(3), rng(2));
    let (expected, [r, s]) = (expected(&circuit, &KEY), [(); 2].map(|()| Fr::rand(&mut random)));
    let plain = Groth16::<Bn254>::create_proof_with_reduction_no_zk(&circuit, &KEY).unwrap();
    for device in devices() {
        let prover = Prover::new(device, &KEY, &usual(1)).unwrap();
        let proofs = [
            prover.prove_with(&circuit, r, s),
            prover.prove_assignment(&circuit.assignment, &mut rng(2)),
            pollster::block_on(prover.prove_async(&circuit, &mut rng(2))),
            pollster::block_on(prover.prove_with_async(&circuit, r, s)),
        ];
        assert_eq!(
            proofs.map(Result::unwrap),
            [(); 4].map(|()| expected.clone()),
            "{}",
            device.info()
        );
        assert_eq!(prover.prove_with(&circuit, Fr::ZERO, Fr::ZERO).unwrap(), plain);
        let prover = Prover::with_multiples(device, &KEY, &usual(1), 64 << 10).unwrap();
        assert_eq!(prover.prove_with(&circuit, r, s).unwrap(), expected, "{}", device.info());
    }
}

/// This key takes 18 KiB, and 258 with all of its multiples.
#[test]
fn multiples_leave_room_for_a_proof() {
    let device = open(Device::builder().memory_limit(256 << 10));
    let prover = Prover::with_multiples(&device, &KEY, &usual(1), usize::MAX).unwrap();
    assert!(device.memory().in_use > 64 << 10, "{:?}", device.memory());
    assert_eq!(prover.prove(&usual(2), &mut rng(2)).unwrap(), expected(&usual(2), &KEY));
}

#[test]
fn circuits_without_private_or_public_variables_or_constraints() {
    for circuit in [Products::new(2, 3, 1, 1), Products::new(2, 0, 3, 1), Products::new(0, 0, 0, 1)]
    {
        check::<Bn254>(&circuit, &devices());
    }
}

#[test]
fn other_pairings() {
    let devices = if is_thorough() { devices() } else { vec![&*CPU] };
    check::<ark_bls12_377::Bls12_377>(&Products::new(3, 1, 9, 1), &devices);
}

#[test]
fn a_larger_domain() {
    let (constraints, devices) =
        if is_thorough() { (5000, devices()) } else { (150, vec![&*WIDE]) };
    check::<Bn254>(&Products::new(3, 1, constraints, 1), &devices);
}

#[test]
fn a_false_witness_names_its_first_broken_constraint() {
    let mut circuit = usual(1);
    circuit.assignment[6 + 17] += Fr::ONE;
    circuit.assignment[6 + 25] += Fr::ONE;
    for device in devices() {
        let prover = Prover::new(device, &KEY, &circuit).unwrap();
        let outcomes = [
            prover.prove(&circuit, &mut rng(2)),
            pollster::block_on(prover.prove_async(&circuit, &mut rng(2))),
        ];
        assert!(
            outcomes
                .iter()
                .all(|outcome| matches!(outcome, Err(Error::BrokenConstraint { index: 17 }))),
            "{outcomes:?}"
        );
        assert!(prover.prove(&usual(2), &mut rng(2)).is_ok());
    }
}

struct WithSquares<'a>(&'a Products<Fr>);

impl ConstraintSynthesizer<Fr> for WithSquares<'_> {
    fn generate_constraints(self, system: ConstraintSystemRef<Fr>) -> Result<(), SynthesisError> {
        system.register_predicate(
            SR1CS_PREDICATE_LABEL,
            PredicateConstraintSystem::new_sr1cs_predicate()?,
        )?;
        system.enforce_sr1cs_constraint(|| Variable::One.into(), || Variable::One.into())?;
        self.0.generate_constraints(system)
    }
}

#[test]
fn a_circuit_or_an_assignment_that_does_not_fit_the_key() {
    let (circuit, prover) = (usual(1), Prover::new(&CPU, &KEY, &usual(1)).unwrap());
    let new = |circuit: &Products<Fr>| Prover::new(&CPU, &KEY, circuit).map(drop);
    let prove = |circuit: &Products<Fr>| {
        Prover::new(&CPU, &KEY, circuit)?.prove(circuit, &mut rng(2)).map(drop)
    };
    let mut other = circuit.clone();
    other.factors.last_mut().unwrap().swap(0, 1);
    let outcomes = [
        (new(&Products::new(5, 1, 29, 1)), "1 public inputs, and the key is for 2"),
        (new(&Products::new(6, 2, 29, 1)), "33 private variables, and the key is for 32"),
        (new(&Products::new(4, 2, 30, 1)), "64 points in its domain, and the key is for 32"),
        (Prover::new(&CPU, &KEY, WithSquares(&circuit)).map(drop), "proves only R1CS"),
        (prove(&other), "made for another circuit"),
        (prover.prove(&Products::new(5, 2, 28, 1), &mut rng(2)).map(drop), "31 private variables"),
        (prover.prove_assignment(&circuit.assignment[1..], &mut rng(2)).map(drop), "has 34 values"),
        (prover.prove_assignment(&[Fr::ZERO; 35], &mut rng(2)).map(drop), "does not start with 1"),
    ];
    for (outcome, words) in outcomes {
        assert!(
            outcome.as_ref().is_err_and(|error| error.to_string().contains(words)),
            "{words}: {outcome:?}"
        );
    }
}

#[test]
fn a_damaged_key_gives_no_proof() {
    type Damage = fn(&mut ProvingKey<Bn254>);
    let damages: [(Damage, &str); 5] = [
        (|key| key.b_g2_query.truncate(3), "lengths do not agree"),
        (|key| key.vk.gamma_abc_g1.clear(), "lengths do not agree"),
        (|key| key.h_query[4].y += ark_bn254::Fq::ONE, "not on the curve"),
        (|key| key.delta_g1 = AffineRepr::zero(), "would not hide"),
        (|key| key.h_query.swap(1, 2), "or is damaged"),
    ];
    for (device, (damage, words)) in
        devices().into_iter().flat_map(|device| damages.map(|damage| (device, damage)))
    {
        let mut key = KEY.clone();
        damage(&mut key);
        let outcome = Prover::new(device, &key, &usual(1))
            .and_then(|prover| prover.prove(&usual(1), &mut rng(2)));
        assert!(
            outcome.as_ref().is_err_and(|error| error.to_string().contains(words)),
            "{words}: {outcome:?}"
        );
    }
}

#[test]
fn threads_share_a_prover_whose_memory_stays_flat_until_a_fault() {
    let device = open(Device::builder().memory_limit(4 << 20));
    let prover = Prover::new(&device, &KEY, &usual(1)).unwrap();
    let prove = |seed| prover.prove(&usual(seed), &mut rng(2));
    prove(1).unwrap();
    let in_use = device.memory().in_use;
    std::thread::scope(|scope| {
        for seed in 2..6 {
            scope.spawn(move || assert_eq!(prove(seed).unwrap(), expected(&usual(seed), &KEY)));
        }
    });
    prove(1).unwrap();
    assert_eq!(device.memory().in_use, in_use);

    inject(&device, Injection::PassCutShort, 0);
    assert!(prove(1).is_err_and(|error| error.is_device_fault()));
}
