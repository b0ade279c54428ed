//! Several stages on a tile, with no loop and no branch.

use super::butterfly::{Table, Twiddle};
use super::rounds::{Round, slot_weight};
use super::{Butterfly, Scaling, Side, Tile};
use crate::arith::{self, Arithmetic, Bound, Value};
use crate::kernel::stored::{stored_slot, stored_type, word_slot};
use crate::kernel::{division, divisor, skeleton};
use crate::limb::{self, Binary, Builder, FunctionId, Import, Range, Shape, Signature, Slot, Word};
use crate::spec::{FieldSpec, Flavour};
use crate::wgsl::{self, Names};

/// The module of `pass.wgsl`.
///
/// The twiddle of a pair is the table's entry for its block: the bits of its row above the stage's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pass {
    /// Cooley-Tukey's stages go from the highest bit down, and Gentleman-Sande's from the lowest up.
    pub butterfly: Butterfly,
    /// A workgroup's share.
    pub tile: Tile,
    /// Whether its stages include the highest, so that some twiddles are known to be 1.
    pub is_top: bool,
    /// Whether the stride is 1.
    pub is_contiguous: bool,
    /// Whether the stride and the width are powers of two, and the lanes fill every tile.
    pub is_regular: bool,
    /// Its lowest stages, which have twiddles with no companion in the table.
    pub unpaired_stages: u32,
    /// A scaling that rides in it.
    pub scaling: Option<Scaling>,
}

/// Where a pass finds its lanes in one buffer.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "`pass.wgsl` describes them")]
pub struct PassParameters {
    pub lanes: u32,
    pub tiles: u32,
    /// Whether the last tile goes first.
    pub is_backwards: bool,
    pub width: u32,
    pub row_stride: u32,
    pub block_bits: u32,
    pub column_len: u32,
    pub first_row: u32,
}

impl PassParameters {
    /// The words of the uniform buffer.
    pub fn words(&self) -> [u32; 12] {
        let Self {
            lanes,
            tiles,
            is_backwards,
            width,
            row_stride,
            block_bits,
            column_len,
            first_row,
        } = *self;
        let (stride, width) = (divisor(row_stride * width), divisor(width));
        let (first_tile, tile_step) = if is_backwards { (tiles - 1, u32::MAX) } else { (0, 1) };
        [
            stride[0], stride[1], tiles, lanes, width[0], width[1], first_tile, tile_step,
            block_bits, column_len, first_row, row_stride,
        ]
    }
}

impl Pass {
    /// Its text.
    pub fn module(&self, spec: &FieldSpec, flavour: Flavour) -> Result<String, limb::Error> {
        let names = Names::default();
        let field = &*arith::for_field(spec, flavour, names.prefix());
        let packet_words = spec.words() << self.tile.packet_bits;
        let mut rounds = self.tile.rounds();
        if self.butterfly == Butterfly::GentlemanSande {
            rounds.reverse();
            rounds.iter_mut().for_each(|round| round.stages.reverse());
        }

        let mut b = Builder::new(flavour);
        let imports = Imports::new(&mut b, spec, packet_words);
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
            Thread { b, field, pass: self, imports, first_lane, thread, stride, row_stride }
                .run(&rounds);
            Vec::new()
        });

        let slots = if rounds.len() > 1 {
            Tile::slots(self.tile.bits) * field.resting().limbs.len() as u32
        } else {
            1
        };
        let text = skeleton(include_str!("../../../wgsl/pass.wgsl"), &names)
            .with("STAGE_COUNT", self.tile.stage_bits)
            .with("PACKET_TYPE", stored_type(packet_words))
            .with("ELEMENT_TYPE", stored_type(spec.words()))
            .with("SLOT_COUNT", slots)
            .with("IS_REGULAR", self.is_regular)
            .with("THREAD_COUNT", self.tile.threads())
            .with("FUNCTIONS", wgsl::print(&b.finish()?, ..));
        Ok(text.render() + &division())
    }
}

/// The skeleton's functions.
struct Imports {
    locate: FunctionId,
    load: FunctionId,
    store: FunctionId,
    twiddles: Table,
    twiddle_vector: FunctionId,
    companions: Table,
    factors: Table,
    put: FunctionId,
    take: FunctionId,
    barrier: FunctionId,
}

