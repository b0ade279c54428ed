//! One thread's code in a pass: its loads, its rounds of butterflies, and its stores.

use super::butterfly::Table;
use super::rounds::Round;
use super::twiddle::Twiddles;
use super::{Pass, Side, Tile};
use gpu_field_templates::arith::{Arithmetic, Value};
use gpu_field_templates::kernel::stored::{stored_slot, word_slot};
use gpu_field_templates::limb::{Binary, Builder, FunctionId, Import, Shape, Slot, Word};
use gpu_field_templates::spec::FieldSpec;

/// The skeleton's functions.
#[derive(Clone, Copy)]
pub(super) struct Imports {
    pub locate: FunctionId,
    pub load: FunctionId,
    pub store: FunctionId,
    pub twiddles: Twiddles,
    pub factors: Table,
    pub put: FunctionId,
    pub take: FunctionId,
    pub barrier: FunctionId,
}

impl Imports {
    pub fn new(
        b: &mut Builder,
        spec: &FieldSpec,
        packet_words: usize,
        prepared_words: usize,
    ) -> Self {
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
            twiddles: Twiddles::import(b, "twiddle", spec, prepared_words),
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
pub(super) struct Location {
    lane: Word,
    pub block: Word,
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
    /// The block of a highest pass. Only a joint has more than one, a coset in each.
    pub top_block: u32,
}

/// The sum of the weights of the register bits that are set in a register's number.
pub(super) fn register_share(round: &Round, register: usize, weight: impl Fn(u32) -> u32) -> u64 {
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
        self.stages(rounds, &mut values);
        self.store(&rounds[rounds.len() - 1], &values);
    }

    pub fn stages(&mut self, rounds: &[Round], values: &mut [Value]) {
        for (index, round) in rounds.iter().enumerate() {
            if index > 0 {
                self.exchange(&rounds[index - 1], round, values);
            }
            round.stages.iter().for_each(|&bit| self.stage(round, bit, values));
        }
    }

    /// The sum of the weights of the bits that the thread's number sets.
    pub fn thread_share(&mut self, round: &Round, weight: impl Fn(u32) -> u32) -> Word {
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

    pub fn locate(&mut self, round: &Round, register: usize) -> Location {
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
        let own_place = register_share(round, register, |bit| tile.place_weight(bit))
            + (u64::from(self.top_block) << tile.stage_bits);
        // The register's constant share is added last, so that a thread's registers share the rest.
        let mut advance = |start, step, shift| {
            let offset = b.wrapping(Binary::Mul, step, place);
            let sum = b.wrapping(Binary::Add, start, offset);
            let offset = b.wrapping_with(Binary::Mul, step, own_place);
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

    pub fn scale(&mut self, round: &Round, register: usize, side: Side, x: Value) -> Value {
        let row = self.locate(round, register).row;
        self.imports.factors.scale(self.b, self.field, self.pass.scaling, side, x, row)
    }

    pub fn load(&mut self, round: &Round) -> Vec<Value> {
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

    pub fn store(&mut self, round: &Round, values: &[Value]) {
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
}
