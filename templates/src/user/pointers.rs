//! Refuses the pointer arguments that naga accepts, and then does not translate as other compilers do.
//!
//! - One to a part of a variable needs an extension of WGSL, and panics in the translation for Vulkan.
//! - A call may not reach one variable in two ways and write to it. Vulkan would share it, and Direct3D copy it.

use std::collections::{HashMap, HashSet};

use naga::{
    Expression, Function, GlobalVariable, Handle, LocalVariable, Module, Statement, TypeInner,
};

use super::check::{Parsed, statements};
use super::{Source, WgslError};

/// WGSL's root identifier: where a pointer into any part of a variable comes from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Root {
    Parameter(usize),
    Local(Handle<LocalVariable>),
    Global(Handle<GlobalVariable>),
}

impl Root {
    fn name<'a>(self, function: &'a Function, module: &'a Module) -> &'a str {
        let name = match self {
            Self::Parameter(index) => &function.arguments[index].name,
            Self::Local(local) => &function.local_variables[local].name,
            Self::Global(global) => &module.global_variables[global].name,
        };
        name.as_deref().unwrap_or_default()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    Read,
    Write,
}

/// What a function does through each root, with the functions that it calls.
type Accesses = HashMap<Root, Access>;

/// The root of each pointer in a function.
fn roots(function: &Function, module: &Module) -> HashMap<Handle<Expression>, Root> {
    let is_pointer = |index: usize| {
        let inner = &module.types[function.arguments[index].ty].inner;
        matches!(inner, TypeInner::Pointer { .. } | TypeInner::ValuePointer { .. })
    };
    let mut roots = HashMap::new();
    // An expression comes after its operands.
    for (handle, expression) in function.expressions.iter() {
        let root = match *expression {
            Expression::FunctionArgument(index) if is_pointer(index as usize) => {
                Some(Root::Parameter(index as usize))
            }
            Expression::LocalVariable(local) => Some(Root::Local(local)),
            Expression::GlobalVariable(global) => Some(Root::Global(global)),
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => {
                roots.get(&base).copied()
            }
            _ => None,
        };
        roots.extend(root.map(|root| (handle, root)));
    }
    roots
}

/// The pointers that a function itself reads and writes through.
fn direct_accesses(function: &Function) -> impl Iterator<Item = (Handle<Expression>, Access)> {
    let loads = function.expressions.iter().filter_map(|(_, expression)| match *expression {
        Expression::Load { pointer } => Some((pointer, Access::Read)),
        _ => None,
    });
    let others = statements(&function.body).into_iter();
    loads.chain(others.filter_map(|(statement, _)| match *statement {
        Statement::Store { pointer, .. } | Statement::Atomic { pointer, .. } => {
            Some((pointer, Access::Write))
        }
        Statement::WorkGroupUniformLoad { pointer, .. } => Some((pointer, Access::Read)),
        _ => None,
    }))
}

/// How a callee reaches one variable twice, if it does and writes to it. `given` has its arguments' roots.
fn conflict(given: &[Option<Root>], callee: &Accesses) -> Option<(Root, &'static str)> {
    let mut earlier = HashMap::new();
    for (index, &root) in given.iter().enumerate() {
        let Some(root) = root else { continue };
        let Some(&access) = callee.get(&Root::Parameter(index)) else { continue };
        let is_written = |other: &Access| access.max(*other) == Access::Write;
        if earlier.insert(root, access).as_ref().is_some_and(is_written) {
            return Some((root, "through two of its parameters"));
        }
        if matches!(root, Root::Global(_)) && callee.get(&root).is_some_and(is_written) {
            return Some((root, "through a parameter and by its name"));
        }
    }
    None
}

/// Goes through the calls as the specification's alias analysis does.
pub(super) fn check(
    source: &Source,
    Parsed { module, frame, .. }: &Parsed,
) -> Result<(), WgslError> {
    let error =
        |span, message| source.error_at(frame.written(span).unwrap_or_default().start, message);
    let name =
        |callee: &Handle<Function>| module.functions[*callee].name.as_deref().unwrap_or_default();
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    let functions: Vec<_> = (module.functions.iter().map(|(_, function)| function))
        .chain(entry_points)
        .map(|function| (function, roots(function, module)))
        .collect();
    // No other global can conflict, and there may be thousands.
    let mut passed = HashSet::new();
    for (function, roots) in &functions {
        for (statement, span) in statements(&function.body) {
            let Statement::Call { function: callee, arguments, .. } = statement else { continue };
            for argument in arguments {
                let Some(&root) = roots.get(argument) else { continue };
                if let Expression::Access { .. } | Expression::AccessIndex { .. } =
                    function.expressions[*argument]
                {
                    let (callee, whole) = (name(callee), root.name(function, module));
                    return Err(error(
                        span,
                        format!(
                            "`{callee}` is given a pointer to a part of `{whole}`, which only some platforms take; give it one to the whole, or to a copy of the part"
                        ),
                    ));
                }
                passed.insert(root);
            }
        }
    }
    // A function comes after those that it calls.
    let mut summaries: Vec<Accesses> = Vec::new();
    for (function, roots) in &functions {
        let mut found: Vec<_> = direct_accesses(function)
            .map(|(pointer, access)| (roots.get(&pointer).copied(), access))
            .collect();
        for (statement, span) in statements(&function.body) {
            let Statement::Call { function: callee, arguments, .. } = statement else { continue };
            let given: Vec<_> = arguments.iter().map(|it| roots.get(it).copied()).collect();
            let summary = &summaries[callee.index()];
            if let Some((root, ways)) = conflict(&given, summary) {
                let (callee, variable) = (name(callee), root.name(function, module));
                return Err(error(
                    span,
                    format!(
                        "`{callee}` reaches `{variable}` {ways}, and writes to it, which WGSL forbids; give it a pointer to a copy"
                    ),
                ));
            }
            found.extend(summary.iter().filter_map(|(&root, &access)| match root {
                Root::Parameter(index) => Some((given[index], access)),
                Root::Global(_) => Some((Some(root), access)),
                Root::Local(_) => None,
            }));
        }
        // A write sorts after a read, and so replaces it.
        found.sort();
        let matters = |root: &Root| matches!(root, Root::Parameter(_)) || passed.contains(root);
        let accesses =
            found.into_iter().filter_map(|(root, access)| Some((root.filter(matters)?, access)));
        summaries.push(accesses.collect());
    }
    Ok(())
}
