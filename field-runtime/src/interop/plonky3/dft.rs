//! Plonky3's DFT through an executor.

use p3_dft::{Radix2DitParallel, TwoAdicSubgroupDft};
use p3_field::TwoAdicField;
use p3_matrix::Matrix as _;
use p3_matrix::bitrev::{BitReversedMatrixView, BitReversibleMatrix};
use p3_matrix::dense::RowMajorMatrix;

use crate::interop::overwrite::overwrite;
use crate::{Executor, FieldElement, Layout, Matrix, Ntt, Order, Result};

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
            overwrite(&mut matrix.values, &transform(ntt, input)?.elements)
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
        let blowup = 1usize.unbounded_shl(added_bits.try_into().unwrap_or(u32::MAX));
        self.offload(evaluations, shift, |ntt, matrix| {
            ntt.evaluations(Order::BitReversed).extend(&matrix, blowup)
        })
        .map_or_else(
            |input| self.on_cpu.coset_lde_batch(input, added_bits, shift),
            BitReversibleMatrix::bit_reverse_rows,
        )
    }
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
