//! Runs a schedule on the CPU: each instruction on a block of rows, in registers that stay in cache.

use std::ops::Range;

use rayon::prelude::*;

use super::graph::Node;
use super::schedule::{Instruction, Schedule};
use crate::FieldElement;
use crate::data::Storage;
use crate::field::{self, plain};
use crate::inputs::{Cycle, Reading, Rows};
use crate::ops::MIN_TASK_LEN;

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
    let blank = || Memory { whole: vec![Vec::new(); count], prime: vec![Vec::new(); count] };
    let rows = schedule.rows.count;
    // `emit` gets an output's position, the offset of a block in the task, and its values.
    let run_task =
        |memory: &mut Memory<F>, task: usize, emit: &mut dyn FnMut(usize, usize, &[F])| {
            let (first, end) = (task * MIN_TASK_LEN, rows.min((task + 1) * MIN_TASK_LEN));
            for start in (first..end).step_by(block_len) {
                machine.run_block(
                    memory,
                    start..end.min(start + block_len),
                    &mut |position, values| emit(position, start - first, values),
                );
            }
        };
    if schedule.rows.is_summed {
        let zeros = vec![plain::zero::<F>(); results.len()];
        let partial = |memory: &mut Memory<F>, task| {
            let mut sums = zeros.clone();
            run_task(memory, task, &mut |position, _, values| {
                sums[position] = values.iter().copied().fold(sums[position], F::host_add)
            });
            sums
        };
        let add =
            |x: Vec<F>, y: Vec<F>| x.into_iter().zip(y).map(|(x, y)| F::host_add(x, y)).collect();
        let sums = (0..rows.div_ceil(MIN_TASK_LEN))
            .into_par_iter()
            .map_init(blank, partial)
            .reduce(|| zeros.clone(), add);
        return results
            .iter_mut()
            .zip(sums)
            .for_each(|(result, sum)| store(result.host_mut(), &[sum]));
    }
    let words: Vec<usize> = results.iter().map(|result| result.element_bytes() / 4).collect();
    let mut tasks: Vec<Vec<&mut [u32]>> = Vec::new();
    tasks.resize_with(rows.div_ceil(MIN_TASK_LEN), Vec::new);
    for (result, words) in results.iter_mut().zip(&words) {
        tasks
            .iter_mut()
            .zip(result.host_mut().chunks_mut(MIN_TASK_LEN * words))
            .for_each(|(task, run)| task.push(run));
    }
    tasks.into_par_iter().enumerate().for_each_init(blank, |memory, (task, mut outputs)| {
        run_task(memory, task, &mut |position, offset, values| {
            store(
                &mut outputs[position][offset * words[position]..]
                    [..values.len() * words[position]],
                values,
            )
        });
    });
}

/// A target of the prime field takes each value's lowest coordinate.
fn store<F: FieldElement>(target: &mut [u32], values: &[F]) {
    let (words, source) = (target.len() / values.len(), plain::cast::<F, u32>(values));
    if source.len() == target.len() {
        return target.copy_from_slice(source);
    }
    target
        .chunks_mut(words)
        .zip(source.chunks(size_of::<F>() / 4))
        .for_each(|(target, value)| target.copy_from_slice(&value[..words]));
}

/// One thread's registers. Each has room for a node of the outputs' field, or of its prime field.
struct Memory<F: FieldElement> {
    whole: Vec<Vec<F>>,
    prime: Vec<Vec<F::PrimeSubfield>>,
}

/// A column on the host.
struct Source<'a, F> {
    /// From the column's first element on.
    elements: &'a [F],
    row_step: usize,
    cycle: Cycle,
}

impl<'a, F: FieldElement> Source<'a, F> {
    fn new(Reading { storage, shape, column, rows }: Reading<'a>) -> Self {
        let steps = shape.steps();
        Self {
            elements: &storage.host()[column * steps.column..],
            row_step: steps.row,
            cycle: rows,
        }
    }

    /// The element for the output at `position`.
    fn get(&self, rows: Rows, position: usize) -> F {
        self.elements[self.cycle.stored_row(rows, position) * self.row_step]
    }
}

/// The leaves of one field.
struct Leaves<'a, F>(Vec<Option<Source<'a, F>>>);

