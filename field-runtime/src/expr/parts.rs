//! Cuts a schedule into parts that each fit one kernel. A value that a later part needs is spilled
//! to a slot of a scratch buffer.

use gpu_field_compute::{FastMap, Limits};
use gpu_field_templates::kernel::MAX_PARAMETER_WORDS;
use gpu_field_templates::kernel::fused::{Binding, Fused, Input, Place, Source, Target};
use gpu_field_templates::kernel::views::{ViewKind, header_words};
use gpu_field_templates::program::{Graph, Step, Term};
use gpu_field_templates::spec::FieldSpec;

use super::graph::{Node, NodeId};
use super::schedule::{Instruction, Schedule};
use crate::Result;
use crate::data::Storage;
use crate::inputs::{Located, Mapping, Reading, position_or_push};

/// Roughly the limb products in one kernel. At twice this, a chain of products ran an eighth slower
/// on an H100; and naga's time is quadratic in it.
const MAX_COST: usize = 4500;
/// A part under this cost waits for memory, and its threads take a vector's worth of rows each.
const MAX_LIGHT_COST: usize = 400;

/// The words of the sums that a thread holds.
const MAX_SUM_WORDS: usize = 64;

/// What a binding holds. `None` is the scratch buffer.
pub(super) type Bound<'a> = Option<Located<'a>>;

/// What a kernel's dispatches are made from.
#[derive(Default)]
pub(super) struct Resources<'a> {
    pub writes: Vec<Bound<'a>>,
    pub reads: Vec<Bound<'a>>,
    /// `None` is the scratch buffer's, which starts anew in each segment.
    pub views: Vec<Option<Mapping>>,
    pub constants: Vec<u32>,
    /// For each row, in the units of `Dispatch::work`.
    pub cost: usize,
}

pub(super) struct Parts<'a> {
    pub kernels: Vec<Fused>,
    pub resources: Vec<Resources<'a>>,
    /// The elements that each row needs in the scratch buffer.
    pub slots: usize,
}

/// The part that is being filled.
#[derive(Default)]
struct Draft<'a> {
    graph: Graph,
    terms: FastMap<NodeId, Term>,
    computed: Vec<NodeId>,
    inputs: Vec<Input>,
    outputs: Vec<Target>,
    output_terms: Vec<Term>,
    resources: Resources<'a>,
}

fn is_same_binding(left: &Bound, right: &Bound) -> bool {
    match (left, right) {
        (Some(left), Some(right)) => left.shares_binding(right),
        _ => left.is_none() && right.is_none(),
    }
}

impl<'a> Draft<'a> {
    fn place(&mut self, bound: Bound<'a>, column: usize, is_written: bool) -> Place {
        let Resources { writes, reads, views, .. } = &mut self.resources;
        let buffer = if is_written {
            Binding::Written(position_or_push(writes, bound, is_same_binding))
        } else {
            Binding::Read(position_or_push(reads, bound, is_same_binding))
        };
        let view = position_or_push(views, bound.map(|located| located.mapping), Option::eq);
        Place { buffer, view, column: column as u32 }
    }

    fn output(&mut self, term: Term, bound: Bound<'a>, column: usize) {
        let place = self.place(bound, column, true);
        self.outputs.push(Target::Place(place));
        self.output_terms.push(term);
    }

    fn sum(&mut self, term: Term, position: usize) {
        self.outputs.push(Target::Sum(position as u32));
        self.output_terms.push(term);
    }
}

struct Cutter<'a, 's> {
    limits: &'a Limits,
    schedule: &'s Schedule<'a>,
    prime_words: usize,
    draft: Draft<'a>,
    parts: Parts<'a>,
    spilled: FastMap<NodeId, usize>,
    free_slots: Vec<usize>,
}

/// `results` has a column for each output.
pub(super) fn cut<'a>(
    limits: &'a Limits,
    spec: &FieldSpec,
    schedule: &Schedule<'a>,
    results: &'a [Storage],
) -> Result<Parts<'a>> {
    let mut cutter = Cutter {
        limits,
        schedule,
        prime_words: spec.prime_words(),
        draft: Draft::default(),
        parts: Parts { kernels: Vec::new(), resources: Vec::new(), slots: 0 },
        spilled: FastMap::default(),
        free_slots: Vec::new(),
    };
    for (index, &instruction) in schedule.instructions.iter().enumerate() {
        // Each part loads the leaves that it needs.
        if schedule.operands(instruction).next().is_none() {
            continue;
        }
        if !cutter.has_room(instruction)? {
            cutter.close(index);
        }
        cutter.add(instruction, results)?;
    }
    cutter.close(schedule.instructions.len());
    Ok(cutter.parts)
}

