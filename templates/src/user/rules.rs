//! What a user's text may not declare, though it would be valid WGSL.
//!
//! This reads tokens, because naga's module keeps neither aliases nor abstract constants.

use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;

use super::{Source, WgslError, misuse};
use crate::wgsl::{Names, tokens};

/// What every name of the generated entry point starts with.
const OWN_PREFIX: &str = "gpu_field_";

/// naga's list lacks the aliases, such as `vec4u` and `mat2x2f`.
fn is_builtin(name: &str) -> bool {
    let is_alias = |stem: &str| {
        (stem.starts_with("vec") || stem.starts_with("mat")) && BUILTIN_IDENTIFIERS.contains(&stem)
    };
    BUILTIN_IDENTIFIERS.contains(&name)
        || name.strip_suffix(['i', 'u', 'f', 'h']).is_some_and(is_alias)
}

fn check_declared_name(name: &str, fields: &[&Names]) -> Result<(), String> {
    if is_builtin(name) {
        return Err(format!(
            "`{name}` would replace WGSL's own, which the generated code may use; choose another name"
        ));
    }
    let mut stems =
        fields.iter().flat_map(|names| [names.element().to_owned(), names.function("")]);
    match stems.find(|stem| name.starts_with(stem)) {
        Some(stem) => Err(format!(
            "`{name}` is reserved, like every name that starts with `{stem}`; choose another name"
        )),
        None => Ok(()),
    }
}

/// Refuses bindings, entry points, work shared between threads, and names that are taken.
pub(super) fn check(source: &Source, fields: &[&Names]) -> Result<(), WgslError> {
    const AS_ARGUMENTS: &str = "take columns and constants as the function's parameters";
    let tokens = tokens(source.text());
    let mut depth = 0i64;
    for (index, token) in tokens.iter().enumerate() {
        let ahead = |distance: usize| tokens.get(index + distance).map_or("", |token| token.text);
        let refuse = |message: &str| Err(source.error_at(token.offset, message));
        depth += i64::from(token.text == "{") - i64::from(token.text == "}");
        let name_distance = match (token.text, ahead(1)) {
            ("@", "group" | "binding") => {
                return refuse(&format!("a binding is not allowed; {AS_ARGUMENTS}"));
            }
            ("@", "compute" | "vertex" | "fragment" | "workgroup_size") => {
                return refuse("an entry point is not allowed; write a plain function of one row");
            }
            ("override", _) => {
                return refuse(&format!("an override is not allowed; {AS_ARGUMENTS}"));
            }
            ("workgroupBarrier" | "storageBarrier" | "textureBarrier", "(") => {
                return refuse("a barrier is not allowed, since each row is computed alone");
            }
            (name, _) if name.starts_with(OWN_PREFIX) => {
                return refuse(&format!(
                    "`{name}` is reserved, like every name that starts with `{OWN_PREFIX}`; choose another name"
                ));
            }
            (name, "(") if ahead(2) != ")" && depth > 0 => {
                match fields.iter().find(|names| names.element() == name) {
                    Some(names) => return refuse(&misuse::opaque(names)),
                    None => continue,
                }
            }
            _ if depth > 0 => continue,
            ("var", "<") if ahead(2) == "private" => 4 + usize::from(ahead(3) == ","),
            ("var", "<") if ahead(2) == "storage" => {
                let name: i32 = if ahead(3) == "," && ahead(4) == "read" { 6 } else { 4 };
                if [-1, 1, 2, 3].map(|distance| ahead((name + distance) as usize))
                    != [">", ":", "array", "<"]
                {
                    return refuse("a table is only read; write `var<storage> name: array<T>;`");
                }
                let item =
                    tokens[index..].iter().map(|token| token.text).take_while(|&text| text != ";");
                if let Some(names) = item
                    .filter_map(|text| fields.iter().find(|names| names.element() == text))
                    .next()
                {
                    return refuse(&format!(
                        "a table holds stored words; write `{}`, and read it with `{}`",
                        names.words(),
                        names.function("load")
                    ));
                }
                name as usize
            }
            ("var", _) => {
                return refuse(&format!(
                    "only a `var<private>` or a table is allowed outside a function; {AS_ARGUMENTS}"
                ));
            }
            ("fn" | "struct" | "alias" | "const", _) => 1,
            _ => continue,
        };
        if let Some(name) = tokens.get(index + name_distance) {
            check_declared_name(name.text, fields)
                .map_err(|message| source.error_at(name.offset, message))?;
        }
    }
    Ok(())
}
