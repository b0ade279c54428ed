//! Plonky3 0.8: its fields as elements, and its DFT on a GPU.
//!
//! BabyBear, KoalaBear, Mersenne31, Goldilocks and their binomial extensions are [`FieldElement`]s. Unreduced values are
//! reduced on upload.

use p3_dft::{Layout as RowOrder, Radix2DitParallel, TwoAdicSubgroupDft};
use p3_field::TwoAdicField;
use p3_matrix::Matrix as _;
use p3_matrix::bitrev::{BitReversedMatrixView, BitReversibleMatrix};
use p3_matrix::dense::{RowMajorMatrix, RowMajorMatrixView, RowMajorMatrixViewMut};
use rayon::prelude::*;

use gpu_field_runtime::algorithm::overwrite;
use gpu_field_runtime::{Executor, FieldElement, Layout, Matrix, Order, Result};

use crate::Ntt;

/// Takes the place of `Radix2DitParallel` in a STARK's configuration, and gives the same results.
///
/// A job's size is its matrix's count of elements. Wherever the executor picks the CPU,
/// `Radix2DitParallel` does the work. The default has [`Executor::default`].
#[derive(Clone, Debug, Default)]
pub struct GpuDft<F> {
    executor: Executor,
    on_cpu: Radix2DitParallel<F>,
}

impl<F: TwoAdicField + FieldElement<PrimeSubfield = F>> GpuDft<F> {
    /// One whose jobs go through this executor.
    pub fn new(executor: Executor) -> Self {
        Self { executor, on_cpu: Radix2DitParallel::default() }
    }

    /// Its executor, which counts where its jobs ran.
    pub fn executor(&self) -> &Executor {
        &self.executor
    }

    /// `transform` gets a plan for the matrix's height on the coset of `shift`. An error is the
    /// matrix as it was, for the CPU.
    fn offload(
        &self,
        mut matrix: RowMajorMatrix<F>,
        shift: F,
        transform: impl FnOnce(Ntt<F>, Matrix<F>) -> Result<Matrix<F>>,
    ) -> Result<RowMajorMatrix<F>, RowMajorMatrix<F>> {
        let outcome = self.executor.offload(matrix.values.len(), |device| {
            let ntt = Ntt::new(matrix.height())?.coset(shift);
            let input = device.upload_matrix(&matrix.values, matrix.width, Layout::RowMajor)?;
            overwrite(&mut matrix.values, &transform(ntt, input)?)
        });
        if outcome.is_some() { Ok(matrix) } else { Err(matrix) }
    }
}

impl<F: TwoAdicField + Ord + FieldElement<PrimeSubfield = F>> TwoAdicSubgroupDft<F> for GpuDft<F> {
    type Evaluations = BitReversedMatrixView<RowMajorMatrix<F>>;

    fn dft_batch(&self, coefficients: RowMajorMatrix<F>) -> Self::Evaluations {
        self.offload(coefficients, F::ONE, forward).map_or_else(
            |input| self.on_cpu.dft_batch(input),
            BitReversibleMatrix::bit_reverse_rows,
        )
    }

    fn coset_dft_batch(&self, coefficients: RowMajorMatrix<F>, shift: F) -> Self::Evaluations {
        self.offload(coefficients, shift, forward).map_or_else(
            |input| self.on_cpu.coset_dft_batch(input, shift),
            BitReversibleMatrix::bit_reverse_rows,
        )
    }

    fn idft_batch(&self, evaluations: RowMajorMatrix<F>) -> RowMajorMatrix<F> {
        self.offload(evaluations, F::ONE, inverse)
            .unwrap_or_else(|input| self.on_cpu.idft_batch(input))
    }

    fn coset_idft_batch(&self, evaluations: RowMajorMatrix<F>, shift: F) -> RowMajorMatrix<F> {
        self.offload(evaluations, shift, inverse)
            .unwrap_or_else(|input| self.on_cpu.coset_idft_batch(input, shift))
    }

