//! The steps of a circle STARK. Each is checked against the CPU back end.

use bytemuck::cast_slice;
use gpu_field::fields::{BabyBear, Mersenne31, Qm31};
use gpu_field::{CircleFft, Device, Layout, Matrix, Ntt, Order};

use super::bandwidth::copy_peer;
use super::{Bench, Row};
use crate::data::{check, random, random_elements};
use crate::peers::Program;
use crate::report::{Peer, Report, Unit};
use crate::{Result, timing};

const TRACE_BITS: u32 = 20;
const TRACE_WIDTH: usize = 64;

pub fn rows() -> Vec<Row> {
    vec![
        Row::new("circle/fft/2^24", fft),
        Row::new("circle/extend/64x2^20/resident", extend_resident),
        Row::new("circle/extend/64x2^20/host-to-host", extend_host_to_host),
        Row::new("combine/qm31/64x2^20/column-major", |bench| combine(bench, Layout::ColumnMajor)),
        Row::new("combine/qm31/64x2^20/row-major", |bench| combine(bench, Layout::RowMajor)),
    ]
}

fn fft(bench: &Bench) -> Result<Report> {
    const LEN: usize = 1 << 24;
    let (device, fft, xs) = (&bench.device, CircleFft::new(LEN)?, random::<Mersenne31>(LEN, 1));
    let (mut column, mut expected) = (device.upload(&xs)?, Device::cpu().upload(&xs)?);
    fft.forward(&mut column)?;
    fft.forward(&mut expected)?;
    check("gpu-field", &column.to_vec()?, &expected.to_vec()?)?;
    let seconds = bench.seconds(device, || fft.forward(&mut column))?;

    let ntt = Ntt::new(LEN)?.evaluations(Order::BitReversed);
    let mut column = device.upload(&random::<BabyBear>(LEN, 1))?;
    let peer = Peer::Measured {
        name: "BabyBear NTT",
        cost: timing::seconds(device, || ntt.forward(&mut column))?,
    };
    Ok(Report { unit: Unit::Time, cost: seconds, peers: vec![peer] })
}

/// The same trace on the CPU back end and on the adapter.
fn traces(bench: &Bench, layout: Layout) -> Result<[Matrix<Mersenne31>; 2]> {
    let cells = random(TRACE_WIDTH << TRACE_BITS, 1);
    let upload = |device: &Device| device.upload_matrix(&cells, TRACE_WIDTH, layout);
    Ok([upload(&Device::cpu())?, upload(&bench.device)?])
}

/// Each side has the layout of its own provers: stwo's columns here, and Plonky3's rows there.
fn extend_resident(bench: &Bench) -> Result<Report> {
    let (fft, [on_host, trace]) =
        (CircleFft::new(1 << TRACE_BITS)?, traces(bench, Layout::ColumnMajor)?);
    let extension = fft.extend(&trace, 2)?;
    check("gpu-field", &extension.to_vec()?, &fft.extend(&on_host, 2)?.to_vec()?)?;
    let seconds = bench.seconds(&bench.device, || fft.extend(&trace, 2))?;
    let rows = |matrix: &Matrix<Mersenne31>| matrix.to_layout(Layout::RowMajor)?.to_vec();
    let peer = plonky3_extension(&rows(&trace)?, &rows(&extension)?)?;
    Ok(Report { unit: Unit::Time, cost: seconds, peers: vec![peer] })
}

/// Both sides take rows in the host's memory, and give them in new memory there.
fn extend_host_to_host(bench: &Bench) -> Result<Report> {
    let (fft, cells) = (CircleFft::new(1 << TRACE_BITS)?, random(TRACE_WIDTH << TRACE_BITS, 1));
    let run = |()| {
        let trace = bench.device.upload_matrix(&cells, TRACE_WIDTH, Layout::RowMajor)?;
        fft.extend(&trace, 2)?.to_vec()
    };
    let peer = plonky3_extension(&cells, &run(())?)?;
    Ok(Report { unit: Unit::Time, cost: timing::call_seconds(|| (), run)?, peers: vec![peer] })
}

fn plonky3_extension(rows: &[Mersenne31], expected: &[Mersenne31]) -> Result<Peer> {
    Program::Rust { name: "p3-circle" }.time(
        &[&"circle-extend", &TRACE_BITS, &TRACE_WIDTH],
        &[cast_slice(rows)],
        cast_slice(expected),
    )
}

fn combine(bench: &Bench, layout: Layout) -> Result<Report> {
    let ([on_host, mut trace], weights) =
        (traces(bench, layout)?, random_elements::<Qm31>(TRACE_WIDTH, 2));
    let expected = on_host.combine(&on_host.device().upload(&weights)?)?.to_vec()?;
    let weights = bench.device.upload(&weights)?;
    check("gpu-field", &trace.combine(&weights)?.to_vec()?, &expected)?;
    let seconds = bench.seconds(&bench.device, || trace.combine(&weights))?;
    let bytes = (TRACE_WIDTH * size_of::<Mersenne31>() + size_of::<Qm31>()) << TRACE_BITS;
    Ok(Report {
        unit: Unit::Bytes(bytes),
        cost: seconds,
        peers: vec![copy_peer(&trace.take_flat()?, bytes)?],
    })
}