impl Imports {
    fn new(b: &mut Builder, spec: &FieldSpec, packet_words: usize) -> Self {
        let packet = stored_slot("words", packet_words);
        Self {
            locate: b.import(
                "locate",
                Import::Pure,
                vec![word_slot("lane")],
                Slot::words("location", Shape::Array, 3),
            ),
            load: b.import("load", Import::Effect, vec![word_slot("packet")], packet.clone()),
            store: b.import(
                "store",
                Import::Effect,
                vec![word_slot("lane"), word_slot("packet"), packet],
                Slot::nothing(),
            ),
            twiddles: Table::import(b, "twiddle", spec),
            twiddle_vector: b.import(
                "twiddle_vector",
                Import::Pure,
                vec![word_slot("index")],
                stored_slot("words", 4),
            ),
            companions: Table::import(b, "companion", spec),
            factors: Table::import(b, "factor", spec),
            put: b.import(
                "put",
                Import::Effect,
                vec![word_slot("slot"), word_slot("word")],
                Slot::nothing(),
            ),
            take: b.import("take", Import::Effect, vec![word_slot("slot")], word_slot("word")),
            barrier: b.import("barrier", Import::Effect, Vec::new(), Slot::nothing()),
        }
    }
}

/// Where the element in one register belongs.
struct Location {
    lane: Word,
    block: Word,
    row: Word,
    /// The index of its packet in the buffer.
    packet: Word,
}

/// Emits one thread's code. A register is numbered by the values of the round's register bits.
struct Thread<'a> {
    b: &'a mut Builder,
    field: &'a dyn Arithmetic,
    pass: &'a Pass,
    imports: Imports,
    first_lane: Word,
    thread: Word,
    stride: Word,
    row_stride: Word,
}

/// The sum of the weights of the register bits that are set in a register's number.
fn register_share(round: &Round, register: usize, weight: impl Fn(u32) -> u32) -> u64 {
    round
        .registers
        .iter()
        .enumerate()
        .filter(|(i, _)| (register >> i) & 1 == 1)
        .map(|(_, &bit)| u64::from(weight(bit)))
        .sum()
}

