//! A graph of field operations, and its lowering to limb code.

use std::cmp::Reverse;
use std::collections::HashMap;

use num_bigint::BigUint;

use crate::arith::{Arithmetic, Value};
use crate::limb::Builder;

/// The result of one step of a [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term(usize);

/// One field operation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the rest are named after their operations")]
pub enum Step {
    /// The program's input at this position.
    Input(usize),
    /// An element that is written into the code.
    Constant(BigUint),
    Add(Term, Term),
    Sub(Term, Term),
    Neg(Term),
    Mul(Term, Term),
    Square(Term),
    /// The first times the second, which was multiplied by [`Arithmetic::prescale`] beforehand.
    MulPrescaled(Term, Term),
    /// The same, where the second comes from [`Arithmetic::prepare`].
    MulPrepared(Term, Term),
}

/// Steps in order of dependence, and those that are its outputs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    steps: Vec<Step>,
    outputs: Vec<Term>,
}

/// Collects the steps of a [`Program`], keeping equal ones once.
#[derive(Default)]
pub struct Graph {
    steps: Vec<Step>,
    known: HashMap<Step, Term, foldhash::fast::RandomState>,
}

impl Graph {
    /// Adds a step.
    pub fn push(&mut self, step: Step) -> Term {
        *self.known.entry(step).or_insert_with_key(|step| {
            self.steps.push(step.clone());
            Term(self.steps.len() - 1)
        })
    }

    /// The program with these outputs.
    pub fn finish(self, outputs: Vec<Term>) -> Program {
        Program { steps: self.steps, outputs }
    }
}

impl Program {
    /// The program of `N` inputs whose one output is the step that `last` returns.
    pub fn new<const N: usize>(last: impl FnOnce(&mut Graph, [Term; N]) -> Step) -> Self {
        let mut graph = Graph::default();
        let inputs = std::array::from_fn(|position| graph.push(Step::Input(position)));
        let step = last(&mut graph, inputs);
        let output = graph.push(step);
        graph.finish(vec![output])
    }

    /// Emits the steps into the function that `b` is building, and returns the outputs, unreduced.
    pub fn lower(&self, b: &mut Builder, field: &dyn Arithmetic, inputs: &[Value]) -> Vec<Value> {
        self.lower_with(b, field, |_, position| inputs[position].clone(), |_, _, _| {})
    }

    /// [`Program::lower`] for long programs, which should keep few values alive: it asks for each
    /// input at its own step, and shows each output, with its position, as soon as it is ready.
    pub fn lower_with(
        &self,
        b: &mut Builder,
        field: &dyn Arithmetic,
        mut input: impl FnMut(&mut Builder, usize) -> Value,
        mut output: impl FnMut(&mut Builder, usize, &Value),
    ) -> Vec<Value> {
        let mut waiting: Vec<usize> = (0..self.outputs.len()).collect();
        waiting.sort_by_key(|&position| Reverse(self.outputs[position].0));
        let mut values: Vec<Value> = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            let of = |term: &Term| &values[term.0];
            let value = match step {
                Step::Input(position) => input(b, *position),
                Step::Constant(x) => field.constant(b, x),
                Step::Add(x, y) => field.add(b, of(x), of(y)),
                Step::Sub(x, y) => field.sub(b, of(x), of(y)),
                Step::Neg(x) => {
                    let zero = field.constant(b, &BigUint::ZERO);
                    field.sub(b, &zero, of(x))
                }
                Step::Mul(x, y) if x != y => field.mul(b, of(x), of(y)),
                Step::Mul(x, _) | Step::Square(x) => field.square(b, of(x)),
                Step::MulPrescaled(x, y) => field.mul_prescaled(b, of(x), of(y)),
                Step::MulPrepared(x, y) => field.mul_prepared(b, of(x), of(y)),
            };
            while let Some(position) = waiting.pop_if(|&mut next| self.outputs[next].0 == index) {
                output(b, position, &value);
            }
            values.push(value);
        }
        self.outputs.iter().map(|term| values[term.0].clone()).collect()
    }
}
