//! The graphs that closures are recording on this thread.
//!
//! They are kept here, and not behind a pointer in each `Expr`, so that an `Expr` is `Copy` with no
//! lifetime, and one that outlives its call is merely unknown.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use gpu_field_compute::FastMap;

use crate::data::Storage;
use crate::{Error, Result};

/// The most operations and operands in one expression.
const MAX_NODES: usize = 1 << 18;

/// An index into [`Graph::nodes`].
pub(super) type NodeId = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// The row's input at this position.
    Input(usize),
    /// The entry of [`Graph::kept`] at this position.
    Kept(usize),
    /// The element in these words of [`Graph::constants`]. Equal ones stay apart, so that the kernel
    /// does not depend on their values.
    Constant {
        start: usize,
        words: usize,
    },
    Add(NodeId, NodeId),
    Sub(NodeId, NodeId),
    Mul(NodeId, NodeId),
    Neg(NodeId),
}

impl Node {
    pub fn operands(self) -> impl DoubleEndedIterator<Item = NodeId> {
        let operands = match self {
            Self::Add(x, y) | Self::Sub(x, y) | Self::Mul(x, y) => [Some(x), Some(y)],
            Self::Neg(x) => [Some(x), None],
            Self::Input(_) | Self::Kept(_) | Self::Constant { .. } => [None; 2],
        };
        operands.into_iter().flatten()
    }
}

#[derive(Default)]
pub(super) struct Graph {
    id: u64,
    /// Each after its operands.
    pub nodes: Vec<Node>,
    pub constants: Vec<u32>,
    /// Values, and columns of powers, which no borrow keeps alive.
    pub kept: Vec<Arc<Storage>>,
    known: FastMap<Node, NodeId>,
    kept_positions: FastMap<*const Storage, usize>,
}

/// A node of some graph.
#[derive(Clone, Copy, Debug)]
pub(super) struct Handle {
    graph: u64,
    pub node: NodeId,
}

thread_local! {
    /// The innermost comes last.
    static RECORDING: RefCell<Vec<Graph>> = const { RefCell::new(Vec::new()) };
}

impl Graph {
    fn is_full(&self) -> bool {
        self.nodes.len() > MAX_NODES
    }

    /// The node, which is added unless an equal one exists.
    pub fn push(&mut self, node: Node) -> NodeId {
        let node = match node {
            Node::Add(x, y) => Node::Add(x.min(y), x.max(y)),
            Node::Mul(x, y) => Node::Mul(x.min(y), x.max(y)),
            other => other,
        };
        *self.known.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    pub fn constant(&mut self, words: &[u32]) -> Node {
        self.constants.extend_from_slice(words);
        Node::Constant { start: self.constants.len() - words.len(), words: words.len() }
    }

    pub fn keep(&mut self, storage: Arc<Storage>) -> Node {
        Node::Kept(*self.kept_positions.entry(Arc::as_ptr(&storage)).or_insert_with(|| {
            self.kept.push(storage);
            self.kept.len() - 1
        }))
    }

    /// The nodes of a closure's results.
    pub fn resolve(&self, outputs: impl Iterator<Item = Handle>) -> Result<Vec<NodeId>> {
        if self.is_full() {
            return Err(Error::ExpressionTooLarge { max_nodes: MAX_NODES });
        }
        let own = |output: Handle| (output.graph == self.id).then_some(output.node);
        outputs.map(own).collect::<Option<_>>().ok_or(Error::ForeignExpr)
    }
}

impl Handle {
    /// Belongs to no graph, nor does anything that is made from it.
    pub const FOREIGN: Self = Self { graph: 0, node: 0 };

    /// Stands for the innermost graph.
    pub fn innermost() -> Self {
        RECORDING.with_borrow(|graphs| Self {
            graph: graphs.last().map_or(0, |graph| graph.id),
            node: 0,
        })
    }

    /// Adds a node to the graph that this one is in.
    pub fn extend(self, node: impl FnOnce(&mut Graph) -> Node) -> Self {
        RECORDING.with_borrow_mut(|graphs| {
            match graphs.iter_mut().rfind(|graph| graph.id == self.graph && !graph.is_full()) {
                Some(graph) => {
                    let node = node(graph);
                    Self { node: graph.push(node), ..self }
                }
                None => Self::FOREIGN,
            }
        })
    }

    pub fn combine(self, other: Self, node: fn(NodeId, NodeId) -> Node) -> Self {
        if self.graph == other.graph {
            self.extend(|_| node(self.node, other.node))
        } else {
            Self::FOREIGN
        }
    }
}

/// Keeps a graph on the stack, and takes it off even if the closure panics.
pub(super) struct Recording(());

impl Recording {
    pub fn start() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let graph = Graph { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), ..Graph::default() };
        RECORDING.with_borrow_mut(|graphs| graphs.push(graph));
        Self(())
    }

    pub fn finish(self) -> Graph {
        RECORDING
            .with_borrow_mut(|graphs| graphs.last_mut().map(std::mem::take).unwrap_or_default())
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        RECORDING.with_borrow_mut(Vec::pop);
    }
}
