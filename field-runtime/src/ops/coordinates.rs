//! An extension's column as one column of the prime field for each coordinate, and back.

use rayon::prelude::*;

use super::rectangle::{self, Rectangle};
use super::tasks::MIN_TASK_LEN;
use crate::data::{Shape, Storage};
use crate::field::plain;
use crate::gpu::Gpu;
use crate::{Column, Error, FieldElement, Result};

impl<E: FieldElement> Column<E> {
    const DIMENSION: usize = size_of::<E>() / size_of::<E::PrimeSubfield>();

    /// A column of the prime field for each coordinate, lowest first: four for `Qm31`, as stwo keeps
    /// a secure column.
    pub fn to_prime_columns(&self) -> Result<Vec<Column<E::PrimeSubfield>>> {
        let column = |coordinate| {
            let mut part = Storage::new(self.device(), self.len(), size_of::<E::PrimeSubfield>())?;
            if let Some(gpu) = self.device().as_gpu() {
                on_gpu(gpu, &self.storage, &part, coordinate)?;
            } else {
                let all = plain::cast::<E, E::PrimeSubfield>(self.storage.host());
                let rows = part.host_mut().par_iter_mut().zip(all.par_chunks(Self::DIMENSION));
                rows.with_min_len(MIN_TASK_LEN).for_each(|(x, element)| *x = element[coordinate]);
            }
            Ok(Column::from_storage(part))
        };
        (0..Self::DIMENSION).map(column).collect()
    }

    /// Undoes [`Column::to_prime_columns`]. The columns have one device and one length.
    pub fn from_prime_columns<'a>(
        columns: impl IntoIterator<Item = &'a Column<E::PrimeSubfield>>,
    ) -> Result<Self> {
        E::__check()?;
        let parts: Vec<&Storage> = columns.into_iter().map(|column| &column.storage).collect();
        if parts.len() != Self::DIMENSION {
            return Err(Error::CoordinateCount { expected: Self::DIMENSION, found: parts.len() });
        }
        parts.iter().try_for_each(|part| parts[0].check_matches(part))?;
        let mut whole = Storage::new(parts[0].device(), parts[0].len(), size_of::<E>())?;
        for (coordinate, part) in parts.into_iter().enumerate() {
            if let Some(gpu) = part.device().as_gpu() {
                on_gpu(gpu, part, &whole, coordinate)?;
            } else {
                let all = plain::cast_mut::<E, E::PrimeSubfield>(whole.host_mut());
                let rows = all.par_chunks_mut(Self::DIMENSION).zip(part.host());
                rows.with_min_len(MIN_TASK_LEN).for_each(|(element, &x)| element[coordinate] = x);
            }
        }
        Ok(Self::from_storage(whole))
    }
}

fn on_gpu(gpu: &Gpu, source: &Storage, target: &Storage, coordinate: usize) -> Result<()> {
    let shape = Shape::column(source.len());
    let rectangle = Rectangle { coordinate, ..Rectangle::of(0..shape.height, 0..1) };
    rectangle::on_gpu(gpu, source, shape, target, shape, &rectangle)
}
