//! Finds words that are read as what they are not. To WGSL all are arrays, which may be of one length.

use std::collections::HashMap;

use naga::{Expression, Function, Handle, Statement};

use super::check::{Parsed, statements};
use super::form::owner;
use super::{NamedField, Source, WgslError};

/// What some words stand for, in a field where the two differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Stored,
    Integer,
}

/// The meaning of each function's result, where it always has one.
pub(super) type Results = HashMap<Handle<Function>, Meaning>;

/// The meanings in one function, followed through its variables and the arrays that it builds.
struct Flow(HashMap<Handle<Expression>, Meaning>);

impl Flow {
    fn of(function: &Function, results: &Results) -> Self {
        let mut stores: HashMap<_, Vec<_>> = HashMap::new();
        for (statement, _) in statements(&function.body) {
            if let Statement::Store { pointer, value } = *statement {
                stores.entry(pointer).or_default().push(value);
            }
        }
        let mut flow = Self(HashMap::new());
        // An expression comes after its operands. A store that comes later has no meaning yet.
        for (handle, expression) in function.expressions.iter() {
            let meaning = match *expression {
                Expression::CallResult(callee) => results.get(&callee).copied(),
                Expression::AccessIndex { base, index: _ } | Expression::Access { base, .. } => {
                    flow.0.get(&base).copied()
                }
                Expression::Compose { ref components, .. } => flow.common(components),
                Expression::Load { pointer }
                    if matches!(function.expressions[pointer], Expression::LocalVariable(_)) =>
                {
                    stores.get(&pointer).and_then(|values| flow.common(values))
                }
                _ => None,
            };
            flow.0.extend(meaning.map(|meaning| (handle, meaning)));
        }
        flow
    }

    fn common(&self, values: &[Handle<Expression>]) -> Option<Meaning> {
        let first = self.0.get(values.first()?)?;
        values.iter().all(|value| self.0.get(value) == Some(first)).then_some(*first)
    }
}

/// Refuses an integer where stored words belong, the reverse, and another field's words.
pub(super) fn check(
    source: &Source,
    parsed: &Parsed,
    fields: &[NamedField],
) -> Result<Results, WgslError> {
    check_fields(source, parsed, fields)?;
    let Parsed { module, frame, .. } = parsed;
    let field_of = |function: &Function, operation: &str| {
        fields.iter().find(|field| {
            field.spec.radix_bits() > 0
                && function.name.as_deref() == Some(&field.names.function(operation))
        })
    };
    let mut results = Results::new();
    let entry_points = module.entry_points.iter().map(|entry| (None, &entry.function));
    // A function comes after those that it calls.
    for (handle, function) in module
        .functions
        .iter()
        .map(|(handle, function)| (Some(handle), function))
        .chain(entry_points)
    {
        if handle.is_some_and(|handle| frame.written(module.functions.get_span(handle)).is_none()) {
            let own = [("store", Meaning::Stored), ("to_canonical", Meaning::Integer)]
                .into_iter()
                .find(|(name, _)| field_of(function, name).is_some());
            results.extend(handle.zip(own.map(|(_, meaning)| meaning)));
            continue;
        }
        let (flow, mut returned) = (Flow::of(function, &results), Vec::new());
        for (statement, span) in statements(&function.body) {
            let (callee, meaning) = match statement {
                Statement::Call { function, arguments, .. } => {
                    (&module.functions[*function], flow.common(arguments))
                }
                Statement::Return { value } => {
                    returned.extend(*value);
                    continue;
                }
                _ => continue,
            };
            let (wrong, given, right) = match meaning {
                Some(Meaning::Integer) => {
                    ("load", "an integer's words, and takes stored ones", "from_canonical")
                }
                Some(Meaning::Stored) => {
                    ("from_canonical", "stored words, and takes an integer's", "load")
                }
                None => continue,
            };
            if let Some(NamedField { names, .. }) = field_of(callee, wrong) {
                let message = format!(
                    "`{}` is given {given}; write `{}`",
                    names.function(wrong),
                    names.function(right)
                );
                return Err(source.error_at(frame.written(span).unwrap_or_default().start, message));
            }
        }
        results.extend(handle.zip(flow.common(&returned)));
    }
    Ok(results)
}

/// Refuses one field's words in another's `load`.
fn check_fields(source: &Source, parsed: &Parsed, fields: &[NamedField]) -> Result<(), WgslError> {
    let Parsed { module, info, frame } = parsed;
    for (handle, function) in module.functions.iter() {
        for (statement, span) in statements(&function.body) {
            let Statement::Call { function: callee, arguments, .. } = statement else { continue };
            let name = module.functions[*callee].name.as_deref().unwrap_or_default();
            let loader = fields.iter().find(|field| name == field.names.function("load"));
            // A `let` can give words a plain array's type, which naga does not keep.
            let is_as_given = |words: &&Handle<Expression>| {
                !function.named_expressions.contains_key(*words)
                    || matches!(function.expressions[**words], Expression::FunctionArgument(_))
            };
            let given = arguments
                .first()
                .filter(is_as_given)
                .and_then(|&words| info[handle][words].ty.handle());
            if let (Some(loader), Some(given)) =
                (loader, given.and_then(|ty| owner(&module.types[ty], fields)))
                && loader.spec != given.spec
            {
                let [wanted, given] = [loader, given].map(|field| field.names.words());
                let message = format!(
                    "`{name}` takes `{wanted}`, and is given `{given}`, which are another field's"
                );
                return Err(source.error_at(frame.written(span).unwrap_or_default().start, message));
            }
        }
    }
    Ok(())
}
