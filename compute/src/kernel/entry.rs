//! Wraps an entry point, so that it sees one long row of workgroups however the dispatch was sliced, and so that
//! its faults are reported when it returns.

use naga::{Binding, BuiltIn, EntryPoint, FunctionArgument};

use super::text::Edit;
use super::{ROW_WORKGROUPS, SLICE_BINDING};
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Wrapper {
    /// Whether the kernel finds its own workgroup.
    pub is_sliced: bool,
    pub reports: bool,
}

const BUILT_INS: &str = "@builtin(workgroup_id) gpu_field_group: vec3<u32>, \
    @builtin(local_invocation_id) gpu_field_local: vec3<u32>, @builtin(local_invocation_index) gpu_field_thread: u32";

/// The slice's first workgroup and its end, the number 2, and the workgroups of the whole dispatch.
pub(super) fn slice_declaration() -> String {
    format!("\n@group(0) @binding({SLICE_BINDING}) var<uniform> gpu_field_slice: vec4<u32>;\n")
}

/// Replaces the entry point's parameters with a body of our own, and the head of a function that has the old body.
pub(super) fn wrapped(
    code: &str,
    entry: &EntryPoint,
    Wrapper { is_sliced, reports }: Wrapper,
) -> Result<Edit> {
    let (name, [x, y, z]) = (&entry.name, entry.workgroup_size);
    let refusal = |problem: &str| Error::wgsl(format_args!("`{name}` {problem}"));
    let is_head = |&(start, _): &(usize, &str)| {
        let before = code[..start].trim_end().strip_suffix("fn");
        before.is_some_and(|before| !before.ends_with(|c: char| c.is_alphanumeric() || c == '_'))
            && code[start + name.len()..].trim_start().starts_with('(')
    };
    let start = code.match_indices(name).find(is_head).map(|(start, _)| start + name.len());
    let bytes = start.and_then(|start| Some(start..start + code[start..].find('{')?));
    let bytes = bytes.filter(|_| entry.stage == naga::ShaderStage::Compute);

    let argument = |FunctionArgument { name, binding, .. }: &FunctionArgument| {
        let (ty, value) = match binding {
            Some(Binding::BuiltIn(BuiltIn::LocalInvocationIndex)) => {
                ("u32", "gpu_field_thread".to_owned())
            }
            Some(Binding::BuiltIn(BuiltIn::LocalInvocationId)) => {
                ("vec3<u32>", "gpu_field_local".to_owned())
            }
            Some(Binding::BuiltIn(BuiltIn::WorkGroupId)) => {
                ("vec3<u32>", "gpu_field_id".to_owned())
            }
            Some(Binding::BuiltIn(BuiltIn::GlobalInvocationId)) => {
                ("vec3<u32>", format!("(gpu_field_id * vec3({x}u, {y}u, {z}u)) + gpu_field_local"))
            }
            Some(Binding::BuiltIn(BuiltIn::NumWorkGroups)) if !is_sliced => {
                ("vec3<u32>", "vec3(gpu_field_slice.w, 1u, 1u)".to_owned())
            }
            _ => {
                return Err(refusal(
                    "may take only the built-in ids, each as a parameter of its own",
                ));
            }
        };
        Ok((format!("{}: {ty}", name.as_deref().unwrap_or_default()), value))
    };
    let (parameters, values): (Vec<_>, Vec<_>) =
        entry.function.arguments.iter().map(argument).collect::<Result<_>>()?;
    let place = match is_sliced {
        true => "let gpu_field_id = gpu_field_group;".to_owned(),
        false => format!(
            "let gpu_field_id = vec3(gpu_field_slice.x + ((gpu_field_group.y * {ROW_WORKGROUPS}u) + gpu_field_group.x), 0u, 0u); \
             if gpu_field_id.x >= gpu_field_slice.y {{ return; }}"
        ),
    };
    let report = match (reports, is_sliced) {
        (true, false) => "gpu_field_check_loops(gpu_field_slice.z); gpu_field_report();",
        (true, true) => "gpu_field_report();",
        (false, _) => "",
    };
    let (parameters, values) = (parameters.join(", "), values.join(", "));
    Ok(Edit {
        bytes: bytes.ok_or_else(|| refusal("is no compute shader"))?,
        text: format!(
            "({BUILT_INS}) {{ {place} gpu_field_body_{name}({values}); {report} }} fn gpu_field_body_{name}({parameters}) "
        ),
    })
}
