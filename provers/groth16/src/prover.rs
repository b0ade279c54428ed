//! A key on a device, and the proofs that it makes.

use std::fmt;

use ark_ec::pairing::MillerLoopOutput;
use ark_ec::{AffineRepr, CurveGroup, VariableBaseMSM};
use ark_ff::{One, UniformRand, Zero};
use ark_groth16::{PreparedVerifyingKey, Proof, ProvingKey, VerifyingKey, prepare_verifying_key};
use ark_relations::gr1cs::ConstraintSynthesizer;
use ark_serialize::Valid;
use ark_std::rand::{CryptoRng, Rng};
use gpu_field::{Column, Device};

use crate::bases::{Bases, PendingSums, Queries, Sums};
use crate::circuit::{self, Variables, check_fit};
use crate::qap::Qap;
use crate::{DevicePairing, Error, Result};

/// A proving key and its circuit's matrices on a device. Make it once, and prove often, from any thread.
///
/// A proof uploads only its assignment, and is verified before it is returned.
pub struct Prover<E: DevicePairing> {
    device: Device,
    verifier: PreparedVerifyingKey<E>,
    beta_g1: E::G1Affine,
    delta_g1: E::G1Affine,
    variables: Variables,
    bases: Bases<E>,
    qap: Qap<E::Scalar>,
}

/// What hides a proof's witness.
struct Blinding<F> {
    r: F,
    s: F,
}

impl<F: UniformRand> Blinding<F> {
    /// In ark-groth16's order, so that equal generators give equal proofs.
    fn random(rng: &mut (impl Rng + CryptoRng)) -> Self {
        Self { r: F::rand(rng), s: F::rand(rng) }
    }
}

impl<E: DevicePairing> Prover<E> {
    /// For a key of ark-groth16 with its default reduction. The circuit gives the matrices, and needs no witness.
    pub fn new(
        device: &Device,
        key: &ProvingKey<E>,
        circuit: impl ConstraintSynthesizer<E::Scalar>,
    ) -> Result<Self> {
        Self::with_multiples(device, key, circuit, 0)
    }

    /// The same with [multiples of the key's points](gpu_field::curves::Msm::with_multiples), which make each proof faster.
    /// They get what the points leave of `max_bytes`, and less where a proof would have no room beside them.
    pub fn with_multiples(
        device: &Device,
        key: &ProvingKey<E>,
        circuit: impl ConstraintSynthesizer<E::Scalar>,
        max_bytes: usize,
    ) -> Result<Self> {
        let variables = Variables { public: key.vk.gamma_abc_g1.len(), private: key.l_query.len() };
        if variables.public == 0
            || [key.a_query.len(), key.b_g1_query.len(), key.b_g2_query.len()]
                != [variables.len(); 3]
        {
            return Err(Error::DamagedKey { reason: "its queries' lengths do not agree" });
        }
        let [a, b, c] = circuit::matrices(circuit, variables)?;
        check_fit("points in its domain", a.len(), key.h_query.len() + 1)?;
        let upload = |rows: Vec<_>| device.upload_sparse(&rows, variables.len());
        let qap = Qap::Arkworks { a: upload(a)?, b: upload(b)?, c: upload(c)? };
        Self::with_qap(device, key, qap, max_bytes)
    }

    /// The key's lengths agree with each other and with `qap`.
    pub(crate) fn with_qap(
        device: &Device,
        key: &ProvingKey<E>,
        qap: Qap<E::Scalar>,
        max_bytes: usize,
    ) -> Result<Self> {
        let fixed = (
            (key.vk.alpha_g1, key.beta_g1, key.delta_g1),
            (key.vk.beta_g2, key.vk.gamma_g2, key.vk.delta_g2),
        );
        fixed.check().map_err(|_| Error::DamagedKey {
            reason: "its alpha, beta, gamma or delta is not in its group",
        })?;
        if key.delta_g1.is_zero() || key.vk.delta_g2.is_zero() {
            return Err(Error::DamagedKey {
                reason: "its delta is the identity, so a proof would not hide its witness",
            });
        }
        let queries = Queries {
            a: &key.a_query,
            b_g1: &key.b_g1_query,
            b_g2: &key.b_g2_query,
            l: &key.l_query,
            h: &key.h_query,
        };
        Ok(Self {
            device: device.clone(),
            bases: Bases::new(device, queries, max_bytes)?,
            verifier: prepare_verifying_key(&key.vk),
            beta_g1: key.beta_g1,
            delta_g1: key.delta_g1,
            variables: Variables { public: key.vk.gamma_abc_g1.len(), private: key.l_query.len() },
            qap,
        })
    }

    /// The device that holds the key.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// What a verifier needs.
    pub fn verifying_key(&self) -> &VerifyingKey<E> {
        &self.verifier.vk
    }

