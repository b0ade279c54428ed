//! Where a trace is.

use gpu_field::{Device, Layout, Matrix};
use p3_matrix::Matrix as _;
use p3_matrix::dense::RowMajorMatrix;

use crate::error::require;
use crate::{Result, StarkField};

/// A host's trace goes up in bands of rows, so that the device never holds it beside its extension.
const MAX_BAND_BYTES: u64 = 128 << 20;

/// A trace: a `&RowMajorMatrix` on the host, or a `&Matrix` that is already on the prover's device.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the enum describes its variants")]
pub enum Trace<'a, F> {
    Host(&'a RowMajorMatrix<F>),
    Device(&'a Matrix<F>),
}

impl<'a, F> From<&'a RowMajorMatrix<F>> for Trace<'a, F> {
    fn from(trace: &'a RowMajorMatrix<F>) -> Self {
        Self::Host(trace)
    }
}

impl<'a, F> From<&'a Matrix<F>> for Trace<'a, F> {
    fn from(trace: &'a Matrix<F>) -> Self {
        Self::Device(trace)
    }
}

impl<F: StarkField> Trace<'_, F> {
    pub(crate) fn height(self) -> usize {
        match self {
            Self::Host(trace) => trace.height(),
            Self::Device(trace) => trace.height(),
        }
    }

    pub(crate) fn width(self) -> usize {
        match self {
            Self::Host(trace) => trace.width,
            Self::Device(trace) => trace.width(),
        }
    }

    /// A column-major copy, which a GPU's threads read side by side, with zeros up to `height`.
    pub(crate) fn upload(self, device: &Device, height: usize) -> Result<Matrix<F>> {
        let mut matrix = device.zero_matrix(height, self.width(), Layout::ColumnMajor)?;
        match self {
            Self::Host(trace) => {
                let rows = band_rows(device, trace.width * size_of::<F>());
                for (index, band) in trace.values.chunks(rows * trace.width).enumerate() {
                    let band = device.upload_matrix(band, trace.width, Layout::RowMajor)?;
                    matrix.set_rows(index * rows, &band)?;
                }
            }
            Self::Device(trace) => {
                require(
                    trace.device() == device,
                    "the trace is on another device than the prover",
                )?;
                matrix.set_rows(0, trace)?;
            }
        }
        Ok(matrix)
    }
}

/// A power of two, so that all bands have one size and share one buffer.
fn band_rows(device: &Device, row_bytes: usize) -> usize {
    let binding_bytes = device.recorder().map_or(u64::MAX, |gpu| gpu.limits().binding_bytes);
    1 << (MAX_BAND_BYTES.min(binding_bytes) as usize / row_bytes).max(1).ilog2()
}
