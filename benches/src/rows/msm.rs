//! Multi-scalar multiplication. The bases are known multiples of the generator, so one product checks any size.

use std::time::Instant;

use ark_ec::CurveGroup;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{BigInt, PrimeField as _};
use bytemuck::cast_slice;
use gpu_field::curves::{Bls12_381G1, Bls12_381G2, Bn254G1, Bn254G2, multiples_of};
use gpu_field::fields::Bn254Fr;
use gpu_field::prelude::*;
use rayon::prelude::*;

use super::{Bench, Row, first_use};
use crate::data::{BenchField, check, random};
use crate::peers::Program;
use crate::report::{Peer, Report, Unit};
use crate::{Result, timing};

/// What stored multiples may take.
const MULTIPLES_BYTES: usize = 2 << 30;

#[derive(Clone, Copy)]
enum Scalars {
    Uniform,
    /// 40% are zero, 40% one, 10% below 256 and 10% uniform.
    Skewed,
}

pub trait BenchCurve: Curve<Scalar: BenchField, Base: bytemuck::NoUninit> {}

impl<C: Curve<Scalar: BenchField, Base: bytemuck::NoUninit>> BenchCurve for C {}

pub fn rows() -> Vec<Row> {
    fn row<C: BenchCurve>(curve: &str, bits: u32, scalars: Scalars, peer: Program) -> Row {
        let kind = if matches!(scalars, Scalars::Skewed) { "skewed" } else { "uniform" };
        Row::new(format!("msm/{curve}/2^{bits}/{kind}"), move |bench| {
            resident::<C>(bench, 1 << bits, scalars, peer)
        })
    }
    let first = |bits, scalars| row::<Bn254G1>("bn254-g1", bits, scalars, Program::SpparkMsmBn254);
    let mut rows: Vec<Row> = [16, 18, 20, 22, 24].map(|bits| first(bits, Scalars::Uniform)).into();
    rows.extend([20, 22, 24].map(|bits| first(bits, Scalars::Skewed)));
    rows.extend([20, 22].map(|bits| {
        row::<Bls12_381G1>("bls12-381-g1", bits, Scalars::Uniform, Program::SpparkMsmBls12_381)
    }));
    rows.extend(
        [20, 22].map(|bits| {
            row::<Bn254G2>("bn254-g2", bits, Scalars::Uniform, Program::SpparkMsmBn254G2)
        }),
    );
    rows.extend([
        row::<Bls12_381G2>("bls12-381-g2", 20, Scalars::Uniform, Program::SpparkMsmBls12_381G2),
        Row::new("msm/portable/bn254-g1/2^20", portable),
        Row::new("msm/arkworks/bn254-g1/2^20", host_to_host),
        Row::new("msm/new/bn254-g1/2^20", new),
        first_use::row("msm/first-use/bn254-g1/2^20", first_run),
        Row::new("msm/memory/bn254-g1/2^24", memory),
        Row::new("msm/set-up/bn254-g1/2^20", set_up),
    ]);
    rows
}

struct Job<C: Curve> {
    bases: Column<C>,
    scalars: Column<C::Scalar>,
    expected: C,
}

impl<C: Curve> Job<C> {
    fn new(device: &Device, len: usize, kind: Scalars) -> Result<Self> {
        let (logarithms, mut scalars) = (random::<C::Scalar>(len, 1), random::<C::Scalar>(len, 2));
        let mut rng = fastrand::Rng::with_seed(3);
        for scalar in scalars.iter_mut().filter(|_| matches!(kind, Scalars::Skewed)) {
            *scalar = match rng.u8(..10) {
                0..4 => C::Scalar::ZERO,
                4..8 => C::Scalar::ONE,
                8 => rng.u64(..256).into(),
                _ => *scalar,
            };
        }
        let logarithm: C::Scalar = logarithms.par_iter().zip(&scalars).map(|(&x, &y)| x * y).sum();
        Ok(Self {
            bases: multiples_of(C::GENERATOR, &device.upload(&logarithms)?)?,
            scalars: device.upload(&scalars)?,
            expected: C::GENERATOR * logarithm,
        })
    }

    fn on(&self, peer: Program) -> Result<Peer>
    where
        C: BenchCurve,
    {
        let (bases, scalars) = (coordinates(&self.bases.to_vec()?), self.scalars.to_vec()?);
        peer.time(
            &[&scalars.len()],
            &[cast_slice(&bases), cast_slice(&scalars)],
            cast_slice(&coordinates(&[self.expected])),
        )
    }

    fn seconds(&self, msm: &Msm<C>) -> Result<f64> {
        check("gpu-field", &[msm.run(&self.scalars)?], &[self.expected])?;
        timing::call_seconds(|| (), |()| msm.run(&self.scalars))
    }
}

fn coordinates<C: Curve>(points: &[C]) -> Vec<C::Base> {
    points
        .par_iter()
        .flat_map_iter(|point| <[_; 2]>::from(point.xy().unwrap_or_default()))
        .collect()
}

fn alone(unit: Unit, cost: f64) -> Report {
    Report { unit, cost, peers: Vec::new() }
}

