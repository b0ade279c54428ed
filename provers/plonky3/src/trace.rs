//! Where a trace is.

use std::ops::Range;

use gpu_field::{Device, Layout, Matrix};
use p3_matrix::Matrix as _;
use p3_matrix::dense::RowMajorMatrix;

use crate::error::require;
use crate::{Result, StarkField};

/// A host's trace goes up in bands of rows, so that the device never holds it beside its extension.
const MAX_BAND_BYTES: usize = 128 << 20;
/// The host gathers shorter runs of each row too slowly to gain from panels.
const MIN_PANEL_ROW_BYTES: usize = 768;
/// A smaller panel's upload is mostly the wait for the host's threads.
const MIN_PANEL_BYTES: usize = 64 << 20;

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
        let mut matrix = device.zero_matrix(self.height(), self.width(), Layout::ColumnMajor)?;
        match self {
            Self::Host(trace) => {
                let mut first = 0;
                for band in bands(device, trace, 0..trace.width) {
                    let band = band?;
                    matrix.set_rows(first, &band)?;
                    first += band.height();
                }
            }
            Self::Device(trace) => matrix.set_rows(0, own(device, trace)?)?,
        }
        Ok(matrix)
    }
}

/// The trace, if it is on this device.
pub(crate) fn own<'a, F: StarkField>(
    device: &Device,
    trace: &'a Matrix<F>,
) -> Result<&'a Matrix<F>> {
    require(trace.device() == device, "the trace is on another device than the prover")
        .map(|()| trace)
}

/// Uploads some columns, a band at a time. All have one size, and so share one buffer.
pub(crate) fn bands<F: StarkField>(
    device: &Device,
    trace: &RowMajorMatrix<F>,
    columns: Range<usize>,
) -> impl Iterator<Item = gpu_field::Result<Matrix<F>>> {
    let rows = MAX_BAND_BYTES.min(binding_bytes(device)) / (columns.len() * size_of::<F>());
    let bands = trace.values.chunks(trace.width << rows.max(1).ilog2());
    bands.map(move |band| device.upload_columns(band, trace.width, columns.clone()))
}

/// The columns that go up together. A GPU extends and hashes each such *panel* while the host uploads the next.
pub(crate) fn panel_width<F>(device: &Device, height: usize, width: usize) -> usize {
    let row_bytes = MIN_PANEL_ROW_BYTES.max(MIN_PANEL_BYTES.min(binding_bytes(device)) / height);
    let count =
        if device.recorder().is_ok() { width / row_bytes.div_ceil(size_of::<F>()) } else { 1 };
    width.div_ceil(count.max(1))
}

fn binding_bytes(device: &Device) -> usize {
    let bytes = device.recorder().ok().and_then(|gpu| gpu.limits().binding_bytes.try_into().ok());
    bytes.unwrap_or(usize::MAX)
}
