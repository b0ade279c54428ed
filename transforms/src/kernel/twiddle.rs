//! How a thread in a pass gets its twiddles.

use num_bigint::BigUint;

use super::butterfly::{Table, Twiddle};
use super::rounds::Round;
use super::thread::{Thread, register_share};
use super::{Indexing, prepared};
use gpu_field_templates::arith::Value;
use gpu_field_templates::kernel::stored::{stored_slot, word_slot};
use gpu_field_templates::limb::{Binary, Builder, FunctionId, Import, Word};
use gpu_field_templates::spec::FieldSpec;

/// A skeleton's functions that read one direction's twiddles.
#[derive(Clone, Copy)]
pub(super) struct Twiddles {
    table: Table,
    vector: FunctionId,
    prepared: FunctionId,
}

impl Twiddles {
    pub fn import(b: &mut Builder, name: &str, spec: &FieldSpec, prepared_words: usize) -> Self {
        let table = Table::import(b, name, spec);
        let mut import = |name: String, words| {
            b.import(&name, Import::Pure, vec![word_slot("index")], stored_slot("words", words))
        };
        Self {
            table,
            vector: import(format!("{name}_vector"), 4),
            prepared: import(format!("prepared_{name}"), prepared_words),
        }
    }
}

impl Thread<'_> {
    /// The twiddle of a register's pair in the stage on `bit`.
    pub fn twiddle(&mut self, round: &Round, bit: u32, register: usize) -> Twiddle {
        let tile = self.pass.tile;
        let weight = |upper: u32| {
            if upper > bit { tile.place_weight(upper) >> (bit + 1 - tile.adjacent_bits) } else { 0 }
        };
        let (local, offset) =
            (self.thread_share(round, weight), register_share(round, register, weight));
        let first = if self.pass.indexing == Indexing::SharedTop {
            self.b.u32(self.top_block << (tile.stages().end - 1 - bit))
        } else {
            let block = self.locate(round, register >> tile.kept_bits() << tile.kept_bits()).block;
            self.b.shift_left(block, tile.stages().end - 1 - bit)
        };
        let (base, stage) = (self.b.wrapping(Binary::Add, first, local), bit - tile.adjacent_bits);
        if base.constant() == Some(0) && offset == 0 {
            return Twiddle::Factors(Vec::new());
        }
        if self.pass.indexing == Indexing::HeapBottom && stage == 0 {
            return self.borrowed_twiddle(base, offset);
        }
        if let Some(bound) = self.field.prepared().filter(|_| stage >= self.pass.unprepared_stages)
        {
            let index = self.b.wrapping_with(Binary::Add, base, offset);
            let words = self.b.call(self.imports.twiddles.prepared, &[&[index]]);
            return Twiddle::Prepared(prepared::load(self.b, &bound, &words));
        }
        if stage >= self.pass.derived_stages {
            return Twiddle::Factors(vec![self.table_entry(round, bit, base, offset)]);
        }
        // Where two indices share no bit, the entry for their sum is the product of theirs.
        let of_lane = self.imports.twiddles.table.entry(self.b, self.field, first);
        let within_lane = self.table_entry(round, bit, local, offset);
        Twiddle::Factors(vec![self.field.mul_prescaled(self.b, &of_lane, &within_lane)])
    }

    /// The twiddle at `base` + `offset`, for the stage on `bit`.
    fn table_entry(&mut self, round: &Round, bit: u32, base: Word, offset: u64) -> Value {
        // Where the thread needs all the small twiddles in an aligned vector, it reads them at once.
        let words = self.field.spec().words();
        let vector_bits = (4 / words).checked_ilog2().unwrap_or(0);
        let is_held =
            |upper| self.pass.tile.stages().contains(&upper) && round.registers.contains(&upper);
        if vector_bits > 0 && (bit + 1..=bit + vector_bits).all(is_held) {
            let base = self.b.shift_right(base, vector_bits);
            let index = self.b.wrapping_with(Binary::Add, base, offset >> vector_bits);
            let vector = self.b.call(self.imports.twiddles.vector, &[&[index]]);
            return self.field.load(self.b, &vector[offset as usize * words % 4..][..words]);
        }
        let index = self.b.wrapping_with(Binary::Add, base, offset);
        self.imports.twiddles.table.entry(self.b, self.field, index)
    }

    /// The twiddle that [`Indexing::HeapBottom`] gives the block `base` + `offset`. The two share no bit.
    fn borrowed_twiddle(&mut self, base: Word, offset: u64) -> Twiddle {
        let (b, field) = (&mut *self.b, self.field);
        let parents = b.shift_right(base, 1);
        let parent = b.wrapping_with(Binary::Add, parents, offset >> 1);
        let sibling = b.wrapping_with(Binary::Xor, parent, 1);
        let entry = self.imports.twiddles.table.entry(b, field, sibling);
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
}
