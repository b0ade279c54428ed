//! Sparse matrices, such as an R1CS's.
//!
//! A thread sums a *segment*: a row, or a short piece of one. Further levels sum the pieces in the same way, so no thread
//! has much work, however long some row is.

use std::fmt;

use gpu_field_compute::{Recorder, parameters};
use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::kernel::helper::{Helper, MAX_SEGMENT_LEN};
use gpu_field_templates::spec::Flavour;
use rayon::prelude::*;

use super::tasks::{MIN_TASK_LEN, for_each};
use super::{Exercise, FieldTest, Operands};
use crate::data::{Job, Storage};
use crate::field::{Description, Integers, plain};
use crate::kernel::{FieldKernel, ForField, work};
use crate::{Column, Device, DynColumn, Error, FieldElement, Result};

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
    /// Row after row.
    coefficients: Column<F>,
    columns: Column<u32>,
    /// The first's terms are the entries, and each other's the sums of the one before. The last has a segment for each row.
    levels: Vec<Level>,
    width: usize,
}

struct Level {
    /// The terms before each segment, and then all.
    offsets: Vec<u32>,
    /// Each one's start and end.
    segments: Column<[u32; 2]>,
}

impl Level {
    fn new(device: &Device, lens: impl Iterator<Item = u32>) -> Result<Self> {
        let mut offsets = vec![0];
        lens.for_each(|len| offsets.push(offsets[offsets.len() - 1] + len));
        let segments: Vec<[u32; 2]> = offsets.array_windows().copied().collect();
        Ok(Self { segments: device.upload(&segments)?, offsets })
    }

    /// Those for rows of these lengths.
    fn all(device: &Device, mut lens: Vec<u32>) -> Result<Vec<Self>> {
        let mut levels = Vec::new();
        while lens.iter().any(|&len| len > MAX_SEGMENT_LEN) {
            let pieces = |&len: &u32| {
                (0..len)
                    .step_by(MAX_SEGMENT_LEN as usize)
                    .map(move |start| MAX_SEGMENT_LEN.min(len - start))
            };
            levels.push(Self::new(device, lens.iter().flat_map(pieces))?);
            lens.iter_mut().for_each(|len| *len = len.div_ceil(MAX_SEGMENT_LEN));
        }
        levels.push(Self::new(device, lens.into_iter())?);
        Ok(levels)
    }
}

impl Device {
    /// Copies a sparse matrix to this device. Each row lists its coefficients with their columns, which are below `width`,
    /// and may repeat and come in any order. There are fewer than 2^32 entries and columns.
    pub fn upload_sparse<F: FieldElement>(
        &self,
        rows: &[impl AsRef<[(F, usize)]> + Sync],
        width: usize,
    ) -> Result<SparseMatrix<F>> {
        let len: usize = rows.iter().map(|row| row.as_ref().len()).sum();
        u32::try_from(len.max(width)).map_err(|_| Error::Unsupported {
            what: "a sparse matrix",
            context: "2^32 entries or columns",
        })?;
        let (mut coefficients, mut columns) = (plain::zeros(len)?, plain::zeros(len)?);
        let (mut coefficients_left, mut columns_left) = (&mut coefficients[..], &mut columns[..]);
        let tasks = rows.chunks(MIN_TASK_LEN).filter_map(|rows| {
            let own = ..rows.iter().map(|row| row.as_ref().len()).sum();
            Some((rows, coefficients_left.split_off_mut(own)?, columns_left.split_off_mut(own)?))
        });
        let missing = tasks.collect::<Vec<_>>().into_par_iter().find_map_first(
            |(rows, coefficients, columns)| {
                rows.iter().flat_map(AsRef::as_ref).enumerate().find_map(
                    |(next, &(coefficient, column))| {
                        (coefficients[next], columns[next]) = (coefficient, column as u32);
                        (column >= width).then_some(column)
                    },
                )
            },
        );
        if let Some(index) = missing {
            return Err(Error::NoSuchColumn { index, width });
        }
        Ok(SparseMatrix {
            coefficients: self.upload(&coefficients)?,
            columns: self.upload(&columns)?,
            levels: Level::all(self, rows.iter().map(|row| row.as_ref().len() as u32).collect())?,
            width,
        })
    }
}

