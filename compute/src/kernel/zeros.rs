//! Spells out the zero of a variable that has no initialiser.
//!
//! Within a loop, Chromium on Vulkan and the naga of older Firefoxes leave it the last iteration's value.

use naga::Module;

use super::text::{Edit, edited, without_comments};

/// Whether a declaration has a value. An `=` in its type is within parentheses.
fn is_initialised(declaration: &str) -> bool {
    let mut depth = 0;
    declaration.chars().any(|sign| {
        depth += i32::from(sign == '(') - i32::from(sign == ')');
        sign == '=' && depth == 0
    })
}

/// The module's text with `var x = T()` for each `var x: T` in a function.
pub(crate) fn with_explicit_zeros(text: &str, module: &Module) -> String {
    let (code, mut edits) = (without_comments(text), Vec::new());
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    for function in module.functions.iter().map(|(_, function)| function).chain(entry_points) {
        let variables = &function.local_variables;
        // Those without a name are naga's own.
        for (handle, _) in variables.iter().filter(|(_, variable)| variable.name.is_some()) {
            let bytes = variables.get_span(handle).to_range().unwrap_or_default();
            let declaration = code[bytes.clone()].trim_end_matches(';');
            if let Some(colon) = declaration.find(':').filter(|_| !is_initialised(declaration)) {
                let [colon, end] = [colon, declaration.len()].map(|offset| bytes.start + offset);
                edits.push(Edit { bytes: colon..colon + 1, text: " =".to_owned() });
                edits.push(Edit { bytes: end..end, text: "()".to_owned() });
            }
        }
    }
    edited(&code, edits)
}
