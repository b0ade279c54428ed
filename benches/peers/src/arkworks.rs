//! ark-poly and ark-groth16, on BN254. Elements come and go in their stored form.

use ark_bn254::Fr;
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

/// The seven transforms of Groth16's quotient, and the arithmetic between them.
pub fn quotient(len: usize) -> Result<Timed> {
    let domain = Domain::new(len).ok_or("no domain")?;
    let coset = domain.get_coset(Fr::GENERATOR).ok_or("no coset")?;
    let scale =
        domain.evaluate_vanishing_polynomial(Fr::GENERATOR).inverse().ok_or("no inverse")?;
    let run = |mut inputs: [Vec<Fr>; 3]| {
        for values in &mut inputs {
            domain.ifft_in_place(values);
            coset.fft_in_place(values);
        }
        let [mut h, b, c] = inputs;
        (&mut h, &b, &c).into_par_iter().for_each(|(h, b, c)| *h = (*h * b - c) * scale);
        coset.ifft_in_place(&mut h);
        h
    };
    Ok(time([elements(len)?, elements(len)?, elements(len)?], run, stored))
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
