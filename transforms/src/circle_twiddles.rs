//! The twiddles of a circle FFT. Each is the x of a power of the circle's generator.
//!
//! The blocks of all stages form a binary tree, with the highest stage's one block at level 0. A
//! block's twiddle is its stage's basis function at the block's first point: y in the lowest stage,
//! x in the next, then pi(x), and so on. Above the lowest stage it does not depend on the size.

use std::iter::successors;

use gpu_field_compute::{Buffer, Recorder, parameters};
use gpu_field_templates::spec::{Flavour, MERSENNE31};
use rayon::prelude::*;

use crate::description::{Direction, element};
use crate::kernel::TableKind;
use crate::tables::Table;
use gpu_field_runtime::algorithm::reversed;
use gpu_field_runtime::algorithm::{Description, FieldKernel};
use gpu_field_runtime::algorithm::{MIN_TASK_LEN, invert_together};
use gpu_field_runtime::{FieldElement, Result};

/// The exponent of the point (0, -1). A product with it has the other factor's y as its x.
const QUARTER_TURN: u32 = 1 << 29;
const ORDER_BITS: u32 = 31;

#[derive(Clone, Copy)]
struct Point {
    x: u32,
    y: u32,
}

fn product(x: u32, y: u32) -> u64 {
    u64::from(x) * u64::from(y)
}

impl Point {
    const ONE: Self = Self { x: 1, y: 0 };
    const GENERATOR: Self = Self { x: 2, y: 1_268_011_823 };

    fn times(self, other: Self) -> Self {
        let x = product(self.x, other.x) + product(MERSENNE31 as u32 - self.y, other.y);
        let y = product(self.x, other.y) + product(self.y, other.x);
        Self { x: (x % MERSENNE31) as u32, y: (y % MERSENNE31) as u32 }
    }

    /// The generator's 2^i-th powers.
    fn squares() -> impl Iterator<Item = Self> {
        successors(Some(Self::GENERATOR), |&point| Some(point.times(point)))
            .take(ORDER_BITS as usize)
    }

    fn at(exponent: u32) -> Self {
        let factors = Self::squares().zip(0..).filter(|(_, bit)| (exponent >> bit) & 1 == 1);
        factors.fold(Self::ONE, |point, (factor, _)| point.times(factor))
    }
}

/// A block of a transform of 2^`bits` rows.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub bits: u32,
    pub level: u32,
    /// Its position on that level.
    pub index: usize,
}

impl Node {
    /// The exponent of the point whose x is the twiddle, modulo 2^31.
    fn exponent(self) -> u32 {
        let point = (1 + 4 * reversed(self.index, self.level) as u32) << (29 - self.level);
        if self.level + 1 == self.bits {
            (point + QUARTER_TURN) % (1 << ORDER_BITS)
        } else {
            point / 2
        }
    }

    /// The stored word of its twiddle.
    pub fn twiddle(self, direction: Direction) -> u32 {
        let x = Point::at(self.exponent()).x;
        // The bits of p - 2, from the top.
        let bits = (0..ORDER_BITS).rev().map(|bit| ((MERSENNE31 - 2) >> bit) & 1 == 1);
        let step = |power: u32, bit| {
            let square = (product(power, power) % MERSENNE31) as u32;
            if bit { (product(square, x) % MERSENNE31) as u32 } else { square }
        };
        if direction == Direction::Inverse { bits.fold(1, step) } else { x }
    }

    /// The heap of the stages within the buffer that holds this block, as `Indexing::Heap` reads it.
    pub fn table(
        self,
        recorder: &mut Recorder,
        field: &Description,
        direction: Direction,
    ) -> Result<Buffer> {
        let stages = self.bits - self.level;
        // The lowest stage reads the entry of its parent's sibling: see `Indexing::HeapBottom`. In a buffer of one or two
        // stages that sibling lies in another buffer, so its twiddle takes the heap's unused first entries.
        let first_leaf = Self { level: self.bits - 1, index: self.index << (stages - 1), ..self };
        let (len, is_inverse, root) =
            ((1 << (stages - 1)).max(2), direction == Direction::Inverse, self.exponent());
        let (specials, special) = (
            if stages == 1 { 2 } else { 1 },
            (first_leaf.exponent() + 2 * QUARTER_TURN) % (1 << ORDER_BITS),
        );
        let key = Heap { len, is_inverse, root, specials, special, points: Vec::new() };
        recorder.table(&key, |recorder| {
            let parameters = Heap {
                points: Point::squares().flat_map(|Point { x, y }| [x, y, 0, 0]).collect(),
                ..key
            };
            Table { field, len, words: 1 }.fill(recorder, HeapTable, &parameters, None)
        })
    }
}

parameters! {
    /// Without its points, it is the table's key in the cache.
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Heap {
        len: u32,
        is_inverse: bool,
        root: u32,
        specials: u32,
        special: u32,
        points: Vec<u32>,
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct HeapTable;

#[expect(unsafe_code, reason = "checks would slow the kernel")]
// SAFETY: the table has `len` entries, and an exponent is below 2^31, with a point for each bit.
unsafe impl FieldKernel for HeapTable {
    type Parameters = Heap;

    fn text(&self, field: &Description, flavour: Flavour) -> Result<String> {
        Ok(TableKind::Circle.module(field.spec(), flavour)?)
    }

    fn label(&self, _: &str) -> String {
        "Table".to_owned()
    }
}

/// The whole tree as a heap, with its root at 1.
pub(crate) fn on_host<F: FieldElement>(bits: u32, direction: Direction) -> Vec<F> {
    let leaves = bits - 1;
    let mut points = vec![Point::at(1 << (29 - leaves)); 1 << leaves];
    for bit in 0..leaves {
        let (step, (known, next)) = (Point::at(1 << (30 - bit)), points.split_at_mut(1 << bit));
        let pairs = next.par_iter_mut().zip(&*known).with_min_len(MIN_TASK_LEN);
        pairs.for_each(|(point, known)| *point = known.times(step));
    }
    let mut heap = vec![F::host_one(); 1 << bits];
    for level in (0..bits).rev() {
        let (upper, lower) = heap.split_at_mut(2 << level);
        let entries = upper[1 << level..].par_iter_mut().enumerate().with_min_len(MIN_TASK_LEN);
        entries.for_each(|(index, entry)| {
            *entry = match leaves - level {
                0 => element(&[points[index].y]),
                1 => element(&[points[2 * index].x]),
                _ => {
                    let square = F::host_mul(lower[2 * index], lower[2 * index]);
                    F::host_sub(F::host_add(square, square), F::host_one())
                }
            };
        });
    }
    if direction == Direction::Inverse {
        heap.par_chunks_mut(MIN_TASK_LEN).for_each(|run| {
            let twiddles = run.to_vec();
            invert_together(run, &twiddles);
        });
    }
    heap
}
