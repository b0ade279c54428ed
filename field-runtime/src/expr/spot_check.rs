//! Evaluates an expression on the host for a few of its rows. A sum is checked by running its kernels on only those.

use super::graph::Node;
use super::schedule::{Instruction, Schedule};
use super::segments;
use crate::data::{Sampler, Storage, spots};
use crate::device::Judge;
use crate::field::{Description, plain};
use crate::inputs::Reading;
use crate::{FieldElement, Result};

const SUMMED_ROWS: usize = 3;

pub(super) fn sample<F: FieldElement>(
    sampler: &mut Sampler,
    schedule: &Schedule,
    results: &[Storage],
) -> Result<Judge> {
    let rows = take_rows(sampler, &F::description(), schedule, results)?;
    let Schedule { graph, instructions, words, .. } = schedule;
    let (nodes, constants, instructions, words) =
        (graph.nodes.clone(), graph.constants.clone(), instructions.clone(), words.clone());
    let output_words: Vec<usize> =
        results.iter().map(|result| result.element_bytes() / 4).collect();
    let rows_in_each = if schedule.rows.is_summed { rows } else { 1 };
    Ok(Box::new(move |mut leaves, found| {
        // A value of the prime field is an element's lowest coordinate.
        let lifted = |words: &[u32]| {
            let mut element = [plain::zero::<F>()];
            plain::cast_mut(&mut element)[..words.len()].copy_from_slice(words);
            element[0]
        };
        let (mut values, mut expected) = (vec![plain::zero::<F>(); nodes.len()], Vec::new());
        for _ in 0..rows / rows_in_each {
            let mut sums = vec![plain::zero(); output_words.len()];
            for &instruction in (0..rows_in_each).flat_map(|_| &instructions) {
                match instruction {
                    Instruction::Output { position, node } => {
                        sums[position] = F::host_add(sums[position], values[node])
                    }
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
            sums.iter()
                .zip(&output_words)
                .for_each(|(sum, &len)| expected.extend_from_slice(&plain::words(sum)[..len]));
        }
        found == expected
    }))
}

/// Samples each row's leaves in the order of the instructions, and its outputs. Returns the count of rows.
fn take_rows(
    sampler: &mut Sampler,
    field: &Description,
    schedule: &Schedule,
    results: &[Storage],
) -> Result<usize> {
    let all = schedule.rows;
    let rows: Vec<usize> = if all.is_summed {
        (0..all.count.min(SUMMED_ROWS)).collect()
    } else {
        spots(all.count).collect()
    };
    for &row in &rows {
        for &instruction in &schedule.instructions {
            if let Instruction::Compute(node) = instruction
                && let Some(Reading { storage, shape, column, rows }) = schedule.reading(node)
            {
                sampler.before.take(storage, shape.index(rows.stored_row(all, row), column));
            }
        }
        results
            .iter()
            .filter(|_| !all.is_summed)
            .for_each(|result| sampler.after.take(result, row));
    }
    if all.is_summed {
        let sums = results.iter().map(Storage::like).collect::<Result<Vec<_>>>()?;
        segments::record(&mut sampler.after.recorder, field, schedule, rows.len(), &sums)?;
        sums.iter().for_each(|sum| sampler.after.take(sum, 0));
    }
    Ok(rows.len())
}