impl<'a, F: FieldElement> Leaves<'a, F> {
    fn new(schedule: &'a Schedule) -> Self {
        let is_own = |node: usize| 4 * schedule.words[node] == size_of::<F>();
        let source = |node| schedule.reading(node).filter(|_| is_own(node)).map(Source::new);
        Self((0..schedule.words.len()).map(source).collect())
    }
}

/// What threads need of a schedule, which itself stays on the caller's.
struct Machine<'a, F: FieldElement> {
    rows: Rows,
    instructions: &'a [Instruction],
    nodes: &'a [Node],
    words: &'a [usize],
    constants: &'a [u32],
    whole: Leaves<'a, F>,
    prime: Leaves<'a, F::PrimeSubfield>,
    registers: Vec<usize>,
}

impl<'a, F: FieldElement> Machine<'a, F> {
    fn new(schedule: &'a Schedule, registers: Vec<usize>) -> Self {
        let Schedule { graph, rows, instructions, words, .. } = schedule;
        let (nodes, constants) = (&graph.nodes, &graph.constants);
        let (whole, prime) = (Leaves::new(schedule), Leaves::new(schedule));
        Self { rows: *rows, instructions, nodes, words, constants, whole, prime, registers }
    }

    fn is_lifted(&self, node: usize) -> bool {
        4 * self.words[node] < size_of::<F>()
    }

    /// `emit` gets each output's position and values.
    fn run_block(
        &self,
        memory: &mut Memory<F>,
        positions: Range<usize>,
        emit: &mut dyn FnMut(usize, &[F]),
    ) {
        for &instruction in self.instructions {
            match instruction {
                Instruction::Output { position, node } => {
                    self.widen(memory, node);
                    emit(position, &memory.whole[self.registers[node]]);
                }
                Instruction::Compute(node) if self.is_lifted(node) => {
                    self.compute(&mut memory.prime, &self.prime, node, positions.clone());
                }
                Instruction::Compute(node) => match self.nodes[node] {
                    Node::Mul(x, y) if self.is_lifted(x) => self.scale(memory, node, y, x),
                    Node::Mul(x, y) if self.is_lifted(y) => self.scale(memory, node, x, y),
                    operation => {
                        operation.operands().for_each(|operand| self.widen(memory, operand));
                        self.compute(&mut memory.whole, &self.whole, node, positions.clone());
                    }
                },
            }
        }
    }

    /// Makes sure that a node's register has it as a whole element.
    fn widen(&self, memory: &mut Memory<F>, node: usize) {
        if self.is_lifted(node) {
            let whole = &mut memory.whole[self.registers[node]];
            whole.clear();
            whole.extend(memory.prime[self.registers[node]].iter().map(|&x| field::lift::<F>(x)));
        }
    }

    fn scale(&self, memory: &mut Memory<F>, node: usize, whole: usize, lifted: usize) {
        let mut result = std::mem::take(&mut memory.whole[self.registers[node]]);
        let pairs =
            memory.whole[self.registers[whole]].iter().zip(&memory.prime[self.registers[lifted]]);
        result.clear();
        result.extend(pairs.map(|(&x, &factor)| field::mul_prime(x, factor)));
        memory.whole[self.registers[node]] = result;
    }

    /// A node whose operands are of its own field.
    fn compute<T: FieldElement>(
        &self,
        memory: &mut [Vec<T>],
        leaves: &Leaves<T>,
        node: usize,
        positions: Range<usize>,
    ) {
        let mut result = std::mem::take(&mut memory[self.registers[node]]);
        result.clear();
        let of = |node: usize| memory[self.registers[node]].iter().copied();
        let pairs = |x, y| of(x).zip(of(y));
        match self.nodes[node] {
            Node::Add(x, y) => result.extend(pairs(x, y).map(|(x, y)| T::host_add(x, y))),
            Node::Sub(x, y) => result.extend(pairs(x, y).map(|(x, y)| T::host_sub(x, y))),
            Node::Mul(x, y) => result.extend(pairs(x, y).map(|(x, y)| T::host_mul(x, y))),
            Node::Neg(x) => result.extend(of(x).map(|x| T::host_sub(plain::zero(), x))),
            Node::Constant { start, words } => {
                result
                    .resize(positions.len(), plain::from_words(&self.constants[start..][..words]));
            }
            Node::Input(_) | Node::Kept(_) => {
                let source = leaves.0[node].as_ref().expect("each scheduled leaf has a source");
                result.extend(positions.map(|position| source.get(self.rows, position)));
            }
        }
        memory[self.registers[node]] = result;
    }
}
