//! Passes each index that is known only at run time through a function that notes one out of range.

use naga::proc::IndexableLength;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Expression, Function, Handle, Module, TypeInner};

use super::FAULT_BINDING;
use super::text::Edit;
use crate::{Error, Limits, Result};

/// The code of a fault that has no line.
pub(crate) const LOOP_CUT_SHORT: u32 = u32::MAX;

/// Codes from this one up are a kernel's own.
pub(crate) const FIRST_OWN_CODE: u32 = 1 << 28;

/// What the edits and the wrapper call.
pub(super) fn functions(module: &Module) -> String {
    let text =
        include_str!("../../wgsl/report.wgsl").replace("FAULT_BINDING", &FAULT_BINDING.to_string());
    let is_declared = module
        .global_variables
        .iter()
        .any(|(_, global)| global.name.as_deref() == Some("gpu_field_fault"));
    let declaration = if is_declared { "" } else { "var<private> gpu_field_fault: u32;" };
    format!("\n{}{declaration}", text.replace("LOOP_CUT_SHORT", &format!("{LOOP_CUT_SHORT}u")))
}

/// `code` is `text` without its comments.
pub(super) fn edits(text: &str, code: &str, module: &Module, limits: &Limits) -> Result<Vec<Edit>> {
    let capabilities =
        if limits.has_u64 { Capabilities::SHADER_INT64 } else { Capabilities::empty() };
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(module);
    let info = info.map_err(|error| Error::wgsl(error.emit_to_string(text)))?;
    let entries = module
        .entry_points
        .iter()
        .enumerate()
        .map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    let line_ends: Vec<usize> = code.match_indices('\n').map(|(end, _)| end).collect();
    let mut edits = Vec::new();
    for (function, info) in
        module.functions.iter().map(|(handle, function)| (function, &info[handle])).chain(entries)
    {
        let type_of =
            |expression: Handle<Expression>| info[expression].ty.inner_with(&module.types);
        for (access, expression) in function.expressions.iter() {
            let (base, index) = match *expression {
                Expression::Access { base, index } => (base, Some(index)),
                Expression::AccessIndex { base, .. } => (base, None),
                _ => continue,
            };
            let len = match type_of(base).indexable_length_resolved(module) {
                Ok(IndexableLength::Known(len)) if index.is_some() => Some(format!("{len}u")),
                Ok(IndexableLength::Dynamic) => {
                    path(module, function, base).map(|path| format!("arrayLength(&{path})"))
                }
                _ => continue,
            };
            let bytes = function.expressions.get_span(access).to_range().unwrap_or_default();
            let Some([open, close]) =
                last_brackets(&code[bytes.clone()]).map(|ends| ends.map(|end| bytes.start + end))
            else {
                continue;
            };
            let line = 1 + line_ends.partition_point(|&end| end < open);
            let len = len.ok_or_else(|| {
                Error::wgsl(format_args!("line {line} must index a buffer by its name"))
            })?;
            let (before, after) = match index.and_then(|index| type_of(index).scalar_width()) {
                Some(8) => ("u32(min(u64(", "), 0xfffffffflu)))"),
                _ => ("u32(", "))"),
            };
            edits.push(Edit {
                bytes: open + 1..open + 1,
                text: format!("gpu_field_in_range({len}, {line}u, {before}"),
            });
            edits.push(Edit { bytes: close..close, text: after.to_owned() });
        }
    }
    Ok(edits)
}

/// The text for an array whose length is a buffer's.
fn path(module: &Module, function: &Function, array: Handle<Expression>) -> Option<String> {
    match function.expressions[array] {
        Expression::GlobalVariable(global) => module.global_variables[global].name.clone(),
        Expression::AccessIndex { base, index } => {
            let Expression::GlobalVariable(global) = function.expressions[base] else {
                return None;
            };
            let TypeInner::Struct { members, .. } =
                &module.types[module.global_variables[global].ty].inner
            else {
                return None;
            };
            Some(format!(
                "{}.{}",
                path(module, function, base)?,
                members[index as usize].name.as_ref()?
            ))
        }
        _ => None,
    }
}

/// The positions of the last `]` and of its `[`.
fn last_brackets(code: &str) -> Option<[usize; 2]> {
    let (close, mut depth) = (code.rfind(']')?, 0);
    let open = code.as_bytes()[..=close].iter().rposition(|&byte| {
        depth += i32::from(byte == b']') - i32::from(byte == b'[');
        depth == 0
    });
    Some([open?, close])
}
