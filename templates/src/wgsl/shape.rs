//! Prints the types that hold words, and the ways into and out of them.

use crate::limb::Shape;

/// A longer list has one item on each line.
const MAX_LINE_LEN: usize = 64;

/// The WGSL type of `len` words of this shape.
pub fn type_name(shape: &Shape, len: usize) -> String {
    match shape {
        Shape::Bool => "bool".to_owned(),
        Shape::Word | Shape::Spread => "u32".to_owned(),
        Shape::Array => format!("array<u32, {len}>"),
        Shape::Alias(name) | Shape::Struct(name) => name.clone(),
        Shape::Vectors(lanes) => format!("array<vec{lanes}<u32>, {}>", len / lanes),
    }
}

/// The expression for one word of `whole`.
pub fn component(whole: &str, shape: &Shape, word: usize) -> String {
    match shape {
        Shape::Bool | Shape::Word => whole.to_owned(),
        Shape::Array | Shape::Alias(_) => format!("{whole}[{word}]"),
        Shape::Spread => format!("{whole}{word}"),
        Shape::Struct(_) => format!("{whole}.limbs[{word}]"),
        Shape::Vectors(lanes) => {
            format!("{whole}[{}].{}", word / lanes, ["x", "y", "z", "w"][word % lanes])
        }
    }
}

/// The expression that makes a value of this shape from its words.
pub fn construct(shape: &Shape, words: &[String]) -> String {
    let list = |items: &[String]| match items.iter().map(String::len).sum::<usize>() {
        ..=MAX_LINE_LEN => items.join(", "),
        _ => format!("\n        {},\n    ", items.join(",\n        ")),
    };
    let array = || format!("{}({})", type_name(&Shape::Array, words.len()), list(words));
    match shape {
        Shape::Bool | Shape::Word => words[0].clone(),
        Shape::Array | Shape::Alias(_) => array(),
        Shape::Spread => words.join(", "),
        Shape::Struct(name) => format!("{name}({})", array()),
        Shape::Vectors(lanes) => {
            let vectors: Vec<String> = words
                .chunks(*lanes)
                .map(|vector| format!("vec{lanes}<u32>({})", vector.join(", ")))
                .collect();
            format!("{}({})", type_name(shape, words.len()), list(&vectors))
        }
    }
}

/// The statements that return a value of this shape.
pub(super) fn returning(shape: &Shape, words: &[String]) -> String {
    let Shape::Alias(name) = shape else {
        return format!("    return {};\n", construct(shape, words));
    };
    // Other hosts take this text with its alias. Safari has mistranslated a constructor through one,
    // and naga mistranslates an array that is returned as one.
    let assign = |(index, word)| format!("    result[{index}] = {word};\n");
    let assignments: String = words.iter().enumerate().map(assign).collect();
    format!("    var result: {name};\n{assignments}    return result;\n")
}

/// The expressions for the `len` words of `whole`.
pub fn components(whole: &str, shape: &Shape, len: usize) -> Vec<String> {
    (0..len).map(|word| component(whole, shape, word)).collect()
}
