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

impl Step {
    fn operands(&self) -> impl Iterator<Item = Term> {
        let operands = match *self {
            Self::Input(_) | Self::Constant(_) => [None; 2],
            Self::Neg(x) | Self::Square(x) => [Some(x), None],
            Self::Add(x, y)
            | Self::Sub(x, y)
            | Self::Mul(x, y)
            | Self::MulPrescaled(x, y)
            | Self::MulPrepared(x, y) => [Some(x), Some(y)],
        };
        operands.into_iter().flatten()
    }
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
        let (mut values, mut sums) = (Vec::<Value>::new(), Sums::new(self));
        for (index, step) in self.steps.iter().enumerate() {
            let of = |term: &Term| &values[term.0];
            let value = match step {
                Step::Input(position) => input(b, *position),
                Step::Constant(x) => field.constant(b, x),
                Step::Add(x, y) => sums.add(b, field, Term(index), [x, y].map(|x| (*x, of(x)))),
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

/// Regroups long sums. Products share one reduction only among themselves, so a sum's other terms are added at its end.
struct Sums {
    /// For each step, whether its one reader is an addition.
    is_partial: Vec<bool>,
    /// What a partial sum's value still lacks.
    deferred: HashMap<Term, Value>,
}

impl Sums {
    fn new(program: &Program) -> Self {
        let mut readers = vec![0; program.steps.len()];
        for step in &program.steps {
            let weight = if matches!(step, Step::Add(..)) { 1 } else { 2 };
            step.operands().for_each(|operand| readers[operand.0] += weight);
        }
        program.outputs.iter().for_each(|output| readers[output.0] += 2);
        let is_partial = readers.into_iter().map(|count| count == 1).collect();
        Self { is_partial, deferred: HashMap::new() }
    }

    fn add(
        &mut self,
        b: &mut Builder,
        field: &dyn Arithmetic,
        sum: Term,
        operands: [(Term, &Value); 2],
    ) -> Value {
        let deferred = operands.map(|(term, _)| self.deferred.remove(&term));
        let mut terms: Vec<&Value> = operands.map(|(_, value)| value).into();
        terms.extend(deferred.iter().flatten());
        let mut total = |terms: &[&Value]| {
            terms[1..].iter().fold(terms[0].clone(), |sum, term| field.add(b, &sum, term))
        };
        let (products, others): (Vec<&Value>, Vec<&Value>) =
            terms.iter().partition(|term| term.is_sum_of_products());
        if products.is_empty() || others.is_empty() || (terms.len() == 2 && !self.is_partial[sum.0])
        {
            return total(&terms);
        }
        let (products, others) = (total(&products), total(&others));
        if self.is_partial[sum.0] {
            self.deferred.insert(sum, others);
            return products;
        }
        field.add(b, &products, &others)
    }
}
