//! An AIR's symbolic expressions as one flat graph, in which equal ones are one node.

use std::collections::HashMap;
use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

use foldhash::fast::RandomState;
use p3_air::{
    BaseEntry, BaseLeaf, ConstraintLayout, ExtEntry, ExtLeaf, SymbolicExpr, SymbolicExpression,
    SymbolicExpressionExt,
};
use p3_field::{ExtensionField, Field};

pub(crate) type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Main,
    Preprocessed,
    /// Its columns are of the extension.
    Permutation,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Selector {
    FirstRow,
    LastRow,
    Transition,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Leaf<F, E> {
    Cell {
        part: Part,
        column: usize,
        is_next: bool,
    },
    Periodic(usize),
    Selector(Selector),
    Public(usize),
    Constant(F),
    Challenge(usize),
    /// The sum of the lookups' fractions.
    Terminal,
    ExtensionConstant(E),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Node<F, E> {
    Leaf(Leaf<F, E>),
    Add(Id, Id),
    Sub(Id, Id),
    Mul(Id, Id),
    Neg(Id),
}

#[derive(Clone, Copy)]
pub(crate) struct Fraction {
    pub numerator: Id,
    pub denominator: Id,
}

#[derive(Default)]
pub(crate) struct Graph<F, E> {
    nodes: Vec<Node<F, E>>,
    known: HashMap<Node<F, E>, Id, RandomState>,
}

/// Adds expressions to a graph. They outlive it, so an address names one expression.
pub(crate) struct Flattener<'a, F, E> {
    pub graph: Graph<F, E>,
    by_address: HashMap<usize, Id, RandomState>,
    expressions: std::marker::PhantomData<&'a mut &'a ()>,
}

impl<'a, F: Field, E: ExtensionField<F>> Flattener<'a, F, E> {
    pub fn new() -> Self {
        Self {
            graph: Graph::default(),
            by_address: HashMap::default(),
            expressions: std::marker::PhantomData,
        }
    }

    /// Those of both fields, in the order in which the AIR gave them.
    pub fn constraints(
        &mut self,
        base: &'a [SymbolicExpression<F>],
        extension: &'a [SymbolicExpressionExt<F, E>],
        order: &ConstraintLayout,
    ) -> Vec<Id> {
        let mut constraints = vec![0; order.total_constraints()];
        for (expression, &index) in base.iter().zip(&order.base_indices) {
            constraints[index] = self.base(expression);
        }
        for (expression, &index) in extension.iter().zip(&order.ext_indices) {
            constraints[index] = self.extension(expression);
        }
        constraints
    }

    pub fn base(&mut self, root: &'a SymbolicExpression<F>) -> Id {
        self.flatten(root, |this, leaf| {
            this.graph.leaf(match *leaf {
                BaseLeaf::Variable(variable) => match (variable.entry, variable.index) {
                    (BaseEntry::Main { offset }, column) => {
                        Leaf::Cell { part: Part::Main, column, is_next: offset > 0 }
                    }
                    (BaseEntry::Preprocessed { offset }, column) => {
                        Leaf::Cell { part: Part::Preprocessed, column, is_next: offset > 0 }
                    }
                    (BaseEntry::Periodic, index) => Leaf::Periodic(index),
                    (BaseEntry::Public, index) => Leaf::Public(index),
                },
                BaseLeaf::IsFirstRow => Leaf::Selector(Selector::FirstRow),
                BaseLeaf::IsLastRow => Leaf::Selector(Selector::LastRow),
                BaseLeaf::IsTransition => Leaf::Selector(Selector::Transition),
                BaseLeaf::Constant(constant) => Leaf::Constant(constant),
            })
        })
    }

    fn extension(&mut self, root: &'a SymbolicExpressionExt<F, E>) -> Id {
        self.flatten(root, |this, leaf| match leaf {
            ExtLeaf::Base(base) => this.base(base),
            ExtLeaf::ExtConstant(constant) => this.graph.leaf(Leaf::ExtensionConstant(*constant)),
            ExtLeaf::ExtVariable(variable) => this.graph.leaf(match variable.entry {
                ExtEntry::Permutation { offset } => Leaf::Cell {
                    part: Part::Permutation,
                    column: variable.index,
                    is_next: offset > 0,
                },
                ExtEntry::Challenge => Leaf::Challenge(variable.index),
                ExtEntry::PermutationValue => Leaf::Terminal,
            }),
        })
    }

    /// With a stack of its own, since a long sum is as deep as it is long.
    fn flatten<A>(
        &mut self,
        root: &'a SymbolicExpr<A>,
        leaf: impl Fn(&mut Self, &'a A) -> Id,
    ) -> Id {
        let address = |expression: &SymbolicExpr<A>| std::ptr::from_ref(expression).addr();
        let (mut visits, mut ids) = (vec![Visit::Enter(root, Owners::One)], Vec::new());
        while let Some(visit) = visits.pop() {
            match visit {
                Visit::Enter(top, Owners::Several)
                    if let Some(&id) = self.by_address.get(&address(top)) =>
                {
                    ids.push(id)
                }
                Visit::Enter(top, owners) => {
                    visits.push(Visit::Leave(top, owners));
                    visits.extend(operands(top).into_iter().flatten().rev().map(|operand| {
                        let is_shared = Arc::strong_count(operand) > 1;
                        Visit::Enter(operand, if is_shared { Owners::Several } else { Owners::One })
                    }));
                }
                Visit::Leave(top, owners) => {
                    let (count, mut own) = (operands(top).iter().flatten().count(), [0; 2]);
                    own[..count].copy_from_slice(&ids[ids.len() - count..]);
                    ids.truncate(ids.len() - count);
                    let [x, y] = own;
                    let id = match top {
                        SymbolicExpr::Leaf(own) => leaf(self, own),
                        SymbolicExpr::Neg { .. } => self.graph.push(Node::Neg(x)),
                        SymbolicExpr::Add { .. } => self.graph.push(Node::Add(x, y)),
                        SymbolicExpr::Sub { .. } => self.graph.push(Node::Sub(x, y)),
                        SymbolicExpr::Mul { .. } => self.graph.push(Node::Mul(x, y)),
                    };
                    if owners == Owners::Several {
                        self.by_address.insert(address(top), id);
                    }
                    ids.push(id);
                }
            }
        }
        ids[0]
    }
}

enum Visit<'a, A> {
    Enter(&'a SymbolicExpr<A>, Owners),
    Leave(&'a SymbolicExpr<A>, Owners),
}

/// An expression with one owner is met only through that one, and need not be remembered.
#[derive(Clone, Copy, PartialEq)]
enum Owners {
    One,
    Several,
}

fn operands<A>(expression: &SymbolicExpr<A>) -> [Option<&Arc<SymbolicExpr<A>>>; 2] {
    match expression {
        SymbolicExpr::Leaf(_) => [None, None],
        SymbolicExpr::Neg { x, .. } => [Some(x), None],
        SymbolicExpr::Add { x, y, .. }
        | SymbolicExpr::Sub { x, y, .. }
        | SymbolicExpr::Mul { x, y, .. } => [Some(x), Some(y)],
    }
}

impl<F: Field, E: Field> Graph<F, E> {
    pub fn push(&mut self, node: Node<F, E>) -> Id {
        *self.known.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    pub fn leaf(&mut self, leaf: Leaf<F, E>) -> Id {
        self.push(Node::Leaf(leaf))
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn leaves(&self) -> impl Iterator<Item = Leaf<F, E>> {
        self.nodes
            .iter()
            .filter_map(|node| if let Node::Leaf(leaf) = node { Some(*leaf) } else { None })
    }

    pub fn reads_next_row(&self, of: Part) -> bool {
        self.leaves()
            .any(|leaf| matches!(leaf, Leaf::Cell { part, is_next: true, .. } if part == of))
    }

    /// Computes nodes as they are asked for, each once.
    pub fn evaluator<V: Copy, L: FnMut(Leaf<F, E>) -> V>(
        &self,
        leaf: L,
    ) -> Evaluator<'_, F, E, V, L> {
        Evaluator { nodes: &self.nodes, values: vec![None; self.nodes.len()], leaf, computed: 0 }
    }
}

pub(crate) struct Evaluator<'a, F, E, V, L> {
    nodes: &'a [Node<F, E>],
    values: Vec<Option<V>>,
    leaf: L,
    /// The count of nodes so far.
    pub computed: usize,
}

impl<F: Copy, E: Copy, V, L: FnMut(Leaf<F, E>) -> V> Evaluator<'_, F, E, V, L>
where
    V: Copy + Add<Output = V> + Sub<Output = V> + Mul<Output = V> + Neg<Output = V>,
{
    pub fn get(&mut self, root: Id) -> V {
        let mut stack = vec![root];
        loop {
            if let Some(value) = self.values[root] {
                return value;
            }
            let top = stack[stack.len() - 1];
            match self.compute(top) {
                Ok(value) => {
                    (self.values[top], self.computed, _) =
                        (Some(value), self.computed + 1, stack.pop())
                }
                Err(missing) => stack.push(missing),
            }
        }
    }

    /// The error is an operand that is still to compute.
    fn compute(&mut self, id: Id) -> Result<V, Id> {
        let of = |id: Id| self.values[id].ok_or(id);
        Ok(match self.nodes[id] {
            Node::Leaf(leaf) => (self.leaf)(leaf),
            Node::Add(x, y) => of(x)? + of(y)?,
            Node::Sub(x, y) => of(x)? - of(y)?,
            Node::Mul(x, y) => of(x)? * of(y)?,
            Node::Neg(x) => -of(x)?,
        })
    }
}
