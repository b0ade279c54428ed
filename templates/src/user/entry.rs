//! The entry point of a call, and the functions through which it reads tables.

use naga::{Function, Handle, Module, Type, TypeInner};

use super::check::Parsed;
use super::form::{Form, Mismatch};
use super::tables::{Declared, element_function, len_function};
use super::words::{self, Meaning};
use super::{
    Argument, Binding, Call, ElementType, Fault, Place, THREADS, Table, WgslError, buffer_name,
};
use crate::kernel::stored::{stored_shape, stored_type};
use crate::kernel::views::{self, header_words};
use crate::kernel::{MAX_PARAMETER_WORDS, skeleton};
use crate::wgsl::{Names, components, construct};

/// The generated code grows with an element's words.
const MAX_ELEMENT_WORDS: usize = 1024;

/// The top-level names in [`views::TEXTS`], which must not meet the user's.
const VIEW_NAMES: [&str; 10] = [
    "parameters",
    "straight",
    "cyclic",
    "reversed",
    "locate",
    "constant",
    "divide",
    "Divisor",
    "Division",
    "reverse",
];

pub(super) fn text(
    call: &Call,
    parsed: &Parsed,
    tables: &[Declared],
    meanings: &words::Results,
) -> Result<String, WgslError> {
    let Parsed { module, info, frame } = parsed;
    let declared = module.functions.iter().filter_map(|(handle, function)| {
        let offset = frame.written(module.functions.get_span(handle))?.start;
        Some((function.name.as_deref()?, handle, offset))
    });
    let (declared, wanted) = (declared.collect::<Vec<_>>(), &call.function);
    let Some(&(_, handle, offset)) = declared.iter().find(|(name, ..)| *name == wanted) else {
        let names: Vec<&str> = declared.iter().map(|&(name, ..)| name).collect();
        return Err(WgslError::new(format_args!(
            "there is no function {wanted:?}; the text has {names:?}"
        )));
    };
    let refuse =
        |problem: String| call.source.error_at(offset, format_args!("`{wanted}` {problem}"));
    if let Some(Table { name, .. }) =
        call.tables.iter().find(|given| tables.iter().all(|table| table.name != given.name))
    {
        return Err(WgslError::new(format_args!(
            "there is no table {name:?}; declare it as `var<storage> name: array<T>;`"
        )));
    }
    let is_missing = |table: &&Declared| {
        !info[handle][table.global].is_empty()
            && call.tables.iter().all(|given| given.name != table.name)
    };
    if let Some(Declared { name, .. }) = tables.iter().find(is_missing) {
        return Err(refuse(format!(
            "reads the table `{name}`; give it with `table({name:?}, &column)`"
        )));
    }

    let mut entry = Entry { call, module, statements: Vec::new() };
    entry.call(&module.functions[handle], meanings.get(&handle).copied()).map_err(refuse)?;
    let table = |(position, table): (usize, &Declared)| {
        entry
            .table(position, table)
            .map_err(|problem| call.source.error_at(table.bytes.start, problem))
    };
    let tables = tables.iter().enumerate().map(table).collect::<Result<String, _>>()?;
    let buffer = |(index, &Binding { words, is_written }): (usize, &Binding)| {
        let access = if is_written { "read_write" } else { "read" };
        format!(
            "@group(0) @binding({}) var<storage, {access}> {}: array<{}>;\n",
            index + 2,
            buffer_name(index),
            stored_type(words)
        )
    };
    let names = &Names::default();
    let views = views::TEXTS.map(|text| {
        VIEW_NAMES
            .iter()
            .fold(skeleton(text, names), |text, name| {
                text.with(name, format_args!("gpu_field_{name}"))
            })
            .render()
    });
    let own = skeleton(include_str!("../../wgsl/call.wgsl"), names)
        .with("BUFFERS", call.buffers.iter().enumerate().map(buffer).collect::<String>())
        .with("STATEMENTS", entry.statements.join("\n"))
        .with("THREAD_COUNT", format_args!("{THREADS}u"))
        .with("LOOP_CUT_SHORT", Fault::LoopCutShort.literal());
    Ok([own.render(), tables, views.concat()].concat())
}

struct Entry<'a> {
    call: &'a Call,
    module: &'a Module,
    statements: Vec<String>,
}

fn parameter_word(word: usize) -> String {
    format!("gpu_field_parameters[{}][{}]", word / 4, word % 4)
}

impl<'a> Entry<'a> {
    fn declare(&mut self, value: String) -> String {
        let name = format!("gpu_field_v{}", self.statements.len());
        self.statements.push(format!("        let {name} = {value};"));
        name
    }

    fn first_constant(&self) -> usize {
        header_words(self.call.views.len(), self.call.buffers.len())
    }

    /// The elements of its buffer that hold this row's `len` words.
    fn elements(&self, Place { buffer, view, column }: Place, len: usize) -> Vec<String> {
        let (name, steps) = (buffer_name(buffer), header_words(self.call.views.len(), buffer) / 4);
        let element = |part| {
            format!(
                "{name}[gpu_field_locate({steps}u, gpu_field_row{view}, {}u)]",
                column as usize + part
            )
        };
        (0..len / self.call.buffers[buffer].words).map(element).collect()
    }

    fn load(&mut self, place: Place, len: usize) -> Vec<String> {
        let each = self.call.buffers[place.buffer].words;
        self.elements(place, len)
            .into_iter()
            .flat_map(|element| components(&self.declare(element), &stored_shape(each), each))
            .collect()
    }

