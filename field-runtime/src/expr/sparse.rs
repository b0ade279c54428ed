//! Sparse matrices, such as an R1CS's.
//!
//! A product takes one running sum over all entries' terms, and each row is the difference of two of its values. So
//! every thread has the same work, however long some row is.

use std::fmt;

use crate::field::plain;
use crate::{Column, Device, Error, FieldElement, Result};

/// A matrix on a device that stores only its entries.
///
/// ```
/// use gpu_field::fields::BabyBear;
/// use gpu_field::prelude::*;
///
/// let (device, [two, three]) = (Device::new()?, [2, 3].map(BabyBear::from));
/// let matrix = device.upload_sparse(&[vec![(two, 1), (three, 0)], vec![]], 2)?;
/// let product = matrix.mul(&device.upload(&[10, 1].map(BabyBear::from))?)?;
/// assert_eq!(product.to_vec()?, [32, 0].map(BabyBear::from));
/// # Ok::<(), gpu_field::Error>(())
/// ```
pub struct SparseMatrix<F> {
    /// A zero, and then the entries row after row.
    coefficients: Column<F>,
    columns: Column<u32>,
    /// The entries before each row, and then all.
    offsets: Column<u32>,
    width: usize,
}

impl Device {
    /// Copies a sparse matrix to this device. Each row lists its coefficients with their columns, which are below `width`,
    /// and may repeat and come in any order. There are fewer than 2^32 entries and columns.
    pub fn upload_sparse<F: FieldElement>(
        &self,
        rows: &[impl AsRef<[(F, usize)]>],
        width: usize,
    ) -> Result<SparseMatrix<F>> {
        let len: usize = rows.iter().map(|row| row.as_ref().len()).sum();
        u32::try_from(len.max(width)).map_err(|_| Error::Unsupported {
            what: "a sparse matrix",
            context: "2^32 entries or columns",
        })?;
        let (mut coefficients, mut columns, mut offsets) =
            (plain::zeros(len + 1)?, plain::zeros(len + 1)?, vec![0]);
        let mut next = 1;
        for row in rows {
            for &(coefficient, column) in row.as_ref() {
                if column >= width {
                    return Err(Error::NoSuchColumn { index: column, width });
                }
                (coefficients[next], columns[next], next) = (coefficient, column as u32, next + 1);
            }
            offsets.push((next - 1) as u32);
        }
        Ok(SparseMatrix {
            coefficients: self.upload(&coefficients)?,
            columns: self.upload(&columns)?,
            offsets: self.upload(&offsets)?,
            width,
        })
    }
}

impl<F: FieldElement> SparseMatrix<F> {
    /// The count of rows.
    pub fn height(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The count of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.offsets.device()
    }

    /// The product with a vector of its width. It needs room for two more copies of the coefficients while it runs.
    pub fn mul(&self, vector: &Column<F>) -> Result<Column<F>> {
        let _span = tracing::debug_span!("sparse_mul", entries = self.columns.len() - 1).entered();
        self.device().check_same(vector.device())?;
        Error::check_len(self.width, vector.len(), "the vector must have the matrix's width")?;
        if self.width == 0 {
            return self.device().zeros(self.height());
        }
        let mut terms = vector.gather_by(&self.columns)?;
        terms.mul_assign(&self.coefficients)?;
        let sums = terms.running_sum()?.gather_by(&self.offsets)?;
        self.device()
            .fuse(self.height())
            .run(|row| row.get(sums.input().slice(1..)) - row.get(sums.input().prefix()))
    }
}

impl<F: FieldElement> fmt::Debug for SparseMatrix<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (height, entries) = (self.height(), self.columns.len() - 1);
        write!(
            f,
            "SparseMatrix({height} rows of {} with {entries} entries on {})",
            self.width,
            self.device().info()
        )
    }
}
