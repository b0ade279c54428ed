//! Splits a long function into parts, because naga's time is quadratic in a function's length.
//! Drivers inline the parts again.

use std::collections::{BTreeSet, HashMap};

use super::{Builder, Node, NodeId, Op, Shape, Signature, Slot, Width, Word};

/// A 256-bit product has fewer nodes than this, and so stays whole.
const MAX_WHOLE_LEN: usize = 3000;
/// The nodes in a part. In shorter ones, the words that pass between them would take over.
const PART_LEN: usize = 600;

/// Only long runs of `u32` arithmetic occur, in the portable flavour's products.
pub(super) fn is_worthwhile(nodes: &[Node]) -> bool {
    let can_pass = |node: &Node| match node.op {
        Op::Constant(_) => true,
        Op::Call { .. } | Op::Map { .. } => false,
        _ => node.width == Width::U32,
    };
    nodes.len() > MAX_WHOLE_LEN && nodes.iter().all(can_pass)
}

/// Builds, in the current function, calls that compute the same `results` as `nodes`.
pub(super) fn call_parts(
    b: &mut Builder,
    name: &str,
    nodes: &[Node],
    results: &[NodeId],
) -> Vec<Word> {
    let mut last_use = vec![0; nodes.len()];
    for (id, node) in nodes.iter().enumerate() {
        node.op.operands().into_iter().for_each(|operand| last_use[operand] = id);
    }
    results.iter().for_each(|&id| last_use[id] = usize::MAX);

    let (leaves, computed): (Vec<NodeId>, Vec<NodeId>) =
        (0..nodes.len()).partition(|&id| nodes[id].op.operands().is_empty());
    let mut outer = HashMap::new();
    leaves.iter().for_each(|&id| copy(b, nodes, id, &mut outer));
    for (index, part) in computed.chunks(PART_LEN).enumerate() {
        let read: BTreeSet<NodeId> = part
            .iter()
            .flat_map(|&id| nodes[id].op.operands())
            .filter(|id| outer.contains_key(id))
            .collect();
        let (literals, inputs): (Vec<NodeId>, Vec<NodeId>) =
            read.into_iter().partition(|id| outer[id].constant().is_some());
        let outputs: Vec<NodeId> =
            part.iter().copied().filter(|&id| Some(&last_use[id]) > part.last()).collect();
        if outputs.is_empty() {
            continue;
        }
        let signature = Signature {
            name: format!("{name}_part{index}"),
            summary: format!("A part of {name}."),
            parameters: vec![Slot::new(
                "words",
                Shape::Array,
                inputs.iter().map(|&id| nodes[id].range).collect(),
            )],
            result: Shape::Array,
        };
        let function = b.function(signature, |b, words| {
            let mut inner: HashMap<NodeId, Word> =
                inputs.iter().copied().zip(words.concat()).collect();
            literals.iter().chain(part).for_each(|&id| copy(b, nodes, id, &mut inner));
            outputs.iter().map(|id| inner[id]).collect()
        });
        let arguments: Vec<Word> = inputs.iter().map(|id| outer[id]).collect();
        outer.extend(outputs.into_iter().zip(b.call(function, &[&arguments])));
    }
    results.iter().map(|id| outer[id]).collect()
}

/// Repeats a node, with its range, on the copies of its operands.
fn copy(b: &mut Builder, nodes: &[Node], id: NodeId, copies: &mut HashMap<NodeId, Word>) {
    let Node { op, width, range } = &nodes[id];
    let op = match *op {
        _ if range.min == range.max => Op::Constant(range.min),
        Op::Unary(op, x) => Op::Unary(op, copies[&x].id),
        Op::Binary(op, x, y) => Op::Binary(op, copies[&x].id, copies[&y].id),
        // With no `bool` and no call, every other node is a leaf.
        ref leaf => leaf.clone(),
    };
    copies.insert(id, b.push(op, *width, *range));
}
