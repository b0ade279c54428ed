//! The kernel that multiplies a matrix of a prime field by a vector of an extension.

use super::field::{Library, at_rest, opaque_slot};
use super::helper::{packets, threads_with};
use super::stored::{stored_slot, stored_type};
use super::{division, skeleton};
use crate::limb::{self, Builder, Signature};
use crate::program::{Graph, Program, Step};
use crate::spec::{FieldSpec, Flavour};
use crate::wgsl::{self, Names};

/// Its threads hold many registers, so small workgroups fill a GPU more evenly.
const MAX_THREADS: u32 = 128;

/// The names of a burst's values and weights.
const VALUES: [&str; 8] = ["x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7"];
const WEIGHTS: [&str; 8] = ["w0", "w1", "w2", "w3", "w4", "w5", "w6", "w7"];

/// The module of `contraction.wgsl`, by what its terms are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Contraction {
    /// Values of the prime field, times weights.
    Weighted,
    /// The same, tuned for the rows of a row-major matrix.
    WeightedRows,
    /// Whole elements, times weights.
    Whole,
    /// Whole elements alone, such as the results of the splits.
    Plain,
}

/// One workgroup's shape.
#[derive(Clone, Copy, Debug)]
pub struct WorkgroupShape {
    /// A power of two.
    pub threads: u32,
    /// The outputs of each thread.
    pub thread_outputs: u32,
    /// The terms that it takes at a time.
    pub burst: u32,
}

impl WorkgroupShape {
    /// The shape for a field.
    pub fn of(spec: &FieldSpec) -> Self {
        let [thread_outputs, burst] = if spec.words() <= 4 { [4, 8] } else { [1, 1] };
        Self { threads: threads_with(spec.words()).min(MAX_THREADS), thread_outputs, burst }
    }
}

impl Contraction {
    /// Its text.
    pub fn module(self, spec: &FieldSpec, flavour: Flavour) -> Result<String, limb::Error> {
        let (names, shape, is_weighted) =
            (&Names::default(), WorkgroupShape::of(spec), self != Self::Plain);
        let value_words = match self {
            Self::Weighted | Self::WeightedRows => spec.prime_words(),
            Self::Whole | Self::Plain => spec.words(),
        };
        let burst = shape.burst as usize;
        let weights = if is_weighted { &WEIGHTS[..burst] } else { &[] };

        let mut b = Builder::new(flavour);
        let library = Library::define(&mut b, spec, names);
        let field = &*library.field;
        let total = opaque_slot("total", field, names);
        let values = VALUES[..burst].iter().map(|name| stored_slot(name, value_words));
        let operands = values.chain(weights.iter().map(|name| stored_slot(name, spec.words())));
        let signature = Signature {
            name: "accumulate".to_owned(),
            summary: "The total with a burst of further terms.".to_owned(),
            result: total.shape.clone(),
            parameters: [total].into_iter().chain(operands).collect(),
        };
        b.function(signature, |b, words| {
            let mut inputs = vec![field.resting().value(&words[0])];
            inputs.extend(words[1..].iter().map(|words| field.load(b, words)));
            let total = self.program(burst).lower(b, field, &inputs).remove(0);
            at_rest(b, field, &total)
        });
        let module = b.finish()?;

        let values = (0..burst).map(|k| format!("xs[r][{k}]"));
        let operands: Vec<String> =
            values.chain((0..weights.len()).map(|k| format!("ws[{k}]"))).collect();
        let kernel = skeleton(include_str!("../../wgsl/contraction.wgsl"), names)
            .with("VALUE_TYPE", stored_type(value_words))
            .with("IS_WEIGHTED", is_weighted)
            .with("SUMS_TOGETHER", self == Self::WeightedRows)
            .with("THREAD_COUNT", format_args!("{}u", shape.threads))
            .with("THREAD_OUTPUTS", format_args!("{}u", shape.thread_outputs))
            .with("BURST_LEN", format_args!("{burst}u"))
            .with("FUNCTIONS", wgsl::print(&module, library.len..))
            .with("OPERANDS", operands.join(", "));
        Ok([library.render(&module), packets(spec, names), kernel.render(), division()].concat())
    }

    /// Its inputs are the total, the values and then the weights.
    fn program(self, burst: usize) -> Program {
        let mut graph = Graph::default();
        let terms = (1..=burst).map(|position| {
            let value = graph.push(Step::Input(position));
            if self == Self::Plain {
                return value;
            }
            let weight = graph.push(Step::Input(position + burst));
            graph.push(Step::Mul(value, weight))
        });
        let mut terms: Vec<_> = terms.collect();
        terms.push(graph.push(Step::Input(0)));
        let total = terms[1..].iter().fold(terms[0], |sum, &term| graph.push(Step::Add(sum, term)));
        graph.finish(vec![total])
    }
}
