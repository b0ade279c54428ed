//! Plonky3's DFT, on BabyBear. Elements come and go as integers, in natural order.

use p3_baby_bear::BabyBear;
use p3_dft::{Radix2DitParallel, TwoAdicSubgroupDft};
use p3_field::{Field, PrimeField32};
use p3_matrix::Matrix;
use p3_matrix::dense::RowMajorMatrix;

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
