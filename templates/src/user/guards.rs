//! Wraps each index that is known only at run time in a check. For one out of range WGSL gives some other
//! element.

use naga::Expression;
use naga::proc::IndexableLength;

use super::check::Parsed;
use super::source::Edit;
use super::syntax::{lexemes, outermost, within};
use super::{Fault, Source};

pub(super) fn edits(source: &Source, Parsed { module, info, frame }: &Parsed) -> Vec<Edit> {
    let (lexemes, lines) = (lexemes(source.text()), source.line_starts());
    let mut edits = Vec::new();
    for (handle, function) in module.functions.iter() {
        let type_of = |expression: naga::Handle<Expression>| {
            info[handle][expression].ty.inner_with(&module.types)
        };
        for (access, expression) in function.expressions.iter() {
            if let Expression::Access { base, index } = *expression
                && let Ok(IndexableLength::Known(len)) =
                    type_of(base).indexable_length_resolved(module)
                && let Some(bytes) = frame.written(function.expressions.get_span(access))
                && let mut brackets =
                    outermost(within(&lexemes, &bytes)).skip_while(|lexeme| lexeme.text != "]")
                && let (Some(close), Some(open)) = (brackets.next(), brackets.next())
            {
                let line = lines.partition_point(|&start| start <= open.offset) as u32;
                let arguments = format!("{len}u, {}", Fault::IndexOutOfRange { line }.literal());
                let call = if type_of(index).scalar_width() == Some(8) {
                    format!("gpu_field_long_index({arguments}, u64(")
                } else {
                    format!("gpu_field_index({arguments}, u32(")
                };
                edits.extend([
                    Edit::insertion(open.end(), call),
                    Edit::insertion(close.offset, "))"),
                ]);
            }
        }
    }
    edits
}
