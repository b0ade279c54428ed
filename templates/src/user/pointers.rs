//! Refuses the pointer arguments that naga accepts, and then does not translate as other compilers do.
//!
//! - One to a part of a variable needs an extension of WGSL, and panics in the translation for Vulkan.
//! - A call may not reach one variable in two ways and write to it. Vulkan would share it, and Direct3D copy it.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use naga::{
    Expression, Function, GlobalVariable, Handle, LocalVariable, Module, Span, Statement, TypeInner,
};

use super::check::{Parsed, statements};
use super::{Source, WgslError};

/// WGSL's root identifier: where a pointer into any part of a variable comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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

/// A function, with the root of each of its pointers.
struct Caller<'a> {
    source: &'a Source,
    parsed: &'a Parsed,
    function: &'a Function,
    roots: HashMap<Handle<Expression>, Root>,
}

impl Caller<'_> {
    fn calls(&self) -> impl Iterator<Item = Call<'_>> {
        statements(&self.function.body).into_iter().filter_map(
            |(statement, span)| match statement {
                Statement::Call { function, arguments, .. } => {
                    Some(Call { callee: *function, arguments, span })
                }
                _ => None,
            },
        )
    }

    fn refusal(&self, call: &Call, verb: &str, root: Root, rest: impl Display) -> WgslError {
        let Parsed { module, frame, .. } = self.parsed;
        let callee = module.functions[call.callee].name.as_deref().unwrap_or_default();
        let message = format!("`{callee}` {verb} `{}`{rest}", root.name(self.function, module));
        self.source.error_at(frame.written(call.span).unwrap_or_default().start, message)
    }

    /// Adds the roots of its pointer arguments, which must be whole variables.
    fn list_passed(&self, passed: &mut HashSet<Root>) -> Result<(), WgslError> {
        for call in self.calls() {
            for argument in call.arguments {
                let Some(&root) = self.roots.get(argument) else { continue };
                if let Expression::Access { .. } | Expression::AccessIndex { .. } =
                    self.function.expressions[*argument]
                {
                    let rest = ", which only some platforms take; give it one to the whole, or to a copy of the part";
                    return Err(self.refusal(&call, "is given a pointer to a part of", root, rest));
                }
                passed.insert(root);
            }
        }
        Ok(())
    }

    /// Its own, from those of the functions before it, unless one of its calls has a conflict.
    fn accesses(
        &self,
        earlier: &[Accesses],
        passed: &HashSet<Root>,
    ) -> Result<Accesses, WgslError> {
        let mut accesses = Accesses::new();
        // No other global can conflict, and there may be thousands.
        let matters = |root: &Root| matches!(root, Root::Parameter(_)) || passed.contains(root);
        let mut record = |root: Option<Root>, access: Access| {
            if let Some(root) = root.filter(matters) {
                accesses
                    .entry(root)
                    .and_modify(|known| *known = access.max(*known))
                    .or_insert(access);
            }
        };
        for (pointer, access) in direct_accesses(self.function) {
            record(self.roots.get(&pointer).copied(), access);
        }
        for call in self.calls() {
            let given: Vec<_> =
                call.arguments.iter().map(|it| self.roots.get(it).copied()).collect();
            let callee = &earlier[call.callee.index()];
            if let Some((root, ways)) = conflict(&given, callee) {
                let rest = format!(
                    " {ways}, and writes to it, which WGSL forbids; give it a pointer to a copy"
                );
                return Err(self.refusal(&call, "reaches", root, rest));
            }
            for (&root, &access) in callee {
                match root {
                    Root::Parameter(index) => record(given[index], access),
                    Root::Global(_) => record(Some(root), access),
                    Root::Local(_) => {}
                }
            }
        }
        Ok(accesses)
    }
}

struct Call<'a> {
    callee: Handle<Function>,
    arguments: &'a [Handle<Expression>],
    span: Span,
}

/// Goes through the calls as the specification's alias analysis does.
pub(super) fn check(source: &Source, parsed: &Parsed) -> Result<(), WgslError> {
    let module = &parsed.module;
    // A function comes after those that it calls.
    let callers: Vec<_> = (module.functions.iter().map(|(_, function)| function))
        .chain(module.entry_points.iter().map(|entry| &entry.function))
        .map(|function| Caller { source, parsed, function, roots: roots(function, module) })
        .collect();
    let (mut passed, mut earlier) = (HashSet::new(), Vec::new());
    callers.iter().try_for_each(|caller| caller.list_passed(&mut passed))?;
    for caller in &callers {
        earlier.push(caller.accesses(&earlier, &passed)?);
    }
    Ok(())
}
