//! Kernels that run a program on each element of some buffers.

use super::field::Library;
use super::stored::stored_slot;
use super::{ROW_WORKGROUPS, skeleton};
use crate::arith::{Arithmetic, Value};
use crate::limb::{self, Builder, Shape, Signature, Slot};
use crate::program::{Program, Step};
use crate::spec::{FieldSpec, Flavour};
use crate::wgsl::{self, Names};

/// What one thread loads and stores.
#[derive(Clone, Copy, Debug)]
pub struct Packet {
    /// The elements in it.
    pub elements: usize,
    pub(super) words: usize,
}

impl Packet {
    /// The packet of a field.
    pub fn of(spec: &FieldSpec) -> Self {
        let elements = (4 / spec.words()).max(1);
        Self { elements, words: elements * spec.words() }
    }

    fn slot(self, name: &'static str) -> Slot {
        stored_slot(name, self.words)
    }
}

/// One element, padded to whole vectors as a uniform buffer needs.
fn uniform_slot(spec: &FieldSpec) -> Slot {
    Slot::words("k", Shape::Vectors(4), spec.words().next_multiple_of(4))
}

/// The entry point that raises each element to the exponent in the parameters, one to a thread.
pub const POWER: &str = "power";

/// An entry point of the batch module. It writes binding 1 from the bindings after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the rest are named after their operations")]
pub enum Operation {
    Add,
    Sub,
    Mul,
    /// The left operand of an assigning form is binding 1 itself, since one buffer cannot be
    /// bound as both an input and the result.
    AddAssign,
    SubAssign,
    MulAssign,
    Neg,
    Square,
    /// The product with the element in the parameters.
    Scale,
    NegAssign,
    ScaleAssign,
}

impl Operation {
    const ALL: [Self; 11] = {
        use Operation::*;
        [Add, Sub, Mul, AddAssign, SubAssign, MulAssign, Neg, Square, Scale, NegAssign, ScaleAssign]
    };

    /// Its name in the module.
    pub fn entry(self) -> &'static str {
        match self {
            Self::Add => "add",
            Self::Sub => "sub",
            Self::Mul => "mul",
            Self::AddAssign => "add_assign",
            Self::SubAssign => "sub_assign",
            Self::MulAssign => "mul_assign",
            Self::Neg => "neg",
            Self::Square => "square",
            Self::Scale => "scale",
            Self::NegAssign => "neg_assign",
            Self::ScaleAssign => "scale_assign",
        }
    }

    /// Whether its first operand is the results.
    pub fn is_in_place(self) -> bool {
        self.sources()[0] == Source::Results
    }

    fn program(self) -> Program {
        match self {
            Self::Add | Self::AddAssign => Program::new(|_, [x, y]| Step::Add(x, y)),
            Self::Sub | Self::SubAssign => Program::new(|_, [x, y]| Step::Sub(x, y)),
            Self::Mul | Self::MulAssign | Self::Scale | Self::ScaleAssign => {
                Program::new(|_, [x, y]| Step::Mul(x, y))
            }
            Self::Neg | Self::NegAssign => Program::new(|_, [x]| Step::Neg(x)),
            Self::Square => Program::new(|_, [x]| Step::Square(x)),
        }
    }

    fn sources(self) -> &'static [Source] {
        match self {
            Self::Add | Self::Sub | Self::Mul => &[Source::First, Source::Second],
            Self::AddAssign | Self::SubAssign | Self::MulAssign => {
                &[Source::Results, Source::First]
            }
            Self::Neg | Self::Square => &[Source::First],
            Self::Scale => &[Source::First, Source::Uniform],
            Self::NegAssign => &[Source::Results],
            Self::ScaleAssign => &[Source::Results, Source::Uniform],
        }
    }
}

/// Where a program's input comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Results,
    First,
    Second,
    Uniform,
}

/// A field's WGSL, in which the public functions come first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BatchModule {
    /// The whole module.
    pub text: String,
    /// The length of the part that is [`super::field::text`].
    pub arithmetic_len: usize,
}

