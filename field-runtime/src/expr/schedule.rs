//! Orders a graph's nodes so that few values are alive at once. Nothing here recurses.

use std::collections::HashMap;
use std::ptr;

use super::graph::{Graph, Node, NodeId};
use crate::data::Storage;
use crate::inputs::{Reading, Rows};

#[derive(Clone, Copy)]
pub(super) enum Instruction {
    Compute(NodeId),
    /// Stores a node as the output at `position`.
    Output {
        position: usize,
        node: NodeId,
    },
}

/// The nodes that the outputs need, each after its operands.
#[derive(Clone)]
pub(super) struct Schedule<'a> {
    pub graph: &'a Graph,
    pub rows: Rows,
    pub instructions: Vec<Instruction>,
    /// For each node, the last instruction that reads it.
    pub last_use: Vec<usize>,
    /// The words in an element of the outputs.
    pub output_words: usize,
    /// The words in each node's value, which are fewer for one of the prime field.
    pub words: Vec<usize>,
    /// The closure's inputs, and then what the graph keeps.
    inputs: Vec<Reading<'a>>,
}

impl<'a> Schedule<'a> {
    pub fn new(
        graph: &'a Graph,
        mut inputs: Vec<Reading<'a>>,
        rows: Rows,
        outputs: &[NodeId],
        output_words: usize,
    ) -> Self {
        inputs.extend(graph.kept.iter().map(|kept| Reading::whole(kept)));
        let nodes = &graph.nodes;
        let mut depths = Vec::with_capacity(nodes.len());
        for node in nodes {
            depths.push(node.operands().map(|operand| depths[operand] + 1).max().unwrap_or(0u32));
        }
        let mut schedule = Self {
            graph,
            rows,
            instructions: Vec::new(),
            last_use: vec![0; nodes.len()],
            output_words,
            words: vec![0; nodes.len()],
            inputs,
        };
        let mut is_done = vec![false; nodes.len()];
        for (position, &output) in outputs.iter().enumerate() {
            let mut path = vec![output];
            while let Some(&node) = path.last() {
                // The deeper operand goes first, so that the other is not held while it is computed.
                let waiting = nodes[node].operands().rev().filter(|&operand| !is_done[operand]);
                if let Some(operand) = waiting.max_by_key(|&operand| depths[operand]) {
                    path.push(operand);
                    continue;
                }
                path.pop();
                if !std::mem::replace(&mut is_done[node], true) {
                    schedule.words[node] = schedule.width(node);
                    schedule.push(Instruction::Compute(node));
                }
            }
            schedule.push(Instruction::Output { position, node: output });
        }
        schedule
    }

    /// All that it reads, each once.
    pub fn storages(&self) -> Vec<&'a Storage> {
        let mut storages: Vec<&Storage> = self.inputs.iter().map(|input| input.storage).collect();
        storages.sort_by_key(|&storage| ptr::from_ref(storage));
        storages.dedup_by_key(|storage| ptr::from_ref(*storage));
        storages
    }

    /// The same schedule with these in place of its [`Self::storages`].
    pub fn reading_from(&self, copies: &[&'a Storage]) -> Self {
        let copies: HashMap<_, _> =
            self.storages().into_iter().map(ptr::from_ref).zip(copies).collect();
        let mut schedule = self.clone();
        schedule
            .inputs
            .iter_mut()
            .for_each(|input| input.storage = copies[&ptr::from_ref(input.storage)]);
        schedule
    }

    fn width(&self, node: NodeId) -> usize {
        match (self.graph.nodes[node], self.reading(node)) {
            (Node::Constant { words, .. }, _) => words,
            (_, Some(reading)) => reading.storage.element_bytes() / 4,
            (operation, None) => operation.operands().map(|x| self.words[x]).max().unwrap_or(0),
        }
    }

    fn push(&mut self, instruction: Instruction) {
        for operand in self.operands(instruction) {
            self.last_use[operand] = self.instructions.len();
        }
        self.instructions.push(instruction);
    }

    pub fn operands(&self, instruction: Instruction) -> impl Iterator<Item = NodeId> + use<> {
        match instruction {
            Instruction::Compute(node) => self.graph.nodes[node].operands(),
            Instruction::Output { node, .. } => Node::Neg(node).operands(),
        }
    }

    /// What a node reads from memory, if it is such a leaf.
    pub fn reading(&self, node: NodeId) -> Option<Reading<'a>> {
        match self.graph.nodes[node] {
            Node::Input(position) => Some(self.inputs[position]),
            Node::Kept(position) => {
                Some(self.inputs[self.inputs.len() - self.graph.kept.len() + position])
            }
            _ => None,
        }
    }
}