    fn coset_lde_batch(
        &self,
        evaluations: RowMajorMatrix<F>,
        added_bits: usize,
        shift: F,
    ) -> Self::Evaluations {
        let extend = |subgroup: Ntt<F>, matrix: Matrix<F>| {
            let larger = Ntt::new(larger_height(matrix.height(), added_bits))?;
            subgroup.extend_to(&matrix, &larger.coset(shift).evaluations(Order::BitReversed))
        };
        self.offload(evaluations, F::ONE, extend).map_or_else(
            |input| self.on_cpu.coset_lde_batch(input, added_bits, shift),
            BitReversibleMatrix::bit_reverse_rows,
        )
    }

    fn coset_lde_batch_with_transform<T>(
        &self,
        evaluations: RowMajorMatrix<F>,
        added_bits: usize,
        shift: F,
        transform: T,
    ) -> Self::Evaluations
    where
        T: FnOnce(&mut RowMajorMatrixViewMut<'_, F>, RowOrder),
    {
        match self.offload(evaluations, F::ONE, inverse) {
            Ok(coefficients) => self
                .extend_coefficients(coefficients, added_bits, shift, transform)
                .bit_reverse_rows(),
            Err(input) => {
                self.on_cpu.coset_lde_batch_with_transform(input, added_bits, shift, transform)
            }
        }
    }

    fn coset_lde_batch_with_blocks<T, K, C>(
        &self,
        evaluations: RowMajorMatrix<F>,
        added_bits: usize,
        shift: F,
        transform: T,
        make_consumer: K,
    ) -> Self::Evaluations
    where
        T: FnOnce(&mut RowMajorMatrixViewMut<'_, F>, RowOrder),
        K: FnOnce(usize) -> C,
        C: Fn(usize, RowMajorMatrixView<'_, F>) + Sync,
    {
        let coefficients = match self.offload(evaluations, F::ONE, inverse) {
            Ok(coefficients) => coefficients,
            Err(input) => {
                return self.on_cpu.coset_lde_batch_with_blocks(
                    input,
                    added_bits,
                    shift,
                    transform,
                    make_consumer,
                );
            }
        };
        let stored = self.extend_coefficients(coefficients, added_bits, shift, transform);
        // As many blocks as each has rows, so that every thread gets some.
        let (rows, width) = (1 << (stored.height().ilog2() / 2), stored.width);
        let consume = make_consumer(rows);
        let blocks = stored.values.par_chunks(rows * width).enumerate();
        blocks.for_each(|(index, block)| {
            consume(index * rows, RowMajorMatrixView::new(block, width))
        });
        stored.bit_reverse_rows()
    }
}

impl<F: TwoAdicField + Ord + FieldElement<PrimeSubfield = F>> GpuDft<F> {
    /// The second half of an extension, in bit-reversed order. The zeros are added on the device.
    fn extend_coefficients(
        &self,
        mut coefficients: RowMajorMatrix<F>,
        added_bits: usize,
        shift: F,
        transform: impl FnOnce(&mut RowMajorMatrixViewMut<'_, F>, RowOrder),
    ) -> RowMajorMatrix<F> {
        transform(&mut coefficients.as_view_mut(), RowOrder::Natural);
        let height = larger_height(coefficients.height(), added_bits);
        let extend =
            |_, matrix: Matrix<F>| forward(Ntt::new(height)?.coset(shift), matrix.resized(height)?);
        self.offload(coefficients, F::ONE, extend).unwrap_or_else(|mut coefficients| {
            coefficients.pad_to_height(height, F::ZERO);
            self.on_cpu.coset_dft_batch(coefficients, shift).bit_reverse_rows()
        })
    }
}

/// Past `usize` it is no power of two, which every transform refuses.
fn larger_height(height: usize, added_bits: usize) -> usize {
    height.saturating_mul(2usize.saturating_pow(added_bits.try_into().unwrap_or(u32::MAX)))
}

fn forward<F: FieldElement<PrimeSubfield = F>>(
    ntt: Ntt<F>,
    mut matrix: Matrix<F>,
) -> Result<Matrix<F>> {
    ntt.evaluations(Order::BitReversed).forward(&mut matrix).map(|()| matrix)
}

fn inverse<F: FieldElement<PrimeSubfield = F>>(
    ntt: Ntt<F>,
    mut matrix: Matrix<F>,
) -> Result<Matrix<F>> {
    ntt.inverse(&mut matrix).map(|()| matrix)
}