impl<'a> Cutter<'a, '_> {
    fn cost(&self, instruction: Instruction) -> usize {
        let Schedule { graph, words, output_words, .. } = self.schedule;
        let limbs = self.prime_words * if self.limits.has_u64 { 1 } else { 2 };
        let coordinates = |words: usize| words / self.prime_words;
        match instruction {
            Instruction::Compute(node) => match graph.nodes[node] {
                Node::Mul(x, y) => {
                    coordinates(words[x]) * coordinates(words[y]) * (2 * limbs * limbs + 8)
                }
                _ => coordinates(words[node]) * (4 * limbs + 4),
            },
            Instruction::Output { .. } => coordinates(*output_words) * (4 * limbs + 4),
        }
    }

    fn has_room(&self, instruction: Instruction) -> Result<bool> {
        let Resources { writes, reads, views, constants, cost } = &self.draft.resources;
        // The scratch buffer is always counted, since closing the part may need it.
        let is_output = matches!(instruction, Instruction::Output { .. });
        let is_summed = self.schedule.rows.is_summed;
        let has_room_to_sum = !(is_summed && is_output)
            || (self.draft.outputs.len() + 1) * self.schedule.output_words <= MAX_SUM_WORDS;
        let mut buffers =
            1 + writes.iter().flatten().count() + reads.len() + usize::from(is_output || is_summed);
        for reading in
            self.schedule.operands(instruction).filter_map(|node| self.schedule.reading(node))
        {
            let bound = Some(Located::new(self.limits, reading)?);
            buffers += usize::from(!reads.iter().any(|known| is_same_binding(known, &bound)));
        }
        let parameters = header_words(views.len() + 3, buffers)
            + constants.len()
            + 2 * self.schedule.output_words;
        Ok(*cost == 0
            || (has_room_to_sum
                && buffers <= self.limits.buffers
                && parameters <= MAX_PARAMETER_WORDS
                && cost + self.cost(instruction) <= MAX_COST))
    }

    fn add(&mut self, instruction: Instruction, results: &'a [Storage]) -> Result<()> {
        self.draft.resources.cost += self.cost(instruction);
        match instruction {
            Instruction::Output { position, node } if self.schedule.rows.is_summed => {
                let term = self.term(node)?;
                self.draft.sum(term, position);
            }
            Instruction::Output { position, node } => {
                let target = Located::new(self.limits, Reading::whole(&results[position]))?;
                let term = self.term(node)?;
                self.draft.output(term, Some(target), 0);
            }
            Instruction::Compute(node) => {
                let step = match self.schedule.graph.nodes[node] {
                    Node::Add(x, y) => Step::Add(self.term(x)?, self.term(y)?),
                    Node::Sub(x, y) => Step::Sub(self.term(x)?, self.term(y)?),
                    Node::Mul(x, y) => Step::Mul(self.term(x)?, self.term(y)?),
                    Node::Neg(x) => Step::Neg(self.term(x)?),
                    Node::Input(_) | Node::Kept(_) | Node::Constant { .. } => return Ok(()),
                };
                self.draft.terms.insert(node, self.draft.graph.push(step));
                self.draft.computed.push(node);
            }
        }
        Ok(())
    }

    /// The node in the current part, which loads it if it is a leaf or an earlier part's.
    fn term(&mut self, node: NodeId) -> Result<Term> {
        let (draft, graph) = (&mut self.draft, self.schedule.graph);
        if let Some(&term) = draft.terms.get(&node) {
            return Ok(term);
        }
        let source = if let Some(reading) = self.schedule.reading(node) {
            let located = Located::new(self.limits, reading)?;
            Source::Place(draft.place(Some(located), located.column_in_block(), false))
        } else if let Node::Constant { start, words } = graph.nodes[node] {
            let constants = &mut draft.resources.constants;
            constants.extend_from_slice(&graph.constants[start..][..words]);
            Source::Constant(constants.len() - words)
        } else {
            Source::Place(draft.place(None, self.spilled[&node], true))
        };
        let term = draft.graph.push(Step::Input(draft.inputs.len()));
        draft.inputs.push(Input { source, words: self.schedule.words[node] });
        draft.terms.insert(node, term);
        Ok(term)
    }

    /// Ends the current part before the instruction at `end`.
    fn close(&mut self, end: usize) {
        let mut draft = std::mem::take(&mut self.draft);
        let is_needed = |node: &NodeId| self.schedule.last_use[*node] >= end;
        for node in std::mem::take(&mut draft.computed).into_iter().filter(is_needed) {
            let slot = self.free_slots.pop().unwrap_or(self.parts.slots);
            self.parts.slots = self.parts.slots.max(slot + 1);
            self.spilled.insert(node, slot);
            draft.output(draft.terms[&node], None, slot);
        }
        // Only now, so that no part writes a slot that it reads. Sorting keeps the kernels the same
        // from call to call.
        let freed = draft.terms.keys().filter(|node| !is_needed(node));
        let mut freed: Vec<usize> = freed.filter_map(|node| self.spilled.remove(node)).collect();
        freed.sort_unstable();
        self.free_slots.extend(freed);

        let Draft { graph, inputs, outputs, output_terms, resources, .. } = draft;
        let kind = |view: &Option<Mapping>| {
            view.map_or(ViewKind::Straight, |mapping| mapping.kind(self.schedule.rows))
        };
        let is_light = resources.cost <= MAX_LIGHT_COST;
        self.parts.kernels.push(Fused {
            program: graph.finish(output_terms),
            inputs,
            outputs,
            views: resources.views.iter().map(kind).collect(),
            writes: resources
                .writes
                .iter()
                .map(|bound| {
                    bound.map_or(self.schedule.output_words, |target| {
                        target.storage.element_bytes() / 4
                    })
                })
                .collect(),
            reads: resources
                .reads
                .iter()
                .flatten()
                .map(|read| read.storage.element_bytes() / 4)
                .collect(),
            rows_per_thread: if is_light {
                (4 / self.schedule.output_words as u32).max(1)
            } else {
                1
            },
        });
        self.parts.resources.push(resources);
    }
}
