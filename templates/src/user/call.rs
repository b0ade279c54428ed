//! The module that calls a user's function on each row of some columns.

use naga::{Function, Handle, Module, Type, TypeInner};

use super::check::{Parsed, check_text, parse, stand_ins};
use super::flatten::flattened;
use super::form::{Form, Mismatch, check_loads};
use super::guards::{self, Guarded};
use super::{ElementType, Fault, NamedField, Source, WgslError};
use crate::kernel::stored::{stored_shape, stored_type};
use crate::kernel::{MAX_PARAMETER_WORDS, field, skeleton};
use crate::spec::Flavour;
use crate::wgsl::{Names, components, construct};

/// The module's entry point.
pub const ENTRY: &str = "gpu_field_main";
/// The threads in a workgroup. A user's function may need many registers.
pub const THREADS: u32 = 64;
/// The generated code grows with an element's words.
const MAX_ELEMENT_WORDS: usize = 1024;

/// The name of a buffer. Those of the results come first, and then those that are read.
pub fn buffer_name(index: usize) -> String {
    format!("gpu_field_buffer{index}")
}

/// What a parameter of the function gets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// An element of the next buffer that is read.
    Buffer(ElementType),
    /// The next of the parameters' constants.
    Constant(ElementType),
    /// The row's number.
    RowIndex,
}

/// Where a slice's elements are in one buffer.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    /// The first row's.
    pub first: u32,
    /// From row to row: 1, or 0 for a value that all rows share.
    pub step: u32,
}

/// The rows of one dispatch.
pub struct Slice<'a> {
    /// The number of the first.
    pub first_row: u32,
    /// Their count.
    pub rows: u32,
    /// For each result, then for each buffer that is read.
    pub positions: &'a [Position],
    /// The constants' words.
    pub constants: &'a [u32],
}

impl Slice<'_> {
    /// The words of the kernel's uniform buffer.
    pub fn parameters(&self) -> Vec<u32> {
        let positions = self.positions.iter().flat_map(|at| [at.first, at.step, 0, 0]);
        let header = [self.rows, self.first_row, 2, 0].into_iter().chain(positions);
        header.chain(self.constants.iter().copied()).collect()
    }
}

/// A function of a user's, and the types that it is called with. The module writes its fault word and
/// then each result, and reads each [`Argument::Buffer`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The text that declares it.
    pub source: Source,
    /// The fields that the text uses.
    pub fields: Vec<NamedField>,
    /// Its name.
    pub function: String,
    /// One for each parameter.
    pub arguments: Vec<Argument>,
    /// Its result, or the members of the struct that it returns.
    pub results: Vec<ElementType>,
}

/// The entry point's own text, as it is put together.
#[derive(Default)]
struct Entry {
    buffers: Vec<String>,
    statements: Vec<String>,
}

impl Entry {
    fn declare(&mut self, value: String) -> String {
        let name = format!("gpu_field_v{}", self.statements.len());
        self.statements.push(format!("        let {name} = {value};"));
        name
    }

    /// Binds the next buffer, and returns the expression for this row's element in it.
    fn bind(&mut self, element: &ElementType, access: &str) -> String {
        let (index, stored) = (self.buffers.len(), stored_type(element.words()));
        let buffer = buffer_name(index);
        self.buffers.push(format!(
            "@group(0) @binding({}) var<storage, {access}> {buffer}: array<{stored}>;\n",
            index + 2
        ));
        format!("{buffer}[gpu_field_position({index}u, gpu_field_row)]")
    }
}

