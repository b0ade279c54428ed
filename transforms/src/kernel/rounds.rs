//! Which thread holds which element of a tile, in each round of a pass.
//!
//! Everything here is a list of bits of an element's index in its tile. In a round, a thread holds
//! the elements that differ in the *register* bits, and does the stages on those bits by itself.
//! Between rounds the threads trade elements through workgroup memory.

use std::ops::Range;

/// log2 of the banks of workgroup memory, and of the threads that use it in one step.
const BANK_BITS: u32 = 5;

/// The shape of a workgroup's share of the data. From the lowest, an index has `adjacent_bits`
/// that pick a lane, `stage_bits` that pick an element of it, and more bits that pick a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    /// log2 of its elements.
    pub bits: u32,
    /// The stages of the pass, from 1 up.
    pub stage_bits: u32,
    /// log2 of the lanes that lie side by side in memory. It affects speed alone.
    pub adjacent_bits: u32,
    /// log2 of a thread's elements, which is more than `packet_bits`.
    pub register_bits: u32,
    /// log2 of the elements that one access moves. They must be contiguous and aligned, and be either
    /// of one lane or of adjacent ones.
    pub packet_bits: u32,
    /// log2 of the contiguous elements that neighbouring threads should move together.
    pub run_bits: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Round {
    /// Ascending.
    pub registers: Vec<u32>,
    /// The bit that each bit of a thread's number stands for.
    pub threads: Vec<u32>,
    /// The register bits on which butterflies are done, in order.
    pub stages: Vec<u32>,
}

/// One spare word in 32 spreads any five neighbouring bits over all banks, and a sum of weights keeps a
/// thread's offsets constant.
fn padded_weight(bit: u32) -> u32 {
    (0..=bit / BANK_BITS).map(|level| 1 << (bit - level * BANK_BITS)).sum()
}

impl Tile {
    /// The threads in a workgroup.
    pub fn threads(&self) -> u32 {
        1 << (self.bits - self.register_bits)
    }

    /// The slots that one word of each element takes in a tile of 2^`bits` elements.
    pub fn slots(bits: u32) -> u32 {
        (0..bits).map(padded_weight).sum::<u32>() + 1
    }

    /// log2 of the lanes in a packet. A thread keeps them all through a pass, so they share its twiddles.
    /// They take turns in workgroup memory, which leaves room for more workgroups.
    pub(super) fn kept_bits(&self) -> u32 {
        self.packet_bits.min(self.adjacent_bits)
    }

    /// The slots that one word of each element takes in a turn.
    pub fn plane_len(&self) -> u32 {
        Self::slots(self.bits - self.kept_bits())
    }

    /// What a bit adds to an element's slot.
    pub(super) fn slot_weight(&self, bit: u32) -> u32 {
        bit.checked_sub(self.kept_bits()).map_or(0, padded_weight)
    }

    pub(super) fn stages(&self) -> Range<u32> {
        self.adjacent_bits..self.adjacent_bits + self.stage_bits
    }

    /// What a bit adds to the number of an element's lane.
    pub(super) fn lane_weight(&self, bit: u32) -> u32 {
        match bit {
            _ if self.stages().contains(&bit) => 0,
            _ if bit < self.adjacent_bits => 1 << bit,
            _ => 1 << (bit - self.stage_bits),
        }
    }

    /// What a bit adds to an element's place in its lane.
    pub(super) fn place_weight(&self, bit: u32) -> u32 {
        if self.stages().contains(&bit) { 1 << (bit - self.adjacent_bits) } else { 0 }
    }

    /// The rounds that do the stages from the highest bit down. The first can load from the
    /// buffer, and the last can store to it.
    pub(super) fn rounds(&self) -> Vec<Round> {
        let mut pending: Vec<u32> = self.stages().rev().collect();
        let mut rounds: Vec<Round> = Vec::new();
        while !pending.is_empty() {
            let held_bits = if rounds.is_empty() { self.packet_bits } else { self.kept_bits() };
            let mut registers: Vec<u32> = (0..held_bits).collect();
            let mut stages = Vec::new();
            while let Some(&bit) = pending.first().filter(|bit| {
                registers.contains(bit) || registers.len() < self.register_bits as usize
            }) {
                registers.extend((!registers.contains(&bit)).then_some(bit));
                stages.push(pending.remove(0));
            }
            rounds.push(self.round(registers, stages));
        }
        if !self.can_move(&rounds[0]) {
            rounds.insert(0, self.round(Vec::new(), Vec::new()));
        }
        if !self.can_move(&rounds[rounds.len() - 1]) {
            rounds.push(self.round(Vec::new(), Vec::new()));
        }
        rounds
    }

    /// Spare registers go to the packet's bits, then to the highest ones.
    fn round(&self, mut registers: Vec<u32>, stages: Vec<u32>) -> Round {
        let spare: Vec<u32> = (0..self.packet_bits)
            .chain((self.packet_bits..self.bits).rev())
            .filter(|bit| !registers.contains(bit))
            .collect();
        registers.extend(&spare[..self.register_bits as usize - registers.len()]);
        registers.sort_unstable();

        // Threads that step together take one bit of each residue, and so one bank each.
        let free: Vec<u32> = (0..self.bits).filter(|bit| !registers.contains(bit)).collect();
        let repeats_residue = |bit: &u32| {
            free.iter().any(|lower| lower < bit && lower % BANK_BITS == bit % BANK_BITS)
        };
        let mut threads = free.clone();
        threads.sort_by_key(repeats_residue);
        Round { registers, threads, stages }
    }

    /// Whether a round holds whole packets, and its threads' accesses form long enough runs.
    fn can_move(&self, round: &Round) -> bool {
        let breaks_run = |bit: &u32| (self.packet_bits..self.run_bits).contains(bit);
        let has_no_choice = self.bits - self.register_bits + self.packet_bits < self.run_bits;
        (0..self.packet_bits).all(|bit| round.registers.contains(&bit))
            && (has_no_choice || !round.registers.iter().any(breaks_run))
    }
}
