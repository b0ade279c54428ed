//! Large keys in seconds: a set-up whose points a device makes, in arkworks' form or as a `.zkey`.

use ark_bn254::{Bn254, Fq, Fr};
use ark_ec::short_weierstrass::Affine;
use ark_ff::{BigInteger, Field, PrimeField, UniformRand};
use ark_groth16::r1cs_to_qap::{LibsnarkReduction, R1CSToQAP};
use ark_groth16::{ProvingKey, VerifyingKey};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use ark_relations::gr1cs::{
    ConstraintSynthesizer, ConstraintSystem, ConstraintSystemRef, R1CS_PREDICATE_LABEL,
};
use ark_std::rand::SeedableRng;
use ark_std::rand::rngs::StdRng;
use gpu_field::Device;
use gpu_field::arkworks::{DeviceCurve, PlainAffine};
use gpu_field::curves::multiples_of;
use gpu_field_groth16::DevicePairing;

use super::circuit::Chains;
use crate::Result;

/// Whose scalars the key's `h_query` is for.
#[derive(Clone, Copy)]
pub enum Format {
    Arkworks,
    Circom,
}

pub struct SetUp<E: DevicePairing> {
    pub key: ProvingKey<E>,
    pub assignment: Vec<E::Scalar>,
    system: ConstraintSystemRef<E::Scalar>,
}

fn multiples<P: DeviceCurve>(
    device: &Device,
    scalars: &[P::ScalarField],
) -> Result<Vec<Affine<P>>> {
    Ok(multiples_of(PlainAffine::from(P::GENERATOR), &device.upload(scalars)?)?
        .to_vec()?
        .into_iter()
        .map(Into::into)
        .collect())
}

impl<E: DevicePairing> SetUp<E> {
    pub fn new(device: &Device, circuit: Chains, format: Format) -> Result<Self> {
        let (system, mut rng) = (ConstraintSystem::new_ref(), StdRng::seed_from_u64(1));
        circuit.generate_constraints(system.clone())?;
        system.finalize();
        let [tau, alpha, beta, gamma, delta] = [(); 5].map(|()| E::Scalar::rand(&mut rng));
        let (a, b, c, vanishing, _, domain) = LibsnarkReduction::instance_map_with_evaluation::<
            _,
            Radix2EvaluationDomain<_>,
        >(system.clone(), &tau)?;
        let (public, [over_gamma, over_delta]) = (
            system.num_instance_variables(),
            [gamma, delta].map(|x| x.inverse().unwrap_or_default()),
        );
        let combined: Vec<_> = (0..a.len())
            .map(|i| {
                (beta * a[i] + alpha * b[i] + c[i])
                    * if i < public { over_gamma } else { over_delta }
            })
            .collect();
        let h: Vec<_> = match format {
            Format::Arkworks => {
                std::iter::successors(Some(vanishing * over_delta), |x| Some(*x * tau))
                    .take(domain - 1)
                    .collect()
            }
            Format::Circom => {
                let lagrange = Radix2EvaluationDomain::new(2 * domain)
                    .ok_or("no domain")?
                    .evaluate_all_lagrange_coefficients(tau);
                lagrange.into_iter().skip(1).step_by(2).map(|x| x * over_delta).collect()
            }
        };
        let (g1, g2) = (
            multiples::<E::G1Curve>(device, &[alpha, beta, delta])?,
            multiples::<E::G2Curve>(device, &[beta, gamma, delta])?,
        );
        let key = ProvingKey {
            vk: VerifyingKey {
                alpha_g1: g1[0],
                beta_g2: g2[0],
                gamma_g2: g2[1],
                delta_g2: g2[2],
                gamma_abc_g1: multiples(device, &combined[..public])?,
            },
            beta_g1: g1[1],
            delta_g1: g1[2],
            a_query: multiples(device, &a)?,
            b_g1_query: multiples(device, &b)?,
            b_g2_query: multiples(device, &b)?,
            h_query: multiples(device, &h)?,
            l_query: multiples(device, &combined[public..])?,
        };
        Ok(Self {
            key,
            assignment: [system.instance_assignment()?, system.witness_assignment()?].concat(),
            system,
        })
    }
}

fn numbers(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u32).to_le_bytes()).collect()
}

fn prime<F: PrimeField>() -> Vec<u8> {
    [numbers(&[32]), F::MODULUS.to_bytes_le()].concat()
}

fn points<P: DeviceCurve<BaseField: Field<BasePrimeField = Fq>>>(points: &[Affine<P>]) -> Vec<u8> {
    let coordinates = points
        .iter()
        .flat_map(|point| [&point.x, &point.y])
        .flat_map(|x| x.to_base_prime_field_elements());
    coordinates.flat_map(|x| x.0.0).flat_map(u64::to_le_bytes).collect()
}

fn container(magic: &[u8], sections: &[Vec<u8>]) -> Vec<u8> {
    let mut file = [magic, &numbers(&[1, sections.len()])].concat();
    for (section, id) in sections.iter().zip(1..) {
        file.extend(numbers(&[id]).into_iter().chain((section.len() as u64).to_le_bytes()));
        file.extend(section);
    }
    file
}

/// On this curve snarkjs has arkworks' roots of unity.
impl SetUp<Bn254> {
    pub fn zkey(&self) -> Result<Vec<u8>> {
        let (Self { key, assignment, system }, vk) = (self, &self.key.vk);
        let mut matrices =
            system.to_matrices()?.remove(R1CS_PREDICATE_LABEL).ok_or("no matrices")?;
        matrices[0].extend((0..vk.gamma_abc_g1.len()).map(|signal| vec![(Fr::ONE, signal)]));
        let (radix, mut entries) = (
            Fr::from(2).pow([256]),
            numbers(&[matrices[..2].iter().flatten().map(Vec::len).sum()]),
        );
        for (matrix, rows) in matrices[..2].iter().enumerate() {
            for (row, &(coefficient, signal)) in rows
                .iter()
                .enumerate()
                .flat_map(|(row, terms)| terms.iter().map(move |term| (row, term)))
            {
                entries.extend(
                    numbers(&[matrix, row, signal])
                        .into_iter()
                        .chain((coefficient * radix).0.to_bytes_le()),
                );
            }
        }
        let header = [
            prime::<Fq>(),
            prime::<Fr>(),
            numbers(&[assignment.len(), vk.gamma_abc_g1.len() - 1, key.h_query.len()]),
            points(&[vk.alpha_g1, key.beta_g1]),
            points(&[vk.beta_g2, vk.gamma_g2]),
            points(&[key.delta_g1]),
            points(&[vk.delta_g2]),
        ];
        let [public, a, b, l, h] =
            [&vk.gamma_abc_g1, &key.a_query, &key.b_g1_query, &key.l_query, &key.h_query]
                .map(|query| points(query));
        Ok(container(
            b"zkey",
            &[numbers(&[1]), header.concat(), public, entries, a, b, points(&key.b_g2_query), l, h],
        ))
    }

    pub fn wtns(&self) -> Vec<u8> {
        let values = self.assignment.iter().flat_map(|x| x.into_bigint().to_bytes_le()).collect();
        container(b"wtns", &[[prime::<Fr>(), numbers(&[self.assignment.len()])].concat(), values])
    }
}
