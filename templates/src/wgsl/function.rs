//! Prints limb code. Operands are always bracketed, since Chrome refuses mixed operators.

use std::collections::BTreeMap;
use std::slice::SliceIndex;

use super::shape::{component, components, construct, returning, type_name};
use crate::limb::{Binary, Function, Import, Module, NodeId, Op, Range, Shape, Slot, Unary, Width};

/// A value that is used once is written where it is used, until the line gets this long.
const MAX_INLINE_LEN: usize = 64;
/// A literal that is used more often gets a name, since each one costs naga a walk over the function.
const MAX_LITERAL_USES: usize = 8;

/// The functions of the module that have these indices, but for imported ones.
pub fn print(module: &Module, indices: impl SliceIndex<[Function], Output = [Function]>) -> String {
    module.functions[indices]
        .iter()
        .filter(|function| function.import.is_none())
        .map(|function| Printer::new(module, function).print())
        .collect()
}

#[derive(Clone, Default)]
struct Expression {
    text: String,
    needs_brackets: bool,
}

struct Printer<'a> {
    module: &'a Module,
    function: &'a Function,
    /// How often each node is read. Those that are never read are left out.
    uses: Vec<usize>,
    expressions: Vec<Expression>,
    statements: String,
    locals: usize,
    /// The functions that hold its loops, by name.
    loops: BTreeMap<String, String>,
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module, function: &'a Function) -> Self {
        let mut uses = vec![0; function.nodes.len()];
        function.results.iter().for_each(|&id| uses[id] += 1);
        for (id, node) in function.nodes.iter().enumerate().rev() {
            if matches!(node.op, Op::Call { function, .. } if module.functions[function].import == Some(Import::Effect))
            {
                uses[id] += 1;
            }
            if uses[id] > 0 {
                node.op.operands().into_iter().for_each(|operand| uses[operand] += 1);
            }
        }
        Self {
            module,
            function,
            uses,
            expressions: Vec::new(),
            statements: String::new(),
            locals: 0,
            loops: BTreeMap::new(),
        }
    }

    fn print(mut self) -> String {
        for id in 0..self.function.nodes.len() {
            let expression = if self.uses[id] == 0 { Expression::default() } else { self.node(id) };
            self.expressions.push(expression);
        }
        let Function { signature, nodes, results, .. } = self.function;
        let declare = |Slot { name, shape, ranges }: &Slot| match shape {
            Shape::Spread => components(name, shape, ranges.len()).join(": u32, ") + ": u32",
            _ => format!("{name}: {}", type_name(shape, ranges.len())),
        };
        let parameters: Vec<String> = signature.parameters.iter().map(declare).collect();
        let bounds =
            signature.parameters.iter().map(|slot| bound(slot.name, slot.ranges.iter().copied()));
        let result_bound = bound("the result", results.iter().map(|&id| nodes[id].range));
        let mut result_type = String::new();
        if !results.is_empty() {
            result_type = format!(" -> {}", type_name(&signature.result, results.len()));
            self.statements += &returning(&signature.result, &self.texts(results));
        }
        format!(
            "{}\n// {}\n{}fn {}({}){result_type} {{\n{}}}\n",
            self.loops.into_values().collect::<String>(),
            signature.summary,
            bounds.chain([result_bound]).flatten().collect::<String>(),
            signature.name,
            parameters.join(", "),
            self.statements,
        )
    }

    fn texts(&self, ids: &[NodeId]) -> Vec<String> {
        ids.iter().map(|&id| self.expressions[id].text.clone()).collect()
    }

    fn operand(&self, id: NodeId) -> String {
        let Expression { text, needs_brackets } = &self.expressions[id];
        if *needs_brackets { format!("({text})") } else { text.clone() }
    }

    fn declare(&mut self, keyword: &str, value: &str) -> Expression {
        let text = format!("v{}", self.locals);
        self.locals += 1;
        self.statements += &format!("    {keyword} {text} = {value};\n");
        Expression { text, needs_brackets: false }
    }

    fn node(&mut self, id: NodeId) -> Expression {
        let atom = |text| Expression { text, needs_brackets: false };
        let infix = |text| Expression { text, needs_brackets: true };
        let text = |id: NodeId| &self.expressions[id].text;
        let node = &self.function.nodes[id];
        let expression = match node.op {
            Op::Constant(value)
                if self.uses[id] > MAX_LITERAL_USES && node.width != Width::Bool =>
            {
                let name = format!(
                    "{}{value:x}",
                    if node.width == Width::U64 { "wide_" } else { "word_" }
                );
                self.statements += &format!("    let {name} = {};\n", literal(value, node.width));
                return atom(name);
            }
            Op::Constant(value) => return atom(literal(value, node.width)),
            Op::Parameter { slot, word } => {
                let Slot { name, shape, .. } = &self.function.signature.parameters[slot];
                let word = atom(component(name, shape, word));
                if matches!(shape, Shape::Bool | Shape::Word | Shape::Spread) {
                    return word;
                }
                word
            }
            Op::Unary(Unary::Widen, x) => atom(format!("u64({})", text(x))),
            Op::Unary(Unary::SignExtend, x) => {
                atom(format!("bitcast<u64>(i64(bitcast<i32>({})))", text(x)))
            }
            Op::Unary(Unary::Low, x) => atom(format!("u32({})", text(x))),
            Op::Unary(Unary::High, x) => atom(format!("u32({} >> 32u)", self.operand(x))),
            Op::Unary(Unary::ShiftLeft(distance), x) => {
                infix(format!("{} << {distance}u", self.operand(x)))
            }
            Op::Unary(Unary::ShiftRight(distance), x) => {
                infix(format!("{} >> {distance}u", self.operand(x)))
            }
            Op::Binary(op, x, y) => {
                let operator =
                    |symbol| infix(format!("{} {symbol} {}", self.operand(x), self.operand(y)));
                match op {
                    Binary::Add => operator("+"),
                    Binary::Sub => operator("-"),
                    Binary::Mul => operator("*"),
                    Binary::And => operator("&"),
                    Binary::Or => operator("|"),
                    Binary::Xor => operator("^"),
                    // A bare `<` in a list of arguments could open a template.
                    Binary::Less => atom(format!("({})", operator("<").text)),
                    Binary::Min => atom(format!("min({}, {})", text(x), text(y))),
                    Binary::Join => {
                        infix(format!("{} | ({} << 32u)", self.widened(x), self.widened(y)))
                    }
                }
            }
            Op::Select { condition, if_true, if_false } => {
                atom(format!("select({}, {}, {})", text(if_false), text(if_true), text(condition)))
            }
            Op::Call { function, ref arguments } => {
                return self.call(&self.module.functions[function], arguments);
            }
            Op::Map { function, ref arguments, count } => {
                return self.map(&self.module.functions[function], arguments, count);
            }
            Op::Imported => unreachable!("imported functions are not printed"),
            Op::Returned { call, word } => match self.function.nodes[call].op {
                Op::Call { function, .. } => atom(component(
                    text(call),
                    &self.module.functions[function].signature.result,
                    word,
                )),
                Op::Map { function, .. } => {
                    let len = self.module.functions[function].results.len();
                    atom(format!("{}[{}][{}]", text(call), word / len, word % len))
                }
                _ => unreachable!("the builder pairs them"),
            },
        };
        if self.uses[id] == 1 && expression.text.len() <= MAX_INLINE_LEN {
            expression
        } else {
            self.declare("let", &expression.text)
        }
    }

    /// naga has no `u64` arithmetic in constant expressions, so a literal half is given its width.
    fn widened(&self, id: NodeId) -> String {
        match self.function.nodes[id].op {
            Op::Constant(value) => literal(value, Width::U64),
            _ => format!("u64({})", self.expressions[id].text),
        }
    }

    fn map(&mut self, callee: &Function, words: &[NodeId], count: usize) -> Expression {
        let (name, len) = (format!("{}_each{count}", callee.signature.name), words.len() / count);
        self.loops.entry(name.clone()).or_insert_with(|| loop_function(&name, callee, count));
        let items: Vec<String> =
            words.chunks(len).map(|item| construct(&Shape::Array, &self.texts(item))).collect();
        let item = type_name(&Shape::Array, len);
        self.declare("let", &format!("{name}(array<{item}, {count}>({}))", items.join(", ")))
    }

    fn call(&mut self, callee: &Function, mut words: &[NodeId]) -> Expression {
        let slots = callee.signature.parameters.iter();
        let arguments: Vec<String> = slots
            .filter_map(|slot| {
                Some(construct(&slot.shape, &self.texts(words.split_off(..slot.ranges.len())?)))
            })
            .collect();
        let name = &callee.signature.name;
        if callee.results.is_empty() {
            self.statements += &format!("    {name}({});\n", arguments.join(", "));
            return Expression::default();
        }
        self.declare("let", &format!("{name}({})", arguments.join(", ")))
    }
}

