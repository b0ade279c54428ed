//! Extends a trace and commits to it on the device, opens a few rows, and verifies them on the host.

use gpu_field::fields::BabyBear;
use gpu_field::hashes::{MerkleTree, Opening, Poseidon2, Sponge};
use gpu_field::prelude::*;

const HEIGHT: usize = 1 << 14;
const WIDTH: usize = 32;
const QUERIES: usize = 20;

type Digest = [BabyBear; 8];

/// The sponge has no padding, so a verifier fixes the row's length, and the path's too.
fn verify(
    sponge: &Sponge<BabyBear, 8>,
    root: Digest,
    index: usize,
    Opening { rows, path }: &Opening<BabyBear, Digest>,
) -> bool {
    let climb = |node, (level, &sibling): (usize, &Digest)| {
        sponge.hash_node(if index >> level & 1 == 0 { [node, sibling] } else { [sibling, node] })
    };
    let [row] = &rows[..] else { return false };
    row.len() == WIDTH
        && 1 << path.len() == 2 * HEIGHT
        && path.iter().enumerate().fold(sponge.hash_row(row), climb) == root
}

pub(crate) fn main() -> gpu_field::Result<()> {
    let (device, mut rng) = (Device::new()?, fastrand::Rng::with_seed(1));
    let cells: Vec<BabyBear> = (0..HEIGHT * WIDTH).map(|_| rng.u64(..).into()).collect();
    let trace = device.upload_matrix(&cells, WIDTH, Layout::RowMajor)?;

    let coset = Ntt::new(2 * HEIGHT)?.coset(BabyBear::GENERATOR).evaluations(Order::BitReversed);
    let extension = Ntt::new(HEIGHT)?.extend_to(&trace, &coset)?;
    let sponge = Sponge::<BabyBear, 8>::new(&Poseidon2::standard(16)?, 8)?;
    let tree = MerkleTree::commit(&sponge, &[&extension])?;
    let root = tree.root()?.read()?;
    println!("committed to {} rows on {}: {root:?}", tree.height(), device.info());

    // A prover draws these from its transcript, after the root.
    let indices: Vec<usize> = (0..QUERIES).map(|_| rng.usize(..tree.height())).collect();
    let mut openings = tree.open(&[&extension], &indices)?;
    assert!(
        indices
            .iter()
            .zip(&openings)
            .all(|(&index, opening)| verify(&sponge, root, index, opening))
    );
    openings[0].rows[0][0] += BabyBear::ONE;
    assert!(!verify(&sponge, root, indices[0], &openings[0]));
    println!("{QUERIES} openings verify, and a changed one does not");
    Ok(())
}
