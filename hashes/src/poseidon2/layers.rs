//! The rounds as short programs, which the host, the generator and users' WGSL each run in their own way.

use gpu_field_runtime::BigUint;

/// Greater factors take a product, or a shift if they are powers of two.
const MAX_ADDED_FACTOR: u32 = 4;
const MAX_SHIFT: i32 = 32;

/// A value: one of the inputs, or else a step's result.
type Term = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Add(Term, Term),
    Sub(Term, Term),
    Mul(Term, Term),
    /// Times one of the layer's factors, which may be 2 to this power.
    Scale {
        x: Term,
        factor: usize,
        shift: Option<i32>,
    },
}

/// Its inputs are the state, and then its round's constants.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Layer {
    pub inputs: usize,
    pub factors: Vec<BigUint>,
    steps: Vec<Step>,
    outputs: Vec<Term>,
}

pub(crate) trait Operations {
    type Value: Clone;

    fn add(&mut self, x: &Self::Value, y: &Self::Value) -> Self::Value;
    fn sub(&mut self, x: &Self::Value, y: &Self::Value) -> Self::Value;
    fn mul(&mut self, x: &Self::Value, y: &Self::Value) -> Self::Value;
    /// x times the layer's factor with this index.
    fn scale(&mut self, x: &Self::Value, factor: usize, shift: Option<i32>) -> Self::Value;
}

impl Layer {
    /// Replaces the inputs in `values` by the new state.
    pub fn run<O: Operations>(&self, operations: &mut O, values: &mut Vec<O::Value>) {
        for &step in &self.steps {
            values.push(match step {
                Step::Add(x, y) => operations.add(&values[x], &values[y]),
                Step::Sub(x, y) => operations.sub(&values[x], &values[y]),
                Step::Mul(x, y) => operations.mul(&values[x], &values[y]),
                Step::Scale { x, factor, shift } => operations.scale(&values[x], factor, shift),
            });
        }
        let len = values.len();
        self.outputs.iter().for_each(|&output| values.push(values[output].clone()));
        values.drain(..len);
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }
}

/// The shapes of `ExternalBlock`, on integers.
pub(super) enum Block {
    Circulant,
    Paper,
    Rows(Vec<Vec<BigUint>>),
}

pub(super) struct Writer<'a> {
    modulus: &'a BigUint,
    layer: Layer,
}

impl<'a> Writer<'a> {
    /// The layer whose state `write` gives, from its inputs.
    pub fn layer(
        modulus: &'a BigUint,
        inputs: usize,
        write: impl FnOnce(&mut Self, Vec<Term>) -> Vec<Term>,
    ) -> Layer {
        let mut writer = Self {
            modulus,
            layer: Layer { inputs, factors: Vec::new(), steps: Vec::new(), outputs: Vec::new() },
        };
        Layer { outputs: write(&mut writer, (0..inputs).collect()), ..writer.layer }
    }

    fn push(&mut self, step: Step) -> Term {
        self.layer.steps.push(step);
        self.layer.inputs + self.layer.steps.len() - 1
    }

    fn add(&mut self, x: Term, y: Term) -> Term {
        self.push(Step::Add(x, y))
    }

    /// As a tree, so that a GPU's thread has independent work.
    fn sum(&mut self, terms: &[Term]) -> Term {
        let [_, _, ..] = terms else { return terms[0] };
        let (left, right) = terms.split_at(terms.len() / 2);
        let [left, right] = [left, right].map(|half| self.sum(half));
        self.add(left, right)
    }

    /// `count` times x if `step` adds, and x to that power if it multiplies.
    fn repeated(&mut self, step: fn(Term, Term) -> Step, x: Term, count: u32) -> Term {
        (0..count.ilog2()).rev().fold(x, |result, bit| {
            let doubled = self.push(step(result, result));
            if count >> bit & 1 == 1 { self.push(step(doubled, x)) } else { doubled }
        })
    }

