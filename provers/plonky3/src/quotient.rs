//! A table's quotient from its committed extensions, and where that is no polynomial, the row to blame.

use gpu_field::{Column, Device, Expr, Layout, Matrix, Ntt, Order};

use crate::pcs::{coset, points};
use crate::rows::Rows;
use crate::table::{Point, Table};
use crate::{Error, ExtensionOf, Result, StarkField};

/// For each `Part`, its committed extension.
pub(crate) type Extensions<'a, F> = [Option<&'a Matrix<F>>; 3];

/// The same polynomials' values as `to` has them, for each part that `is_wanted`.
fn moved<F: StarkField>(
    extensions: Extensions<F>,
    height: usize,
    to: &Ntt<F>,
    is_wanted: impl Fn(&Matrix<F>) -> bool,
) -> Result<[Option<Matrix<F>>; 3]> {
    let mut matrices = [None, None, None];
    for (matrix, extension) in matrices.iter_mut().zip(extensions) {
        if let Some(extension) = extension.filter(|extension| is_wanted(extension)) {
            *matrix =
                Some(coset(height, F::GENERATOR)?.extend_to(&extension.slice(..height)?, to)?);
        }
    }
    Ok(matrices)
}

/// The matrix of these columns' coordinates.
pub(crate) fn flattened<F: StarkField, E: ExtensionOf<F>>(
    columns: Vec<Column<E>>,
) -> Result<Matrix<F>> {
    let coordinates = columns
        .into_iter()
        .map(|column| column.to_prime_columns())
        .collect::<Result<Vec<_>, _>>()?;
    Ok(Matrix::from_columns(coordinates.iter().flatten(), Layout::ColumnMajor)?)
}

impl<F: StarkField, E: ExtensionOf<F>> Table<F, E> {
    /// The extension of each of the quotient's chunks, to `extended_height` rows.
    pub fn quotient(
        &self,
        device: &Device,
        extensions: Extensions<F>,
        alpha: E,
        extended_height: usize,
    ) -> Result<Vec<Matrix<F>>> {
        let _span =
            tracing::debug_span!("quotient", constraints = self.constraints.len()).entered();
        let (height, step, cpu) = (self.shape.height, 1 << self.chunk_bits, Device::cpu());
        let taller =
            moved(extensions, height, &coset(height * step, F::GENERATOR)?, |extension| {
                extension.height() < height * step
            })?;
        // Short transforms are quicker on the host than their kernels are to compile.
        let periodic = |values: &Vec<F>| -> Result<Column<F>> {
            let to =
                coset(values.len() * step, F::GENERATOR.exp_u64((height / values.len()) as u64))?;
            Ok(Ntt::new(values.len())?.extend_to(&cpu.upload(values)?, &to)?.to_device(device)?)
        };
        let mut vanishing = cpu.upload(
            &(0..step)
                .map(|chunk| self.chunk_shift(chunk).exp_u64(height as u64) - F::ONE)
                .collect::<Vec<_>>(),
        )?;
        vanishing.bit_reverse()?;
        let rows = Rows {
            count: height * step,
            order: Order::BitReversed,
            step,
            parts: [0, 1, 2].map(|part| taller[part].as_ref().or(extensions[part])),
            periodic: self.periodic.iter().map(periodic).collect::<Result<_>>()?,
            selectors: self.selectors(&vanishing.to_device(device)?)?,
        };
        let values =
            flattened(vec![rows.fold(self, alpha, &vanishing.inverse()?.to_device(device)?)?])?;
        drop(rows);
        drop(taller);

        // Chunk i has the rows that are i modulo their count, which in this order lie together.
        let chunk = |chunk: usize| {
            let block =
                chunk.reverse_bits().checked_shr(usize::BITS - self.chunk_bits as u32).unwrap_or(0);
            Ok(coset(height, self.chunk_shift(chunk))?.extend_to(
                &values.slice(block * height..(block + 1) * height)?,
                &coset(extended_height, F::GENERATOR)?,
            )?)
        };
        (0..step).map(chunk).collect()
    }

    /// On the quotient's domain. Plonky3 does not scale them to 1 on their own rows.
    fn selectors(&self, vanishing: &Column<F>) -> Result<[Column<F>; 3]> {
        let (device, last) =
            (vanishing.device(), F::two_adic_generator(self.shape.bits()).inverse());
        let xs = points::<F>(device, self.shape.height << self.chunk_bits)?;
        let inverses = device.map([&xs], |[x]| (x - F::ONE) * (x - last))?.inverse()?;
        Ok(device.fuse(xs.len()).order(Order::BitReversed).run(|row| {
            let (x, common): (Expr<F>, _) =
                (row.get(&xs), row.get(&inverses) * row.get(vanishing.input().periodic()));
            let to_last = x - last;
            [common * to_last, common * (x - F::ONE), to_last]
        })?)
    }

    /// The first broken constraint of the first row that has one.
    pub fn blame(
        &self,
        device: &Device,
        extensions: Extensions<F>,
        alpha: E,
        instance: Option<usize>,
    ) -> Result<Error> {
        let height = self.shape.height;
        let traces = moved(extensions, height, &Ntt::new(height)?, |_| true)?;
        let sums = Rows::of_trace(device, self, traces.each_ref().map(Option::as_ref))?.fold(
            self,
            alpha,
            &device.upload(&[F::ONE])?,
        )?;
        let inconsistent =
            Error::Inconsistent { what: "the quotient does not fit the constraints" };
        let Some(row) = sums.to_vec()?.iter().position(|sum| !sum.is_zero()) else {
            return Ok(inconsistent);
        };
        let pair = |trace: &Matrix<F>| -> Result<Vec<Vec<E>>> {
            [row, (row + 1) % height]
                .iter()
                .map(|&row| Ok(trace.gather(&[row])?.to_vec()?.into_iter().map(E::from).collect()))
                .collect()
        };
        let pairs = traces
            .iter()
            .map(|trace| trace.as_ref().map_or(Ok(Vec::new()), pair))
            .collect::<Result<Vec<_>>>()?;
        let point = Point {
            rows: [0, 1, 2].map(|part| &pairs[part][..]),
            periodic: self
                .periodic
                .iter()
                .map(|values| values[row % values.len()].into())
                .collect(),
            selectors: [row == 0, row + 1 == height, row + 1 < height].map(E::from_bool),
        };
        let broken = self.at(&point).iter().position(|value| !value.is_zero());
        Ok(broken.map_or(inconsistent, |constraint| Error::BrokenConstraint {
            instance,
            row,
            constraint,
        }))
    }
}
