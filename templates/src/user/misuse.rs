//! Finds a field's element that is used as if it were a number, and names the function to call instead.

use naga::front::Typifier;
use naga::front::wgsl::{ParseError, parse_str};
use naga::proc::ResolveContext;
use naga::{BinaryOperator, Expression, Handle, Module};

use super::Source;
use super::diagnosis::{Diagnosis, Refusal};
use super::source::Frame;
use super::stand_ins::{Sizes, stand_ins};
use super::syntax::{Role, lexemes, outermost, within};
use crate::wgsl::Names;

/// How naga starts the two errors that have no place.
pub(super) const BAD_OPERANDS: &str = "Incompatible operands";
pub(super) const BAD_ACCESS: &str = "Invalid access into";

/// The misuse behind such an error. With a number standing in for each element, naga reads on, and the
/// misuse has its place in the module.
pub(super) fn behind(
    error: &ParseError,
    source: &Source,
    fields: &[&Names],
    sizes: &[Sizes],
) -> Option<Diagnosis> {
    let number = match error.message() {
        message if message.starts_with(BAD_OPERANDS) => "f32",
        message if message.starts_with(BAD_ACCESS) => "array<u32, 1024>",
        _ => return None,
    };
    let frame = source.after(&stand_ins(fields, sizes, Some(number)));
    match parse_str(&frame.text) {
        Ok(module) => first(&module, &frame, source, fields),
        Err(error) => Some(Refusal::Parsing { error, frame }.diagnosis(source, fields)),
    }
}

/// The first operator or index on an element.
pub(super) fn first(
    module: &Module,
    frame: &Frame,
    source: &Source,
    fields: &[&Names],
) -> Option<Diagnosis> {
    module.functions.iter().find_map(|(_, function)| {
        let context =
            ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
        let mut types = Typifier::new();
        function.expressions.iter().find_map(|(handle, expression)| {
            let mut field_of = |operand: Handle<Expression>| {
                types.grow(operand, &function.expressions, &context).ok()?;
                let name = module.types[types[operand].handle()?].name.as_deref();
                fields.iter().find(|names| name == Some(names.element()))
            };
            let bytes = frame.written(function.expressions.get_span(handle))?;
            let (names, op) = match *expression {
                Expression::Binary { op, left, right } => {
                    (field_of(left).or_else(|| field_of(right))?, op)
                }
                Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => {
                    return Some(Diagnosis {
                        offset: Some(bytes.start),
                        message: opaque(field_of(base)?),
                    });
                }
                _ => return None,
            };
            let lexemes = lexemes(source.text());
            let is_operator = |role, text: &str| {
                role == Role::Binary || (role == Role::Separator && text.ends_with('='))
            };
            let sign = outermost(within(&lexemes, &bytes))
                .find(|lexeme| is_operator(lexeme.role, lexeme.text))?;
            let message = format!(
                "`{}` does not work on `{}`; {}",
                sign.text,
                names.element(),
                in_place_of(op, names)
            );
            Some(Diagnosis { offset: Some(sign.offset), message })
        })
    })
}

fn in_place_of(operator: BinaryOperator, names: &Names) -> String {
    let prefix = names.prefix();
    match operator {
        BinaryOperator::Add => format!("write `{prefix}_add(x, y)`"),
        BinaryOperator::Subtract => format!("write `{prefix}_sub(x, y)`"),
        BinaryOperator::Multiply => format!("write `{prefix}_mul(x, y)`"),
        BinaryOperator::Divide => format!("write `{prefix}_mul(x, {prefix}_inverse(y))`"),
        BinaryOperator::Equal => format!("write `{prefix}_eq(x, y)`"),
        BinaryOperator::NotEqual => format!("write `!{prefix}_eq(x, y)`"),
        _ => format!("`{prefix}_to_canonical(x)` gives the words of its integer"),
    }
}

pub(super) fn opaque(names: &Names) -> String {
    let (element, prefix) = (names.element(), names.prefix());
    format!(
        "`{element}` is opaque; make one with `{prefix}_from_u32(n)`, and read one with `{prefix}_to_canonical(x)`"
    )
}

/// One of naga's messages, with the function that does what was tried on an element.
pub(super) fn with_advice(message: String, fields: &[&Names]) -> String {
    let mentions = |name: &str| {
        message.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
    };
    if let Some(names) = fields.iter().find(|names| mentions(&format!("{}Hidden", names.element())))
    {
        return opaque(names);
    }
    let Some(names) = fields.iter().find(|names| mentions(names.element())) else { return message };
    let advice = [
        ("unary operator `-`", "neg(x)"),
        ("cannot cast", "to_canonical(x)"),
        ("convert `integer` to", "from_u32(n)"),
    ];
    match advice.into_iter().find(|(words, _)| message.contains(words)) {
        Some((_, call)) => format!("{message}; write `{}`", names.function(call)),
        None => message,
    }
}
