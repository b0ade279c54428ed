//! Transforms, with the data resident and the plans warm. Each is checked against the CPU back end.

use bytemuck::cast_slice;
use gpu_field::fields::{BabyBear, Bls12_381Fr, Bn254Fr, Goldilocks, Qm31};
use gpu_field::{Device, Element, Layout, Ntt, Order, groth16};

use super::bandwidth::copy_peer;
use super::{Bench, Row};
use crate::Result;
use crate::data::{BenchField, check, random, random_elements};
use crate::peers::Program;
use crate::report::{Peer, Report, Unit};

const BATCH_BITS: u32 = 20;
const BATCH_WIDTH: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Variant {
    /// Natural order in, bit-reversed out.
    Plain,
    /// Natural order on both sides.
    Natural,
    /// As `Plain`, in the portable flavour.
    Portable,
}

pub fn rows() -> Vec<Row> {
    use Variant::*;
    let mut rows = Vec::new();
    let mut cases: Vec<_> = [Plain, Natural]
        .into_iter()
        .flat_map(|variant| (16..=27).map(move |bits| (bits, variant)))
        .collect();
    cases.push((24, Portable));
    rows.extend(singles::<BabyBear>("babybear", Program::SpparkBabyBear, &cases));
    rows.extend(singles::<Goldilocks>(
        "goldilocks",
        Program::SpparkGoldilocks,
        &[(20, Plain), (24, Plain)],
    ));
    rows.extend(singles::<Bn254Fr>(
        "bn254-fr",
        Program::SpparkBn254,
        &[(20, Plain), (24, Plain), (24, Natural), (24, Portable)],
    ));
    rows.extend(singles::<Bls12_381Fr>(
        "bls12-381-fr",
        Program::SpparkBls12_381,
        &[(20, Plain), (24, Plain)],
    ));
    rows.extend([
        Row::new("ntt/babybear/64x2^20/column-major", |bench| batch(bench, Layout::ColumnMajor)),
        Row::new("ntt/babybear/64x2^20/row-major", |bench| batch(bench, Layout::RowMajor)),
        Row::new("extend/babybear/64x2^20/column-major", |bench| {
            extend::<BabyBear>(bench, BATCH_WIDTH, Layout::ColumnMajor)
        }),
        Row::new("extend/babybear/64x2^20/row-major", |bench| {
            extend::<BabyBear>(bench, BATCH_WIDTH, Layout::RowMajor)
        }),
        Row::new("extend/goldilocks/32x2^20/column-major", |bench| {
            extend::<Goldilocks>(bench, BATCH_WIDTH / 2, Layout::ColumnMajor)
        }),
        Row::new("extend/bn254-fr/4x2^20/column-major", |bench| {
            extend::<Bn254Fr>(bench, 4, Layout::ColumnMajor)
        }),
        Row::new("quotient/bls12-381-fr/2^20", quotient),
        Row::new("bit_reverse/u32/2^24", |bench| bit_reverse(bench, (0..1u32 << 24).collect())),
        Row::new("bit_reverse/qm31/2^24", |bench| {
            bit_reverse::<Qm31>(bench, random_elements(1 << 24, 1))
        }),
    ]);
    rows
}

fn singles<F: BenchField>(field: &str, peer: Program, cases: &[(u32, Variant)]) -> Vec<Row> {
    let row = |&(bits, variant): &(u32, Variant)| {
        let suffix = match variant {
            Variant::Plain => "",
            Variant::Natural => "/natural",
            Variant::Portable => "/portable",
        };
        Row::new(format!("ntt/{field}/2^{bits}{suffix}"), move |bench| {
            single::<F>(bench, peer, bits, variant)
        })
    };
    cases.iter().map(row).collect()
}

/// The result of a forward transform of one column.
pub fn transformed<F: BenchField>(device: &Device, ntt: &Ntt<F>, xs: &[F]) -> Result<Vec<F>> {
    let mut column = device.upload(xs)?;
    ntt.forward(&mut column)?;
    Ok(column.to_vec()?)
}

fn single<F: BenchField>(
    bench: &Bench,
    peer: Program,
    bits: u32,
    variant: Variant,
) -> Result<Report> {
    let device = if variant == Variant::Portable { &bench.portable } else { &bench.device };
    let (order, sppark_order) = if variant == Variant::Natural {
        (Order::Natural, "NN")
    } else {
        (Order::BitReversed, "NR")
    };
    let (ntt, xs) = (Ntt::new(1 << bits)?.evaluations(order), random::<F>(1 << bits, 1));
    let expected = transformed(&Device::cpu(), &ntt, &xs)?;
    check("gpu-field", &transformed(device, &ntt, &xs)?, &expected)?;
    let mut column = device.upload(&xs)?;
    let seconds = bench.seconds(device, || ntt.forward(&mut column))?;
    let peer =
        peer.time(&[&"ntt", &bits, &sppark_order], &[cast_slice(&xs)], cast_slice(&expected))?;
    Ok(Report { unit: Unit::Time, cost: seconds, peers: vec![peer] })
}

