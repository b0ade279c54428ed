//! Kernels whose threads loop over many elements, written on a field's public functions.

use super::elementwise::Packet;
use super::stored::{stored_shape, stored_type};
use super::{WORKGROUP_SIZE, field, reversal, skeleton};
use crate::limb::{self, Shape};
use crate::spec::{FieldSpec, Flavour};
use crate::wgsl::{Names, components, construct};

/// log2 of the packets that one thread of a scan takes.
const SCAN_RUN_BITS: u32 = 2;

/// The threads in a workgroup of [`Helper::Inverse`]. They are few and long, so small workgroups
/// spread them more evenly.
pub const INVERSE_THREADS: u32 = 64;

/// The terms that a thread of [`Helper::Segments`] sums at most.
pub const MAX_SEGMENT_LEN: u32 = 32;

/// WebGPU guarantees this much workgroup memory.
const WORKGROUP_BYTES: usize = 16 << 10;

/// The threads in a workgroup, if each needs so many words of its memory.
pub(super) fn threads_with(words: usize) -> u32 {
    WORKGROUP_SIZE.min(1 << (WORKGROUP_BYTES / (4 * words)).ilog2())
}

/// What a fold computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    /// The sum of the elements.
    Sum,
    /// Their product.
    Product,
    /// The sum of their products with those of another buffer.
    Dot,
}

impl Fold {
    /// The threads in a workgroup, each of which has a slot for one element.
    pub fn threads(spec: &FieldSpec) -> u32 {
        threads_with(spec.words())
    }
}

/// How a scan takes in the next element x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scan {
    /// total + x, from the first element on.
    Sum,
    /// total * x, from the first element on.
    Product,
    /// total * point + x, from the last element down.
    Horner,
}

impl Scan {
    /// The elements that one thread takes. No buffer but a column's last holds fewer.
    pub fn run_len(spec: &FieldSpec) -> usize {
        Packet::of(spec).elements << SCAN_RUN_BITS
    }

    /// The threads in a workgroup, each of which has room for its run.
    pub fn threads(spec: &FieldSpec) -> u32 {
        threads_with(Packet::of(spec).words << SCAN_RUN_BITS)
    }
}

/// A module whose skeleton in `wgsl/` describes its parameters and bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Helper {
    /// `fold.wgsl`.
    Fold(Fold),
    /// `scan.wgsl`.
    Scan(Scan),
    /// `inverse.wgsl`.
    Inverse,
    /// `powers.wgsl`.
    Powers,
    /// `remainders.wgsl`, for a prime field.
    Remainders,
    /// `scale.wgsl`.
    Scale,
    /// `segments.wgsl`.
    Segments,
}

impl Helper {
    /// Its text.
    pub fn module(self, spec: &FieldSpec, flavour: Flavour) -> Result<String, limb::Error> {
        let names = &Names::default();
        let combining = |text, is_product: bool| {
            let [identity, combine] = if is_product { ["one", "mul"] } else { ["zero", "add"] };
            skeleton(text, names)
                .with("IDENTITY", names.function(identity))
                .with("COMBINE", names.function(combine))
        };
        let kernel = match self {
            Self::Fold(fold) => {
                combining(include_str!("../../wgsl/fold.wgsl"), fold == Fold::Product)
                    .with("IS_DOT", fold == Fold::Dot)
                    .with("THREAD_COUNT", format_args!("{}u", Fold::threads(spec)))
                    .with("BURST_LEN", format_args!("{}u", (16 / Packet::of(spec).words).max(1)))
                    .render()
            }
            Self::Scan(scan) => {
                combining(include_str!("../../wgsl/scan.wgsl"), scan == Scan::Product)
                    .with("IS_HORNER", scan == Scan::Horner)
                    .with("THREAD_COUNT", format_args!("{}u", Scan::threads(spec)))
                    .with("RUN_BITS", format_args!("{SCAN_RUN_BITS}u"))
                    .render()
            }
            Self::Inverse => skeleton(include_str!("../../wgsl/inverse.wgsl"), names)
                .with("THREAD_COUNT", format_args!("{INVERSE_THREADS}u"))
                .render(),
            Self::Powers => {
                skeleton(include_str!("../../wgsl/powers.wgsl"), names).render() + &reversal()
            }
            Self::Remainders => skeleton(include_str!("../../wgsl/remainders.wgsl"), names)
                .with("WORD_COUNT", format_args!("{}u", spec.words()))
                .render(),
            Self::Scale => skeleton(include_str!("../../wgsl/scale.wgsl"), names).render(),
            Self::Segments => skeleton(include_str!("../../wgsl/segments.wgsl"), names)
                .with("MAX_SEGMENT_LEN", format_args!("{MAX_SEGMENT_LEN}u"))
                .render(),
        };
        Ok([field::text(spec, flavour, names)?, packets(spec, names), kernel].concat())
    }
}

pub(super) fn packets(spec: &FieldSpec, names: &Names) -> String {
    let (packet, words) = (Packet::of(spec), spec.words());
    let (shape, packet_shape) = (stored_shape(words), stored_shape(packet.words));
    let stored = components("stored", &shape, words);
    let split: Vec<String> = components("packet", &packet_shape, packet.words)
        .chunks(words)
        .map(|element| construct(&shape, element))
        .collect();
    let joined: Vec<String> = (0..packet.elements)
        .flat_map(|element| components(&format!("elements[{element}]"), &shape, words))
        .collect();
    skeleton(include_str!("../../wgsl/packets.wgsl"), names)
        .with("STORED_TYPE", stored_type(words))
        .with("PACKET_TYPE", stored_type(packet.words))
        .with("PACKET_LEN", format_args!("{}u", packet.elements))
        .with("STORED_AS_WORDS", construct(&Shape::Array, &stored))
        .with("WORDS_AS_STORED", construct(&shape, &components("words", &Shape::Array, words)))
        .with("ANY_BITS", stored.join(" | "))
        .with("PACKET_AS_ELEMENTS", split.join(", "))
        .with("ELEMENTS_AS_PACKET", construct(&packet_shape, &joined))
        .render()
}
