//! The uniform buffer from which every dispatch takes its parameters.

use crate::MAX_PARAMETER_WORDS;
use crate::driver::{Driver, Place, Seam, Usage};

/// A submission is full at this many bytes of parameters.
const MAX_BYTES: usize = 64 << 10;
/// What each dispatch binds of them.
const WINDOW_BYTES: usize = 4 * MAX_PARAMETER_WORDS;
/// The strictest that any adapter demands of a binding's offset.
pub(crate) const ALIGNMENT: usize = 256;
/// Nothing is written this far, so it serves as the first workgroup of every first slice. The dispatch that fills a
/// submission can bring its own slice and four serial numbers.
const ZERO_OFFSET: usize = MAX_BYTES + 2 * WINDOW_BYTES + 5 * ALIGNMENT;

pub(crate) struct Uniforms {
    /// Those of the dispatches that are not yet submitted.
    bytes: Vec<u8>,
    zeros: Place,
}

impl Uniforms {
    pub fn new(driver: &dyn Driver) -> Self {
        let (usage, offset, len) = (Usage::Parameters, ZERO_OFFSET as u64, ALIGNMENT as u64);
        Self {
            bytes: Vec::new(),
            zeros: Place { buffer: driver.create_buffer(usage, offset + len), usage, offset, len },
        }
    }

    pub fn is_full(&self) -> bool {
        self.bytes.len() >= MAX_BYTES
    }

    /// Sends the parameters ahead of the next submission.
    pub fn flush(&mut self, driver: &Seam) {
        if !self.bytes.is_empty() {
            driver.write(&Place { offset: 0, ..self.zeros.clone() }, &self.bytes);
        }
        self.bytes.clear();
    }

    /// Where the next submission finds these parameters.
    pub fn parameters(&mut self, words: &[u32]) -> Place {
        Place { len: WINDOW_BYTES as u64, ..self.push(words) }
    }

    /// The same for a few words. Without any, it finds zeros.
    pub fn short(&mut self, words: &[u32]) -> Place {
        if words.is_empty() { self.zeros.clone() } else { self.push(words) }
    }

    fn push(&mut self, words: &[u32]) -> Place {
        let offset = self.bytes.len() as u64;
        self.bytes.extend_from_slice(bytemuck::cast_slice(words));
        self.bytes.resize(self.bytes.len().next_multiple_of(ALIGNMENT), 0);
        Place { offset, ..self.zeros.clone() }
    }
}
