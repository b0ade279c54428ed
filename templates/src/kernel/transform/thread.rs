//! One thread's code in a pass: its loads, its rounds of butterflies, and its stores.

use num_bigint::BigUint;

use super::butterfly::{Table, Twiddle};
use super::rounds::{Round, slot_weight};
use super::{Indexing, Pass, Side, Tile};
use crate::arith::{Arithmetic, Bound, Value};
use crate::kernel::stored::{stored_slot, word_slot};
use crate::limb::{Binary, Builder, FunctionId, Import, Shape, Slot, Word};
use crate::spec::FieldSpec;

/// The skeleton's functions.
pub(super) struct Imports {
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
    pub fn new(b: &mut Builder, spec: &FieldSpec, packet_words: usize) -> Self {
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
pub(super) struct Thread<'a> {
    pub b: &'a mut Builder,
    pub field: &'a dyn Arithmetic,
    pub pass: &'a Pass,
    pub imports: Imports,
    pub first_lane: Word,
    pub thread: Word,
    pub stride: Word,
    pub row_stride: Word,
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
    pub fn run(&mut self, rounds: &[Round]) {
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
        if self.pass.indexing != Indexing::SharedTop {
            let block = self.locate(round, register).block;
            let first_block = self.b.shift_left(block, tile.stages().end - 1 - bit);
            base = self.b.wrapping(Binary::Add, first_block, base);
        }
        if base.constant() == Some(0) && offset == 0 {
            return Twiddle::Factors(Vec::new());
        }
        if self.pass.indexing == Indexing::HeapBottom && bit == tile.adjacent_bits {
            return self.borrowed_twiddle(base, offset);
        }
        let index = self.b.wrapping_with(Binary::Add, base, offset);
        if bit >= tile.adjacent_bits + self.pass.unpaired_stages {
            let tables = [self.imports.twiddles, self.imports.companions];
            return Twiddle::Paired(
                tables.map(|table| table.entry(self.b, self.field, index)).into(),
            );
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

    /// The twiddle that [`Indexing::HeapBottom`] gives the block `base` + `offset`. The two share no bit.
    fn borrowed_twiddle(&mut self, base: Word, offset: u64) -> Twiddle {
        let (b, field) = (&mut *self.b, self.field);
        let parents = b.shift_right(base, 1);
        let parent = b.wrapping_with(Binary::Add, parents, offset >> 1);
        let sibling = b.wrapping_with(Binary::Xor, parent, 1);
        let entry = self.imports.twiddles.entry(b, field, sibling);
        let zero = field.constant(b, &BigUint::ZERO);
        let negated = field.sub(b, &zero, &entry);
        let mut choices = [entry, negated].map(|x| field.store(b, &x));
        if (offset ^ (offset >> 1)) & 1 == 1 {
            choices.reverse();
        }
        let differences = b.wrapping(Binary::Xor, base, parents);
        let parity = b.low_bits(differences, 1);
        let is_even = b.wrapping_with(Binary::Less, parity, 1);
        let pairs = choices[0].iter().zip(&choices[1]);
        let words: Vec<Word> = pairs.map(|(&even, &odd)| b.select(is_even, even, odd)).collect();
        Twiddle::Factors(vec![field.load(b, &words)])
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
