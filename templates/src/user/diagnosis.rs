//! Turns naga's refusals into messages in the user's own terms, at the place of the mistake.

use std::error::Error;
use std::ops::Range;

use naga::common::wgsl::TypeContext;
use naga::front::wgsl::ParseError;
use naga::valid::{CallError, ExpressionError, FunctionError, ValidationError};
use naga::{Function, Module, Statement, TypeInner, WithSpan};

use super::check::statements;
use super::source::Frame;
use super::stand_ins::Sizes;
use super::syntax::{Role, lexemes, outermost, within};
use super::{Source, WgslError, misuse};
use crate::wgsl::Names;

pub(super) enum Refusal {
    Parsing {
        error: ParseError,
        frame: Frame,
    },
    Validating {
        error: WithSpan<ValidationError>,
        module: Box<Module>,
        frame: Frame,
    },
    /// It is valid, but not in the portable flavour.
    OnlyWide {
        error: WithSpan<ValidationError>,
        frame: Frame,
    },
}

/// How far naga got. Later is greater.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Progress {
    Parsing(Option<usize>),
    Validating(Option<usize>),
}

/// A message, and the offset in the user's text that it is about.
pub(super) struct Diagnosis {
    pub offset: Option<usize>,
    pub message: String,
}

impl Refusal {
    pub fn progress(&self) -> Progress {
        let start = |frame: &Frame, span| Some(frame.written(span)?.start);
        match self {
            Self::Parsing { error, frame } => {
                Progress::Parsing(error.labels().filter_map(|(span, _)| start(frame, span)).max())
            }
            Self::Validating { error, frame, .. } | Self::OnlyWide { error, frame } => {
                Progress::Validating(
                    error.spans().filter_map(|&(span, _)| start(frame, span)).max(),
                )
            }
        }
    }

    /// `sizes` are those that the stand-ins had.
    pub fn explained(&self, source: &Source, fields: &[&Names], sizes: &[Sizes]) -> WgslError {
        let misuse = match self {
            Self::Parsing { error, .. } => misuse::behind(error, source, fields, sizes),
            Self::Validating { module, frame, .. } => misuse::first(module, frame, source, fields),
            Self::OnlyWide { .. } => None,
        };
        match misuse.unwrap_or_else(|| self.diagnosis(source, fields)) {
            Diagnosis { offset: Some(offset), message } => source.error_at(offset, message),
            Diagnosis { offset: None, message } => WgslError::new(message),
        }
    }

    pub fn diagnosis(&self, source: &Source, fields: &[&Names]) -> Diagnosis {
        match self {
            Self::Parsing { error, frame } => of_parsing(error, frame, source, fields),
            Self::Validating { error, module, frame } => of_validation(error, module, frame),
            Self::OnlyWide { error, frame } => Diagnosis {
                offset: error
                    .spans()
                    .filter_map(|&(span, _)| Some(frame.written(span)?.start))
                    .last(),
                message:
                    "64-bit integers need the wide flavour, and this device has the portable one"
                        .to_owned(),
            },
        }
    }
}

fn of_parsing(error: &ParseError, frame: &Frame, source: &Source, fields: &[&Names]) -> Diagnosis {
    let places = || error.labels().filter_map(|(span, label)| Some((frame.written(span)?, label)));
    // A value's own label is at its definition, and this one at its use.
    let required = places().find(|(bytes, label)| {
        label.ends_with("is required here") && !source.text()[bytes.start..].starts_with("struct")
    });
    let mut message =
        plain(&[error.message()].into_iter().chain(error.notes()).collect::<Vec<_>>().join("; "));
    if let Some(argument) = required.as_ref().and_then(|(bytes, _)| argument(source, bytes)) {
        message = format!("{argument}: {message}");
    }
    if let Some(names) = fields
        .iter()
        .find(|names| places().any(|(_, label)| label.ends_with(&format!("`{}`", names.element()))))
        && message.contains("`select`")
    {
        message = format!(
            "`select` does not take `{}`; write `{}(x, y, condition)`",
            names.element(),
            names.function("select")
        );
    }
    let offset = required.or_else(|| places().next()).map(|(bytes, _)| bytes.start);
    Diagnosis { offset, message: misuse::with_advice(message, fields) }
}

/// Such as "argument 2 of `fp_mul`", if these bytes are one.
fn argument(source: &Source, bytes: &Range<usize>) -> Option<String> {
    let lexemes = lexemes(source.text());
    let before = within(&lexemes, &(0..bytes.start));
    before.last().filter(|last| matches!(last.text, "(" | ","))?;
    let (mut unclosed, mut position) = (0, 1);
    for lexeme in outermost(before) {
        match lexeme.role {
            Role::Close => unclosed += 1,
            Role::Open if unclosed > 0 => unclosed -= 1,
            Role::Open => {
                let callee =
                    within(before, &(0..lexeme.offset)).last().filter(|callee| callee.is_name())?;
                return Some(format!("argument {position} of `{}`", callee.text));
            }
            _ => position += usize::from(lexeme.text == ","),
        }
    }
    None
}

