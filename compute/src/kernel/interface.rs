//! What an entry point takes, as its WGSL declares it.

use std::collections::BTreeSet;

use naga::{
    AddressSpace, ArraySize, Expression, Handle, Module, Statement, StorageAccess, Type, TypeInner,
};

use super::{MAX_PARAMETER_WORDS, NO_PARAMETERS_BINDING, SLICE_BINDING};
use crate::{Error, Result};

/// A storage buffer that an entry point uses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    pub name: String,
    pub binding: u32,
    pub is_written: bool,
    pub min_bytes: u32,
    /// From one element to the next, if it is an array.
    pub stride: Option<u32>,
}

/// The bindings of a pipeline, besides the slice's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub parameters: u32,
    /// By binding.
    pub slots: Vec<Slot>,
}

/// A member of the uniform, and the position of each of its words there.
#[derive(Clone)]
pub(crate) struct Declared {
    pub name: String,
    pub words: Vec<usize>,
}

#[derive(Clone)]
pub(crate) struct Interface {
    pub layout: Layout,
    /// The module's storage buffers, with those that this entry point does not use.
    pub names: Vec<String>,
    pub members: Vec<Declared>,
}

pub(super) fn declares(module: &Module, number: u32) -> bool {
    module
        .global_variables
        .iter()
        .any(|(_, global)| global.binding.is_some_and(|binding| binding.binding == number))
}

impl Layout {
    /// Parameters at binding 0, and then so many words that are written.
    pub fn of_words(count: u32) -> Self {
        let slot = |binding| Slot {
            name: String::new(),
            binding,
            is_written: true,
            min_bytes: 4,
            stride: None,
        };
        Self { parameters: 0, slots: (1..=count).map(slot).collect() }
    }
}

impl Interface {
    pub fn of(module: &Module, entry: &naga::Function) -> Result<Self> {
        let (used, mut uniforms) = (used_globals(module, entry), Vec::new());
        let (mut slots, mut names) = (Vec::new(), Vec::new());
        for (handle, global) in module.global_variables.iter() {
            let (Some(naga::ResourceBinding { group, binding }), Some(name)) =
                (global.binding, &global.name)
            else {
                continue;
            };
            let is_ours = binding >= SLICE_BINDING
                && (name.starts_with("gpu_field_") || global.space == AddressSpace::Uniform);
            if group != 0 || (binding >= NO_PARAMETERS_BINDING && !is_ours) {
                return Err(Error::wgsl(format_args!(
                    "`{name}` must be in group 0, at a binding below {NO_PARAMETERS_BINDING}"
                )));
            }
            match global.space {
                AddressSpace::Uniform if is_ours => {}
                AddressSpace::Uniform => uniforms.push((binding, name, global.ty)),
                AddressSpace::Storage { access } => {
                    names.push(name.clone());
                    let inner = &module.types[global.ty].inner;
                    slots.extend(used.contains(&handle).then(|| Slot {
                        name: name.clone(),
                        binding,
                        is_written: access.contains(StorageAccess::STORE),
                        min_bytes: inner.size(module.to_ctx()),
                        stride: if let TypeInner::Array { stride, .. } = *inner {
                            Some(stride)
                        } else {
                            None
                        },
                    }));
                }
                _ => return Err(Error::wgsl(format_args!("`{name}` is no buffer"))),
            }
        }
        slots.sort_by_key(|slot| slot.binding);
        let (parameters, members) = match uniforms[..] {
            [] => (NO_PARAMETERS_BINDING, Vec::new()),
            [(binding, name, ty)] => (binding, members(module, name, ty)?),
            [.., (_, name, _)] => {
                return Err(Error::wgsl(format_args!(
                    "`{name}` is a second uniform; put all parameters in one struct"
                )));
            }
        };
        Ok(Self { layout: Layout { parameters, slots }, names, members })
    }
}

/// A uniform that is no struct counts as one member.
fn members(module: &Module, name: &str, ty: Handle<Type>) -> Result<Vec<Declared>> {
    let inner = &module.types[ty].inner;
    if inner.size(module.to_ctx()) as usize > 4 * MAX_PARAMETER_WORDS {
        return Err(Error::wgsl(format_args!("`{name}` has over {MAX_PARAMETER_WORDS} words")));
    }
    let declared = |name: &str, ty, offset| {
        let words = words(module, ty, offset);
        let words = words.ok_or_else(|| {
            Error::wgsl(format_args!("the parameter `{name}` must consist of `u32`s"))
        })?;
        Ok(Declared { name: name.to_owned(), words })
    };
    match inner {
        TypeInner::Struct { members, .. } => members
            .iter()
            .map(|member| {
                declared(member.name.as_deref().unwrap_or_default(), member.ty, member.offset)
            })
            .collect(),
        _ => Ok(vec![declared(name, ty, 0)?]),
    }
}

/// The positions of the words in a value that starts so many bytes in.
fn words(module: &Module, ty: Handle<Type>, offset: u32) -> Option<Vec<usize>> {
    let first = offset as usize / 4;
    let parts: Option<Vec<_>> = match module.types[ty].inner {
        TypeInner::Scalar(naga::Scalar::U32) => return Some(vec![first]),
        TypeInner::Vector { size, scalar: naga::Scalar::U32 } => {
            return Some((first..first + size as usize).collect());
        }
        TypeInner::Array { base, size: ArraySize::Constant(len), stride } => {
            (0..len.get()).map(|index| words(module, base, offset + index * stride)).collect()
        }
        TypeInner::Struct { ref members, .. } => {
            members.iter().map(|member| words(module, member.ty, offset + member.offset)).collect()
        }
        _ => None,
    };
    parts.map(|parts| parts.concat())
}

/// Those that a function or any that it calls names.
fn used_globals(module: &Module, entry: &naga::Function) -> BTreeSet<Handle<naga::GlobalVariable>> {
    let (mut globals, mut called, mut functions) = (BTreeSet::new(), BTreeSet::new(), vec![entry]);
    while let Some(function) = functions.pop() {
        for (_, expression) in function.expressions.iter() {
            globals.extend(if let Expression::GlobalVariable(global) = *expression {
                Some(global)
            } else {
                None
            });
        }
        let mut blocks = vec![&function.body];
        while let Some(block) = blocks.pop() {
            for statement in block {
                match statement {
                    Statement::Call { function, .. } if called.insert(*function) => {
                        functions.push(&module.functions[*function])
                    }
                    Statement::If { accept: one, reject: other, .. }
                    | Statement::Loop { body: one, continuing: other, .. } => {
                        blocks.extend([one, other])
                    }
                    Statement::Switch { cases, .. } => {
                        cases.iter().for_each(|case| blocks.push(&case.body))
                    }
                    Statement::Block(inner) => blocks.push(inner),
                    _ => {}
                }
            }
        }
    }
    globals
}
