//! Evaluates an expression on the host for a few of its rows.

use super::graph::Node;
use super::input::{Reading, stored_row};
use super::schedule::{Instruction, Schedule};
use crate::FieldElement;
use crate::data::{Sampler, Storage, spots};
use crate::device::Judge;
use crate::field::plain;

/// Samples each row's leaves in the order of the instructions, and then its outputs.
pub(super) fn sample<F: FieldElement>(
    sampler: &mut Sampler,
    schedule: &Schedule,
    results: &[Storage],
) -> Judge {
    take_rows(sampler, schedule, results);
    let Schedule { graph, instructions, words, .. } = schedule;
    let (nodes, constants, instructions, words) =
        (graph.nodes.clone(), graph.constants.clone(), instructions.clone(), words.clone());
    Box::new(move |mut leaves, outputs| {
        // A value of the prime field is an element's lowest coordinate.
        let lifted = |words: &[u32]| {
            let mut element = [plain::zero::<F>()];
            plain::cast_mut(&mut element)[..words.len()].copy_from_slice(words);
            element[0]
        };
        let (mut values, mut outputs) =
            (vec![plain::zero::<F>(); nodes.len()], plain::elements::<F>(outputs).into_iter());
        while outputs.len() > 0 {
            for &instruction in &instructions {
                match instruction {
                    Instruction::Output { node, .. } if outputs.next() != Some(values[node]) => {
                        return false;
                    }
                    Instruction::Output { .. } => {}
                    Instruction::Compute(node) => {
                        values[node] = match nodes[node] {
                            Node::Input(_) | Node::Kept(_) => {
                                lifted(leaves.split_off(..words[node]).unwrap_or_default())
                            }
                            Node::Constant { start, words } => lifted(&constants[start..][..words]),
                            Node::Add(x, y) => F::host_add(values[x], values[y]),
                            Node::Sub(x, y) => F::host_sub(values[x], values[y]),
                            Node::Mul(x, y) => F::host_mul(values[x], values[y]),
                            Node::Neg(x) => F::host_sub(plain::zero(), values[x]),
                        }
                    }
                }
            }
        }
        true
    })
}

fn take_rows(sampler: &mut Sampler, schedule: &Schedule, results: &[Storage]) {
    for row in spots(schedule.rows.count) {
        for &instruction in &schedule.instructions {
            match instruction {
                Instruction::Output { position, .. } => sampler.after.take(&results[position], row),
                Instruction::Compute(node) => {
                    if let Some(Reading { storage, shape, column, period, rotation }) =
                        schedule.reading(node)
                    {
                        sampler.before.take(
                            storage,
                            shape.index(stored_row(schedule.rows, period, rotation, row), column),
                        );
                    }
                }
            }
        }
    }
}
