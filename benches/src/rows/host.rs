//! Multiplication on one thread of the host.

use std::hint::black_box;

use bytemuck::cast_slice;
use gpu_field::fields::Bn254Fr;

use super::Row;
use crate::data::random;
use crate::peers::Program;
use crate::report::{Report, Unit};
use crate::{Result, timing};

/// Few enough to stay in the cache.
const LEN: usize = 1 << 10;
const ROUNDS: usize = 1 << 11;

pub fn rows() -> Vec<Row> {
    vec![Row::new("host/mul/bn254-fr", |_| measure())]
}

fn measure() -> Result<Report> {
    let (xs, ys) = (random::<Bn254Fr>(LEN, 1), random::<Bn254Fr>(LEN, 2));
    let run = |mut xs: Vec<Bn254Fr>| {
        for _ in 0..ROUNDS {
            black_box(&mut xs).iter_mut().zip(&ys).for_each(|(x, y)| *x *= y);
        }
        Ok(xs)
    };
    let peer = Program::Rust { name: "arkworks" }.time(
        &[&"ark-products", &LEN, &ROUNDS],
        &[cast_slice(&xs), cast_slice(&ys)],
        cast_slice(&run(xs.clone())?),
    )?;
    let cost = timing::call_seconds(|| xs.clone(), run)?;
    Ok(Report { unit: Unit::Products(LEN * ROUNDS), cost, peers: vec![peer] })
}
