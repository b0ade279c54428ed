//! Several stages on a tile, with no loop and no branch.

use super::rounds::Round;
use super::thread::{Imports, Thread};
use super::twiddle::Twiddles;
use super::{Butterfly, Joint, Scaling, Tile, prepared_words};
use gpu_field_templates::arith;
use gpu_field_templates::kernel::stored::{stored_type, word_slot};
use gpu_field_templates::kernel::{division, skeleton};
use gpu_field_templates::limb::{self, Builder, Range, Shape, Signature, Slot};
use gpu_field_templates::spec::{FieldSpec, Flavour};
use gpu_field_templates::wgsl::{self, Names};

/// Where a pass finds the twiddle of a pair, by its *block*: the bits of its row above the stage's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Indexing {
    /// At the block's number, in every stage.
    Shared,
    /// The same, in the pass with the highest stage, where some twiddles are known to be 1.
    SharedTop,
    /// At the block's place in a heap, whose entry 1 is the highest stage's.
    Heap,
    /// The same, in the pass with a circle FFT's lowest stage, which has no entries of its own. Its
    /// block h has the entry of its parent's sibling, negated where h's two low bits differ.
    HeapBottom,
}

/// The module of `pass.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pass {
    /// Cooley-Tukey's stages go from the highest bit down, and Gentleman-Sande's from the lowest up.
    pub butterfly: Butterfly,
    /// A workgroup's share.
    pub tile: Tile,
    /// The layout of its twiddles.
    pub indexing: Indexing,
    /// Whether the stride is 1.
    pub is_contiguous: bool,
    /// Whether the stride and the width are powers of two, and the lanes fill every tile.
    pub is_regular: bool,
    /// Its lowest stages, whose twiddles are not in the prepared table.
    pub unprepared_stages: u32,
    /// Its lowest stages, whose twiddles it makes from the table's start and one entry for each lane.
    /// Reading them would take as long as reading the data. Only with [`Indexing::Shared`].
    pub derived_stages: u32,
    /// A scaling that rides in it.
    pub scaling: Option<Scaling>,
    /// Makes it the highest pass of two transforms at once.
    pub joint: Option<Joint>,
}

impl Pass {
    /// Its text.
    pub fn module(&self, spec: &FieldSpec, flavour: Flavour) -> Result<String, limb::Error> {
        let names = Names::default();
        let field = &*arith::for_field(spec, flavour, names.prefix());
        let packet_words = spec.words() << self.tile.packet_bits;
        let prepared_words = prepared_words(field).unwrap_or(1);
        let rounds = self.rounds();

        let mut b = Builder::new(flavour);
        let imports = Imports::new(&mut b, spec, packet_words, prepared_words);
        let joint = self.joint.map(|joint| {
            (joint, Twiddles::import(&mut b, "earlier_twiddle", spec, prepared_words))
        });
        let thread =
            Slot::new("thread", Shape::Word, vec![Range::up_to((self.tile.threads() - 1).into())]);
        let signature = Signature {
            name: "butterflies".to_owned(),
            summary: "One thread's share of a tile.".to_owned(),
            parameters: vec![
                word_slot("tile"),
                thread,
                word_slot("stride"),
                word_slot("row_stride"),
            ],
            result: Shape::Array,
        };
        b.function(signature, |b, words| {
            let [tile, thread, stride, row_stride] =
                [0, 1, 2, 3].map(|parameter| words[parameter][0]);
            let first_lane = b.shift_left(tile, self.tile.bits - self.tile.stage_bits);
            let stride = if self.is_contiguous { b.u32(1) } else { stride };
            let mut thread = Thread {
                b,
                field,
                pass: self,
                imports,
                first_lane,
                thread,
                stride,
                row_stride,
                top_block: 0,
            };
            match joint {
                Some((joint, earlier_twiddles)) => joint.run(thread, earlier_twiddles),
                None => thread.run(&rounds),
            }
            Vec::new()
        });

        let slots = if rounds.len() > 1 {
            self.tile.plane_len() * field.resting().limbs.len() as u32
        } else {
            1
        };
        let text = skeleton(include_str!("../../wgsl/pass.wgsl"), &names)
            .with("STAGE_COUNT", self.tile.stage_bits)
            .with("PACKET_TYPE", stored_type(packet_words))
            .with("ELEMENT_TYPE", stored_type(spec.words()))
            .with("PREPARED_TYPE", stored_type(prepared_words))
            .with("SLOT_COUNT", slots)
            .with("IS_REGULAR", self.is_regular)
            .with("IS_HEAP", matches!(self.indexing, Indexing::Heap | Indexing::HeapBottom))
            .with("THREAD_COUNT", self.tile.threads())
            .with("FUNCTIONS", wgsl::print(&b.finish()?, ..));
        let earlier_twiddles = self.joint.map(|_| {
            skeleton(include_str!("../../wgsl/joint.wgsl"), &names)
                .with("ELEMENT_TYPE", stored_type(spec.words()))
                .with("PREPARED_TYPE", stored_type(prepared_words))
                .render()
        });
        Ok(text.render() + &earlier_twiddles.unwrap_or_default() + &division())
    }

    pub(super) fn rounds(&self) -> Vec<Round> {
        let mut rounds = self.tile.rounds();
        if self.butterfly == Butterfly::GentlemanSande {
            rounds.reverse();
            rounds.iter_mut().for_each(|round| round.stages.reverse());
        }
        rounds
    }
}