    fn small(factor: &BigUint) -> Option<u32> {
        u32::try_from(factor).ok().filter(|factor| (1..=MAX_ADDED_FACTOR).contains(factor))
    }

    fn shift(&self, factor: &BigUint) -> Option<i32> {
        let is_power = |shift: &i32| match shift.unsigned_abs() {
            bits if *shift > 0 => (BigUint::ONE << bits) % self.modulus == *factor,
            bits => (factor << bits) % self.modulus == BigUint::ONE,
        };
        (1..=MAX_SHIFT).flat_map(|bits| [-bits, bits]).find(is_power)
    }

    fn scale(&mut self, x: Term, factor: &BigUint) -> Term {
        if let Some(count) = Self::small(factor) {
            return self.repeated(Step::Add, x, count);
        }
        self.layer.factors.push(factor.clone());
        self.push(Step::Scale {
            x,
            factor: self.layer.factors.len() - 1,
            shift: self.shift(factor),
        })
    }

    /// sum + factor * x, by a difference if the factor's negative is the cheaper.
    fn add_multiple(&mut self, sum: Term, x: Term, factor: &BigUint) -> Term {
        let cost = |factor| {
            if Self::small(factor).is_some() {
                0
            } else {
                1 + u8::from(self.shift(factor).is_none())
            }
        };
        let negative = self.modulus - factor;
        if cost(&negative) < cost(factor) {
            let multiple = self.scale(x, &negative);
            return self.push(Step::Sub(sum, multiple));
        }
        let multiple = self.scale(x, factor);
        self.add(sum, multiple)
    }

    /// (x + constant)^power.
    pub fn s_box(&mut self, x: Term, constant: Term, power: u32) -> Term {
        let base = self.add(x, constant);
        self.repeated(Step::Mul, base, power)
    }

    fn block(&mut self, block: &Block, x: &[Term]) -> Vec<Term> {
        let Block::Rows(rows) = block else {
            let (left, right) = (self.add(x[0], x[1]), self.add(x[2], x[3]));
            let mut plus = |sum, x, count: u32| self.add_multiple(sum, x, &count.into());
            if let Block::Circulant = block {
                let all = plus(left, right, 1);
                let (low, high) = (plus(all, x[1], 1), plus(all, x[3], 1));
                return vec![
                    plus(low, left, 1),
                    plus(low, x[2], 2),
                    plus(high, right, 1),
                    plus(high, x[0], 2),
                ];
            }
            let (low, high) = (plus(right, x[1], 2), plus(left, x[3], 2));
            let (second, fourth) = (plus(low, left, 4), plus(high, right, 4));
            return vec![plus(second, high, 1), second, plus(fourth, low, 1), fourth];
        };
        let row = |row: &Vec<BigUint>| {
            let first = self.scale(x[0], &row[0]);
            x.iter()
                .zip(row)
                .skip(1)
                .fold(first, |sum, (&x, factor)| self.add_multiple(sum, x, factor))
        };
        rows.iter().map(row).collect()
    }

    pub fn external(&mut self, block: &Block, state: &[Term]) -> Vec<Term> {
        let size = if let Block::Rows(rows) = block { rows.len() } else { 4 };
        let mixed: Vec<Term> = state.chunks(size).flat_map(|x| self.block(block, x)).collect();
        let sums: Vec<Term> = (0..size)
            .map(|first| {
                self.sum(&mixed[first..].iter().copied().step_by(size).collect::<Vec<_>>())
            })
            .collect();
        mixed.iter().zip(sums.iter().cycle()).map(|(&x, &sum)| self.add(x, sum)).collect()
    }

    pub fn internal(
        &mut self,
        diagonal: &[BigUint],
        off_diagonal: &BigUint,
        state: &[Term],
    ) -> Vec<Term> {
        // The first comes last, since it waits for its S-box.
        let rest = self.sum(&state[1..]);
        let all = self.add(rest, state[0]);
        let sum = self.scale(all, off_diagonal);
        state.iter().zip(diagonal).map(|(&x, factor)| self.add_multiple(sum, x, factor)).collect()
    }
}
