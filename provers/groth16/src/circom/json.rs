//! `proof.json` and `public.json`.

use ark_ec::AffineRepr;
use ark_ff::{AdditiveGroup, Field, PrimeField};
use ark_groth16::Proof;
use serde_json::{Value, json};

use super::{CircomPairing, Curve};

fn decimal(element: impl PrimeField) -> Value {
    element.into_bigint().to_string().into()
}

/// A quadratic extension's element is a pair.
fn coordinate<F: Field>(element: F) -> Value {
    let mut parts: Vec<Value> = element.to_base_prime_field_elements().map(decimal).collect();
    if parts.len() == 1 { parts.remove(0) } else { parts.into() }
}

fn projective<P: AffineRepr>(point: P) -> Value {
    let (zero, one) = (P::BaseField::ZERO, P::BaseField::ONE);
    point.xy().map_or([zero, one, zero], |(x, y)| [x, y, one]).into_iter().map(coordinate).collect()
}

/// A proof as `snarkjs groth16 verify` reads it.
pub fn proof_json<E: CircomPairing>(proof: &Proof<E>) -> String {
    let curve = match E::CURVE {
        Curve::Bn254 => "bn128",
        Curve::Bls12_381 => "bls12381",
    };
    let [a, b, c] = [projective(proof.a), projective(proof.b), projective(proof.c)];
    format!(
        "{:#}\n",
        json!({ "pi_a": a, "pi_b": b, "pi_c": c, "protocol": "groth16", "curve": curve })
    )
}

/// The same for what [`Prover::public_inputs`](crate::Prover::public_inputs) gives.
pub fn public_json(public_inputs: &[impl PrimeField]) -> String {
    format!("{:#}\n", public_inputs.iter().copied().map(decimal).collect::<Value>())
}
