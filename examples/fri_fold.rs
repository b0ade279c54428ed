//! FRI's commit phase and a query, with no read until the end.

use std::error::Error;

use gpu_field::fields::Goldilocks;
use gpu_field::prelude::*;

type F = Goldilocks;

const DEGREE: usize = 1 << 14;
const BLOWUP: usize = 4;

/// The values of even(x) + `beta` odd(x), from the bit-reversed values of even(x^2) + x odd(x^2).
fn fold(layer: &Column<F>, beta: &Value<F>) -> Result<Column<F>, Box<dyn Error>> {
    let root = F::root_of_unity(layer.len()).ok_or("the field has no such subgroup")?;
    // In this order the values at x and at -x are neighbours.
    let [at_x, at_minus_x] = layer.even_odd()?;
    let folded = layer.device().fuse(at_x.len()).order(Order::BitReversed).run(|row| {
        let (plus, minus) = (row.get(&at_x), row.get(&at_minus_x));
        (plus + minus + (plus - minus) * row.powers(F::ONE / root) * beta) * (F::ONE / F::from(2))
    });
    Ok(folded?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::new()?;
    println!("device: {}", device.info());
    let mut rng = fastrand::Rng::with_seed(1);
    let mut coefficients: Vec<F> = (0..DEGREE).map(|_| rng.u64(..).into()).collect();

    let padding = vec![F::ZERO; DEGREE * (BLOWUP - 1)];
    let mut layer = device.upload(&[&coefficients[..], &padding].concat())?;
    Ntt::new(layer.len())?.evaluations(Order::BitReversed).forward(&mut layer)?;

    let (mut position, mut betas, mut openings) =
        (rng.usize(..layer.len()), Vec::new(), Vec::new());
    while layer.len() > BLOWUP {
        // A prover would hash the layer. This challenge too depends on all of it, and stays on the device.
        let beta = layer.evaluate(F::GENERATOR)?;
        openings.push((position, layer.gather(&[position])?));
        (layer, position) = (fold(&layer, &beta)?, position / 2);
        betas.push(beta);
    }

    for (beta, (position, opening)) in betas.iter().zip(&openings) {
        let size = coefficients.len() * BLOWUP;
        let exponent = position.reverse_bits() >> (usize::BITS - size.ilog2());
        let x =
            F::root_of_unity(size).ok_or("the field has no such subgroup")?.pow(&[exponent as u64]);
        if opening.to_vec()? != [coefficients.iter().rfold(F::ZERO, |sum, c| sum * x + c)] {
            return Err("an opening is not the folded polynomial's value".into());
        }
        let beta = beta.read()?;
        coefficients = coefficients.chunks(2).map(|pair| pair[0] + beta * pair[1]).collect();
    }
    if layer.to_vec()? != [coefficients[0]; BLOWUP] {
        return Err("the last layer is not the folded constant".into());
    }
    println!("{} folds end in a constant; it and each opening agree with the host", betas.len());
    Ok(())
}
