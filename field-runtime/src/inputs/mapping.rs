//! Finds, for a run of an expression's positions, the buffer and the rows that an input has for them.

use gpu_field_templates::kernel::views::{View, ViewKind};

use super::input::{Cycle, Rows, Selection};
use crate::Order;
use crate::data::reversed;

/// All that decides which stored row an input gives at each position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Mapping {
    pub cycle: Cycle,
    /// The rows in each of its buffers: all, or a power of two.
    pub block_rows: usize,
}

/// Positions for which an input stays within one buffer.
pub(crate) struct Window {
    /// The buffer's first row.
    pub block_start: usize,
    pub view: View,
    /// The count of positions.
    pub len: usize,
}

impl Mapping {
    /// The buffer that has all its rows, if one does.
    pub fn only_block(self) -> Option<usize> {
        let Selection { start, step, len } = self.cycle.selection;
        Some(start / self.block_rows)
            .filter(|&block| block == (start + step * len.saturating_sub(1)) / self.block_rows)
    }

    /// A period of 1 is read straight, with no step from row to row.
    pub fn kind(self, rows: Rows) -> ViewKind {
        let period = self.cycle.selection.len;
        match rows.order {
            _ if period == 1 || (period == rows.count && self.cycle.rotation == 0) => {
                ViewKind::Straight
            }
            Order::Natural if self.only_block().is_none() => ViewKind::Straight,
            Order::Natural => ViewKind::Cyclic,
            Order::BitReversed => ViewKind::Reversed,
        }
    }

    /// The window that starts at the position `first`.
    pub fn window(self, rows: Rows, first: usize) -> Window {
        let Self {
            cycle: Cycle { selection: Selection { start, step, len: period }, rotation },
            block_rows,
        } = self;
        let row = (first + rotation) % period;
        match self.kind(rows) {
            ViewKind::Straight => {
                let stored = start + step * row;
                let within = stored % block_rows;
                let (len, step) = if period == 1 {
                    (rows.count, 0)
                } else {
                    ((period - row).min((block_rows - within).div_ceil(step)), step)
                };
                Window {
                    block_start: stored - within,
                    view: View::Straight { start: within as u32, step: step as u32 },
                    len,
                }
            }
            ViewKind::Cyclic => {
                let within = start % block_rows;
                let view = View::Cyclic {
                    first: row as u32,
                    period: period as u32,
                    start: within as u32,
                    step: step as u32,
                };
                Window { block_start: start - within, view, len: rows.count }
            }
            ViewKind::Reversed => {
                // The high bits of a position are the low bits of its row, which pick the buffer.
                let block_rows = block_rows.min(period);
                let block_bits = (period / block_rows).ilog2();
                let span = rows.count >> block_bits;
                let (low_row, within) =
                    (reversed(first / span, block_bits) + rotation, first % span);
                // A segment has at most 2^31 rows, so a shift of 31 leaves as little.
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
