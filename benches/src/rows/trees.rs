//! Merkle trees over BabyBear. Each peer must give the same root.

use bytemuck::{bytes_of, cast_slice};
use gpu_field::fields::BabyBear;
use gpu_field::hashes::{
    Absorbs, Blake2s, Blake3, Keccak256, MerkleTree, Poseidon2, Sha256, Sponge,
};
use gpu_field::prelude::*;

use super::{Bench, Row};
use crate::data::{check, random};
use crate::peers::Program;
use crate::report::{Peer, Report, Unit};
use crate::{Result, timing};

type F = BabyBear;

const WIDTH: usize = 64;

pub fn rows() -> Vec<Row> {
    let shapes = [(16, WIDTH), (21, WIDTH), (21, 256), (24, 8)];
    let mut rows: Vec<Row> = shapes
        .map(|(bits, width)| {
            Row::new(format!("tree/poseidon2/{width}x2^{bits}"), move |bench| {
                poseidon2(bench, 1 << bits, width)
            })
        })
        .into();
    rows.extend([
        Row::new("tree/extend-and-commit/64x2^20", extend_and_commit),
        Row::new("tree/blake2s/64x2^21", |bench| of_bytes(bench, Blake2s, "blake2")),
        Row::new("tree/blake3/64x2^21", |bench| of_bytes(bench, Blake3, "blake3")),
        Row::new("tree/keccak256/64x2^21", |bench| of_bytes(bench, Keccak256, "sha3")),
        Row::new("tree/sha256/64x2^21", |bench| of_bytes(bench, Sha256, "sha2")),
    ]);
    rows
}

fn sponge() -> Result<Sponge<F, 8>> {
    Ok(Sponge::new(&Poseidon2::standard(16)?, 8)?)
}

/// The root, and the time for the matrix column-major beside that for it row-major.
fn in_both_layouts<H: Absorbs<F, Digest: PartialEq>>(
    bench: &Bench,
    hasher: &H,
    matrix: &Matrix<F>,
) -> Result<(H::Digest, Report)> {
    let measure = |layout| -> Result<_> {
        let matrix = matrix.to_layout(layout)?;
        let commit = || MerkleTree::commit(hasher, &[&matrix]);
        Ok((commit()?.root()?.read()?, bench.seconds(&bench.device, commit)?))
    };
    let ((root, cost), (other, row_major)) =
        (measure(Layout::ColumnMajor)?, measure(Layout::RowMajor)?);
    check("the row-major tree", &[other], &[root])?;
    Ok((
        root,
        Report {
            unit: Unit::Time,
            cost,
            peers: vec![Peer::Measured { name: "ours row-major", cost: row_major }],
        },
    ))
}

fn poseidon2(bench: &Bench, height: usize, width: usize) -> Result<Report> {
    let cells = random::<F>(height * width, 1);
    let (root, mut report) = in_both_layouts(
        bench,
        &sponge()?,
        &bench.device.upload_matrix(&cells, width, Layout::ColumnMajor)?,
    )?;
    report.peers.insert(
        0,
        Program::OpenVmTree.time(&[&height, &width], &[cast_slice(&cells)], cast_slice(&root))?,
    );
    Ok(report)
}

fn of_bytes(
    bench: &Bench,
    hasher: impl Absorbs<F, Digest = [u32; 8]>,
    name: &'static str,
) -> Result<Report> {
    let (height, cells) = (1 << 21, random::<F>(WIDTH << 21, 1));
    let (root, mut report) = in_both_layouts(
        bench,
        &hasher,
        &bench.device.upload_matrix(&cells, WIDTH, Layout::RowMajor)?,
    )?;
    report.peers.insert(
        0,
        Program::Rust { name }.time(
            &[&format!("{name}-tree"), &height, &(4 * WIDTH)],
            &[cast_slice(&cells)],
            bytes_of(&root),
        )?,
    );
    Ok(report)
}

fn extend_and_commit(bench: &Bench) -> Result<Report> {
    let (height, cells, sponge) = (1 << 20, random::<F>(WIDTH << 20, 1), sponge()?);
    let run = |()| {
        let coset = Ntt::new(2 * height)?.coset(F::GENERATOR).evaluations(Order::BitReversed);
        let extension = Ntt::new(height)?
            .extend_to(&bench.device.upload_matrix(&cells, WIDTH, Layout::RowMajor)?, &coset)?;
        MerkleTree::commit(&sponge, &[&extension])?.root()?.read()
    };
    let integers = |elements: &[F]| {
        elements.iter().filter_map(|x| Some(x.to_u64()? as u32)).collect::<Vec<_>>()
    };
    let peer = Program::Rust { name: "Plonky3" }.time(
        &[&"p3-commit", &height, &WIDTH],
        &[cast_slice(&integers(&cells))],
        cast_slice(&integers(&run(())?)),
    )?;
    Ok(Report { unit: Unit::Time, cost: timing::call_seconds(|| (), run)?, peers: vec![peer] })
}
