//! Has naga check a user's text, after the text that declares its fields.

use naga::valid::{ModuleInfo, ValidationFlags};
use naga::{Block, Module, Span, Statement};

use super::diagnosis::Refusal;
use super::source::Frame;
use super::syntax::lexemes;
use super::{Source, WgslError, limits, operators, rules};
use crate::spec::Flavour;
use crate::validate::validator_without;
use crate::wgsl::Names;

/// A module that naga has accepted.
pub(super) struct Parsed {
    pub module: Module,
    pub info: ModuleInfo,
    pub frame: Frame,
}

/// The module of `prelude` and the user's text.
pub(super) fn parse(
    prelude: &str,
    source: &Source,
    flavour: Flavour,
) -> Result<Parsed, Box<Refusal>> {
    let frame = source.after(prelude);
    let module = match naga::front::wgsl::parse_str(&frame.text) {
        Ok(module) => module,
        Err(error) => return Err(Box::new(Refusal::Parsing { error, frame })),
    };
    // A table has no binding, and only a text without entry points has tables.
    let unchecked = if module.entry_points.is_empty() {
        ValidationFlags::BINDINGS
    } else {
        ValidationFlags::empty()
    };
    match validator_without(unchecked, flavour).validate(&module) {
        Ok(info) => Ok(Parsed { module, info, frame }),
        Err(error)
            if flavour == Flavour::Portable
                && validator_without(unchecked, Flavour::Wide).validate(&module).is_ok() =>
        {
            Err(Box::new(Refusal::OnlyWide { error: *error, frame }))
        }
        Err(error) => {
            Err(Box::new(Refusal::Validating { error: *error, module: Box::new(module), frame }))
        }
    }
}

/// The statements of a block, at any depth.
pub(super) fn statements(block: &Block) -> Vec<(&Statement, Span)> {
    let (mut statements, mut blocks) = (Vec::new(), vec![block]);
    while let Some(block) = blocks.pop() {
        for (statement, &span) in block.span_iter() {
            match statement {
                Statement::Block(inner) => blocks.push(inner),
                Statement::If { accept, reject, .. } => blocks.extend([accept, reject]),
                Statement::Loop { body, continuing, .. } => blocks.extend([body, continuing]),
                Statement::Switch { cases, .. } => {
                    blocks.extend(cases.iter().map(|case| &case.body))
                }
                _ => {}
            }
            statements.push((statement, span));
        }
    }
    statements
}

/// [`check_shape`], and the rules for a text whose functions are called on rows.
pub(super) fn check_text(source: &Source, fields: &[&Names]) -> Result<(), WgslError> {
    limits::check_size(source)?;
    rules::check(source, fields)?;
    check_shape(source, fields)
}

/// Refuses names that two fields would share, text past the limits, and operators that only naga accepts.
pub(super) fn check_shape(source: &Source, fields: &[&Names]) -> Result<(), WgslError> {
    for (index, names) in fields.iter().enumerate() {
        if fields[..index].iter().any(|earlier| earlier.prefix() == names.prefix()) {
            let name = names.element();
            return Err(WgslError::new(format_args!(
                "two fields are named `{name}`; give each its own name"
            )));
        }
    }
    limits::check_size(source)?;
    let lexemes = lexemes(source.text());
    limits::check_depths(source, &lexemes)?;
    operators::check(source, &lexemes)
}
