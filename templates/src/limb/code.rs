//! The data that limb code is made of.

/// The values that a word can take, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    /// The least value.
    pub min: u64,
    /// The greatest value.
    pub max: u64,
}

impl Range {
    /// Every `u32`.
    pub const U32: Self = Self::up_to(u32::MAX as u64);

    /// From zero to `max`.
    pub const fn up_to(max: u64) -> Self {
        Self { min: 0, max }
    }

    /// One value.
    pub const fn exactly(value: u64) -> Self {
        Self { min: value, max: value }
    }

    /// Whether all of `other` lies inside.
    pub fn covers(self, other: Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }
}

/// A word's WGSL type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named after the types")]
pub enum Width {
    Bool,
    U32,
    U64,
}

impl Width {
    /// The greatest value of the type.
    pub fn max(self) -> u64 {
        match self {
            Self::Bool => 1,
            Self::U32 => u32::MAX.into(),
            Self::U64 => u64::MAX,
        }
    }
}

/// An index into [`Function::nodes`].
pub type NodeId = usize;
/// An index into [`Module::functions`].
pub type FunctionId = usize;

/// A value in the function that is being built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    pub(super) id: NodeId,
    pub(super) width: Width,
    pub(super) range: Range,
}

impl Word {
    /// The greatest value that it can take.
    pub fn max(self) -> u64 {
        self.range.max
    }

    /// Its type.
    pub fn width(self) -> Width {
        self.width
    }

    /// Its value, if it can take only one.
    pub fn constant(self) -> Option<u64> {
        (self.range.min == self.range.max).then_some(self.range.min)
    }
}

/// An operation on one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// A `u32` as a `u64`.
    Widen,
    /// An `i32` as an `i64`, both in two's complement.
    SignExtend,
    /// The low half of a `u64`.
    Low,
    /// The high half of a `u64`.
    High,
    /// A left shift, which drops the bits that leave the word.
    ShiftLeft(u32),
    /// A right shift.
    ShiftRight(u32),
}

impl Unary {
    pub(super) fn apply(self, x: u64, result: Width) -> u64 {
        let exact = match self {
            Self::Widen | Self::Low => x,
            Self::SignExtend => x as i32 as u64,
            Self::High => x >> 32,
            Self::ShiftLeft(distance) => x << distance,
            Self::ShiftRight(distance) => x >> distance,
        };
        exact & result.max()
    }
}

/// An operation on two words of one width. Arithmetic wraps, as in WGSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named after the operators")]
pub enum Binary {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Min,
    Less,
    /// The `u64` whose low and high halves are the operands.
    Join,
}

impl Binary {
    pub(super) fn apply(self, x: u64, y: u64, result: Width) -> u64 {
        let exact = match self {
            Self::Add => x.wrapping_add(y),
            Self::Sub => x.wrapping_sub(y),
            Self::Mul => x.wrapping_mul(y),
            Self::And => x & y,
            Self::Or => x | y,
            Self::Xor => x ^ y,
            Self::Min => x.min(y),
            Self::Less => (x < y).into(),
            Self::Join => x | (y << 32),
        };
        exact & result.max()
    }
}

/// How a node gets its value from earlier nodes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Op {
    Constant(u64),
    /// One word of one of the function's parameters.
    Parameter {
        slot: usize,
        word: usize,
    },
    Unary(Unary, NodeId),
    Binary(Binary, NodeId, NodeId),
    Select {
        condition: NodeId,
        if_true: NodeId,
        if_false: NodeId,
    },
    /// `arguments` holds the words of all parameters, one after another.
    Call {
        function: FunctionId,
        arguments: Vec<NodeId>,
    },
    /// A loop of `count` calls of a function from one array to another. The arguments follow one
    /// another, and so do the results.
    Map {
        function: FunctionId,
        arguments: Vec<NodeId>,
        count: usize,
    },
    /// One word of an imported function's result.
    Imported,
    /// One word of a call's result.
    Returned {
        call: NodeId,
        word: usize,
    },
}

impl Op {
    /// The nodes that it reads.
    pub fn operands(&self) -> Vec<NodeId> {
        match *self {
            Self::Constant(_) | Self::Parameter { .. } | Self::Imported => vec![],
            Self::Unary(_, x) | Self::Returned { call: x, .. } => vec![x],
            Self::Binary(_, x, y) => vec![x, y],
            Self::Select { condition, if_true, if_false } => vec![condition, if_true, if_false],
            Self::Call { ref arguments, .. } | Self::Map { ref arguments, .. } => arguments.clone(),
        }
    }
}

/// One step of a function.
#[derive(Clone, Debug)]
pub struct Node {
    /// What it computes.
    pub op: Op,
    /// The type of its value.
    pub width: Width,
    /// The values that it can take.
    pub range: Range,
}

/// How the words of a parameter or a result are grouped in WGSL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One `bool`.
    Bool,
    /// One `u32`.
    Word,
    /// `array<u32, N>`.
    Array,
    /// A parameter for each word, of which WGSL allows 255.
    Spread,
    /// `array<u32, N>` under this alias.
    Alias(String),
    /// The struct of this name, whose one member is `limbs: array<u32, N>`.
    Struct(String),
    /// An array of vectors with this many lanes, which a GPU moves in one access each.
    Vectors(usize),
}

/// A parameter or a result, with the declared range of each of its words.
#[derive(Clone, Debug)]
pub struct Slot {
    /// Its name in the text.
    pub name: &'static str,
    /// Its type.
    pub shape: Shape,
    /// One range for each word.
    pub ranges: Vec<Range>,
}

impl Slot {
    /// A slot whose words have these ranges.
    pub fn new(name: &'static str, shape: Shape, ranges: Vec<Range>) -> Self {
        Self { name, shape, ranges }
    }

    /// The result of a function that returns nothing.
    pub fn nothing() -> Self {
        Self::words("nothing", Shape::Array, 0)
    }

    /// A slot of `len` words that can hold any `u32`.
    pub fn words(name: &'static str, shape: Shape, len: usize) -> Self {
        Self::new(name, shape, vec![Range::U32; len])
    }
}

/// What a caller sees of a function.
#[derive(Clone, Debug)]
pub struct Signature {
    /// Unique within a module.
    pub name: String,
    /// The comment above it.
    pub summary: String,
    /// What it takes. Each call is checked against the ranges.
    pub parameters: Vec<Slot>,
    /// How its result is grouped.
    pub result: Shape,
}

/// How a function that a skeleton defines behaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Import {
    /// Equal calls give equal results, and one whose result is unused can be left out.
    Pure,
    /// It touches memory that changes, so every call is kept, in order.
    Effect,
}

/// A finished function.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name and types.
    pub signature: Signature,
    /// Its steps, in order. Those that nothing needs are still here.
    pub nodes: Vec<Node>,
    /// The words that it returns.
    pub results: Vec<NodeId>,
    /// The loop iterations in one call, those of its callees included.
    pub iterations: u64,
    /// Set if a skeleton has its text.
    pub import: Option<Import>,
}

/// Functions, each after those that it calls.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// In order of definition.
    pub functions: Vec<Function>,
}

impl Module {
    /// The function of this name.
    pub fn find(&self, name: &str) -> Option<FunctionId> {
        self.functions.iter().position(|function| function.signature.name == name)
    }
}