fn resident<C: BenchCurve>(
    bench: &Bench,
    len: usize,
    kind: Scalars,
    peer: Program,
) -> Result<Report> {
    let job = Job::<C>::new(&bench.device, len, kind)?;
    let msm = Msm::new(&job.bases)?;
    let cost = job.seconds(&msm)?;
    bench.show_passes(&bench.device, || msm.start(&job.scalars))?;
    let mut peers = vec![job.on(peer)?];
    let stored = Msm::with_multiples(&job.bases, MULTIPLES_BYTES)?;
    if stored.bytes() > msm.bytes() {
        peers.push(Peer::Measured {
            name: format!("ours with {} MiB of multiples", stored.bytes() >> 20).leak(),
            cost: job.seconds(&stored)?,
        });
    }
    Ok(Report { unit: Unit::Time, cost, peers })
}

/// sppark's time for so many points, with uniform scalars.
pub fn sppark<C: BenchCurve>(bench: &Bench, len: usize, peer: Program) -> Result<Peer> {
    Job::<C>::new(&bench.device, len, Scalars::Uniform)?.on(peer)
}

fn portable(bench: &Bench) -> Result<Report> {
    let seconds = |device| {
        Job::<Bn254G1>::new(device, 1 << 20, Scalars::Uniform)
            .and_then(|job| job.seconds(&Msm::new(&job.bases)?))
    };
    Ok(Report {
        unit: Unit::Time,
        cost: seconds(&bench.portable)?,
        peers: vec![Peer::Measured { name: "the wide flavour", cost: seconds(&bench.device)? }],
    })
}

fn host_to_host(bench: &Bench) -> Result<Report> {
    let job = Job::<Bn254G1>::new(&bench.device, 1 << 20, Scalars::Uniform)?;
    let (bases, scalars) = (
        job.bases.cast::<Affine<ark_bn254::g1::Config>>()?.to_vec()?,
        job.scalars.cast::<ark_bn254::Fr>()?.to_vec()?,
    );
    let executor = Executor::new(bench.device.clone()).allow_software(true);
    let run = |()| gpu_field::arkworks::msm(&executor, &bases, &scalars);
    let (sum, expected) = (run(())?.into_affine(), coordinates(&[job.expected]));
    check(
        "gpu-field",
        &[sum.x, sum.y].map(|x| x.into_bigint()),
        &expected
            .iter()
            .map(|x| BigInt(bytemuck::pod_read_unaligned(x.to_le_bytes().as_ref())))
            .collect::<Vec<_>>(),
    )?;
    let (own_bases, own_scalars) = (coordinates(&job.bases.to_vec()?), job.scalars.to_vec()?);
    let peer = Program::Rust { name: "ark-ec" }.time(
        &[&"ark-msm", &bases.len()],
        &[cast_slice(&own_bases), cast_slice(&own_scalars)],
        cast_slice(&expected),
    )?;
    let cost = timing::call_seconds(|| (), run)?;
    check("the executor", &[executor.counts().cpu_runs + executor.counts().fallbacks], &[0])?;
    Ok(Report { unit: Unit::Time, cost, peers: vec![peer] })
}

fn new(bench: &Bench) -> Result<Report> {
    let bases = Job::<Bn254G1>::new(&bench.device, 1 << 20, Scalars::Uniform)?.bases;
    let seconds = |max_bytes| {
        timing::call_seconds(
            || (),
            |()| {
                Msm::with_multiples(&bases, max_bytes)
                    .and_then(|msm| bench.device.wait().map(|()| msm))
            },
        )
    };
    Ok(Report {
        unit: Unit::Time,
        cost: seconds(0)?,
        peers: vec![Peer::Measured { name: "with multiples", cost: seconds(MULTIPLES_BYTES)? }],
    })
}

/// Another device makes the bases, so this one has compiled and allocated nothing else.
fn fresh(device: &Device, len: usize) -> Result<Job<Bn254G1>> {
    let job = Job::<Bn254G1>::new(&Device::gpu()?, len, Scalars::Uniform)?;
    Ok(Job { bases: job.bases.to_device(device)?, scalars: job.scalars.to_device(device)?, ..job })
}

fn first_run(device: &Device) -> Result<f64> {
    let (job, start) = (fresh(device, 1 << 20)?, Instant::now());
    let (sum, seconds) = (Msm::new(&job.bases)?.run(&job.scalars)?, start.elapsed().as_secs_f64());
    check("gpu-field", &[sum], &[job.expected]).map(|()| seconds)
}

fn memory(bench: &Bench) -> Result<Report> {
    let job = fresh(&bench.builder.clone().gpu()?, 1 << 24)?;
    check("gpu-field", &[Msm::new(&job.bases)?.run(&job.scalars)?], &[job.expected])?;
    let operands = job.bases.len() * (size_of::<Bn254G1>() + size_of::<Bn254Fr>());
    Ok(Report {
        unit: Unit::Memory,
        cost: job.bases.device().memory().peak as f64,
        peers: vec![Peer::Measured { name: "the points and scalars", cost: operands as f64 }],
    })
}

fn set_up(bench: &Bench) -> Result<Report> {
    let scalars = bench.device.upload(&random::<Bn254Fr>(1 << 20, 1))?;
    let run = || multiples_of(Bn254G1::GENERATOR, &scalars);
    check("gpu-field", &[run()?.sum()?.read()?], &[Bn254G1::GENERATOR * scalars.sum()?.read()?])?;
    Ok(alone(Unit::Time, bench.seconds(&bench.device, run)?))
}
