//! `var<storage> table: array<T>;`, which a function reads anywhere. Its column may span buffers, so each use
//! becomes a call.

use std::ops::Range;

use naga::{AddressSpace, Expression, GlobalVariable, Handle};

use super::check::Parsed;
use super::source::Edit;
use super::syntax::{Lexeme, Role, lexemes};
use super::{Fault, Source, WgslError};

/// A table as the text declares it.
pub(super) struct Declared {
    pub name: String,
    pub global: Handle<GlobalVariable>,
    /// The type of an element, as it is written.
    pub item: String,
    pub bytes: Range<usize>,
}

/// The rules have made sure of each declaration's form.
pub(super) fn declared(source: &Source, Parsed { module, .. }: &Parsed) -> Vec<Declared> {
    let lexemes = lexemes(source.text());
    let declaration = |start: usize| {
        let declaration = lexemes[start..].split_inclusive(|lexeme| lexeme.text == ";").next()?;
        let colon = declaration.iter().position(|lexeme| lexeme.text == ":")?;
        let [name, _, _, open, .., close, end] = declaration[colon - 1..] else { return None };
        let is_it = |global: &GlobalVariable| {
            matches!(global.space, AddressSpace::Storage { .. })
                && global.name.as_deref() == Some(name.text)
        };
        let (global, _) = module.global_variables.iter().find(|(_, global)| is_it(global))?;
        let item = format!(
            "{}\n",
            &source.text()[open.end()..close.offset].trim_end().trim_end_matches(',')
        );
        Some(Declared {
            name: name.text.to_owned(),
            global,
            item,
            bytes: declaration[0].offset..end.end(),
        })
    };
    let starts = lexemes
        .windows(3)
        .enumerate()
        .filter(|(_, next)| next[0].text == "var" && next[2].text == "storage");
    starts.filter_map(|(start, _)| declaration(start)).collect()
}

/// The function that gives an element of the table at this position, for an index in range.
pub(super) fn element_function(table: usize) -> String {
    format!("gpu_field_table{table}")
}

/// The function that gives its length.
pub(super) fn len_function(table: usize) -> String {
    format!("gpu_field_table{table}_len")
}

/// The position of the bracket that closes the first.
fn closing(lexemes: &[Lexeme]) -> Option<usize> {
    let mut depth = 0;
    lexemes.iter().position(|lexeme| {
        depth += i32::from(lexeme.role == Role::Open) - i32::from(lexeme.role == Role::Close);
        depth == 0
    })
}

/// Removes the declarations, and turns the uses into calls.
pub(super) fn edits(
    source: &Source,
    Parsed { module, info, frame }: &Parsed,
    tables: &[Declared],
) -> Result<Vec<Edit>, WgslError> {
    let (lexemes, lines) = (lexemes(source.text()), source.line_starts());
    let replaced =
        |first: Lexeme, last: Lexeme, text: String| Edit { bytes: first.offset..last.end(), text };
    let mut edits: Vec<Edit> = tables
        .iter()
        .map(|table| Edit { bytes: table.bytes.clone(), text: String::new() })
        .collect();
    for (handle, function) in module.functions.iter() {
        let is_long = |index: Handle<Expression>| {
            info[handle][index].ty.inner_with(&module.types).scalar_width() == Some(8)
        };
        let accesses =
            function.expressions.iter().filter_map(|(_, expression)| match *expression {
                Expression::Access { base, index } if is_long(index) => Some(base),
                _ => None,
            });
        let with_long_index: std::collections::HashSet<_> = accesses.collect();
        for (usage, expression) in function.expressions.iter() {
            let Some(table) = tables
                .iter()
                .position(|table| *expression == Expression::GlobalVariable(table.global))
            else {
                continue;
            };
            let offset =
                frame.written(function.expressions.get_span(usage)).unwrap_or_default().start;
            let (before, after) =
                lexemes.split_at(lexemes.partition_point(|lexeme| lexeme.offset < offset));
            let is_pointer =
                before.last().is_some_and(|last| last.text == "&" && last.role == Role::Unary);
            match (before, after) {
                ([.., callee, _, _], [name, ..]) if is_pointer && callee.text == "arrayLength" => {
                    let close = closing(&lexemes[before.len() - 2..])
                        .map_or(*name, |close| lexemes[before.len() - 2 + close]);
                    edits.push(replaced(*callee, close, format!("{}()", len_function(table))));
                }
                (_, [name, open, ..]) if !is_pointer && open.text == "[" => {
                    let close = after[1 + closing(&after[1..]).unwrap_or_default()];
                    let fault = Fault::IndexOutOfRange {
                        line: lines.partition_point(|&start| start <= open.offset) as u32,
                    }
                    .literal();
                    let (check, integer) = if with_long_index.contains(&usage) {
                        ("gpu_field_long_index", "u64")
                    } else {
                        ("gpu_field_index", "u32")
                    };
                    edits.push(replaced(
                        *name,
                        *open,
                        format!(
                            "{}({check}({}(), {fault}, {integer}(",
                            element_function(table),
                            len_function(table)
                        ),
                    ));
                    edits.push(replaced(close, close, ")))".to_owned()));
                }
                _ => {
                    let name = &tables[table].name;
                    return Err(source.error_at(
                        offset,
                        format_args!(
                            "a table has no pointer; write `{name}[i]` or `arrayLength(&{name})`"
                        ),
                    ));
                }
            }
        }
    }
    Ok(edits)
}