/// A loop is a function of its own, since WGSL limits each function's variables. The arguments and the
/// results pass through queues, since an index that is not constant takes Mesa longer to compile than the
/// calls would.
fn loop_function(name: &str, callee: &Function, count: usize) -> String {
    let [arguments, results] = [callee.signature.parameters[0].ranges.len(), callee.results.len()]
        .map(|len| format!("array<{}, {count}>", type_name(&Shape::Array, len)));
    let advance = |queue: &str| -> String {
        (1..count).map(|i| format!("        {queue}[{}] = {queue}[{i}];\n", i - 1)).collect()
    };
    let callee = &callee.signature.name;
    [
        format!("\n// {callee} of each item.\nfn {name}(items: {arguments}) -> {results} {{\n"),
        format!("    var arguments = items;\n    var results: {results};\n"),
        format!("    for (var i = 0u; i < {count}u; i++) {{\n"),
        advance("results"),
        format!("        results[{}] = {callee}(arguments[0]);\n", count - 1),
        advance("arguments"),
        "    }\n    return results;\n}\n".to_owned(),
    ]
    .concat()
}

fn literal(value: u64, width: Width) -> String {
    let digits = if value < 1 << 8 { value.to_string() } else { format!("{value:#x}") };
    match width {
        Width::Bool => (value == 1).to_string(),
        Width::U32 => digits + "u",
        Width::U64 => digits + "lu",
    }
}

/// A line of comment on a parameter's or a result's words, if they have a bound.
fn bound(name: &str, ranges: impl Iterator<Item = Range>) -> Option<String> {
    let max =
        ranges.map(|range| range.max).max().filter(|&max| (2..u32::MAX.into()).contains(&max))?;
    Some(format!("// Each word of {name} is at most {max:#x}.\n"))
}
