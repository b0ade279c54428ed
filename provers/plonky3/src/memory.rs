//! How much of a device's memory a proof takes.

use gpu_field::Error::{MemoryLimit, OutOfMemory};

use crate::table::Shape;
use crate::{Error, Result};

/// For the transforms' tables, a long expression's parts and transfers, beside an eighth of the rest.
const FIXED_BYTES: usize = 1 << 20;
/// The most columns of the extension field, as tall as an extension, that opening and FRI hold together.
const OPENING_COLUMNS: usize = 10;

/// The sizes of a config's things.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    pub base: usize,
    pub extension: usize,
    pub digest: usize,
    pub blowup: usize,
}

/// One instance's counts.
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    pub shape: Shape,
    pub chunks: usize,
    pub lookups: usize,
}

impl Sizes {
    fn bytes(self, demands: &[Demand]) -> usize {
        let Self { base, extension, digest, blowup } = self;
        let own = |&Demand { shape, chunks, lookups }: &Demand| {
            let permutation = if lookups > 0 { (lookups + 1) * extension } else { 0 };
            let row = (shape.main_width + shape.preprocessed_width) * base + permutation;
            // The trace, its extension, and a taller one for a quotient that needs it.
            let traces =
                row * (1 + blowup + if chunks > blowup { chunks } else { 0 }) + 2 * permutation;
            shape.height
                * (traces
                    + chunks * extension * (blowup + 4)
                    + OPENING_COLUMNS * blowup * extension)
        };
        let has = |test: fn(&Demand) -> bool| usize::from(demands.iter().any(test));
        let trees = 3
            + has(|demand| demand.shape.preprocessed_width > 0)
            + has(|demand| demand.lookups > 0);
        let tallest = demands.iter().map(|demand| demand.shape.height * blowup).max().unwrap_or(0);
        let bytes = demands.iter().map(own).sum::<usize>() + tallest * 2 * digest * trees;
        bytes + bytes / 8 + FIXED_BYTES
    }

    /// Adds the proof's need to a lack of memory.
    pub fn explain<T>(
        self,
        outcome: Result<T>,
        demands: impl FnOnce() -> Vec<Demand>,
    ) -> Result<T> {
        outcome.map_err(|error| match error {
            Error::Device(source @ (MemoryLimit { .. } | OutOfMemory { .. })) => {
                Error::Memory { needed: self.bytes(&demands()), source }
            }
            other => other,
        })
    }
}

/// The outcome of a faster way, if there is one and it has room, or else that of a leaner way.
pub(crate) fn or_leaner<T>(
    faster: Option<Result<T>>,
    leaner: impl FnOnce() -> Result<T>,
) -> Result<T> {
    match faster {
        None | Some(Err(Error::Device(MemoryLimit { .. } | OutOfMemory { .. }))) => leaner(),
        Some(outcome) => outcome,
    }
}
