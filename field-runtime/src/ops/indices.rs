//! What operations share that take their indices from a device.

use gpu_field_compute::{self as compute, Origin};

use crate::data::Storage;
use crate::{Error, Result};

/// The count of rows or bins that indices must be below.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Bound(pub usize);

impl Bound {
    /// With none, no index could be right.
    pub fn new(len: usize, indices: &Storage) -> Result<Self> {
        if len == 0 && !indices.is_empty() {
            Err(Error::Empty { what: "the data that the indices point into" })
        } else {
            Ok(Self(len))
        }
    }

    /// The greatest index that is right.
    pub fn last(self) -> u32 {
        u32::try_from(self.0.saturating_sub(1)).unwrap_or(u32::MAX)
    }

    /// Spoils the results as a kernel would, by the greatest index.
    pub fn check_on_host(self, indices: &[u32], results: &mut Storage) {
        if let Some(&index) = indices.iter().max().filter(|&&index| index > self.last()) {
            results.spoil_on_host(self.error(index).into());
        }
    }
}

/// The code is the index, which is not zero.
impl Origin for Bound {
    fn error(&self, index: u32) -> compute::Error {
        Error::IndexOutOfRange { index: index as usize, len: self.0 }.into()
    }
}

/// An error unless a `u32` can count these.
pub(super) fn check_countable(indices: &Storage) -> Result<()> {
    u32::try_from(indices.len()).map(drop).map_err(|_| Error::Overflow)
}
