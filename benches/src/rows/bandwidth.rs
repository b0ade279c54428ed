//! Rows that memory limits. The bytes of every input and output are counted once.

use bytemuck::{CheckedBitPattern, cast_slice};
use gpu_field::fields::{BabyBear, BabyBear4, Bn254Fr, Qm31};
use gpu_field::{Column, Device, Element, Field};
use rayon::prelude::*;

use super::Row;
use crate::data::{BenchField, check, random, random_elements};
use crate::peers::{HostMemory, Program};
use crate::report::{Peer, Report, Unit};
use crate::{Result, timing};

const TRANSFER_BYTES: usize = 256 << 20;

pub fn rows() -> Vec<Row> {
    vec![
        Row::new("mul/babybear/2^24", |bench| product::<BabyBear>(&bench.device)),
        Row::new("mul/bn254-fr/2^24", |bench| product::<Bn254Fr>(&bench.device)),
        Row::new("mul/qm31/2^24", |bench| product::<Qm31>(&bench.device)),
        Row::new("mul/babybear4/2^24", |bench| product::<BabyBear4>(&bench.device)),
        Row::new("transfer/try_clone/256mib", |bench| try_clone(&bench.device)),
        Row::new("transfer/upload/256mib", |bench| upload(&bench.device)),
        Row::new("transfer/read_into/256mib", |bench| read_into(&bench.device)),
    ]
}

/// The time in which a device-to-device copy of `column` would move `bytes`.
pub fn copy_peer<T: Element>(column: &Column<T>, bytes: usize) -> Result<Peer> {
    let seconds = timing::seconds(column.device(), || column.try_clone())?;
    Ok(Peer::Measured {
        name: "copy",
        cost: seconds * bytes as f64 / (2 * column.len() * size_of::<T>()) as f64,
    })
}

fn product<F: Field<PrimeSubfield: BenchField> + CheckedBitPattern>(
    device: &Device,
) -> Result<Report> {
    let [xs, ys] = [1, 2].map(|seed| random_elements::<F>(1 << 24, seed));
    let expected: Vec<F> = xs.par_iter().zip(&ys).map(|(&x, &y)| x * y).collect();
    let (x, y) = (device.upload(&xs)?, device.upload(&ys)?);
    check("gpu-field", &x.mul(&y)?.to_vec()?, &expected)?;
    let bytes = 3 * size_of_val(&xs[..]);
    Ok(Report {
        unit: Unit::Bytes(bytes),
        cost: timing::seconds(device, || x.mul(&y))?,
        peers: vec![copy_peer(&x, bytes)?],
    })
}

/// Shows that the copy which other rows are held against is as fast as CUDA's.
fn try_clone(device: &Device) -> Result<Report> {
    let xs = random::<BabyBear>(TRANSFER_BYTES / 4, 1);
    let column = device.upload(&xs)?;
    check("gpu-field", &column.try_clone()?.to_vec()?, &xs)?;
    let report = transfer_report("copy", timing::seconds(device, || column.try_clone())?, &xs)?;
    Ok(Report { unit: Unit::Bytes(2 * TRANSFER_BYTES), ..report })
}

fn upload(device: &Device) -> Result<Report> {
    let xs = random::<BabyBear>(TRANSFER_BYTES / 4, 1);
    check("gpu-field", &device.upload(&xs)?.to_vec()?, &xs)?;
    transfer_report("upload", timing::seconds(device, || device.upload(&xs))?, &xs)
}

fn read_into(device: &Device) -> Result<Report> {
    let xs = random::<BabyBear>(TRANSFER_BYTES / 4, 1);
    let (column, mut read) = (device.upload(&xs)?, vec![BabyBear::ZERO; xs.len()]);
    column.read_into(&mut read)?;
    check("gpu-field", &read, &xs)?;
    transfer_report("read", timing::seconds(device, || column.read_into(&mut read))?, &xs)
}

/// A copy within the device does not depend on the host's memory.
fn transfer_report(job: &str, seconds: f64, xs: &[BabyBear]) -> Result<Report> {
    let peer = |&memory: &HostMemory| {
        let arguments: [&dyn ToString; 3] = [&job, &TRANSFER_BYTES, &memory.argument()];
        Program::Memcpy(memory).time(&arguments, &[cast_slice(xs)], cast_slice(xs))
    };
    let memories = [HostMemory::Pageable, HostMemory::Pinned];
    let peers = memories[..if job == "copy" { 1 } else { 2 }].iter().map(peer);
    Ok(Report {
        unit: Unit::Bytes(TRANSFER_BYTES),
        cost: seconds,
        peers: peers.collect::<Result<_>>()?,
    })
}
