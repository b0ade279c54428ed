//! The builder's state: functions, calls and loops, and the checks at their boundaries.

use std::collections::HashMap;
use std::mem;

use super::{
    Function, FunctionId, Import, Module, Node, NodeId, Op, Range, Shape, Signature, Slot, Width,
    Word, outline,
};
use crate::spec::Flavour;

/// The most loop iterations that one thread may run. Lavapipe ends loops silently at twice this.
pub const MAX_ITERATIONS: u64 = 1 << 15;

/// What WGSL guarantees for all the variables of one function. Safari allows no more.
const MAX_VARIABLE_BYTES: usize = 8192;

/// Why the builder refused some code.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message is its variant's description")]
pub enum Error {
    #[error("a {operation} of {left:?} and {right:?} could overflow a {width:?}")]
    Overflow { operation: &'static str, left: Range, right: Range, width: Width },
    #[error("{found:?} does not fit the range {declared:?} that `{function}` declares")]
    OutOfRange { function: String, found: Range, declared: Range },
    #[error("`{function}` runs {iterations} loop iterations, and the limit is {MAX_ITERATIONS}")]
    TooManyIterations { function: String, iterations: u64 },
    #[error("malformed limb code: {0}")]
    Malformed(&'static str),
}

#[derive(Default)]
struct Body {
    nodes: Vec<Node>,
    /// Finds a node that already computes the same thing.
    known: HashMap<(Op, Width), NodeId, foldhash::fast::RandomState>,
    iterations: u64,
}

/// Writes a [`Module`]. The first refusal is kept and returned by [`Builder::finish`], so code
/// that emits arithmetic reads like the arithmetic.
pub struct Builder {
    flavour: Flavour,
    module: Module,
    body: Body,
    names_given: usize,
    refusal: Option<Error>,
}

impl Builder {
    /// An empty module.
    pub fn new(flavour: Flavour) -> Self {
        Self {
            flavour,
            module: Module::default(),
            body: Body::default(),
            names_given: 0,
            refusal: None,
        }
    }

    /// The flavour that it writes.
    pub fn flavour(&self) -> Flavour {
        self.flavour
    }

    /// The module, unless some part of it was refused.
    pub fn finish(self) -> Result<Module, Error> {
        self.refusal.map_or(Ok(self.module), Err)
    }

    /// How many functions are defined so far.
    pub fn defined(&self) -> usize {
        self.module.functions.len()
    }

    /// Refuses the module.
    pub fn refuse(&mut self, error: Error) {
        self.refusal.get_or_insert(error);
    }

    /// A name that no earlier call returned.
    pub fn unused_name(&mut self, stem: &str) -> String {
        self.names_given += 1;
        format!("{stem}{}", self.names_given)
    }

    /// Defines a function, or finds the one that already has this name. `body` gets the words of
    /// each parameter, and may define further functions.
    pub fn function(
        &mut self,
        signature: Signature,
        body: impl FnOnce(&mut Self, Vec<Vec<Word>>) -> Vec<Word>,
    ) -> FunctionId {
        if let Some(id) = self.module.find(&signature.name) {
            return id;
        }
        let outer = mem::take(&mut self.body);
        let mut parameters = Vec::new();
        for (slot, parameter) in signature.parameters.iter().enumerate() {
            let width = if parameter.shape == Shape::Bool { Width::Bool } else { Width::U32 };
            let words = parameter.ranges.iter().enumerate();
            parameters.push(
                words
                    .map(|(word, &range)| self.push(Op::Parameter { slot, word }, width, range))
                    .collect(),
            );
        }
        let results = body(self, parameters);
        let mut results = self.boundary(&results);
        if outline::is_worthwhile(&self.body.nodes) {
            let whole = mem::take(&mut self.body);
            let words = outline::call_parts(self, &signature.name, &whole.nodes, &results);
            results = self.boundary(&words);
        }
        let Body { nodes, iterations, .. } = mem::replace(&mut self.body, outer);
        if iterations > MAX_ITERATIONS {
            self.refuse(Error::TooManyIterations { function: signature.name.clone(), iterations });
        }
        self.module.functions.push(Function {
            signature,
            nodes,
            results,
            iterations,
            import: None,
        });
        self.module.functions.len() - 1
    }

    /// Declares a function that a skeleton defines. It keeps to `result`'s ranges, and its own loops
    /// are not counted.
    pub fn import(
        &mut self,
        name: &str,
        import: Import,
        parameters: Vec<Slot>,
        result: Slot,
    ) -> FunctionId {
        let nodes: Vec<Node> = result
            .ranges
            .iter()
            .map(|&range| Node { op: Op::Imported, width: Width::U32, range })
            .collect();
        let signature = Signature {
            name: name.to_owned(),
            summary: String::new(),
            parameters,
            result: result.shape,
        };
        let results = (0..nodes.len()).collect();
        self.module.functions.push(Function {
            signature,
            nodes,
            results,
            iterations: 0,
            import: Some(import),
        });
        self.module.functions.len() - 1
    }

    /// Calls a function with the words of each argument.
    pub fn call(&mut self, function: FunctionId, arguments: &[&[Word]]) -> Vec<Word> {
        let callee = &self.module.functions[function];
        let Signature { name, parameters, .. } = callee.signature.clone();
        let returned: Vec<Node> =
            callee.results.iter().map(|&id| callee.nodes[id].clone()).collect();
        let is_effect = callee.import == Some(Import::Effect);
        self.body.iterations += callee.iterations;
        if parameters.len() != arguments.len() {
            self.refuse(Error::Malformed("a call needs one argument for each parameter"));
        }
        for (parameter, words) in parameters.iter().zip(arguments) {
            self.require(&name, &parameter.ranges, words.iter().map(|word| word.range));
        }
        let arguments = self.boundary(&arguments.concat());
        let op = Op::Call { function, arguments };
        if is_effect {
            self.body.known.remove(&(op.clone(), Width::U32));
        }
        let call = self.push(op, Width::U32, Range::U32).id;
        let words = returned.iter().enumerate();
        words
            .map(|(word, node)| self.push(Op::Returned { call, word }, node.width, node.range))
            .collect()
    }

    /// Calls a function from one array to another on each argument. It does so in a loop, so that a
    /// driver compiles the function once, or in as few loops as `MAX_VARIABLE_BYTES` allows.
    pub fn map(&mut self, function: FunctionId, arguments: &[Vec<Word>]) -> Vec<Vec<Word>> {
        let callee = &self.module.functions[function];
        let call_bytes = 4 * (callee.signature.parameters[0].ranges.len() + callee.results.len());
        // The loop's counter is a variable too.
        let loops = arguments.len().div_ceil((MAX_VARIABLE_BYTES - 4) / call_bytes);
        let runs = arguments.chunks(arguments.len().div_ceil(loops));
        runs.flat_map(|run| self.map_in_one_loop(function, run)).collect()
    }

    fn map_in_one_loop(&mut self, function: FunctionId, arguments: &[Vec<Word>]) -> Vec<Vec<Word>> {
        let callee = &self.module.functions[function];
        let (Signature { name, parameters, .. }, count) =
            (callee.signature.clone(), arguments.len());
        let ranges: Vec<Range> = callee.results.iter().map(|&id| callee.nodes[id].range).collect();
        self.body.iterations += count as u64 * (callee.iterations + 1);
        for words in arguments {
            self.require(&name, &parameters[0].ranges, words.iter().map(|word| word.range));
        }
        let arguments = self.boundary(&arguments.concat());
        let call = self.push(Op::Map { function, arguments, count }, Width::U32, Range::U32).id;
        let words = ranges.repeat(count).into_iter().enumerate();
        let words: Vec<Word> = words
            .map(|(word, range)| self.push(Op::Returned { call, word }, Width::U32, range))
            .collect();
        words.chunks(ranges.len()).map(<[Word]>::to_vec).collect()
    }

    fn require(
        &mut self,
        function: &str,
        declared: &[Range],
        found: impl ExactSizeIterator<Item = Range>,
    ) {
        if declared.len() != found.len() {
            self.refuse(Error::Malformed("an argument has the wrong count of words"));
        }
        for (&declared, found) in declared.iter().zip(found) {
            if !declared.covers(found) {
                self.refuse(Error::OutOfRange { function: function.to_owned(), found, declared });
            }
        }
    }

    fn boundary(&mut self, words: &[Word]) -> Vec<NodeId> {
        if words.iter().any(|word| word.width == Width::U64) {
            self.refuse(Error::Malformed("a u64 enters or leaves a function as two halves"));
        }
        words.iter().map(|word| word.id).collect()
    }

    /// States a bound that the word's own range does not show, such as the one that a number's
    /// value puts on its top limb. The interpreter checks it.
    pub fn at_most(&mut self, word: Word, max: u64) -> Word {
        let range = &mut self.body.nodes[word.id].range;
        range.max = range.max.min(max).max(range.min);
        let word = self.word(word.id);
        word.constant().map_or(word, |value| self.constant(word.width, value))
    }

    /// A literal.
    pub fn constant(&mut self, width: Width, value: u64) -> Word {
        if value > width.max() {
            self.refuse(Error::Malformed("a constant does not fit its type"));
        }
        self.push(Op::Constant(value), width, Range::exactly(value))
    }

    /// A `u32` literal.
    pub fn u32(&mut self, value: u32) -> Word {
        self.constant(Width::U32, value.into())
    }

    pub(super) fn word(&self, id: NodeId) -> Word {
        let Node { width, range, .. } = self.body.nodes[id];
        Word { id, width, range }
    }

    pub(super) fn op(&self, word: Word) -> &Op {
        &self.body.nodes[word.id].op
    }

    /// Adds a node, unless its range leaves one value or an equal node exists.
    pub(super) fn push(&mut self, op: Op, width: Width, range: Range) -> Word {
        let op = if range.min == range.max { Op::Constant(range.min) } else { op };
        let nodes = &mut self.body.nodes;
        let id = *self.body.known.entry((op, width)).or_insert_with_key(|(op, _)| {
            nodes.push(Node { op: op.clone(), width, range });
            nodes.len() - 1
        });
        self.word(id)
    }
}