/// The module that the macro embeds: a field's arithmetic, then an entry point for each
/// [`Operation`] and for [`POWER`].
pub fn batch_module(
    spec: &FieldSpec,
    flavour: Flavour,
    names: &Names,
) -> Result<BatchModule, limb::Error> {
    let mut b = Builder::new(flavour);
    let library = Library::define(&mut b, spec, names);
    let field = &*library.field;
    let mut entries = String::new();
    for operation in Operation::ALL {
        // An assigning form shares the plain one's function.
        let function =
            names.function(&format!("packet_{}", operation.entry().trim_end_matches("_assign")));
        define_packet_function(&mut b, field, &function, &operation.program(), operation.sources());
        entries += &entry(names, operation.entry(), &function, operation.sources());
    }
    let module = b.finish()?;
    let arithmetic = library.render(&module);
    let power = skeleton(include_str!("../../wgsl/power.wgsl"), names).render();
    let arithmetic_len = arithmetic.len();
    let text =
        [arithmetic, wgsl::print(&module, library.len..), bindings(spec, names), entries, power]
            .concat();
    Ok(BatchModule { text, arithmetic_len })
}

/// The batch module, under a comment that tells another host how to run it.
pub fn explained_module(
    spec: &FieldSpec,
    flavour: Flavour,
    names: &Names,
) -> Result<String, limb::Error> {
    let guide = skeleton(include_str!("../../wgsl/batch_guide.wgsl"), names)
        .with("ELEMENT_BYTES", 4 * spec.words())
        .with("PARAMETER_BYTES", 16 + 4 * uniform_slot(spec).ranges.len())
        .with("PACKET_LEN", Packet::of(spec).elements)
        .with("ROW_LEN", ROW_WORKGROUPS);
    Ok(guide.render() + &batch_module(spec, flavour, names)?.text)
}

fn define_packet_function(
    b: &mut Builder,
    field: &dyn Arithmetic,
    name: &str,
    program: &Program,
    sources: &[Source],
) {
    let (packet, words) = (Packet::of(field.spec()), field.spec().words());
    let slot = |(&source, name)| {
        if source == Source::Uniform { uniform_slot(field.spec()) } else { packet.slot(name) }
    };
    let signature = Signature {
        name: name.to_owned(),
        summary: "The operation on each stored element of a packet.".to_owned(),
        parameters: sources.iter().zip(["x", "y"]).map(slot).collect(),
        result: packet.slot("result").shape,
    };
    b.function(signature, |b, operands| {
        let mut results = Vec::new();
        for element in 0..packet.elements {
            let start = |source| if source == Source::Uniform { 0 } else { element * words };
            let inputs: Vec<Value> = sources
                .iter()
                .zip(&operands)
                .map(|(&source, operand)| field.load(b, &operand[start(source)..][..words]))
                .collect();
            let outputs = program.lower(b, field, &inputs);
            results.extend(field.store(b, &outputs[0]));
        }
        results
    });
}

fn bindings(spec: &FieldSpec, names: &Names) -> String {
    let type_of = |slot: Slot| wgsl::type_name(&slot.shape, slot.ranges.len());
    skeleton(include_str!("../../wgsl/elementwise.wgsl"), names)
        .with("PACKET_TYPE", type_of(Packet::of(spec).slot("packet")))
        .with("OPERAND_TYPE", type_of(uniform_slot(spec)))
        .render()
}

fn entry(names: &Names, entry: &str, function: &str, sources: &[Source]) -> String {
    let operands = sources.iter().map(|source| match source {
        Source::Results => "results[i]",
        Source::First => "first[i]",
        Source::Second => "second[i]",
        Source::Uniform => "parameters.operand",
    });
    skeleton(include_str!("../../wgsl/entry.wgsl"), names)
        .with("ENTRY", entry)
        .with("OPERATION", function)
        .with("OPERANDS", operands.collect::<Vec<_>>().join(", "))
        .render()
}
