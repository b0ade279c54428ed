//! Residue number systems, in adele-ring's 35 standard channels.

use bytemuck::cast_slice;
use gpu_field::{BigUint, Device, RnsBasis};
use rayon::prelude::*;

use super::Row;
use crate::data::check;
use crate::peers::Program;
use crate::report::{Peer, Report, Unit};
use crate::{Result, timing};

const CHANNELS: usize = 35;
const PRODUCT_LEN: usize = 1 << 19;
const ADELE_CPU: Program = Program::Rust { name: "adele-ring's CPU" };
const ADELE_GPU: Program = Program::Rust { name: "adele-ring's GPU" };

pub fn rows() -> Vec<Row> {
    vec![
        Row::new("rns/product/2^19/host-to-host", |bench| {
            Product::new()?.host_to_host(&bench.device)
        }),
        Row::new("rns/product/2^19/resident", |bench| Product::new()?.resident(&bench.device)),
        Row::new("rns/reconstruct/2^16/host-to-host", |bench| reconstruct(&bench.device, 1 << 16)),
    ]
}

/// The least primes above 2^15.
fn basis() -> Result<RnsBasis> {
    let primes = (1 << 15..).filter(|n: &u64| (2..=n.isqrt()).all(|d| !n.is_multiple_of(d)));
    Ok(RnsBasis::new(&primes.take(CHANNELS).collect::<Vec<_>>())?)
}

fn random_residues(basis: &RnsBasis, len: usize, seed: u64) -> Vec<u64> {
    let mut rng = fastrand::Rng::with_seed(seed);
    basis.moduli().iter().cycle().take(len * CHANNELS).map(|&m| rng.u64(..m)).collect()
}

struct Product {
    basis: RnsBasis,
    operands: [Vec<u64>; 2],
    expected: Vec<u64>,
}

impl Product {
    fn new() -> Result<Self> {
        let basis = basis()?;
        let [xs, ys] = [1, 2].map(|seed| random_residues(&basis, PRODUCT_LEN, seed));
        let expected =
            (0..xs.len()).map(|i| xs[i] * ys[i] % basis.moduli()[i % CHANNELS]).collect();
        Ok(Self { basis, operands: [xs, ys], expected })
    }

    fn peer(&self, program: Program, job: &str) -> Result<Peer> {
        let inputs = self.operands.each_ref().map(|residues| cast_slice(residues));
        program.time(&[&job, &PRODUCT_LEN], &inputs, cast_slice(&self.expected))
    }

    fn host_to_host(&self, device: &Device) -> Result<Report> {
        let upload = |operand: usize| device.upload_residues(&self.basis, &self.operands[operand]);
        let run = || upload(0)?.mul(&upload(1)?)?.to_residues();
        check("gpu-field", &run()?, &self.expected)?;
        Ok(Report {
            unit: Unit::Time,
            cost: timing::call_seconds(|| (), |()| run())?,
            peers: vec![
                self.peer(ADELE_GPU, "rns-gpu-product")?,
                self.peer(ADELE_CPU, "rns-cpu-product")?,
            ],
        })
    }

    fn resident(&self, device: &Device) -> Result<Report> {
        let upload = |operand: usize| device.upload_residues(&self.basis, &self.operands[operand]);
        let (a, b) = (upload(0)?, upload(1)?);
        check("gpu-field", &a.mul(&b)?.to_residues()?, &self.expected)?;
        // A product moves three columns, and a copy two.
        let copy =
            Peer::Measured { name: "copy", cost: 1.5 * timing::seconds(device, || a.try_clone())? };
        Ok(Report {
            unit: Unit::Bytes(3 * PRODUCT_LEN * CHANNELS * size_of::<u32>()),
            cost: timing::seconds(device, || a.mul(&b))?,
            peers: vec![copy, self.peer(ADELE_CPU, "rns-cpu-product")?],
        })
    }
}

fn reconstruct(device: &Device, len: usize) -> Result<Report> {
    let basis = basis()?;
    let (residues, bytes) =
        (random_residues(&basis, len, 1), basis.product().bits().div_ceil(8) as usize);
    let run = |()| device.upload_residues(&basis, &residues)?.to_biguints();
    let integers = run(())?;
    let residue = |i: usize| u64::try_from(&integers[i / CHANNELS] % basis.moduli()[i % CHANNELS]);
    check(
        "gpu-field",
        &(0..residues.len()).into_par_iter().map(residue).collect::<Result<Vec<_>, _>>()?,
        &residues,
    )?;
    let padded = |x: &BigUint| x.to_bytes_le().into_iter().chain(std::iter::repeat(0)).take(bytes);
    let expected: Vec<u8> = integers.iter().flat_map(padded).collect();
    Ok(Report {
        unit: Unit::Time,
        cost: timing::call_seconds(|| (), run)?,
        peers: vec![ADELE_CPU.time(
            &[&"rns-reconstruct", &len, &bytes],
            &[cast_slice(&residues)],
            &expected,
        )?],
    })
}
