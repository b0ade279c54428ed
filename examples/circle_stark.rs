//! The first steps of a circle STARK: extend a trace, combine its columns with the powers of a
//! challenge, and bit-reverse the secure column that this gives.

use std::error::Error;

use gpu_field::fields::{Cm31, Mersenne31, Qm31};
use gpu_field::prelude::*;

const BITS: u32 = 16;
const WIDTH: usize = 12;
const BLOWUP: usize = 2;
const QUERIES: usize = 8;

/// Point i of the domain of n points. The circle is the complex numbers x + y i of length 1.
fn point(i: usize, n: usize) -> gpu_field::Result<[Mersenne31; 2]> {
    let generator = Cm31::from_coefficients(&[2, 1_268_011_823].map(Mersenne31::from))?;
    let power = generator.pow(&[(1 << 30) / n as u64]).pow(&[1 + 4 * (i % (n / 2)) as u64]);
    let [x, y] = [0, 1].map(|part| power.coefficients()[part]);
    Ok([x, if i < n / 2 { y } else { -y }])
}

/// A polynomial's value, in the basis y^j0 * x^j1 * pi(x)^j2 ...
fn evaluate(coefficients: &[Mersenne31], [x, y]: [Mersenne31; 2]) -> Mersenne31 {
    let basis = std::iter::successors(Some(x), |x| Some(x.square().double() - Mersenne31::ONE));
    let factors = [y].into_iter().chain(basis).take(coefficients.len().ilog2() as usize);
    let halve = |values: Vec<Mersenne31>, factor: Mersenne31| {
        values.chunks(2).map(|pair| pair[0] + factor * pair[1]).collect()
    };
    factors.fold(coefficients.to_vec(), halve)[0]
}

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::new()?;
    println!("device: {}", device.info());
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random =
        |len: usize| -> Vec<Mersenne31> { (0..len).map(|_| rng.u64(..).into()).collect() };
    let (coefficients, challenge) = (random(WIDTH << BITS), random(4));
    let halves =
        [Cm31::from_coefficients(&challenge[..2])?, Cm31::from_coefficients(&challenge[2..])?];
    let alpha = Qm31::from_coefficients(&halves)?;

    // A trace whose polynomials the host knows.
    let fft = CircleFft::new(1 << BITS)?;
    let mut trace = device.upload_matrix(&coefficients, WIDTH, Layout::ColumnMajor)?;
    fft.forward(&mut trace)?;

    let extension = fft.extend(&trace, BLOWUP)?;
    let mut secure = extension.combine(&device.powers(alpha, WIDTH)?)?;
    secure.bit_reverse()?;
    // stwo keeps a secure column as these four.
    let coordinates = secure.to_prime_columns()?;

    let n = BLOWUP << BITS;
    let rows: Vec<usize> = (0..QUERIES).map(|_| rng.usize(..n)).collect();
    let opened = Column::<Qm31>::from_prime_columns(&coordinates)?.gather(&rows)?.to_vec()?;
    for (&row, found) in rows.iter().zip(opened) {
        let point = point(row, n)?;
        let values = coefficients.chunks(1 << BITS).map(|column| evaluate(column, point));
        if found != values.rfold(Qm31::ZERO, |sum, value| sum * alpha + Qm31::ONE.mul_prime(value))
        {
            return Err(format!("row {row} is not the combination's value").into());
        }
    }
    println!(
        "{WIDTH} columns were extended to {n} rows and combined; {QUERIES} openings agree with the host"
    );
    Ok(())
}
