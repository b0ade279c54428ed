//! Runs a schedule on the CPU: each instruction on a block of rows, in registers that stay in cache.

use std::ops::Range;

use rayon::prelude::*;

use super::graph::Node;
use super::input::{Reading, Rows};
use super::schedule::{Instruction, Schedule};
use crate::data::{Storage, reversed};
use crate::field::plain;
use crate::ops::MIN_TASK_LEN;
use crate::{FieldElement, Order};

/// What all registers take together, unless blocks are down to one row.
const REGISTER_BYTES: usize = 256 << 10;

/// The register of each node, and their count. No result shares one with its own operands.
fn assign_registers(schedule: &Schedule) -> (Vec<usize>, usize) {
    let (mut registers, mut free, mut count) = (vec![0; schedule.last_use.len()], Vec::new(), 0);
    for (index, &instruction) in schedule.instructions.iter().enumerate() {
        if let Instruction::Compute(node) = instruction {
            registers[node] = free.pop().unwrap_or_else(|| {
                count += 1;
                count - 1
            });
        }
        for operand in schedule.operands(instruction) {
            // Both operands may be one node.
            if schedule.last_use[operand] == index && free.last() != Some(&registers[operand]) {
                free.push(registers[operand]);
            }
        }
    }
    (registers, count)
}

pub(super) fn run<F: FieldElement>(schedule: &Schedule, results: &mut [Storage]) {
    let (registers, count) = assign_registers(schedule);
    let block_len = (REGISTER_BYTES / (count * size_of::<F>())).clamp(1, MIN_TASK_LEN);
    let machine = Machine::<F>::new(schedule, registers);
    let mut tasks: Vec<Vec<&mut [F]>> = Vec::new();
    tasks.resize_with(schedule.rows.count.div_ceil(MIN_TASK_LEN), Vec::new);
    for result in results {
        let runs = result.host_mut().chunks_mut(MIN_TASK_LEN);
        tasks.iter_mut().zip(runs).for_each(|(task, run)| task.push(run));
    }
    let blank = || vec![Vec::with_capacity(block_len); count];
    tasks.into_par_iter().enumerate().for_each_init(blank, |memory, (task, mut outputs)| {
        let len = outputs[0].len();
        for start in (0..len).step_by(block_len) {
            let block = start..len.min(start + block_len);
            machine.run_block(memory, task * MIN_TASK_LEN, block, &mut outputs);
        }
    });
}

/// A column on the host.
struct Source<'a, F> {
    /// From the column's first element on.
    elements: &'a [F],
    row_step: usize,
    period: usize,
    rotation: usize,
}

impl<'a, F: FieldElement> Source<'a, F> {
    fn new(Reading { storage, shape, column, period, rotation }: Reading<'a>) -> Self {
        let steps = shape.steps();
        Self {
            elements: &storage.host()[column * steps.column..],
            row_step: steps.row,
            period,
            rotation,
        }
    }

    /// The element for the output at `position`.
    fn get(&self, rows: Rows, position: usize) -> F {
        let stored = match rows.order {
            _ if self.period == rows.count && self.rotation == 0 => position,
            Order::Natural => (position + self.rotation) % self.period,
            Order::BitReversed => reversed(
                reversed(position, rows.count.ilog2()) + self.rotation,
                self.period.ilog2(),
            ),
        };
        self.elements[stored * self.row_step]
    }
}

/// What threads need of a schedule, which itself stays on the caller's.
struct Machine<'a, F> {
    rows: Rows,
    instructions: &'a [Instruction],
    nodes: &'a [Node],
    constants: &'a [u32],
    sources: Vec<Option<Source<'a, F>>>,
    registers: Vec<usize>,
}

impl<'a, F: FieldElement> Machine<'a, F> {
    fn new(schedule: &'a Schedule, registers: Vec<usize>) -> Self {
        let Schedule { graph, rows, instructions, .. } = schedule;
        let mut sources: Vec<_> = graph.nodes.iter().map(|_| None).collect();
        for &instruction in instructions {
            if let Instruction::Compute(node) = instruction {
                sources[node] = schedule.reading(node).map(Source::new);
            }
        }
        let (nodes, constants) = (&graph.nodes, &graph.constants);
        Self { rows: *rows, instructions, nodes, constants, sources, registers }
    }

    /// `block` is a range of `outputs`, which start at the position `first`.
    fn run_block(
        &self,
        memory: &mut [Vec<F>],
        first: usize,
        block: Range<usize>,
        outputs: &mut [&mut [F]],
    ) {
        for &instruction in self.instructions {
            match instruction {
                Instruction::Output { position, node } => {
                    outputs[position][block.clone()].copy_from_slice(&memory[self.registers[node]]);
                }
                Instruction::Compute(node) => {
                    let mut result = std::mem::take(&mut memory[self.registers[node]]);
                    result.clear();
                    self.compute(memory, node, first + block.start..first + block.end, &mut result);
                    memory[self.registers[node]] = result;
                }
            }
        }
    }

    fn compute(
        &self,
        memory: &[Vec<F>],
        node: usize,
        positions: Range<usize>,
        result: &mut Vec<F>,
    ) {
        let of = |node: usize| memory[self.registers[node]].iter().copied();
        let pairs = |x, y| of(x).zip(of(y));
        match self.nodes[node] {
            Node::Add(x, y) => result.extend(pairs(x, y).map(|(x, y)| F::host_add(x, y))),
            Node::Sub(x, y) => result.extend(pairs(x, y).map(|(x, y)| F::host_sub(x, y))),
            Node::Mul(x, y) => result.extend(pairs(x, y).map(|(x, y)| F::host_mul(x, y))),
            Node::Neg(x) => result.extend(of(x).map(|x| F::host_sub(plain::zero(), x))),
            Node::Constant(start) => {
                let words = &self.constants[start..][..size_of::<F>() / 4];
                result.resize(positions.len(), plain::from_words(words));
            }
            Node::Input(_) | Node::Kept(_) => {
                let source = self.sources[node].as_ref().expect("each scheduled leaf has a source");
                result.extend(positions.map(|position| source.get(self.rows, position)));
            }
        }
    }
}
