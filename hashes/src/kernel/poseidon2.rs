//! Poseidon2's rounds as limb code.

use gpu_field_runtime::{BigUint, Result};
use gpu_field_templates::arith::{self, Arithmetic, Value};
use gpu_field_templates::limb::{Builder, Shape, Signature, Slot, Word};
use gpu_field_templates::spec::Flavour;
use gpu_field_templates::wgsl::{construct, print};

use super::{lines, render};
use crate::poseidon2::{Instance, Layer, Operations};

struct Lowering<'a> {
    b: &'a mut Builder,
    field: &'a dyn Arithmetic,
    layer: &'a Layer,
}

impl Operations for Lowering<'_> {
    type Value = Value;

    fn add(&mut self, x: &Value, y: &Value) -> Value {
        self.field.add(self.b, x, y)
    }

    fn sub(&mut self, x: &Value, y: &Value) -> Value {
        self.field.sub(self.b, x, y)
    }

    /// A matrix adds each product many times, so it is settled once, here.
    fn mul(&mut self, x: &Value, y: &Value) -> Value {
        let product =
            if x == y { self.field.square(self.b, x) } else { self.field.mul(self.b, x, y) };
        self.field.settle(self.b, &product)
    }

    fn scale(&mut self, x: &Value, factor: usize, shift: Option<i32>) -> Value {
        shift.and_then(|shift| self.field.mul_power_of_two(self.b, x, shift)).unwrap_or_else(|| {
            let factor = self.field.constant(self.b, &self.layer.factors[factor]);
            self.mul(x, &factor)
        })
    }
}

fn define(
    b: &mut Builder,
    name: &str,
    summary: &str,
    parameters: Vec<Slot>,
    body: impl FnOnce(&mut Builder, Vec<Vec<Word>>) -> Vec<Word>,
) {
    b.function(
        Signature {
            name: name.to_owned(),
            summary: summary.to_owned(),
            parameters,
            result: Shape::Array,
        },
        body,
    );
}

/// The text of an array of `len` words of a buffer, from `first` on.
fn words_from(buffer: &str, first: &str, len: usize) -> String {
    construct(
        &Shape::Array,
        &(0..len).map(|index| format!("{buffer}[{first} + {index}u]")).collect::<Vec<_>>(),
    )
}

pub(super) fn text(instance: &Instance, flavour: Flavour) -> Result<String> {
    let (field, rounds, mut b) = (
        &*arith::for_field(instance.field.spec(), flavour, "field"),
        &*instance.rounds,
        Builder::new(flavour),
    );
    let (resting, size, width) = (field.resting(), instance.field.spec().words(), instance.width);
    let (state, stored) = (
        || Slot::new("state", Shape::Array, resting.limbs.repeat(width)),
        |name, elements: usize| Slot::words(name, Shape::Array, elements * size),
    );
    let unpacked = |limbs: &[Word]| {
        limbs.chunks(resting.limbs.len()).map(|limbs| resting.value(limbs)).collect::<Vec<_>>()
    };
    let run = |b: &mut Builder, layer: &Layer, mut values: Vec<Value>, words: &[Word]| {
        values.extend(words.chunks(size).map(|words| field.load(b, words)));
        layer.run(&mut Lowering { b, field, layer }, &mut values);
        let limbs = |x| {
            let settled = field.settle(b, x);
            resting.limbs_of(b, &settled)
        };
        values.iter().flat_map(limbs).collect()
    };
    define(
        &mut b,
        "first_layer",
        "The full rounds' matrix, on stored words.",
        vec![stored("words", width)],
        |b, words| run(b, &rounds.first, Vec::new(), &words[0]),
    );
    for (name, layer) in [("full_round", &rounds.full), ("partial_round", &rounds.partial)] {
        let parameters = vec![state(), stored("added", layer.inputs - width)];
        define(
            &mut b,
            name,
            "Its constants, its S-boxes and its matrix.",
            parameters,
            |b, words| run(b, layer, unpacked(&words[0]), &words[1]),
        );
    }
    define(&mut b, "to_words", "The stored words.", vec![state()], |b, limbs| {
        unpacked(&limbs[0]).iter().flat_map(|x| field.store(b, x)).collect()
    });
    Ok(print(&b.finish()?, ..)
        + &render(
            include_str!("../../wgsl/poseidon2.wgsl"),
            &[
                ("FULL_ROUNDS", &format_args!("{}u", rounds.full_count)),
                ("PARTIAL_ROUNDS", &format_args!("{}u", rounds.partial_count)),
                ("ELEMENT_WORDS", &format_args!("{size}u")),
                ("STATE_WORDS", &format_args!("{}u", width * size)),
                ("FULL_CONSTANTS", &words_from("constants", "first", width * size)),
                ("PARTIAL_CONSTANT", &words_from("constants", "first", size)),
            ],
        ))
}

/// What `grind.wgsl` needs of a field.
pub(super) fn nonce_text(instance: &Instance, flavour: Flavour) -> Result<String> {
    let (spec, mut b) = (instance.field.spec(), Builder::new(flavour));
    let (field, size) = (arith::for_field(spec, flavour, "nonce"), spec.words());
    let element = || Slot::words("words", Shape::Array, size);
    define(
        &mut b,
        "plus",
        "An element plus an integer.",
        vec![element(), Slot::words("addend", Shape::Word, 1)],
        |b, words| {
            let (x, addend) = (field.load(b, &words[0]), field.reduce_u32(b, words[1][0]));
            let sum = field.add(b, &x, &addend);
            field.store(b, &sum)
        },
    );
    define(
        &mut b,
        "low_words",
        "An element's integer, modulo 2^64.",
        vec![element()],
        |b, words| {
            let (x, unit) =
                (field.load(b, &words[0]), field.constant(b, &spec.to_canonical(&BigUint::ONE)));
            let integer = field.mul(b, &x, &unit);
            field.store(b, &integer).into_iter().chain([b.u32(0)]).take(2).collect()
        },
    );
    let pick = |index: usize| {
        format!(
            "if parameters.sample_word == {0}u {{ words = {1}; }}",
            index * size,
            words_from("state", &format!("{}u", index * size), size)
        )
    };
    Ok(print(&b.finish()?, ..)
        + &render(
            include_str!("../../wgsl/field_nonce.wgsl"),
            &[
                ("FIRST_NONCE", &words_from("message", "parameters.nonce_word", size)),
                ("PICK_SAMPLE", &lines(instance.width, 1, pick)),
            ],
        ))
}
