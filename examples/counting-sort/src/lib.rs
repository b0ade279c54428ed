//! Sorts the lowest bytes of a column's elements, as an MSM sorts its digits into buckets. The host never learns a count.

use gpu_field::Result;
use gpu_field::compute::{Grid, Part, parameters};
use gpu_field::prelude::*;

const BINS: u32 = 256;

/// The rows of the sorted digits that have one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Element)]
#[repr(C)]
pub struct Bucket {
    /// That value.
    pub digit: u32,
    /// The first row.
    pub start: u32,
    /// The count of rows.
    pub len: u32,
}

/// What the sort gives.
pub struct Sorted {
    /// Those that are not empty, in order, and then zeros.
    pub buckets: Column<Bucket>,
    /// In order.
    pub digits: Column<u32>,
}

parameters! {
    struct Rows {
        start: u32,
        len: u32,
    }
}

impl Rows {
    fn of(part: &Part) -> Self {
        Self { start: part.start as u32, len: part.len }
    }
}

/// The column has fewer than 2^32 elements.
pub fn sort_digits<F: PrimeField>(values: &Column<F>) -> Result<Sorted> {
    let device = values.device();
    let code = Wgsl::new(include_str!("sort.wgsl")).field::<F>("Fp").file_name("sort.wgsl");
    let shader = device.shader::<Rows>(&code)?;
    let mut sorted =
        Sorted { buckets: device.zeros(BINS as usize)?, digits: device.zeros(values.len())? };
    // Each of these is small enough for one buffer, which its range keeps alive.
    let counts = device.zeros::<u32>(BINS as usize)?.parts_mut()?.remove(0);
    let bucket_count = device.zeros::<u32>(1)?.parts_mut()?.remove(0).range;
    let buckets = sorted.buckets.parts_mut()?.remove(0).range;

    let mut recorder = device.recorder()?;
    let [count, scan, fill] =
        ["count", "scan", "fill"].map(|name| recorder.entry_point(&shader, name));
    for part in values.parts()? {
        recorder
            .dispatch_entry(&count, &Rows::of(&part), part.len.div_ceil(BINS))
            .bind("values", part.range)
            .bind("counts", &counts.range);
    }
    recorder
        .dispatch_entry(&scan, &Rows::of(&counts), 1)
        .bind("counts", counts.range)
        .bind("buckets", &buckets)
        .bind("bucket_count", &bucket_count);
    for part in sorted.digits.parts_mut()? {
        let grid = Grid::Indirect { count: bucket_count.clone(), max: BINS };
        recorder
            .dispatch_entry(&fill, &Rows::of(&part), grid)
            .bind("buckets", &buckets)
            .bind("digits", part.range);
    }
    recorder.submit()?;
    Ok(sorted)
}
