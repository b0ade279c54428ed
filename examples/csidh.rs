//! Batches of 512-bit sums and products in the field of CSIDH: the right-hand sides
//! x^3 + A x^2 + x of many Montgomery curves, and which of the points lie on their curve.

use std::error::Error;
use std::time::Instant;

use gpu_field::fields::Csidh512;
use gpu_field::prelude::*;

const POINTS: usize = 1 << 16;
const CLASSIFIED: usize = 1 << 10;

fn random_elements(seed: u64) -> Vec<Csidh512> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let draws = std::iter::repeat_with(|| {
        let mut bytes = [0; size_of::<Csidh512>()];
        rng.fill(&mut bytes);
        Csidh512::from_le_bytes(&bytes)
    });
    // Draws of p or more are refused, which leaves the rest uniform.
    draws.flatten().take(POINTS).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::new()?;
    println!("device: {}", device.info());
    let (xs, coefficients) = (random_elements(1), random_elements(2));

    let start = Instant::now();
    let (x, a) = (device.upload(&xs)?, device.upload(&coefficients)?);
    let mut sides = x.add(&a)?;
    sides.mul_assign(&x.square()?)?;
    sides.add_assign(&x)?;
    let sides = sides.to_vec()?;
    println!(
        "{POINTS} right-hand sides in {:.1?}, compiling and transfers included",
        start.elapsed()
    );
    if (0..POINTS).any(|i| sides[i] != (xs[i] + coefficients[i]) * xs[i].square() + xs[i]) {
        return Err("the device and the host disagree on a right-hand side".into());
    }

    // By Euler's criterion, this power is 1 for a point on the curve and -1 for one on its twist.
    let exponent = (Csidh512::modulus() >> 1u32).to_u64_digits();
    let symbols = device.upload(&sides[..CLASSIFIED])?.pow(&exponent)?.to_vec()?;
    if sides
        .iter()
        .zip(&symbols)
        .any(|(side, &symbol)| side.sqrt().is_some() == (symbol == -Csidh512::ONE))
    {
        return Err("the device and the host disagree on a square".into());
    }
    let on_curve = symbols.iter().filter(|&&symbol| symbol == Csidh512::ONE).count();
    println!(
        "{on_curve} of the first {CLASSIFIED} points are on their curve; all results agree with the host"
    );
    Ok(())
}
