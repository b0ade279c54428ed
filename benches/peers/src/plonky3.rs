//! Plonky3's DFT and tree, on BabyBear. Elements come and go as integers, in natural order.

use p3_baby_bear::{BabyBear, default_babybear_poseidon2_16};
use p3_commit::Mmcs;
use p3_dft::{Radix2DitParallel, TwoAdicSubgroupDft};
use p3_field::{Field, PrimeField32};
use p3_matrix::Matrix;
use p3_matrix::bitrev::BitReversibleMatrix;
use p3_matrix::dense::RowMajorMatrix;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{PaddingFreeSponge, TruncatedPermutation};

use crate::job::{Result, Timed, read, time};

/// Extends a matrix by 2 onto the generator's coset.
pub fn lde(height: usize, width: usize) -> Result<Timed> {
    let cells = read(height * width)?.into_iter().map(BabyBear::new).collect();
    let dft = Radix2DitParallel::<BabyBear>::default();
    Ok(time(
        RowMajorMatrix::new(cells, width),
        |trace| dft.coset_lde_batch(trace, 1, BabyBear::GENERATOR),
        |lde| lde.to_row_major_matrix().values.iter().map(BabyBear::as_canonical_u32).collect(),
    ))
}

/// The same in bit-reversed order, and its Poseidon2 tree, as Plonky3's FRI commits. The result is the root.
pub fn commit(height: usize, width: usize) -> Result<Timed> {
    type Packed = <BabyBear as Field>::Packing;
    let cells = read(height * width)?.into_iter().map(BabyBear::new).collect();
    let (dft, permutation) =
        (Radix2DitParallel::<BabyBear>::default(), default_babybear_poseidon2_16());
    let (rows, nodes) = (
        PaddingFreeSponge::<_, 16, 8, 8>::new(permutation.clone()),
        TruncatedPermutation::<_, 2, 8, 16>::new(permutation),
    );
    let mmcs = MerkleTreeMmcs::<Packed, Packed, _, _, 2, 8>::new(rows, nodes, 0);
    Ok(time(
        RowMajorMatrix::new(cells, width),
        |trace| {
            mmcs.commit_matrix(
                dft.coset_lde_batch(trace, 1, BabyBear::GENERATOR)
                    .bit_reverse_rows()
                    .to_row_major_matrix(),
            )
        },
        |(cap, _)| cap.roots()[0].iter().map(BabyBear::as_canonical_u32).collect(),
    ))
}