    /// The part of an assignment that a verifier is given. An error if it is no assignment of this circuit.
    pub fn public_inputs<'a>(&self, assignment: &'a [E::Scalar]) -> Result<&'a [E::Scalar]> {
        if assignment.len() != self.variables.len() {
            return Err(Error::WitnessLength {
                expected: self.variables.len(),
                found: assignment.len(),
            });
        }
        if assignment[0].is_one() {
            Ok(&assignment[1..self.variables.public])
        } else {
            Err(Error::NoLeadingOne)
        }
    }

    /// Runs the circuit for its assignment, and proves that.
    pub fn prove(
        &self,
        circuit: impl ConstraintSynthesizer<E::Scalar>,
        rng: &mut (impl Rng + CryptoRng),
    ) -> Result<Proof<E>> {
        self.prove_assignment(&circuit::assignment(circuit, self.variables)?, rng)
    }

    /// [`Prover::prove`] without blocking.
    pub async fn prove_async(
        &self,
        circuit: impl ConstraintSynthesizer<E::Scalar>,
        rng: &mut (impl Rng + CryptoRng),
    ) -> Result<Proof<E>> {
        self.prove_assignment_async(&circuit::assignment(circuit, self.variables)?, rng).await
    }

    /// The proof that ark-groth16 makes with these `r` and `s`. It hides the witness as far as they are random and secret.
    pub fn prove_with(
        &self,
        circuit: impl ConstraintSynthesizer<E::Scalar>,
        r: E::Scalar,
        s: E::Scalar,
    ) -> Result<Proof<E>> {
        self.run(&circuit::assignment(circuit, self.variables)?, Blinding { r, s })
    }

    /// [`Prover::prove_with`] without blocking.
    pub async fn prove_with_async(
        &self,
        circuit: impl ConstraintSynthesizer<E::Scalar>,
        r: E::Scalar,
        s: E::Scalar,
    ) -> Result<Proof<E>> {
        self.run_async(&circuit::assignment(circuit, self.variables)?, Blinding { r, s }).await
    }

    /// Proves an assignment: 1, the public inputs, and then the witness.
    pub fn prove_assignment(
        &self,
        assignment: &[E::Scalar],
        rng: &mut (impl Rng + CryptoRng),
    ) -> Result<Proof<E>> {
        self.run(assignment, Blinding::random(rng))
    }

    /// [`Prover::prove_assignment`] without blocking.
    pub async fn prove_assignment_async(
        &self,
        assignment: &[E::Scalar],
        rng: &mut (impl Rng + CryptoRng),
    ) -> Result<Proof<E>> {
        self.run_async(assignment, Blinding::random(rng)).await
    }

    fn run(&self, assignment: &[E::Scalar], blinding: Blinding<E::Scalar>) -> Result<Proof<E>> {
        let (sums, rest) = self.start(assignment, blinding)?;
        match self.finish(sums.wait()?, &rest) {
            Some(proof) => Ok(proof),
            None => Err(match self.qap.residuals(&rest.assignment)? {
                Some(residuals) => blame(&residuals.to_vec()?),
                None => Error::FalseWitness,
            }),
        }
    }

    async fn run_async(
        &self,
        assignment: &[E::Scalar],
        blinding: Blinding<E::Scalar>,
    ) -> Result<Proof<E>> {
        let (sums, rest) = self.start(assignment, blinding)?;
        match self.finish(sums.wait_async().await?, &rest) {
            Some(proof) => Ok(proof),
            None => Err(match self.qap.residuals(&rest.assignment)? {
                Some(residuals) => blame(&residuals.to_vec_async().await?),
                None => Error::FalseWitness,
            }),
        }
    }

    /// Queues the device's work, and meanwhile does whatever needs none of it.
    fn start(
        &self,
        assignment: &[E::Scalar],
        blinding: Blinding<E::Scalar>,
    ) -> Result<(PendingSums<E>, Started<E>)> {
        let (public_inputs, vk) = (self.public_inputs(assignment)?, &self.verifier.vk);
        let assignment = self.device.upload(assignment)?;
        let sums = self.bases.start(&assignment, self.qap.h_scalars(&assignment)?)?;
        let statement =
            E::G1::msm_unchecked(&vk.gamma_abc_g1[1..], public_inputs) + vk.gamma_abc_g1[0];
        let started = Started {
            a: self.delta_g1 * blinding.r + vk.alpha_g1,
            b: vk.delta_g2 * blinding.s + vk.beta_g2,
            statement: E::miller_loop(statement, self.verifier.gamma_g2_neg_pc.clone()),
            assignment,
            blinding,
        };
        Ok((sums, started))
    }

    /// The proof, if it verifies. The GPU is idle by now, so the three parts of that run side by side.
    fn finish(&self, sums: Sums<E>, started: &Started<E>) -> Option<Proof<E>> {
        let (Self { verifier, beta_g1, .. }, Blinding { r, s }) = (self, &started.blinding);
        let (a, b) = ((started.a + sums.a).into_affine(), (started.b + sums.b_g2).into_affine());
        let of_c = || {
            // B's own multiple of delta cancels against the term -rs delta.
            let c = (a * s + (beta_g1.into_group() + sums.b_g1) * r + sums.c).into_affine();
            (c, E::miller_loop(c, verifier.delta_g2_neg_pc.clone()))
        };
        let statement = started.statement;
        let equation = || {
            let (of_a_and_b, (c, of_c)) = rayon::join(|| E::miller_loop(a, b), of_c);
            let product =
                E::final_exponentiation(MillerLoopOutput(of_a_and_b.0 * of_c.0 * statement.0))?;
            (product.0 == verifier.alpha_g1_beta_g2).then_some(c)
        };
        // A base outside its subgroup could show some of the witness, and a pairing need not notice.
        let (c, in_groups) = rayon::join(equation, || (a, b).check());
        let c = c.filter(|c| in_groups.is_ok() && c.check().is_ok())?;
        Some(Proof { a, b, c })
    }
}

/// A proof that lacks its sums.
struct Started<E: DevicePairing> {
    a: E::G1,
    b: E::G2,
    /// The public variables' factor in the verifier's equation.
    statement: MillerLoopOutput<E>,
    assignment: Column<E::Scalar>,
    blinding: Blinding<E::Scalar>,
}

fn blame<F: Zero>(residuals: &[F]) -> Error {
    residuals
        .iter()
        .position(|residual| !residual.is_zero())
        .map_or(Error::ForeignKey, |index| Error::BrokenConstraint { index })
}

impl<E: DevicePairing> fmt::Debug for Prover<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prover")
            .field("variables", &self.variables)
            .field("device", &self.device)
            .finish_non_exhaustive()
    }
}