impl Call {
    /// Its text, which naga has accepted. This, and whatever compiles it, needs [`super::with_deep_stack`].
    pub fn module(&self, flavour: Flavour) -> Result<String, WgslError> {
        let names: Vec<&Names> = self.fields.iter().map(|field| &field.names).collect();
        let words: Vec<usize> = self.fields.iter().map(|field| field.spec.words()).collect();
        check_text(&self.source, &names)?;
        // The stand-ins hide what is not public.
        let parsed = parse(&stand_ins(&names, &words, None), &self.source, flavour)
            .map_err(|refusal| refusal.explained(&self.source, &names, &words))?;
        check_loads(&self.source, &parsed, &self.fields)?;
        let entry = self.entry(&parsed)?;
        let fields: Result<String, WgslError> =
            self.fields.iter().map(|field| guarded(field, flavour)).collect();
        let Guarded { source, functions } = guards::guarded(&self.source, &parsed);
        let source = flattened(&source);
        let whole = parse(&(fields? + &entry + functions), &source, flavour);
        Ok(whole
            .map_err(|refusal| WgslError::new(refusal.diagnosis(&source, &names).message))?
            .frame
            .text)
    }

    fn entry(&self, Parsed { module, frame, .. }: &Parsed) -> Result<String, WgslError> {
        let declared = module.functions.iter().filter_map(|(handle, function)| {
            let offset = frame.written(module.functions.get_span(handle))?.start;
            Some((function.name.as_deref()?, function, offset))
        });
        let (declared, wanted) = (declared.collect::<Vec<_>>(), &self.function);
        let Some(&(_, function, offset)) = declared.iter().find(|(name, ..)| *name == wanted)
        else {
            let names: Vec<&str> = declared.iter().map(|&(name, ..)| name).collect();
            return Err(WgslError::new(format_args!(
                "there is no function {wanted:?}; the text has {names:?}"
            )));
        };
        let entry = self.statements(module, function).map_err(|problem| {
            self.source.error_at(offset, format_args!("`{wanted}` {problem}"))
        })?;
        Ok(skeleton(include_str!("../../wgsl/call.wgsl"), &Names::default())
            .with("BUFFERS", entry.buffers.concat())
            .with("STATEMENTS", entry.statements.join("\n"))
            .with("THREAD_COUNT", format_args!("{THREADS}u"))
            .with("LOOP_CUT_SHORT", Fault::LoopCutShort.literal())
            .render())
    }

    /// An error is the rest of a sentence that starts with the function's name.
    fn statements(&self, module: &Module, function: &Function) -> Result<Entry, String> {
        if function.arguments.len() != self.arguments.len() {
            let (taken, given) = (function.arguments.len(), self.arguments.len());
            return Err(format!("has {taken} parameters, and the call gives it {given}"));
        }
        let mut entry = Entry::default();
        let targets: Vec<String> =
            self.results.iter().map(|element| entry.bind(element, "read_write")).collect();
        let reads = self.arguments.iter().filter(|given| matches!(given, Argument::Buffer(_)));
        let mut constant = 4 * (1 + targets.len() + reads.count());

        let mut values = Vec::new();
        for (parameter, argument) in function.arguments.iter().zip(&self.arguments) {
            let element = match argument {
                Argument::Buffer(element) | Argument::Constant(element) => element,
                Argument::RowIndex => &ElementType::U32,
            };
            let what = format!("takes `{}`", parameter.name.as_deref().unwrap_or_default());
            let (form, len) = (self.form(element, module, parameter.ty, &what)?, element.words());
            values.push(form.build(&match argument {
                Argument::Buffer(_) => {
                    let stored = entry.bind(element, "read");
                    components(&entry.declare(stored), &stored_shape(len), len)
                }
                Argument::Constant(_) => {
                    constant += len;
                    let word = |at: usize| format!("gpu_field_parameters[{}][{}]", at / 4, at % 4);
                    (constant - len..constant).map(word).collect()
                }
                Argument::RowIndex => vec!["gpu_field_parameters[0].y + gpu_field_row".to_owned()],
            }));
        }
        if constant > MAX_PARAMETER_WORDS {
            return Err(format!(
                "needs {constant} words for its constants and columns, and the limit is {MAX_PARAMETER_WORDS}"
            ));
        }

        let result = entry.declare(format!("{}({})", self.function, values.join(", ")));
        let outputs = self.outputs(module, function, &result)?;
        for ((element, target), output) in self.results.iter().zip(targets).zip(outputs) {
            let form = self.form(element, module, output.written, &output.what)?;
            let words = form.flatten(&output.value, &mut |value| entry.declare(value));
            let stored = construct(&stored_shape(words.len()), &words);
            entry.statements.push(format!("        {target} = {stored};"));
        }
        Ok(entry)
    }