impl Thread<'_> {
    fn run(&mut self, rounds: &[Round]) {
        let mut values = self.load(&rounds[0]);
        for (index, round) in rounds.iter().enumerate() {
            if index > 0 {
                values = self.exchange(&rounds[index - 1], round, &values);
            }
            round.stages.iter().for_each(|&bit| self.stage(round, bit, &mut values));
        }
        self.store(&rounds[rounds.len() - 1], &values);
    }

    /// The sum of the weights of the bits that the thread's number sets.
    fn thread_share(&mut self, round: &Round, weight: impl Fn(u32) -> u32) -> Word {
        let weights: Vec<u32> = round.threads.iter().map(|&bit| weight(bit)).collect();
        let (mut sum, mut start) = (self.b.u32(0), 0);
        // Bits whose weights double move together.
        for run in weights.chunk_by(|lower, upper| 2 * lower == *upper) {
            let shifted = self.b.shift_right(self.thread, start);
            let (field, weight) = (self.b.low_bits(shifted, run.len() as u32), self.b.u32(run[0]));
            let share = self.b.mul(field, weight);
            sum = self.b.add(sum, share);
            start += run.len() as u32;
        }
        sum
    }

    fn locate(&mut self, round: &Round, register: usize) -> Location {
        let tile = self.pass.tile;
        let [lane, place] = [Tile::lane_weight, Tile::place_weight]
            .map(|weight| self.thread_share(round, |bit| weight(&tile, bit)));
        let b = &mut *self.b;
        let lane = b.wrapping(Binary::Add, self.first_lane, lane);
        let lane = b.wrapping_with(
            Binary::Add,
            lane,
            register_share(round, register, |bit| tile.lane_weight(bit)),
        );
        let start = b.call(self.imports.locate, &[&[lane]]);
        // The register's constant share is added last, so that a thread's registers share the rest.
        let mut advance = |start, step, shift| {
            let offset = b.wrapping(Binary::Mul, step, place);
            let sum = b.wrapping(Binary::Add, start, offset);
            let offset = b.wrapping_with(
                Binary::Mul,
                step,
                register_share(round, register, |bit| tile.place_weight(bit)),
            );
            let [sum, offset] = [sum, offset].map(|word| b.shift_right(word, shift));
            b.wrapping(Binary::Add, sum, offset)
        };
        Location {
            lane,
            block: start[1],
            packet: advance(start[0], self.stride, tile.packet_bits),
            row: advance(start[2], self.row_stride, 0),
        }
    }

    fn scale(&mut self, round: &Round, register: usize, side: Side, x: Value) -> Value {
        let row = self.locate(round, register).row;
        self.imports.factors.scale(self.b, self.field, self.pass.scaling, side, x, row)
    }

    fn load(&mut self, round: &Round) -> Vec<Value> {
        let mut words = Vec::new();
        for register in (0..1 << round.registers.len()).step_by(1 << self.pass.tile.packet_bits) {
            let packet = self.locate(round, register).packet;
            words.extend(self.b.call(self.imports.load, &[&[packet]]));
        }
        let values =
            words.chunks(self.field.spec().words()).enumerate().map(|(register, words)| {
                let x = self.field.load(self.b, words);
                self.scale(round, register, Side::Input, x)
            });
        values.collect()
    }

    fn store(&mut self, round: &Round, values: &[Value]) {
        let per_packet = 1 << self.pass.tile.packet_bits;
        for first in (0..values.len()).step_by(per_packet) {
            let mut words = Vec::new();
            for (register, x) in values.iter().enumerate().skip(first).take(per_packet) {
                let x = self.scale(round, register, Side::Output, x.clone());
                words.extend(self.field.store(self.b, &x));
            }
            let Location { lane, packet, .. } = self.locate(round, first);
            self.b.call(self.imports.store, &[&[lane], &[packet], &words]);
        }
    }

    fn stage(&mut self, round: &Round, bit: u32, values: &mut [Value]) {
        let partner = 1 << round.registers.iter().take_while(|&&lower| lower < bit).count();
        for low in (0..values.len()).filter(|register| register & partner == 0) {
            let twiddle = self.twiddle(round, bit, low);
            let pair = [values[low].clone(), values[low + partner].clone()];
            [values[low], values[low + partner]] =
                self.pass.butterfly.lower(self.b, self.field, pair, &twiddle);
        }
    }

    /// The twiddle of a register's pair in the stage on `bit`.
    fn twiddle(&mut self, round: &Round, bit: u32, register: usize) -> Twiddle {
        let tile = self.pass.tile;
        let weight = |upper: u32| {
            if upper > bit { tile.place_weight(upper) >> (bit + 1 - tile.adjacent_bits) } else { 0 }
        };
        let (mut base, offset) =
            (self.thread_share(round, weight), register_share(round, register, weight));
        if !self.pass.is_top {
            let block = self.locate(round, register).block;
            let first_block = self.b.shift_left(block, tile.stages().end - 1 - bit);
            base = self.b.wrapping(Binary::Add, first_block, base);
        }
        if base.constant() == Some(0) && offset == 0 {
            return Twiddle::Factors(Vec::new());
        }
        let index = self.b.wrapping_with(Binary::Add, base, offset);
        if bit >= tile.adjacent_bits + self.pass.unpaired_stages {
            let tables = [self.imports.twiddles, self.imports.companions];
            return Twiddle::Paired(tables.map(|table| table.entry(self.b, self.field, index)));
        }

        // Where the thread needs all the small twiddles in an aligned vector, it reads them at once.
        let words = self.field.spec().words();
        let vector_bits = (4 / words).checked_ilog2().unwrap_or(0);
        if vector_bits > 0
            && (bit + 1..=bit + vector_bits)
                .all(|upper| tile.stages().contains(&upper) && round.registers.contains(&upper))
        {
            let base = self.b.shift_right(base, vector_bits);
            let index = self.b.wrapping_with(Binary::Add, base, offset >> vector_bits);
            let vector = self.b.call(self.imports.twiddle_vector, &[&[index]]);
            let entry = &vector[offset as usize * words % 4..][..words];
            return Twiddle::Factors(vec![self.field.load(self.b, entry)]);
        }
        Twiddle::Factors(vec![self.imports.twiddles.entry(self.b, self.field, index)])
    }

    /// Passes the values through workgroup memory, limb plane by limb plane. A thread puts into the
    /// slots that it last took from, so one barrier is enough.
    fn exchange(&mut self, from: &Round, to: &Round, values: &[Value]) -> Vec<Value> {
        let values: Vec<Value> = values.iter().map(|x| self.field.compact(self.b, x)).collect();
        let bound = Bound::covering(&values);
        let [writer, reader] = [from, to].map(|round| self.thread_share(round, slot_weight));
        let plane = u64::from(Tile::slots(self.pass.tile.bits));
        let b = &mut *self.b;
        let slot = |b: &mut Builder, base, round, register, limb: usize| {
            b.wrapping_with(
                Binary::Add,
                base,
                register_share(round, register, slot_weight) + limb as u64 * plane,
            )
        };
        for (register, x) in values.iter().enumerate() {
            for (limb, word) in bound.limbs_of(b, x).into_iter().enumerate() {
                let slot = slot(b, writer, from, register, limb);
                b.call(self.imports.put, &[&[slot], &[word]]);
            }
        }
        b.call(self.imports.barrier, &[]);
        let taken = (0..values.len()).map(|register| {
            let limbs = bound.limbs.iter().enumerate().map(|(limb, range)| {
                let slot = slot(b, reader, to, register, limb);
                let word = b.call(self.imports.take, &[&[slot]])[0];
                b.at_most(word, range.max)
            });
            bound.value(&limbs.collect::<Vec<Word>>())
        });
        taken.collect()
    }
}
