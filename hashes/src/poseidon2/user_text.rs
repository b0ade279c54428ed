//! The permutation for a user's own WGSL, over a field's public functions.

use gpu_field_runtime::{FieldElement, Result, Wgsl};
use gpu_field_templates::wgsl::{Names, Skeleton};

use super::Poseidon2;
use super::layers::{Layer, Operations};

struct Text<'a> {
    names: &'a Names,
    layer: &'a Layer,
    lines: Vec<String>,
}

impl Text<'_> {
    fn call(&mut self, function: &str, x: &str, y: &str) -> String {
        let name = format!("v{}", self.lines.len());
        self.lines.push(format!("let {name} = {}({x}, {y});", self.names.function(function)));
        name
    }
}

impl Operations for Text<'_> {
    type Value = String;

    fn add(&mut self, x: &String, y: &String) -> String {
        self.call("add", x, y)
    }

    fn sub(&mut self, x: &String, y: &String) -> String {
        self.call("sub", x, y)
    }

    fn mul(&mut self, x: &String, y: &String) -> String {
        self.call("mul", x, y)
    }

    fn scale(&mut self, x: &String, factor: usize, _: Option<i32>) -> String {
        self.call(
            "mul",
            x,
            &format!("{}({})", self.names.function("constant"), self.layer.factors[factor]),
        )
    }
}

impl<F: FieldElement<PrimeSubfield = F>> Poseidon2<F> {
    /// A text to [join](Wgsl::join) with your own. With the names `permute` and `Fp` it has
    /// `fn permute(state: array<Fp, WIDTH>) -> array<Fp, WIDTH>`, and names the field as [`Wgsl::field`] does.
    pub fn wgsl(&self, function: &str, field: &str) -> Result<Wgsl> {
        let (own, names, rounds, width) = (
            Names::new(function.trim())?,
            &Names::new(field.trim())?,
            &*self.instance.rounds,
            self.width(),
        );
        let array = |items: &[String]| {
            format!("array<{}, {}>({})", names.element(), items.len(), items.join(", "))
        };
        let body = |layer: &Layer| {
            let mut text = Text { names, layer, lines: Vec::new() };
            let mut values = (0..layer.inputs)
                .map(|index| {
                    if index < width {
                        format!("state[{index}]")
                    } else {
                        format!("constants[{}]", index - width)
                    }
                })
                .collect();
            layer.run(&mut text, &mut values);
            format!("{}\n    return {};", text.lines.join("\n    "), array(&values))
        };
        let constants: Vec<String> = self
            .instance
            .field
            .integers(&rounds.constants)
            .iter()
            .map(|x| format!("{}({x})", names.function("constant")))
            .collect();
        let cases = |constants: &[String], len: usize| {
            let case = |(round, constants): (usize, &[String])| {
                format!("case {round}u: {{ constants = {}; }}\n        ", array(constants))
            };
            constants.chunks(len).enumerate().map(case).collect::<String>()
        };
        let (of_full, of_partial) = constants.split_at(rounds.full_count * width);
        let text = Skeleton::new(include_str!("../../wgsl/user_poseidon2.wgsl"), names)
            .with("permute", function.trim())
            .with("first_layer", own.function("first_layer"))
            .with("full_round", own.function("full_round"))
            .with("partial_round", own.function("partial_round"))
            .with("WIDTH", width)
            .with("FULL_ROUNDS", format_args!("{}u", rounds.full_count))
            .with("PARTIAL_ROUNDS", format_args!("{}u", rounds.partial_count))
            .with("FULL_CASES", cases(of_full, width))
            .with("PARTIAL_CASES", cases(of_partial, 1))
            .with("FIRST_BODY", body(&rounds.first))
            .with("FULL_BODY", body(&rounds.full))
            .with("PARTIAL_BODY", body(&rounds.partial));
        Ok(Wgsl::new(text.render())
            .file_name(&format!("the permutation {}", function.trim()))
            .field::<F>(field))
    }
}
