//! Finds, for a run of an expression's positions, the buffer and the rows that an input has for them.

use gpu_field_templates::kernel::fused::{View, ViewKind};

use super::input::Rows;
use crate::Order;
use crate::data::reversed;

/// All that decides which stored row an input gives at each position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Mapping {
    pub period: usize,
    pub rotation: usize,
    /// The rows in each of its buffers: the period, or a power of two below it.
    pub block_rows: usize,
}

/// Positions for which an input stays within one buffer.
pub(super) struct Window {
    /// The buffer's first row.
    pub block_start: usize,
    pub view: View,
    /// The count of positions.
    pub len: usize,
}

impl Mapping {
    pub fn spans_buffers(self) -> bool {
        self.block_rows < self.period
    }

    /// A period of 1 is read straight, with no step from row to row.
    pub fn kind(self, rows: Rows) -> ViewKind {
        match rows.order {
            _ if self.period == 1 || (self.period == rows.count && self.rotation == 0) => {
                ViewKind::Straight
            }
            Order::Natural if self.spans_buffers() => ViewKind::Straight,
            Order::Natural => ViewKind::Cyclic,
            Order::BitReversed => ViewKind::Reversed,
        }
    }

    /// The window that starts at the position `first`.
    pub fn window(self, rows: Rows, first: usize) -> Window {
        let Self { period, rotation, block_rows } = self;
        let row = (first + rotation) % period;
        match self.kind(rows) {
            ViewKind::Straight => {
                let block_start = row - row % block_rows;
                let len = if period == 1 {
                    rows.count
                } else {
                    period.min(block_start + block_rows) - row
                };
                Window {
                    block_start,
                    view: View::Straight { first: (row - block_start) as u32 },
                    len,
                }
            }
            ViewKind::Cyclic => {
                let view = View::Cyclic { first: row as u32, period: period as u32 };
                Window { block_start: 0, view, len: rows.count }
            }
            ViewKind::Reversed => {
                // The high bits of a position are the low bits of its row, which pick the buffer.
                let block_bits = (period / block_rows).ilog2();
                let span = rows.count >> block_bits;
                let (low_row, within) =
                    (reversed(first / span, block_bits) + rotation, first % span);
                // A segment lies within one buffer of an output, so a shift of 31 leaves as little.
                let shift = (rows.count / period).ilog2();
                let view = View::Reversed {
                    low: (within % (1 << shift.min(31))) as u32,
                    shift: shift.min(31),
                    high: (within >> shift) as u32,
                    bits: block_rows.ilog2(),
                    rotation: (low_row >> block_bits) as u32,
                };
                let block_start = reversed(low_row, block_bits) * block_rows;
                Window { block_start, view, len: span - within }
            }
        }
    }
}
