//! How the threads in a pass trade elements between rounds.

use super::rounds::Round;
use super::thread::{Thread, register_share};
use gpu_field_templates::arith::{Bound, Value};
use gpu_field_templates::limb::{Binary, Builder, Word};

impl Thread<'_> {
    /// Passes the values through workgroup memory, a kept lane at a time.
    pub fn exchange(&mut self, from: &Round, to: &Round, values: &mut [Value]) {
        let turns = 1 << self.pass.tile.kept_bits();
        for turn in 0..turns {
            // In the first turn a thread puts into the slots that it last took from, and need not wait.
            if turn > 0 {
                self.b.call(self.imports.barrier, &[]);
            }
            let registers: Vec<usize> = (turn..values.len()).step_by(turns).collect();
            self.exchange_turn(from, to, &registers, values);
        }
    }

    /// Slots are laid out limb plane by limb plane.
    fn exchange_turn(
        &mut self,
        from: &Round,
        to: &Round,
        registers: &[usize],
        values: &mut [Value],
    ) {
        let tile = self.pass.tile;
        let leaving: Vec<Value> = registers
            .iter()
            .map(|&register| self.field.compact(self.b, &values[register]))
            .collect();
        let bound = Bound::covering(&leaving);
        let weight = |bit| tile.slot_weight(bit);
        let [writer, reader] = [from, to].map(|round| self.thread_share(round, weight));
        let b = &mut *self.b;
        let slot = |b: &mut Builder, base, round, register, limb: usize| {
            let plane = limb as u64 * u64::from(tile.plane_len());
            b.wrapping_with(Binary::Add, base, register_share(round, register, weight) + plane)
        };
        for (&register, x) in registers.iter().zip(&leaving) {
            for (limb, word) in bound.limbs_of(b, x).into_iter().enumerate() {
                let slot = slot(b, writer, from, register, limb);
                b.call(self.imports.put, &[&[slot], &[word]]);
            }
        }
        b.call(self.imports.barrier, &[]);
        for &register in registers {
            let limbs = bound.limbs.iter().enumerate().map(|(limb, range)| {
                let slot = slot(b, reader, to, register, limb);
                let word = b.call(self.imports.take, &[&[slot]])[0];
                b.at_most(word, range.max)
            });
            values[register] = bound.value(&limbs.collect::<Vec<Word>>());
        }
    }
}
