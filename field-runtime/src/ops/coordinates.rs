//! An extension's column as one column of the prime field for each coordinate, and back.

use super::rectangle::{self, Rectangle};
use super::tasks::for_each_line;
use crate::data::{Job, Shape, Storage, spots};
use crate::field::plain;
use crate::{Column, Error, FieldElement, Result};

impl<E: FieldElement> Column<E> {
    const DIMENSION: usize = size_of::<E>() / size_of::<E::PrimeSubfield>();

    /// A column of the prime field for each coordinate, lowest first: four for `Qm31`, as stwo keeps
    /// a secure column.
    pub fn to_prime_columns(&self) -> Result<Vec<Column<E::PrimeSubfield>>> {
        let column = |coordinate| {
            let mut part = Storage::new(self.device(), self.len(), size_of::<E::PrimeSubfield>())?;
            copy(&self.storage, &mut part, coordinate).map(|()| Column::from_storage(part))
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
            copy(part, &mut whole, coordinate)?;
        }
        Ok(Self::from_storage(whole))
    }
}

/// Copies one coordinate of each element, from or to the side whose elements are larger.
fn copy(source: &Storage, target: &mut Storage, coordinate: usize) -> Result<()> {
    let shape = Shape::column(source.len());
    let rectangle = Rectangle { coordinate, ..Rectangle::of(0..shape.height, 0..1) };
    let (from, to) = (source.element_bytes(), target.element_bytes());
    let part = |bytes: usize| {
        let start = coordinate * from.min(to) % bytes;
        start..start + from.min(to)
    };
    let job = Job {
        name: "a copy of coordinates",
        inputs: &[source],
        record: &|recorder, target| {
            rectangle::record(recorder, source, shape, &target[0], shape, &rectangle)
        },
        host: &|source, target| {
            let (read, written) = (part(from), part(to));
            let source = source[0].host_bytes();
            for_each_line(target[0].host_mut::<u32>(), to / 4, |row, words| {
                plain::bytes_mut(words)[written.clone()]
                    .copy_from_slice(&source[row * from..][read.clone()])
            })
        },
        spot_check: Some(&|sampler, target| {
            let moved = |storage: &Storage, row: usize| {
                let (size, part) = (storage.element_bytes(), part(storage.element_bytes()));
                storage.ranges_of(row * size + part.start..row * size + part.end)
            };
            for row in spots(shape.height) {
                sampler.before.ranges.extend(moved(source, row));
                sampler.after.ranges.extend(moved(&target[0], row));
            }
            Ok(Box::new(|before, after| before == after))
        }),
    };
    job.run(&(), target)
}
