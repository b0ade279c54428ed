//! Stages whose pairs lie in different buffers.

use super::butterfly::{Table, Twiddle};
use super::{Butterfly, Digits, Scaling, Side};
use gpu_field_templates::arith::{self, Arithmetic, Value};
use gpu_field_templates::kernel::stored::{stored_slot, stored_type, word_slot};
use gpu_field_templates::kernel::{division, skeleton};
use gpu_field_templates::limb::{self, Binary, Builder, Import, Shape, Signature, Slot, Word};
use gpu_field_templates::spec::{FieldSpec, Flavour};
use gpu_field_templates::wgsl::{self, Names};

const FIRST_BUFFER_BINDING: usize = 3;

/// The module of `crossing.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Crossing {
    /// How it combines a pair.
    pub butterfly: Butterfly,
    /// log2 of its buffers, which is 1 or 2. With 3, too few threads run at a time.
    pub stages: u32,
    /// The shape of the table of an NTT's root's powers. A circle FFT has none: each twiddle is one word of the parameters.
    pub twiddles: Option<Digits>,
    /// A scaling that rides in it.
    pub scaling: Option<Scaling>,
}

impl Crossing {
    /// The names of the most buffers that it can have.
    pub(crate) const BUFFERS: [&str; 4] = ["part0", "part1", "part2", "part3"];

    /// Which of `first_keys` serves the pair with this lower buffer, in the stage on a bit of the buffer's number.
    /// An NTT's twiddle depends on the bits below that one, and a circle FFT's on those above.
    pub(crate) fn node(&self, bit: u32, buffer: usize) -> usize {
        match self.twiddles {
            Some(_) => (1 << bit) + buffer % (1 << bit),
            None => ((1 << self.stages) + buffer) >> (bit + 1),
        }
    }

    /// The lower buffer of each pair in a stage.
    pub(crate) fn lower_buffers(&self, bit: u32) -> impl Iterator<Item = usize> {
        (0..1 << self.stages).filter(move |buffer| (buffer >> bit) & 1 == 0)
    }

    /// Its text.
    pub fn module(&self, spec: &FieldSpec, flavour: Flavour) -> Result<String, limb::Error> {
        let (names, mut b) = (Names::default(), Builder::new(flavour));
        let field = &*arith::for_field(spec, flavour, names.prefix());
        let [twiddles, factors] =
            ["twiddle", "factor"].map(|name| Table::import(&mut b, name, spec));
        let first_key =
            b.import("first_key", Import::Pure, vec![word_slot("node")], word_slot("key"));
        let (mut buffers, mut loads, mut stores) = (String::new(), Vec::new(), Vec::new());
        for (index, buffer) in Self::BUFFERS[..1 << self.stages].iter().enumerate() {
            let (i, words) = (word_slot("i"), stored_slot("words", spec.words()));
            let [load, store] = ["load", "store"].map(|verb| format!("{verb}_{buffer}"));
            loads.push(b.import(&load, Import::Effect, vec![i.clone()], words.clone()));
            stores.push(b.import(&store, Import::Effect, vec![i, words], Slot::nothing()));
            buffers += &skeleton(include_str!("../../wgsl/crossing_buffer.wgsl"), &names)
                .with("BINDING", FIRST_BUFFER_BINDING + index)
                .with("BUFFER", buffer)
                .with("ELEMENT_TYPE", stored_type(spec.words()))
                .with("LOAD", load)
                .with("STORE", store)
                .render();
        }

        let signature = Signature {
            name: "butterflies".to_owned(),
            summary: "Combines the elements at position i of all buffers.".to_owned(),
            parameters: ["i", "first_row", "row_step", "row_key"].map(word_slot).into(),
            result: Shape::Array,
        };
        b.function(signature, |b, words| {
            let [i, first_row, row_step, row_key] = [0, 1, 2, 3].map(|index| words[index][0]);
            let scale = |b: &mut Builder, side, x, buffer: usize| {
                let rows = b.wrapping_with(Binary::Mul, row_step, buffer as u64);
                let row = b.wrapping(Binary::Add, first_row, rows);
                factors.scale(b, field, self.scaling, side, x, row)
            };
            let mut values: Vec<Value> = Vec::new();
            for (buffer, &load) in loads.iter().enumerate() {
                let words = b.call(load, &[&[i]]);
                let x = field.load(b, &words);
                values.push(scale(b, Side::Input, x, buffer));
            }
            for bit in self.bits_in_order() {
                for low in self.lower_buffers(bit) {
                    let node = b.u32(self.node(bit, low) as u32);
                    let (first, share) = (
                        b.call(first_key, &[&[node]])[0],
                        b.shift_left(row_key, self.stages - 1 - bit),
                    );
                    let key = b.wrapping(Binary::Add, first, share);
                    let (twiddle, high) = (self.twiddle(b, field, twiddles, key), low + (1 << bit));
                    let pair = [values[low].clone(), values[high].clone()];
                    [values[low], values[high]] = self.butterfly.lower(b, field, pair, &twiddle);
                }
            }
            for (buffer, (x, store)) in values.into_iter().zip(stores).enumerate() {
                let x = scale(b, Side::Output, x, buffer);
                let words = field.store(b, &x);
                b.call(store, &[&[i], &words]);
            }
            Vec::new()
        });
        let text = skeleton(include_str!("../../wgsl/crossing.wgsl"), &names)
            .with("ELEMENT_TYPE", stored_type(spec.words()))
            .with("BUFFERS", buffers)
            .with("FUNCTIONS", wgsl::print(&b.finish()?, ..));
        Ok(text.render() + &division())
    }

    /// An NTT descends by decimation in frequency, and a circle FFT with the passes' own butterflies.
    fn bits_in_order(&self) -> Vec<u32> {
        let is_descending =
            (self.butterfly == Butterfly::GentlemanSande) == self.twiddles.is_some();
        let ascending = 0..self.stages;
        if is_descending { ascending.rev().collect() } else { ascending.collect() }
    }

    /// As one factor, which the builder then finds again for the other pairs with this key.
    fn twiddle(&self, b: &mut Builder, field: &dyn Arithmetic, table: Table, key: Word) -> Twiddle {
        let Some(digits) = self.twiddles else {
            return Twiddle::Factors(vec![field.load(b, &[key])]);
        };
        let entries = table.entries(b, field, digits, key).into_iter();
        Twiddle::Factors(Vec::from_iter(entries.reduce(|x, y| field.mul_prescaled(b, &x, &y))))
    }
}
