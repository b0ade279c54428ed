//! Runs limb code on the host, so that tests cover thousands of moduli without a GPU.

use super::{FunctionId, Module, NodeId, Op, Range};

/// A value outside the range that the builder had for it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("node {node} of `{function}` is {value}, outside {range:?}")]
pub struct Violation {
    function: String,
    node: NodeId,
    value: u64,
    range: Range,
}

/// Calls a function with the words of each argument, and checks every value against its range.
///
/// # Panics
/// If an argument is missing or short, or an imported function is called.
pub fn interpret(
    module: &Module,
    function: FunctionId,
    arguments: &[&[u32]],
) -> Result<Vec<u32>, Violation> {
    let function = &module.functions[function];
    let mut values = vec![0u64; function.nodes.len()];
    // A call's `Returned` nodes follow it directly, so only the latest result is needed.
    let mut returned = Vec::new();
    for (id, node) in function.nodes.iter().enumerate() {
        let value = match node.op {
            Op::Constant(value) => value,
            Op::Parameter { slot, word } => arguments[slot][word].into(),
            Op::Unary(op, x) => op.apply(values[x], node.width),
            Op::Binary(op, x, y) => op.apply(values[x], values[y], node.width),
            Op::Select { condition, if_true, if_false } => {
                values[if values[condition] == 1 { if_true } else { if_false }]
            }
            Op::Call { function: callee, ref arguments } => {
                let words: Vec<u32> = arguments.iter().map(|&id| values[id] as u32).collect();
                returned = call(module, callee, &words)?;
                0
            }
            Op::Map { function: callee, ref arguments, count } => {
                let words: Vec<u32> = arguments.iter().map(|&id| values[id] as u32).collect();
                let results =
                    words.chunks(words.len() / count).map(|x| interpret(module, callee, &[x]));
                returned = results.collect::<Result<Vec<_>, _>>()?.concat();
                0
            }
            Op::Imported => panic!("`{}` exists only in a skeleton", function.signature.name),
            Op::Returned { word, .. } => returned[word].into(),
        };
        if !node.range.covers(Range::exactly(value)) {
            return Err(Violation {
                function: function.signature.name.clone(),
                node: id,
                value,
                range: node.range,
            });
        }
        values[id] = value;
    }
    Ok(function.results.iter().map(|&id| values[id] as u32).collect())
}

fn call(module: &Module, function: FunctionId, mut words: &[u32]) -> Result<Vec<u32>, Violation> {
    let parameters = &module.functions[function].signature.parameters;
    let arguments: Vec<&[u32]> =
        parameters.iter().filter_map(|slot| words.split_off(..slot.ranges.len())).collect();
    interpret(module, function, &arguments)
}