    fn outputs(
        &self,
        module: &Module,
        function: &Function,
        result: &str,
    ) -> Result<Vec<Output>, String> {
        let written =
            function.result.as_ref().ok_or("returns nothing; return each row's result")?.ty;
        let Type { name, inner } = &module.types[written];
        let is_field =
            self.fields.iter().any(|field| name.as_deref() == Some(field.names.element()));
        let is_whole = is_field || matches!(self.results[..], [ElementType::Struct { .. }]);
        let outputs: Vec<Output> = match inner {
            TypeInner::Struct { members, .. } if !is_whole => members
                .iter()
                .map(|member| {
                    let name = member.name.as_deref().unwrap_or_default();
                    let (value, what) = (format!("{result}.{name}"), format!("returns `{name}`"));
                    Output { value, written: member.ty, what }
                })
                .collect(),
            _ => vec![Output {
                value: result.to_owned(),
                written,
                what: "returns its result".to_owned(),
            }],
        };
        let (returned, wanted) = (outputs.len(), self.results.len());
        if returned != wanted {
            return Err(format!(
                "has {returned} results, and the call asks for {wanted}; several are the members of a struct"
            ));
        }
        Ok(outputs)
    }

    fn form(
        &self,
        element: &ElementType,
        module: &Module,
        written: Handle<Type>,
        what: &str,
    ) -> Result<Form<'_>, String> {
        let words = element.words();
        if !(1..=MAX_ELEMENT_WORDS).contains(&words) {
            return Err(format!(
                "{what} as {words} words; an element has 1 to {MAX_ELEMENT_WORDS}"
            ));
        }
        Form::of(element, module, written, &self.fields).map_err(|mismatch| {
            match (element.type_name(&self.fields), mismatch) {
                (Ok(needed), Mismatch::Shape) => {
                    format!("{what} in a type that does not match the call's; write `{needed}`")
                }
                (Ok(needed), Mismatch::Field(other)) => {
                    format!(
                        "{what} as `{other}`, and the call has `{needed}`, which is another field; write `{needed}`")
                }
                (Err(advice), Mismatch::Shape) => format!("{what} from {advice}"),
                (Err(advice), Mismatch::Field(other)) => {
                    format!("{what} as `{other}` from {advice}")
                }
            }
        })
    }
}

/// A value that goes to one column.
struct Output {
    value: String,
    written: Handle<Type>,
    /// For messages.
    what: String,
}

/// A field's text, with a `load` that refuses words of p or more.
pub(super) fn guarded(
    NamedField { spec, names }: &NamedField,
    flavour: Flavour,
) -> Result<String, WgslError> {
    let load = format!("fn {}", names.function("load"));
    let arithmetic = field::text(spec, flavour, names).map_err(WgslError::new)?;
    let modulus = spec.split(spec.modulus());
    let comparisons = (0..spec.words()).map(|index| {
        let (place, word) = (index % modulus.len(), format!("words[{index}]"));
        let digit = format!("{:#x}u", modulus[place]);
        let mut line = match place {
            0 => format!("    is_below = {word} < {digit};"),
            _ => format!("    is_below = select(({word} < {digit}), is_below, {word} == {digit});"),
        };
        if place + 1 == modulus.len() {
            line += "\n    is_reduced &= is_below;";
        }
        line
    });
    let guard = skeleton(include_str!("../../wgsl/guard.wgsl"), names)
        .with("COMPARISONS", comparisons.collect::<Vec<_>>().join("\n"))
        .with("UNREDUCED_LOAD", Fault::UnreducedLoad.literal());
    Ok(arithmetic.replacen(&format!("{load}("), &format!("{load}_unchecked("), 1) + &guard.render())
}
