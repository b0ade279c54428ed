//! Schoolbook arithmetic in a tower, on num-bigint.

use fastrand::Rng;
use gpu_field::{BigInt, BigUint};

use crate::support::{extremes, random_below};

pub type Element = Vec<BigUint>;

#[derive(Clone)]
pub struct Step {
    pub degree: usize,
    pub nonresidue: Element,
}

#[derive(Clone)]
pub struct Oracle {
    pub p: BigUint,
    pub steps: Vec<Step>,
}

impl Oracle {
    pub fn prime(p: BigUint) -> Self {
        Self { p, steps: Vec::new() }
    }

    /// The nonresidue is given by its lowest coordinates.
    pub fn extended(mut self, degree: usize, nonresidue: &[i64]) -> Self {
        let p = BigInt::from(self.p.clone());
        let reduced = nonresidue.iter().map(|&x| ((x % &p + &p) % &p).into_parts().1);
        let nonresidue = self.padded(reduced.collect());
        self.steps.push(Step { degree, nonresidue });
        self
    }

    pub fn dimension(&self) -> usize {
        self.steps.iter().map(|step| step.degree).product()
    }

    pub fn order(&self) -> BigUint {
        self.p.pow(self.dimension() as u32)
    }

    pub fn padded(&self, mut coordinates: Element) -> Element {
        coordinates.resize(self.dimension(), BigUint::ZERO);
        coordinates
    }

    pub fn one(&self) -> Element {
        self.padded(vec![BigUint::ONE])
    }

    pub fn add(&self, x: &[BigUint], y: &[BigUint]) -> Element {
        x.iter().zip(y).map(|(x, y)| (x + y) % &self.p).collect()
    }

    pub fn sub(&self, x: &[BigUint], y: &[BigUint]) -> Element {
        x.iter().zip(y).map(|(x, y)| (x + &self.p - y) % &self.p).collect()
    }

    pub fn mul(&self, x: &[BigUint], y: &[BigUint]) -> Element {
        self.mul_in(&self.steps, x, y)
    }

    pub fn pow(&self, x: &[BigUint], exponent: &BigUint) -> Element {
        (0..exponent.bits()).rev().fold(self.one(), |power, bit| {
            let square = self.mul(&power, &power);
            if exponent.bit(bit) { self.mul(&square, x) } else { square }
        })
    }

    /// Zero, one, the greatest coordinates, then mixtures of extreme ones, then random ones.
    pub fn operands(&self, len: usize, seed: u64) -> Vec<Element> {
        let (mut rng, extremes) = (Rng::with_seed(seed), extremes(&self.p));
        let mut coordinate = |index: usize, position: usize| match index {
            0 | 1 => BigUint::from(position < index),
            2 => &self.p - 1u32,
            _ if 2 * index < len.min(80) => rng.choice(&extremes).unwrap().clone(),
            _ => random_below(&mut rng, &self.p),
        };
        (0..len)
            .map(|index| {
                (0..self.dimension()).map(|position| coordinate(index, position)).collect()
            })
            .collect()
    }

    fn mul_in(&self, steps: &[Step], x: &[BigUint], y: &[BigUint]) -> Element {
        let Some((Step { degree, nonresidue }, lower)) = steps.split_last() else {
            return vec![&x[0] * &y[0] % &self.p];
        };
        let len = nonresidue.len();
        let mut product = vec![vec![BigUint::ZERO; len]; *degree];
        for (i, x) in x.chunks(len).enumerate() {
            for (j, y) in y.chunks(len).enumerate() {
                let term = self.mul_in(lower, x, y);
                let term =
                    if i + j < *degree { term } else { self.mul_in(lower, &term, nonresidue) };
                product[(i + j) % degree] = self.add(&product[(i + j) % degree], &term);
            }
        }
        product.concat()
    }
}
