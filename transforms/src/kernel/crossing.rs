//! A stage whose pairs lie in two buffers.

use super::butterfly::{Table, Twiddle};
use super::{Butterfly, Digits, Scaling, Side};
use gpu_field_templates::arith;
use gpu_field_templates::kernel::stored::{stored_slot, stored_type, word_slot};
use gpu_field_templates::kernel::{division, skeleton};
use gpu_field_templates::limb::{self, Builder, Import, Shape, Signature, Slot};
use gpu_field_templates::spec::{FieldSpec, Flavour};
use gpu_field_templates::wgsl::{self, Names};

/// The module of `crossing.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Crossing {
    /// How it combines a pair.
    pub butterfly: Butterfly,
    /// The shape of the table of the root's powers. Without one, the twiddle is one word of the parameters.
    pub twiddles: Option<Digits>,
    /// A scaling that rides in it.
    pub scaling: Option<Scaling>,
}

impl Crossing {
    /// Its text.
    pub fn module(&self, spec: &FieldSpec, flavour: Flavour) -> Result<String, limb::Error> {
        let names = Names::default();
        let field = &*arith::for_field(spec, flavour, names.prefix());
        let mut b = Builder::new(flavour);
        let [twiddles, factors] =
            ["twiddle", "factor"].map(|name| Table::import(&mut b, name, spec));
        let pair = vec![
            word_slot("i"),
            stored_slot("low", spec.words()),
            stored_slot("high", spec.words()),
        ];
        let store = b.import("store", Import::Effect, pair.clone(), Slot::nothing());
        let signature = Signature {
            name: "butterfly".to_owned(),
            summary: "Combines a pair of elements, and stores them at position i.".to_owned(),
            parameters: [pair, ["low_row", "high_row", "key"].map(word_slot).into()].concat(),
            result: Shape::Array,
        };
        b.function(signature, |b, words| {
            let (rows, key) = ([words[3][0], words[4][0]], words[5][0]);
            let inputs = [0, 1].map(|half| {
                let x = field.load(b, &words[1 + half]);
                factors.scale(b, field, self.scaling, Side::Input, x, rows[half])
            });
            let twiddle = match self.twiddles {
                Some(digits) => twiddles.factors(b, field, digits, key),
                None => Twiddle::Factors(vec![field.load(b, &[key])]),
            };
            let outputs = self.butterfly.lower(b, field, inputs, &twiddle);
            let [low, high] = [0, 1].map(|half| {
                let x = factors.scale(
                    b,
                    field,
                    self.scaling,
                    Side::Output,
                    outputs[half].clone(),
                    rows[half],
                );
                field.store(b, &x)
            });
            b.call(store, &[&words[0], &low, &high])
        });
        let text = skeleton(include_str!("../../wgsl/crossing.wgsl"), &names)
            .with("ELEMENT_TYPE", stored_type(spec.words()))
            .with("FUNCTIONS", wgsl::print(&b.finish()?, ..));
        Ok(text.render() + &division())
    }
}
