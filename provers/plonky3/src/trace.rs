//! Where a trace is.

use gpu_field::{Device, Layout, Matrix};
use p3_matrix::Matrix as _;
use p3_matrix::dense::RowMajorMatrix;

use crate::error::require;
use crate::{Result, StarkField};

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

    /// A column-major copy, which a GPU's threads read side by side.
    pub(crate) fn upload(self, device: &Device) -> Result<Matrix<F>> {
        Ok(match self {
            Self::Host(trace) => device
                .upload_matrix(&trace.values, trace.width, Layout::RowMajor)?
                .to_layout(Layout::ColumnMajor)?,
            Self::Device(trace) => {
                require(
                    trace.device() == device,
                    "the trace is on another device than the prover",
                )?;
                trace.to_layout(Layout::ColumnMajor)?
            }
        })
    }
}