fn of_validation(error: &WithSpan<ValidationError>, module: &Module, frame: &Frame) -> Diagnosis {
    // The spans narrow from the function to the expression.
    let mut place = error.spans().filter_map(|&(span, _)| frame.written(span)).last();
    let mut message = None;
    if let ValidationError::Function { handle, source, .. } = error.as_inner() {
        let function = &module.functions[*handle];
        let guilty = statements(&function.body)
            .into_iter()
            .find(|(statement, _)| is_guilty(statement, source));
        place = guilty.and_then(|(_, span)| frame.written(span)).or(place);
        message = in_function(source, function, module);
    }
    let causes =
        std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| cause.source());
    let innermost = || plain(&causes.last().map(ToString::to_string).unwrap_or_default());
    Diagnosis { offset: place.map(|bytes| bytes.start), message: message.unwrap_or_else(innermost) }
}

/// naga points these errors at a value's definition.
fn is_guilty(statement: &Statement, error: &FunctionError) -> bool {
    match (statement, error) {
        (
            Statement::Store { pointer, value },
            FunctionError::InvalidStoreTypes { pointer: to, value: from },
        ) => (pointer, value) == (to, from),
        (Statement::If { condition: value, .. }, FunctionError::InvalidIfType(guilty))
        | (Statement::Switch { selector: value, .. }, FunctionError::InvalidSwitchType(guilty))
        | (
            Statement::Return { value: Some(value) },
            FunctionError::InvalidReturnType { expression: Some(guilty), .. },
        ) => value == guilty,
        (
            Statement::Call { function, arguments, .. },
            FunctionError::InvalidCall {
                function: callee,
                error: CallError::ArgumentType { index, seen_expression, .. },
            },
        ) => function == callee && arguments.get(*index) == Some(seen_expression),
        _ => false,
    }
}

fn in_function(error: &FunctionError, function: &Function, module: &Module) -> Option<String> {
    let name = |function: &Function| function.name.clone().unwrap_or_default();
    Some(match error {
        FunctionError::InvalidCall { function, error } => {
            match (name(&module.functions[*function]), error) {
                (callee, CallError::ArgumentCount { required, seen }) => {
                    format!("`{callee}` has {required} parameters, and is given {seen}")
                }
                (callee, CallError::ArgumentType { index, required, .. }) => {
                    format!(
                        "argument {} of `{callee}`: expected `{}`",
                        index + 1,
                        module.to_ctx().type_to_string(*required)
                    )
                }
                _ => return None,
            }
        }
        FunctionError::InvalidReturnType { expected_ty, .. } => {
            let result =
                expected_ty.map(|ty| format!("a `{}`", module.to_ctx().type_to_string(ty)));
            let ends_in_loop = matches!(
                function.body[..],
                [.., Statement::Loop { .. }, Statement::Return { value: None }]
            );
            format!(
                "`{}` must return {} on every path{}",
                name(function),
                result.as_deref().unwrap_or("nothing"),
                if ends_in_loop { ", even after a loop that never breaks" } else { "" }
            )
        }
        FunctionError::InvalidStoreTypes { .. } => {
            "the value does not have the type of what it is assigned to".to_owned()
        }
        FunctionError::Expression { source, .. } => match source {
            ExpressionError::InvalidBinaryOperandTypes { lhs_type, rhs_type, .. } => {
                let [left, right] = [lhs_type, rhs_type].map(|inner| spelled(inner, module));
                format!("the operator does not take {left} and {right}")
            }
            ExpressionError::IndexOutOfBounds(_, index) => {
                format!("the index {index} is out of range")
            }
            _ => return None,
        },
        _ => return None,
    })
}

fn spelled(inner: &TypeInner, module: &Module) -> String {
    let mut text = String::new();
    match inner {
        TypeInner::Struct { .. } => "a struct".to_owned(),
        _ => module
            .to_ctx()
            .write_type_inner(inner, &mut text)
            .map_or(String::new(), |()| format!("`{text}`")),
    }
}

/// A message without naga's handles, such as `[3]`, and its dumps of types.
fn plain(message: &str) -> String {
    if message.starts_with(misuse::BAD_OPERANDS) {
        return "an operator is used on a type that it does not take".to_owned();
    }
    if message.starts_with(misuse::BAD_ACCESS) {
        return "an index is used on a value that is no array or vector".to_owned();
    }
    let is_handle = |word: &str| {
        let inside = word
            .trim_start_matches("Some(")
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']'));
        inside.is_some_and(|(number, _)| number.parse::<u32>().is_ok())
    };
    let message = message.replace("{AbstractInt}", "integer").replace("{AbstractFloat}", "float");
    let is_dump = |word: &str| word == "{" || word.contains("(Scalar");
    let words: Vec<&str> = message.split(' ').filter(|word| !is_handle(word)).collect();
    match words.iter().position(|word| is_dump(word)) {
        Some(dump) => {
            words[..dump.saturating_sub((words[dump] == "{").into())].join(" ") + " this type"
        }
        None => words.join(" "),
    }
}