impl<F: FieldElement> SparseMatrix<F> {
    /// The count of rows.
    pub fn height(&self) -> usize {
        self.levels[self.levels.len() - 1].segments.len()
    }

    /// The count of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.columns.device()
    }

    /// The product with a vector of its width.
    pub fn mul(&self, vector: &Column<F>) -> Result<Column<F>> {
        let _span = tracing::debug_span!("sparse_mul", entries = self.columns.len()).entered();
        self.device().check_same(vector.device())?;
        Error::check_len(self.width, vector.len(), "the vector must have the matrix's width")?;
        if self.columns.is_empty() {
            return self.device().zeros(self.height());
        }
        let first = self.sum(&self.levels[0], Terms::Entries, &self.coefficients, vector)?;
        self.levels[1..]
            .iter()
            .try_fold(first, |sums, level| self.sum(level, Terms::Sums, &sums, vector))
    }

    fn sum(
        &self,
        level: &Level,
        kind: Terms,
        values: &Column<F>,
        vector: &Column<F>,
    ) -> Result<Column<F>> {
        let (field, mut sums) = (F::description(), vector.unspecified(level.segments.len())?);
        let [values, columns, vector] = [&values.storage, &self.columns.storage, &vector.storage];
        let job = Job {
            name: "a sparse product",
            inputs: &[values, columns, vector],
            record: &|recorder, sums| {
                Pass { field: &field, level, kind, values, columns, vector }
                    .record(recorder, &sums[0]);
                Ok(())
            },
            host: &|inputs, sums| {
                let (values, columns, vector) =
                    (inputs[0].host::<F>(), inputs[1].host::<u32>(), inputs[2].host::<F>());
                let term = |index: usize| match kind {
                    Terms::Entries => F::host_mul(values[index], vector[columns[index] as usize]),
                    Terms::Sums => values[index],
                };
                let offsets = &level.offsets;
                for_each(sums[0].host_mut(), |segment, sum| {
                    *sum = (offsets[segment] as usize..offsets[segment + 1] as usize)
                        .map(term)
                        .fold(plain::zero(), F::host_add);
                });
            },
            spot_check: None,
        };
        job.run(&FieldTest::new(&field, Segments), &mut sums.storage).map(|()| sums)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Terms {
    /// Each is a value times the vector's element in its column.
    Entries,
    /// Each is a value.
    Sums,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Segments;

parameters! {
    struct Parameters {
        len: u32,
        first_segment: u32,
        first_result: u32,
        first_term: u32,
        terms: u32,
        first_column: u32,
        first_factor: u32,
        factors: u32,
        is_weighted: bool,
        is_continued: bool,
    }
}

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: it holds each term and column against its buffer's range, and a segment's length against the limit.
unsafe impl FieldKernel for Segments {
    type Parameters = Parameters;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(Helper::Segments.module(field.spec(), flavour)?)
    }

    fn label(&self, _: &str) -> String {
        "Segments".to_owned()
    }
}

/// One level. It has at least one term.
struct Pass<'a> {
    field: &'a Description,
    level: &'a Level,
    kind: Terms,
    values: &'a Storage,
    columns: &'a Storage,
    vector: &'a Storage,
}