    fn store(&mut self, place: Place, words: &[String]) {
        let each = self.call.buffers[place.buffer].words;
        for (element, words) in
            self.elements(place, words.len()).into_iter().zip(words.chunks(each))
        {
            self.statements
                .push(format!("        {element} = {};", construct(&stored_shape(each), words)));
        }
    }

    /// An error is the rest of a sentence that starts with the function's name.
    fn call(&mut self, function: &Function, meaning: Option<Meaning>) -> Result<(), String> {
        let call = self.call;
        if function.arguments.len() != call.arguments.len() {
            let (taken, given) = (function.arguments.len(), call.arguments.len());
            return Err(format!("has {taken} parameters, and the call gives it {given}"));
        }
        self.statements.extend(call.views.iter().enumerate().map(|(view, kind)| {
            format!(
                "        let gpu_field_row{view} = gpu_field_{}({}u, gpu_field_row);",
                kind.function(),
                header_words(view, 0) / 4
            )
        }));
        let (mut values, mut constant) =
            (Vec::new(), self.first_constant() + 2 * call.tables.len());
        for (parameter, argument) in function.arguments.iter().zip(&call.arguments) {
            let element = match argument {
                Argument::Read(element, _) | Argument::Constant(element) => element,
                Argument::RowIndex | Argument::ReversedRowIndex => &ElementType::U32,
            };
            let what = format!("takes `{}`", parameter.name.as_deref().unwrap_or_default());
            let (form, len) = (self.form(element, parameter.ty, &what)?, element.words());
            let position = "gpu_field_parameters[0].y + gpu_field_row";
            values.push(form.build(&match argument {
                Argument::Read(_, places) => {
                    places.iter().flat_map(|&place| self.load(place, len / places.len())).collect()
                }
                Argument::Constant(_) => {
                    constant += len;
                    (constant - len..constant).map(parameter_word).collect()
                }
                Argument::RowIndex => vec![position.to_owned()],
                Argument::ReversedRowIndex => {
                    vec![format!("reverseBits({position}) >> gpu_field_parameters[0].w")]
                }
            }));
        }
        if constant > MAX_PARAMETER_WORDS {
            return Err(format!(
                "needs {constant} words for its constants and columns, and the limit is {MAX_PARAMETER_WORDS}"
            ));
        }

        let result = self.declare(format!("{}({})", call.function, values.join(", ")));
        for ((element, place), output) in call.results.iter().zip(self.outputs(function, &result)?)
        {
            let form = self.form(element, output.written, &output.what)?;
            if let (Form::Words(field, _), Some(Meaning::Integer)) = (&form, meaning)
                && field.spec.radix_bits() > 0
            {
                return Err(format!(
                    "{} as an integer's words, where a column holds stored ones; return a `{}`",
                    output.what,
                    field.names.element()
                ));
            }
            let words = form.flatten(&output.value, &mut |value| self.declare(value));
            self.store(*place, &words);
        }
        Ok(())
    }

    /// One that the call does not give is empty.
    fn table(&self, position: usize, declared: &Declared) -> Result<String, String> {
        let given =
            self.call.tables.iter().enumerate().find(|(_, given)| given.name == declared.name);
        let (element, len, item) =
            (element_function(position), len_function(position), &declared.item);
        let Some((index, table)) = given else {
            return Ok(format!(
                "fn {len}() -> u32 {{ return 0u; }}\nfn {element}(gpu_field_at: u32) -> {item} {{ var gpu_field_zero: {item}; return gpu_field_zero; }}\n"
            ));
        };
        let TypeInner::Array { base, size: naga::ArraySize::Dynamic, .. } =
            self.module.types[self.module.global_variables[declared.global].ty].inner
        else {
            return Err(format!(
                "the table `{}` gets its length from its column; write `array<T>`",
                table.name
            ));
        };
        let (form, words) = (
            self.form(
                &table.element,
                base,
                &format!("the table `{}` has its elements", table.name),
            )?,
            table.element.words(),
        );
        let case = |(part, buffer)| {
            format!(
                "        case {part}u: {{ gpu_field_words = {}[gpu_field_within]; }}\n",
                buffer_name(buffer)
            )
        };
        let constant = self.first_constant() + 2 * index;
        Ok(skeleton(include_str!("../../wgsl/call_table.wgsl"), &Names::default())
            .with("LEN_FUNCTION", len)
            .with("ELEMENT_FUNCTION", element)
            .with("LEN", parameter_word(constant))
            .with("BITS", parameter_word(constant + 1))
            .with("ITEM", item.trim_end_matches('\n'))
            .with("STORED_TYPE", stored_type(words))
            .with("CASES", table.buffers.clone().enumerate().map(case).collect::<String>())
            .with("VALUE", form.build(&components("gpu_field_words", &stored_shape(words), words)))
            .render())
    }

    fn outputs(&self, function: &Function, result: &str) -> Result<Vec<Output>, String> {
        let written =
            function.result.as_ref().ok_or("returns nothing; return each row's result")?.ty;
        let Type { name, inner } = &self.module.types[written];
        let is_field =
            self.call.fields.iter().any(|field| name.as_deref() == Some(field.names.element()));
        let is_whole =
            is_field || matches!(self.call.results[..], [(ElementType::Struct { .. }, _)]);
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
        let (returned, wanted) = (outputs.len(), self.call.results.len());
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
        written: Handle<Type>,
        what: &str,
    ) -> Result<Form<'a>, String> {
        let words = element.words();
        if !(1..=MAX_ELEMENT_WORDS).contains(&words) {
            return Err(format!(
                "{what} as {words} words; an element has 1 to {MAX_ELEMENT_WORDS}"
            ));
        }
        Form::of(element, self.module, written, &self.call.fields).map_err(|mismatch| {
            match (element.type_name(&self.call.fields), mismatch) {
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
