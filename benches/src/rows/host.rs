//! Multiplication on one thread of the host.

use std::hint::black_box;
use std::ops::MulAssign;

use ark_bn254::Fr;
use gpu_field::Device;
use gpu_field::fields::Bn254Fr;

use super::Row;
use crate::data::{check, random};
use crate::report::{Peer, Report, Unit};
use crate::{Result, timing};

/// Few enough to stay in the cache.
const LEN: usize = 1 << 10;

pub fn rows() -> Vec<Row> {
    vec![Row::new("host/mul/bn254-fr", |_| measure())]
}

fn multiply<F: Copy + MulAssign>(xs: &mut [F], ys: &[F]) -> gpu_field::Result<()> {
    black_box(xs).iter_mut().zip(ys).for_each(|(x, &y)| *x *= y);
    Ok(())
}

fn measure() -> Result<Report> {
    let to_ark = |xs: &[Bn254Fr]| {
        xs.iter()
            .map(|x| x.to_string().parse().map_err(|()| "arkworks refused an element"))
            .collect::<Result<Vec<Fr>, _>>()
    };
    let (mut xs, ys) = (random::<Bn254Fr>(LEN, 1), random::<Bn254Fr>(LEN, 2));
    let (mut ark_xs, ark_ys) = (to_ark(&xs)?, to_ark(&ys)?);
    multiply(&mut xs, &ys)?;
    multiply(&mut ark_xs, &ark_ys)?;
    check("gpu-field", &to_ark(&xs)?, &ark_xs)?;

    let seconds = timing::seconds(&Device::cpu(), || multiply(&mut xs, &ys))?;
    let ark_seconds = timing::seconds(&Device::cpu(), || multiply(&mut ark_xs, &ark_ys))?;
    Ok(Report {
        unit: Unit::Products(LEN),
        cost: seconds,
        peers: vec![Peer::Measured { name: "arkworks", cost: ark_seconds }],
    })
}
