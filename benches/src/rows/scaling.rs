//! How time and memory grow with a job. The peer is a smaller job, scaled up as the work is.

use gpu_field::fields::Bn254Fr;
use gpu_field::{Column, Device, Ntt, Order, PrimeField};

use super::{Bench, Row};
use crate::Result;
use crate::data::{check, random};
use crate::report::{Peer, Report, Unit};

type F = Bn254Fr;

/// An operation on the powers of the generator.
#[derive(Clone, Copy)]
struct Job {
    name: &'static str,
    lens: [usize; 2],
    /// The work at the greater length, over that at the usual one.
    growth: f64,
    run: fn(&mut Column<F>) -> gpu_field::Result<()>,
    /// The result's last element, at a length.
    last: fn(u64) -> F,
}

const USUAL: usize = 1 << 24;
const JOBS: [Job; 3] = [
    Job {
        name: "mul/10x2^24",
        lens: [USUAL, 10 * USUAL],
        growth: 10.0,
        run: |x| x.mul(x).map(|y| *x = y),
        last: |n| F::GENERATOR.pow(&[2 * (n - 1)]),
    },
    Job {
        name: "running_product/10x2^24",
        lens: [USUAL, 10 * USUAL],
        growth: 10.0,
        run: |x| x.running_product().map(|y| *x = y),
        last: |n| F::GENERATOR.pow(&[n * (n - 1) / 2]),
    },
    Job {
        name: "ntt/16x2^24",
        lens: [USUAL, 16 * USUAL],
        growth: 16.0 * 28.0 / 24.0,
        run: |x| Ntt::new(x.len())?.evaluations(Order::BitReversed).forward(x),
        // A geometric series, at the root's inverse.
        last: |n| {
            let root = F::ROOT_OF_UNITY.pow(&[(1 << F::TWO_ADICITY) / n]);
            (F::GENERATOR.pow(&[n]) - F::ONE) / (F::GENERATOR / root - F::ONE)
        },
    },
];

pub fn rows() -> Vec<Row> {
    let mut rows =
        vec![Row::new("scaling/host-memory/100000-operations", |bench| queued(&bench.device))];
    for job in JOBS {
        rows.push(Row::new(format!("scaling/time/{}", job.name), move |bench| {
            job.measure(bench, Unit::Time)
        }));
        rows.push(Row::new(format!("scaling/memory/{}", job.name), move |bench| {
            job.measure(bench, Unit::Memory)
        }));
    }
    rows
}

impl Job {
    fn measure(self, bench: &Bench, unit: Unit) -> Result<Report> {
        let cost = |len: usize| -> Result<f64> {
            let device = bench.builder.clone().gpu()?;
            let mut column = device.powers::<F>(F::GENERATOR, len)?;
            (self.run)(&mut column)?;
            check("gpu-field", &[column.value(len - 1)?.read()?], &[(self.last)(len as u64)])?;
            match unit {
                Unit::Memory => Ok(device.memory().peak as f64),
                _ => bench.seconds(&device, || (self.run)(&mut column)),
            }
        };
        let [usual, large] = self.lens;
        let growth =
            if matches!(unit, Unit::Memory) { (large / usual) as f64 } else { self.growth };
        let peers = vec![Peer::Measured { name: "2^24, scaled", cost: cost(usual)? * growth }];
        Ok(Report { unit, cost: cost(large)?, peers })
    }
}

/// The process's memory after so many operations with no read, beside that after a tenth of them.
fn queued(device: &Device) -> Result<Report> {
    let (xs, factor) = (random::<F>(1 << 16, 1), random::<F>(1, 2)[0]);
    let mut column = device.upload(&xs)?;
    let mut memory_after = |count: usize| -> Result<f64> {
        (0..count).try_for_each(|_| column.scale(factor).map(|scaled| column = scaled))?;
        Ok(memory_stats::memory_stats()
            .ok_or("the system does not tell a process's memory")?
            .physical_mem as f64)
    };
    let peers = vec![Peer::Measured { name: "after 10,000", cost: memory_after(10_000)? }];
    let cost = memory_after(90_000)?;
    let expected: Vec<F> = xs.iter().map(|x| x * factor.pow(&[100_000])).collect();
    check("gpu-field", &column.to_vec()?, &expected)?;
    Ok(Report { unit: Unit::Memory, cost, peers })
}