impl Pass<'_> {
    /// A dispatch for each buffer of the sums, of their terms, and of the vector.
    fn record(&self, recorder: &mut Recorder, sums: &Storage) {
        let Self { field, level: Level { offsets, segments }, kind, values, columns, vector } =
            *self;
        let (entry, is_weighted) = (
            recorder.entry_point(&ForField(field.clone(), Segments), "main"),
            kind == Terms::Entries,
        );
        for run in
            sums.within_buffers(0..sums.len()).flat_map(|run| segments.storage.within_buffers(run))
        {
            // Empty segments need a dispatch too, for their zeros.
            let start = (offsets[run.start] as usize).min(values.len() - 1);
            let terms = values.within_buffers(start..(offsets[run.end] as usize).max(start + 1));
            let factors = || vector.within_buffers(0..if is_weighted { vector.len() } else { 1 });
            for (index, (terms, factors)) in terms
                .flat_map(|terms| factors().map(move |factors| (terms.clone(), factors)))
                .enumerate()
            {
                let [(results, first_result), (segments, first_segment)] =
                    [sums, &segments.storage].map(|storage| storage.locate(run.start));
                let (values, position) = values.locate(terms.start);
                let first_term = terms.start - position as usize;
                // No element is smaller than a column's index, so a buffer of values has its columns in one.
                let (columns, first_column) =
                    columns.locate(if is_weighted { first_term } else { 0 });
                let parameters = Parameters {
                    len: run.len() as u32,
                    first_segment,
                    first_result,
                    first_term: first_term as u32,
                    terms: (terms.end - first_term) as u32,
                    first_column,
                    first_factor: factors.start as u32,
                    factors: factors.len() as u32,
                    is_weighted,
                    is_continued: index > 0,
                };
                recorder
                    .dispatch_entry(&entry, &parameters, parameters.len.div_ceil(WORKGROUP_SIZE))
                    .bind("results", results)
                    .bind("segments", segments)
                    .bind("values", values)
                    .bind("columns", columns)
                    .bind("factors", vector.locate(factors.start).0)
                    // The terms may all be in a few of the workgroups.
                    .work(work(field.spec(), run.len(), MAX_SEGMENT_LEN.into()));
            }
        }
    }
}

/// A self-test's segments, and the columns of their terms.
const TEST_LENS: [u32; 4] = [3, 0, 1, 5];
const TEST_COLUMNS: [u32; 9] = [4, 0, 4, 2, 6, 1, 3, 5, 0];

impl Exercise for Segments {
    fn run(&self, operands: &Operands) -> Result<Vec<DynColumn>> {
        let column = |first, len| operands.upload(operands.samples(first, len));
        let (values, vector) = (column(0, TEST_COLUMNS.len())?, column(9, TEST_COLUMNS.len())?);
        let device = values.device();
        let (level, columns) =
            (&Level::new(device, TEST_LENS.into_iter())?, device.upload(&TEST_COLUMNS)?);
        let sums = |kind| {
            let (sums, mut recorder) = (column(0, TEST_LENS.len())?, device.recorder()?);
            let (values, columns, vector) = (&values.storage, &columns.storage, &vector.storage);
            Pass { field: operands.field, level, kind, values, columns, vector }
                .record(&mut recorder, &sums.storage);
            Ok(recorder.submit().map(|()| sums)?)
        };
        [Terms::Entries, Terms::Sums].into_iter().map(sums).collect()
    }

    fn expected(&self, operands: &Operands) -> Result<Vec<DynColumn>> {
        let (reference, [values, vector]) =
            (operands.reference, [0, 9].map(|first| operands.samples(first, TEST_COLUMNS.len())));
        let products = values
            .iter()
            .zip(TEST_COLUMNS)
            .map(|(x, column)| reference.mul(x, &vector[column as usize]))
            .collect();
        let sums = |terms: Vec<Integers>| {
            let mut terms = terms.iter();
            let sum = |len| {
                terms
                    .by_ref()
                    .take(len as usize)
                    .fold(reference.integer(0), |sum, term| reference.add(&sum, term))
            };
            operands.upload(TEST_LENS.map(sum).into())
        };
        [products, values].into_iter().map(sums).collect()
    }
}

impl<F: FieldElement> fmt::Debug for SparseMatrix<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (height, entries) = (self.height(), self.columns.len());
        write!(
            f,
            "SparseMatrix({height} rows of {} with {entries} entries on {})",
            self.width,
            self.device().info()
        )
    }
}
