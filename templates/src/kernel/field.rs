//! A field's public WGSL functions, which have no bindings.

use num_bigint::BigUint;

use crate::arith::{self, Arithmetic, Value};
use crate::limb::{self, Binary, Builder, Module, Range, Shape, Signature, Slot, Word};
use crate::program::{Program, Step};
use crate::spec::{FieldSpec, Flavour};
use crate::wgsl::{self, Names, Skeleton};

/// The limb code of the public functions, but for the inverse, whose loop is in the skeleton.
pub fn functions(spec: &FieldSpec, flavour: Flavour, names: &Names) -> Result<Module, limb::Error> {
    let mut b = Builder::new(flavour);
    define(&mut b, &*arith::for_field(spec, flavour, names.prefix()), names);
    b.finish()
}

/// The text around `functions`, which are the printed result of [`define`].
pub(super) fn render(
    field: &dyn Arithmetic,
    flavour: Flavour,
    names: &Names,
    functions: String,
) -> String {
    let spec = field.spec();
    let exponent = spec.modulus() - 2u32;
    let exponent_words: Vec<String> =
        spec.split(&exponent).iter().map(|word| format!("{word:#x}u")).collect();
    let stored_form = match spec.radix_bits() {
        0 => "x itself".to_owned(),
        bits => format!("x * 2^{bits} mod p"),
    };
    Skeleton::new(include_str!("../../wgsl/field.wgsl"), names)
        .with("MODULUS", format_args!("{:#x}", spec.modulus()))
        .with("FLAVOUR", if flavour == Flavour::Wide { "wide" } else { "portable" })
        .with("STORED_FORM", stored_form)
        .with("WORD_COUNT", spec.words())
        .with("LIMB_COUNT", field.resting().limbs.len())
        .with("FUNCTIONS", functions)
        .with("INVERSE_EXPONENT", exponent_words.join(", "))
        .with("INVERSE_BITS", format_args!("{}u", exponent.bits()))
        .render()
}

/// A field's public functions as text.
pub fn text(spec: &FieldSpec, flavour: Flavour, names: &Names) -> Result<String, limb::Error> {
    let functions = wgsl::print(&functions(spec, flavour, names)?, ..);
    Ok(render(&*arith::for_field(spec, flavour, names.prefix()), flavour, names, functions))
}

pub(super) fn define(b: &mut Builder, field: &dyn Arithmetic, names: &Names) {
    let resting = field.resting();
    let opaque = Shape::Struct(names.element().to_owned());
    let stored = Shape::Alias(names.words());
    let element = |name| Slot::new(name, opaque.clone(), resting.limbs.clone());
    let signature = |operation, summary: &str, parameters, result: &Shape| Signature {
        name: names.function(operation),
        summary: summary.to_owned(),
        parameters,
        result: result.clone(),
    };
    let rest = |b: &mut Builder, x: Value| {
        let settled = field.settle(b, &x);
        resting.limbs_of(b, &settled)
    };

    let words = Slot::words("words", stored.clone(), field.spec().words());
    b.function(
        signature("load", "The element that these words store.", vec![words], &opaque),
        |b, words| {
            let x = field.load(b, &words[0]);
            rest(b, x)
        },
    );
    b.function(
        signature("store", "The words that store x.", vec![element("x")], &stored),
        |b, limbs| field.store(b, &resting.value(&limbs[0])),
    );
    let integer = Slot::words("x", Shape::Word, 1);
    b.function(signature("from_u32", "x modulo p.", vec![integer], &opaque), |b, words| {
        let x = field.reduce_u32(b, words[0][0]);
        rest(b, x)
    });

    let mut operation = |name, summary, operands: &[&'static str], program: Program| {
        let parameters = operands.iter().map(|&operand| element(operand)).collect();
        b.function(signature(name, summary, parameters, &opaque), |b, limbs| {
            let inputs: Vec<Value> = limbs.iter().map(|limbs| resting.value(limbs)).collect();
            let output = program.lower(b, field, &inputs).remove(0);
            rest(b, output)
        });
    };
    operation("zero", "0.", &[], Program::new(|_, []| Step::Constant(BigUint::ZERO)));
    operation("one", "1.", &[], Program::new(|_, []| Step::Constant(BigUint::ONE)));
    operation("add", "x + y.", &["x", "y"], Program::new(|_, [x, y]| Step::Add(x, y)));
    operation("sub", "x - y.", &["x", "y"], Program::new(|_, [x, y]| Step::Sub(x, y)));
    operation("neg", "-x.", &["x"], Program::new(|_, [x]| Step::Neg(x)));
    operation("mul", "x * y.", &["x", "y"], Program::new(|_, [x, y]| Step::Mul(x, y)));
    operation("square", "x * x.", &["x"], Program::new(|_, [x]| Step::Square(x)));

    let summary = "The integer x, from 0 to p - 1, lowest word first.";
    b.function(signature("to_canonical", summary, vec![element("x")], &stored), |b, limbs| {
        // The element that is stored as 1 undoes the stored form's factor.
        let undo = field.constant(b, &field.spec().to_canonical(&BigUint::ONE));
        let integer = field.mul(b, &resting.value(&limbs[0]), &undo);
        field.store(b, &integer)
    });
    let pair = || vec![element("x"), element("y")];
    b.function(
        signature("eq", "Whether x and y are the same element.", pair(), &Shape::Bool),
        |b, limbs| {
            let [x, y] = [0, 1].map(|operand| field.store(b, &resting.value(&limbs[operand])));
            let zero = b.u32(0);
            let differences = x.into_iter().zip(y).fold(zero, |any, (x, y)| {
                let difference = b.wrapping(Binary::Xor, x, y);
                b.wrapping(Binary::Or, any, difference)
            });
            vec![b.wrapping_with(Binary::Less, differences, 1)]
        },
    );
    let choice =
        [pair(), vec![Slot::new("condition", Shape::Bool, vec![Range::up_to(1)])]].concat();
    let summary = "y if the condition holds, else x: the order of WGSL's own select.";
    b.function(signature("select", summary, choice, &opaque), |b, words| {
        let each = |(&x, &y): (&Word, &Word)| b.select(words[2][0], y, x);
        words[0].iter().zip(&words[1]).map(each).collect()
    });
}
