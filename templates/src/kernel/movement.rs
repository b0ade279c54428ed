//! Kernels that move or count words, and so need no field.

use super::skeleton;
use crate::wgsl::Names;

/// What a thread moves in one access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    /// 4 bytes.
    Word,
    /// 16 bytes.
    Vector,
}

impl Unit {
    /// The larger unit that divides a size in bytes.
    pub fn dividing(bytes: usize) -> Self {
        if bytes.is_multiple_of(16) { Self::Vector } else { Self::Word }
    }

    /// How many make up `bytes`.
    pub fn count(self, bytes: usize) -> u32 {
        (bytes / if self == Self::Vector { 16 } else { 4 }) as u32
    }
}

/// A module whose skeleton in `wgsl/` describes its parameters and bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Movement {
    /// `copy.wgsl`.
    Copy,
    /// `literal.wgsl`.
    Literal,
    /// `gather.wgsl`.
    Gather(Unit),
    /// `gather_by.wgsl`.
    GatherBy(Unit),
    /// `histogram.wgsl`.
    Histogram,
    /// `scatter.wgsl`.
    Scatter,
    /// `counts.wgsl`.
    Counts,
    /// `rectangle.wgsl`.
    Rectangle(Unit),
    /// `reverse.wgsl` and `reverse_direct.wgsl`.
    ReverseDirect(Unit),
    /// `reverse.wgsl` and `reverse_tiled.wgsl`, for items of 1 to 7 words.
    ReverseTiled {
        /// The words in an item.
        item_words: u32,
    },
    /// `swap_runs.wgsl`.
    SwapRuns(Unit),
}

/// The indices that one thread of a histogram counts.
pub const HISTOGRAM_THREAD_LEN: u32 = 16;
/// The words in a tile of `counts.wgsl`.
pub const COUNTS_TILE_LEN: u32 = 16 * super::WORKGROUP_SIZE;

/// log2 of the edge of a tile of small items. Two tiles fit WebGPU's 16 KiB of workgroup memory.
pub fn tile_edge_bits(item_words: u32) -> u32 {
    if item_words == 1 { 5 } else { 4 }
}

impl Movement {
    /// Its text, which is the same in both flavours.
    pub fn module(self) -> String {
        let names = Names::default();
        let with_unit = |text, unit| {
            skeleton(text, &names)
                .with("UNIT_TYPE", if unit == Unit::Vector { "vec4<u32>" } else { "u32" })
                .render()
        };
        let reverse =
            |unit| with_unit(include_str!("../../wgsl/reverse.wgsl"), unit) + &super::reversal();
        let text = match self {
            Self::Copy => return skeleton(include_str!("../../wgsl/copy.wgsl"), &names).render(),
            Self::Literal => {
                return skeleton(include_str!("../../wgsl/literal.wgsl"), &names).render();
            }
            Self::Gather(unit) => with_unit(include_str!("../../wgsl/gather.wgsl"), unit),
            Self::GatherBy(unit) => with_unit(include_str!("../../wgsl/gather_by.wgsl"), unit),
            Self::Histogram => {
                return skeleton(include_str!("../../wgsl/histogram.wgsl"), &names)
                    .with("THREAD_LEN", format_args!("{HISTOGRAM_THREAD_LEN}u"))
                    .render();
            }
            Self::Scatter => skeleton(include_str!("../../wgsl/scatter.wgsl"), &names).render(),
            Self::Counts => {
                return skeleton(include_str!("../../wgsl/counts.wgsl"), &names).render();
            }
            Self::Rectangle(unit) => with_unit(include_str!("../../wgsl/rectangle.wgsl"), unit),
            Self::SwapRuns(unit) => with_unit(include_str!("../../wgsl/swap_runs.wgsl"), unit),
            Self::ReverseDirect(unit) => {
                reverse(unit) + &with_unit(include_str!("../../wgsl/reverse_direct.wgsl"), unit)
            }
            Self::ReverseTiled { item_words } => {
                let entry = skeleton(include_str!("../../wgsl/reverse_tiled.wgsl"), &names)
                    .with("ITEM_WORDS", format_args!("{item_words}u"))
                    .with("EDGE_BITS", format_args!("{}u", tile_edge_bits(item_words)));
                reverse(Unit::Word) + &entry.render()
            }
        };
        text + &super::division()
    }
}
