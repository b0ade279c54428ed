//! tfhe-ntt, with a row for each task and words that are no wider than the primes need.

use std::collections::HashMap;

use rayon::prelude::*;
use tfhe_ntt::{prime32, prime64};

use crate::job::{Result, Timed, read, time};

/// The input is the primes, each channel's points in the order that is wanted, and the coefficients.
pub fn forward(n: usize, channels: usize, polynomials: usize) -> Result<Timed> {
    let (moduli, points) = (read::<u64>(channels)?, read(channels * n)?);
    let coefficients = read::<u64>(polynomials * channels * n)?;
    let unfit = "tfhe-ntt refuses a prime";
    Ok(if moduli.iter().all(|&modulus| u32::try_from(modulus).is_ok()) {
        let plans = moduli
            .iter()
            .map(|&modulus| prime32::Plan::try_new(n, modulus as u32))
            .collect::<Option<Vec<_>>>();
        run(
            &plans.ok_or(unfit)?,
            prime32::Plan::fwd,
            &points,
            coefficients.iter().map(|&x| x as u32).collect(),
        )
    } else {
        let plans = moduli
            .iter()
            .map(|&modulus| prime64::Plan::try_new(n, modulus))
            .collect::<Option<Vec<_>>>();
        run(&plans.ok_or(unfit)?, prime64::Plan::fwd, &points, coefficients)
    })
}

fn run<P: Sync, W: Copy + From<bool> + Into<u64> + Send>(
    plans: &[P],
    forward: fn(&P, &mut [W]),
    points: &[u64],
    coefficients: Vec<W>,
) -> Timed {
    let n = points.len() / plans.len();
    // The values of x are the plan's points.
    let order = |(plan, wanted): (&P, &[u64])| {
        let mut x: Vec<W> = (0..n).map(|i| (i == 1).into()).collect();
        forward(plan, &mut x);
        let places: HashMap<u64, usize> = x.into_iter().map(Into::into).zip(0..).collect();
        wanted.iter().map(|point| places[point]).collect()
    };
    let orders: Vec<Vec<usize>> = plans.iter().zip(points.chunks(n)).map(order).collect();
    let transform = |mut rows: Vec<W>| {
        rows.par_chunks_mut(n)
            .enumerate()
            .for_each(|(index, row)| forward(&plans[index % plans.len()], row));
        rows
    };
    time(coefficients, transform, |rows| {
        let ordered = rows.chunks(n).zip(orders.iter().cycle());
        ordered
            .flat_map(|(row, order)| order.iter().map(|&place| row[place].into()))
            .collect::<Vec<u64>>()
    })
}