/// sppark's time for one NTT.
pub fn sppark<F: BenchField>(bench: &Bench, bits: u32, peer: Program) -> Result<Peer> {
    Ok(single::<F>(bench, peer, bits, Variant::Plain)?.peers.remove(0))
}

/// Bit-reversed in and natural out. OpenVM has only the column-major layout, so both rows face that.
fn batch(bench: &Bench, layout: Layout) -> Result<Report> {
    let ntt = Ntt::new(1 << BATCH_BITS)?.coefficients(Order::BitReversed);
    let xs = random::<BabyBear>(BATCH_WIDTH << BATCH_BITS, 1);
    let mut expected = Device::cpu().upload_matrix(&xs, BATCH_WIDTH, Layout::ColumnMajor)?;
    ntt.forward(&mut expected)?;

    let mut matrix =
        bench.device.upload_matrix(&xs, BATCH_WIDTH, Layout::ColumnMajor)?.to_layout(layout)?;
    ntt.forward(&mut matrix)?;
    check("gpu-field", &matrix.to_vec()?, &expected.to_layout(layout)?.to_vec()?)?;
    let seconds = bench.seconds(&bench.device, || ntt.forward(&mut matrix))?;
    let peer = Program::OpenVm.time(
        &[&BATCH_BITS, &BATCH_WIDTH],
        &[cast_slice(&xs)],
        cast_slice(&expected.to_vec()?),
    )?;
    Ok(Report { unit: Unit::Time, cost: seconds, peers: vec![peer] })
}

/// By 2, from natural order to a coset in bit-reversed order, as a STARK does.
fn extend<F: BenchField>(bench: &Bench, width: usize, layout: Layout) -> Result<Report> {
    let (from, xs) = (Ntt::new(1 << BATCH_BITS)?, random::<F>(width << BATCH_BITS, 1));
    let to = Ntt::new(2 << BATCH_BITS)?.coset(F::GENERATOR).evaluations(Order::BitReversed);
    let expected = from.extend_to(&Device::cpu().upload_matrix(&xs, width, layout)?, &to)?;
    let matrix = bench.device.upload_matrix(&xs, width, layout)?;
    let run = || from.extend_to(&matrix, &to);
    check("gpu-field", &run()?.to_vec()?, &expected.to_vec()?)?;
    Ok(Report { unit: Unit::Time, cost: bench.seconds(&bench.device, run)?, peers: Vec::new() })
}

fn quotient(bench: &Bench) -> Result<Report> {
    let [xs, ys] = [1, 2].map(|seed| random::<Bls12_381Fr>(1 << 20, seed));
    let inputs = |device: &Device| -> Result<_> {
        let (a, b) = (device.upload(&xs)?, device.upload(&ys)?);
        Ok([a.try_clone()?, b.try_clone()?, a.mul(&b)?])
    };
    let [a, b, c] = inputs(&Device::cpu())?;
    let expected = groth16::quotient(&a, &b, &c)?.to_vec()?;
    let [a, b, c] = inputs(&bench.device)?;
    check("gpu-field", &groth16::quotient(&a, &b, &c)?.to_vec()?, &expected)?;
    Ok(Report {
        unit: Unit::Time,
        cost: bench.seconds(&bench.device, || groth16::quotient(&a, &b, &c))?,
        peers: Vec::new(),
    })
}

fn bit_reverse<T: Element + PartialEq>(bench: &Bench, xs: Vec<T>) -> Result<Report> {
    let mut column = bench.device.upload(&xs)?;
    column.bit_reverse()?;
    let reversed = |i: usize| xs[i.reverse_bits() >> (usize::BITS - xs.len().ilog2())];
    check("gpu-field", &column.to_vec()?, &(0..xs.len()).map(reversed).collect::<Vec<T>>())?;
    let (bytes, seconds) =
        (2 * size_of_val(&xs[..]), bench.seconds(&bench.device, || column.bit_reverse())?);
    Ok(Report { unit: Unit::Bytes(bytes), cost: seconds, peers: vec![copy_peer(&column, bytes)?] })
}
