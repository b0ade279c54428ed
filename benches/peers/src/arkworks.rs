//! ark-poly and ark-groth16, on BN254. Elements come and go in their stored form.

use std::hint::black_box;

use ark_bn254::{Fq, Fr, G1Affine, G1Projective};
use ark_ec::{CurveGroup, VariableBaseMSM};
use ark_ff::{BigInt, FftField, Field};
use ark_groth16::r1cs_to_qap::{LibsnarkReduction, R1CSToQAP};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use rayon::prelude::*;

use crate::job::{Result, Timed, read, time};

type Domain = Radix2EvaluationDomain<Fr>;

fn elements(len: usize) -> Result<Vec<Fr>> {
    Ok(read(len)?.into_iter().map(|words| Fr::new_unchecked(BigInt(words))).collect())
}

fn stored(elements: Vec<Fr>) -> Vec<[u64; 4]> {
    elements.iter().map(|x| x.0.0).collect()
}

pub fn fft(len: usize) -> Result<Timed> {
    let domain = Domain::new(len).ok_or("no domain")?;
    let run = |mut values| {
        domain.fft_in_place(&mut values);
        values
    };
    Ok(time(elements(len)?, run, stored))
}

/// Groth16's quotient in the six transforms that gpu-field takes, where ark-groth16's own code takes seven.
pub fn quotient(len: usize) -> Result<Timed> {
    let domain = Domain::new(len).ok_or("no domain")?;
    let coset = domain.get_coset(Fr::GENERATOR).ok_or("no coset")?;
    let scale =
        domain.evaluate_vanishing_polynomial(Fr::GENERATOR).inverse().ok_or("no inverse")?;
    let run = |mut inputs: [Vec<Fr>; 3]| {
        inputs.iter_mut().for_each(|values| domain.ifft_in_place(values));
        let [mut h, mut b, c] = inputs;
        coset.fft_in_place(&mut h);
        coset.fft_in_place(&mut b);
        (&mut h, &b).into_par_iter().for_each(|(h, b)| *h *= b);
        coset.ifft_in_place(&mut h);
        (&mut h, &c).into_par_iter().for_each(|(h, c)| *h = (*h - c) * scale);
        h
    };
    Ok(time([elements(len)?, elements(len)?, elements(len)?], run, stored))
}

/// `rounds` times x *= y for each of `len` pairs, on one thread.
pub fn products(len: usize, rounds: usize) -> Result<Timed> {
    let (xs, ys) = (elements(len)?, elements(len)?);
    let run = |mut xs: Vec<Fr>| {
        for _ in 0..rounds {
            black_box(&mut xs).iter_mut().zip(&ys).for_each(|(x, y)| *x *= y);
        }
        xs
    };
    Ok(time(xs, run, stored))
}

/// The input is `len` variables, then the coefficients and the indices of each matrix.
pub fn witness_map(len: usize, inputs: usize, terms: usize) -> Result<Timed> {
    let (assignment, constraints) = (elements(len)?, len - inputs);
    let matrix = || -> Result<Vec<Vec<(Fr, usize)>>> {
        let count = constraints * terms;
        let all: Vec<_> = elements(count)?.into_iter().zip(read(count)?).collect();
        Ok(all.chunks(terms).map(<[_]>::to_vec).collect())
    };
    let matrices = [matrix()?, matrix()?, matrix()?];
    let run = |()| {
        LibsnarkReduction::witness_map_from_matrices::<Fr, Domain>(
            &matrices,
            inputs,
            constraints,
            &assignment,
        )
    };
    Ok(time((), run, |h| stored(h.unwrap_or_default())))
}

/// BN254's first group. Elements come and go in Montgomery's form.
pub fn msm(len: usize) -> Result<Timed> {
    let coordinate = |words| Fq::new_unchecked(BigInt(words));
    let bases: Vec<G1Affine> = read::<[[u64; 4]; 2]>(len)?
        .into_iter()
        .map(|[x, y]| G1Affine::new_unchecked(coordinate(x), coordinate(y)))
        .collect();
    let scalars: Vec<Fr> =
        read(len)?.into_iter().map(|words| Fr::new_unchecked(BigInt(words))).collect();
    let encode = |sum: G1Projective| {
        let sum = sum.into_affine();
        vec![sum.x.0.0, sum.y.0.0]
    };
    Ok(time((), |()| G1Projective::msm_unchecked(&bases, &scalars), encode))
}
