//! Splits a long function into parts, because naga's time is quadratic in a function's length.
//! Drivers inline the parts again.

use std::collections::{BTreeSet, HashMap};

use super::{Builder, Node, NodeId, Op, Shape, Signature, Slot, Width, Word};

/// Products of 256 bits have fewer nodes, as do wide ones of 512, and so stay whole.
const MAX_WHOLE_LEN: usize = 3000;
/// The nodes in a part. In shorter ones, the words that pass between them would take over.
const PART_LEN: usize = 450;
const MAX_PARAMETERS: usize = 255;

/// Long products are what matters, and they have no `bool` and no call.
pub(super) fn is_worthwhile(nodes: &[Node]) -> bool {
    let can_pass = |node: &Node| match node.op {
        Op::Call { .. } | Op::Map { .. } => false,
        _ => node.width != Width::Bool,
    };
    nodes.len() > MAX_WHOLE_LEN && nodes.iter().all(can_pass)
}

/// The `u32` words in which these values pass between functions.
fn halves(b: &mut Builder, values: impl Iterator<Item = Word>) -> Vec<Word> {
    values
        .flat_map(|x| [Some(b.low(x)), (x.max() > u32::MAX.into()).then(|| b.high(x))])
        .flatten()
        .collect()
}

/// Undoes [`halves`] for values with these widths and ranges.
fn joined(b: &mut Builder, mut words: &[Word], values: impl Iterator<Item = Word>) -> Vec<Word> {
    let value =
        |like: Word| match words.split_off(..if like.max() > u32::MAX.into() { 2 } else { 1 }) {
            Some(&[low, high]) => {
                let word = b.join(low, high);
                b.at_most(word, like.max())
            }
            Some(&[low]) if like.width() == Width::U64 => b.widen(low),
            Some(&[word]) => word,
            _ => unreachable!("`halves` gave each value its words"),
        };
    values.map(value).collect()
}

/// The computed nodes that the results need. One that is used once comes just before its user, as the printer would write it,
/// so that few values pass between parts.
fn in_order_of_use(nodes: &[Node], results: &[NodeId]) -> Vec<NodeId> {
    let mut uses = vec![0; nodes.len()];
    results.iter().for_each(|&id| uses[id] += 2);
    for (id, node) in nodes.iter().enumerate().rev() {
        if uses[id] > 0 {
            node.op.operands().into_iter().for_each(|operand| uses[operand] += 1);
        }
    }
    // Backwards, each node comes before its operands.
    let (mut order, mut stack) =
        (Vec::new(), Vec::from_iter((0..nodes.len()).filter(|&id| uses[id] > 1)));
    while let Some(id) = stack.pop() {
        let operands = nodes[id].op.operands();
        order.extend((!operands.is_empty()).then_some(id));
        stack.extend(operands.into_iter().filter(|&operand| uses[operand] == 1));
    }
    order.reverse();
    order
}

/// Builds, in the current function, calls that compute the same `results` as `nodes`.
pub(super) fn call_parts(
    b: &mut Builder,
    name: &str,
    nodes: &[Node],
    results: &[NodeId],
) -> Vec<Word> {
    let (computed, mut last_use) = (in_order_of_use(nodes, results), vec![0; nodes.len()]);
    for (position, &id) in computed.iter().enumerate() {
        nodes[id]
            .op
            .operands()
            .into_iter()
            .for_each(|operand| last_use[operand] = position / PART_LEN);
    }
    results.iter().for_each(|&id| last_use[id] = usize::MAX);

    let mut outer = HashMap::new();
    (0..nodes.len())
        .filter(|&id| nodes[id].op.operands().is_empty())
        .for_each(|id| copy(b, nodes, id, &mut outer));
    for (index, part) in computed.chunks(PART_LEN).enumerate() {
        let read: BTreeSet<NodeId> = part
            .iter()
            .flat_map(|&id| nodes[id].op.operands())
            .filter(|id| outer.contains_key(id))
            .collect();
        let (literals, inputs): (Vec<NodeId>, Vec<NodeId>) =
            read.into_iter().partition(|id| outer[id].constant().is_some());
        let outputs: Vec<NodeId> =
            part.iter().copied().filter(|&id| last_use[id] > index).collect();
        let values: Vec<Word> = inputs.iter().map(|id| outer[id]).collect();
        let arguments = halves(b, values.iter().copied());
        let shape = if (1..=MAX_PARAMETERS).contains(&arguments.len()) {
            Shape::Spread
        } else {
            Shape::Array
        };
        let signature = Signature {
            name: format!("{name}_part{index}"),
            summary: format!("A part of {name}."),
            parameters: vec![Slot::new(
                "x",
                shape,
                arguments.iter().map(|word| word.range).collect(),
            )],
            result: Shape::Array,
        };
        let mut computed = Vec::new();
        let function = b.function(signature, |b, words| {
            let values = joined(b, &words[0], values.into_iter());
            let mut inner: HashMap<NodeId, Word> = inputs.iter().copied().zip(values).collect();
            literals.iter().chain(part).for_each(|&id| copy(b, nodes, id, &mut inner));
            computed.extend(outputs.iter().map(|id| inner[id]));
            halves(b, computed.iter().copied())
        });
        let returned = b.call(function, &[&arguments]);
        outer.extend(outputs.into_iter().zip(joined(b, &returned, computed.into_iter())));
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
