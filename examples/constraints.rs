//! A STARK's constraint quotient for a Fibonacci trace, on its bit-reversed extension.

use std::error::Error;

use gpu_field::fields::BabyBear;
use gpu_field::prelude::*;

type F = BabyBear;

const HEIGHT: usize = 1 << 14;
/// The trace is committed to on this many times its rows.
const BLOWUP: usize = 4;
/// The quotient needs only the first rows of that, which are a smaller coset.
const QUOTIENT_FACTOR: usize = 2;

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::new()?;
    println!("device: {}", device.info());

    let rows = std::iter::successors(Some([F::ZERO, F::ONE]), |&[a, b]| Some([b, a + b]));
    let rows: Vec<F> = rows.take(HEIGHT).flatten().collect();
    let trace = device.upload_matrix(&rows, 2, Layout::RowMajor)?;
    let shift = F::GENERATOR;
    let coset = |size| Ntt::new(size).map(|ntt| ntt.coset(shift).evaluations(Order::BitReversed));
    let extension = Ntt::new(HEIGHT)?.extend_to(&trace, &coset(HEIGHT * BLOWUP)?)?;

    let size = HEIGHT * QUOTIENT_FACTOR;
    let root = F::root_of_unity(size).ok_or("the field has no such subgroup")?;
    let last_point = root.pow(&[(size - QUOTIENT_FACTOR) as u64]);
    let alpha = F::from(fastrand::Rng::with_seed(1).u64(..));
    let domain = device.fuse(size).order(Order::BitReversed);

    // x^HEIGHT - 1 takes only QUOTIENT_FACTOR values on the coset.
    let power = |x: F| x.pow(&[HEIGHT as u64]);
    let period = device.fuse(QUOTIENT_FACTOR).order(Order::BitReversed);
    let every_row = period.run(|row| row.powers(power(root)) * power(shift) - F::ONE)?.inverse()?;
    let first_row = domain.run(|row| row.powers(root) * shift - F::ONE)?.inverse()?;

    let mut quotient = domain.run(|row| {
        let [a, b] = [0, 1].map(|column| extension.input(column).prefix());
        let [next_a, next_b] = [a, b].map(|input| row.get(input.rotated(QUOTIENT_FACTOR as isize)));
        let [a, b] = [a, b].map(|input| row.get(input));
        let x = row.powers(root) * shift;
        let transition = (x - last_point) * row.get(every_row.input().periodic());
        let start = row.get(&first_row);
        let constraints = [
            (next_a - b) * transition,
            (next_b - a - b) * transition,
            a * start,
            (b - F::ONE) * start,
        ];
        constraints.into_iter().fold(Expr::constant(F::ZERO), |sum, term| sum * alpha + term)
    })?;

    // As a verifier would: the quotient is a polynomial of low degree, and right at a random point.
    coset(size)?.inverse(&mut quotient)?;
    let quotient = quotient.to_vec()?;
    let mut polynomials = Device::cpu().upload_matrix(&rows, 2, Layout::RowMajor)?;
    Ntt::new(HEIGHT)?.inverse(&mut polynomials)?;
    let horner =
        |coefficients: &[F], x: F| coefficients.iter().rfold(F::ZERO, |sum, c| sum * x + c);
    let (a, b) = (polynomials.column(0)?.to_vec()?, polynomials.column(1)?.to_vec()?);
    let z = F::from(fastrand::Rng::with_seed(2).u64(..));
    let [[a, b], [next_a, next_b]] = [z, z / last_point].map(|x| [horner(&a, x), horner(&b, x)]);
    let (transition, start) = ((z - last_point) / (power(z) - F::ONE), F::ONE / (z - F::ONE));
    let expected =
        [(b - F::ONE) * start, a * start, (next_b - a - b) * transition, (next_a - b) * transition];
    if !quotient[HEIGHT..].iter().all(F::is_zero)
        || horner(&quotient, z) != horner(&expected, alpha)
    {
        return Err("the quotient is not the constraints' own".into());
    }
    println!("the quotient on {size} points has degree below {HEIGHT}, and agrees with the host");
    Ok(())
}
