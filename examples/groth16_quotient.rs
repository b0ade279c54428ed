//! Computes a Groth16 quotient H on a device, and checks H * Z = A * B - C at a random point.

use std::error::Error;
use std::time::Instant;

use gpu_field::fields::Bls12_381Fr as Fr;
use gpu_field::prelude::*;

/// Not a power of two, as a circuit's count of constraints seldom is.
const ROWS: usize = 100_000;

/// The value at `point` of the polynomial that has these values at the first n-th roots of unity,
/// and zero at the rest. This is Lagrange's formula, which shares nothing with a transform.
fn interpolate_at(evaluations: &[Fr], n: usize, point: Fr) -> Option<Fr> {
    let root = Fr::root_of_unity(n)?;
    let nodes = std::iter::successors(Some(Fr::ONE), |node| Some(node * root));
    // One running fraction saves a division for each term.
    let (numerator, denominator) =
        evaluations.iter().zip(nodes).fold((Fr::ZERO, Fr::ONE), |(above, below), (value, node)| {
            (above * (point - node) + value * node * below, below * (point - node))
        });
    Some(
        (point.pow(&[n as u64]) - Fr::ONE)
            * numerator
            * (denominator * Fr::from(n as u64)).inverse()?,
    )
}

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::new()?;
    println!("device: {}", device.info());

    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = || (0..4).map(|_| Fr::from(rng.u64(..))).product::<Fr>();
    let a: Vec<Fr> = (0..ROWS).map(|_| random()).collect();
    let b: Vec<Fr> = (0..ROWS).map(|_| random()).collect();
    // Every constraint is satisfied, so Z divides A * B - C.
    let c: Vec<Fr> = a.iter().zip(&b).map(|(a, b)| a * b).collect();

    let columns = [device.upload(&a)?, device.upload(&b)?, device.upload(&c)?];
    let quotient = || groth16::quotient(&columns[0], &columns[1], &columns[2]);
    let h = quotient()?.to_vec()?;
    let start = Instant::now();
    quotient()?;
    device.wait()?;
    println!(
        "the quotient of {ROWS} rows takes {:.1?} once its kernels are compiled",
        start.elapsed()
    );

    let (n, point) = (h.len(), random());
    let at_point =
        |evaluations| interpolate_at(evaluations, n, point).ok_or("the point is a root of unity");
    let h_at_point = h.iter().rev().fold(Fr::ZERO, |sum, coefficient| sum * point + coefficient);
    if h_at_point * (point.pow(&[n as u64]) - Fr::ONE)
        != at_point(&a)? * at_point(&b)? - at_point(&c)?
    {
        return Err("H * Z differs from A * B - C".into());
    }
    println!("H * Z = A * B - C at a random point");
    Ok(())
}
