//! What passes and crossings share: butterflies and scalings as programs, and reads of tables.

use gpu_field_templates::arith::{Arithmetic, Value};
use gpu_field_templates::kernel::stored::{stored_slot, word_slot};
use gpu_field_templates::limb::{Binary, Builder, FunctionId, Import, Word};
use gpu_field_templates::program::{Graph, Step, Term};
use gpu_field_templates::spec::FieldSpec;

/// How a pair x, y is combined with its twiddle t.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Butterfly {
    /// x + t y and x - t y.
    CooleyTukey,
    /// x + y and t (x - y).
    GentlemanSande,
}

/// A table that gives the power for an index as a product, with one entry for each digit of the
/// index. It has 2^`bits` entries for the lowest digit, then as many for the next, and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digits {
    /// The digits in an index.
    pub count: u32,
    /// The bits in each.
    pub bits: u32,
}

/// Which end of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// Before its butterflies.
    Input,
    /// After them.
    Output,
}

/// A product of each element with a factor that depends on its row: a coset's shift, or 1/n.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scaling {
    /// When it happens.
    pub side: Side,
    /// The shape of the table of factors.
    pub digits: Digits,
}

/// A multiplier, as the entries of prescaled tables.
pub(super) enum Twiddle {
    /// The product of these, and so 1 if there are none.
    Factors(Vec<Value>),
    /// One from [`Arithmetic::prepare`].
    Prepared(Value),
}

impl Twiddle {
    fn entries(&self) -> &[Value] {
        match self {
            Self::Factors(entries) => entries,
            Self::Prepared(entry) => std::slice::from_ref(entry),
        }
    }

    /// x times this. The entries are the program's inputs from position `first` on.
    fn multiply(&self, graph: &mut Graph, x: Term, first: usize) -> Term {
        let positions = first..first + self.entries().len();
        let entries: Vec<Term> =
            positions.map(|position| graph.push(Step::Input(position))).collect();
        match self {
            Self::Factors(_) => {
                entries.into_iter().fold(x, |x, y| graph.push(Step::MulPrescaled(x, y)))
            }
            Self::Prepared(_) => graph.push(Step::MulPrepared(x, entries[0])),
        }
    }
}

impl Butterfly {
    pub(super) fn lower(
        self,
        b: &mut Builder,
        field: &dyn Arithmetic,
        pair: [Value; 2],
        twiddle: &Twiddle,
    ) -> [Value; 2] {
        let mut graph = Graph::default();
        let [x, mut y] = [0, 1].map(|position| graph.push(Step::Input(position)));
        if self == Self::CooleyTukey {
            y = twiddle.multiply(&mut graph, y, 2);
        }
        let (sum, mut difference) = (graph.push(Step::Add(x, y)), graph.push(Step::Sub(x, y)));
        if self == Self::GentlemanSande {
            difference = twiddle.multiply(&mut graph, difference, 2);
        }
        let mut outputs = graph.finish(vec![sum, difference]).lower(
            b,
            field,
            &[&pair, twiddle.entries()].concat(),
        );
        [outputs.remove(0), outputs.remove(0)]
    }
}

/// A skeleton's function that reads one element of a table.
#[derive(Clone, Copy)]
pub(super) struct Table(FunctionId);

impl Table {
    pub fn import(b: &mut Builder, name: &str, spec: &FieldSpec) -> Self {
        Self(b.import(
            name,
            Import::Pure,
            vec![word_slot("index")],
            stored_slot("entry", spec.words()),
        ))
    }

    pub fn entry(self, b: &mut Builder, field: &dyn Arithmetic, index: Word) -> Value {
        let words = b.call(self.0, &[&[index]]);
        field.load(b, &words)
    }

    /// The entries whose product is the power for `index`. Its bits above the digits are ignored.
    pub fn entries(
        self,
        b: &mut Builder,
        field: &dyn Arithmetic,
        digits: Digits,
        index: Word,
    ) -> Vec<Value> {
        let entries = (0..digits.count).map(|place| {
            let shifted = b.shift_right(index, place * digits.bits);
            let digit = b.wrapping_with(Binary::And, shifted, (1 << digits.bits) - 1);
            let entry = b.wrapping_with(Binary::Add, digit, u64::from(place) << digits.bits);
            self.entry(b, field, entry)
        });
        entries.collect()
    }

    /// x, scaled for its row if `scaling` is on this side.
    pub fn scale(
        self,
        b: &mut Builder,
        field: &dyn Arithmetic,
        scaling: Option<Scaling>,
        side: Side,
        x: Value,
        row: Word,
    ) -> Value {
        let Some(Scaling { digits, .. }) = scaling.filter(|scaling| scaling.side == side) else {
            return x;
        };
        let factors = Twiddle::Factors(self.entries(b, field, digits, row));
        let mut graph = Graph::default();
        let input = graph.push(Step::Input(0));
        let output = factors.multiply(&mut graph, input, 1);
        graph.finish(vec![output]).lower(b, field, &[&[x], factors.entries()].concat()).remove(0)
    }
}
