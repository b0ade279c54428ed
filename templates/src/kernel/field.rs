//! A field's public WGSL functions, which have no bindings.

use num_bigint::BigUint;

use crate::arith::{self, Adjugate, Arithmetic, Extension, Value};
use crate::limb::{self, Binary, Builder, Import, Module, Range, Shape, Signature, Slot, Word};
use crate::program::{Program, Step};
use crate::spec::{Binomial, FieldSpec, Flavour};
use crate::wgsl::{self, Names, Skeleton};

/// The public functions of a field, in a module that may go on with others.
pub(super) struct Library<'a> {
    /// For the further functions, which then share its products.
    pub field: Box<dyn Arithmetic>,
    names: &'a Names,
    flavour: Flavour,
    /// The count of the module's first functions, which are the prime field's.
    prime_len: usize,
    /// The same with an extension's.
    pub len: usize,
}

impl<'a> Library<'a> {
    /// Starts an empty module. An extension's text has its prime field's inside, under other names.
    pub fn define(b: &mut Builder, spec: &FieldSpec, names: &'a Names) -> Self {
        let flavour = b.flavour();
        if spec.dimension() == 1 {
            let field = arith::for_field(spec, flavour, names.prefix());
            define_operations(b, &*field, names);
            return Self { field, names, flavour, prime_len: b.defined(), len: b.defined() };
        }
        let field = Extension::new(spec, flavour, names.coordinate().prefix());
        define_operations(b, field.prime(), &names.coordinate());
        let prime_len = b.defined();
        define_operations(b, &field, names);
        define_inverse(b, &field, names);
        Self { field: Box::new(field), names, flavour, prime_len, len: b.defined() }
    }

    pub fn render(&self, module: &Module) -> String {
        let (spec, limbs) = (self.field.spec(), self.field.resting().limbs.len());
        let power = Skeleton::new(include_str!("../../wgsl/field_power.wgsl"), self.names).render();
        if spec.dimension() == 1 {
            return self.render_prime(module, self.names) + &power;
        }
        let binomials = spec.tower().iter().map(|Binomial { degree, nonresidue, .. }| {
            format!("//     t^{degree} - {nonresidue:?}")
        });
        let extension = Skeleton::new(include_str!("../../wgsl/extension.wgsl"), self.names)
            .with("BINOMIALS", binomials.collect::<Vec<_>>().join("\n"))
            .with("DIMENSION", spec.dimension())
            .with("WORD_COUNT", spec.words())
            .with("LIMB_COUNT", limbs)
            .with("FUNCTIONS", wgsl::print(module, self.prime_len..self.len));
        self.render_prime(module, &self.names.coordinate()) + &extension.render() + &power
    }

    fn render_prime(&self, module: &Module, names: &Names) -> String {
        let spec = self.field.spec();
        let exponent = spec.modulus() - 2u32;
        let exponent_words: Vec<String> =
            spec.split(&exponent).iter().map(|word| format!("{word:#x}u")).collect();
        let stored_form = match spec.radix_bits() {
            0 => "x itself".to_owned(),
            bits => format!("x * 2^{bits} mod p"),
        };
        Skeleton::new(include_str!("../../wgsl/field.wgsl"), names)
            .with("MODULUS", format_args!("{:#x}", spec.modulus()))
            .with("FLAVOUR", if self.flavour == Flavour::Wide { "wide" } else { "portable" })
            .with("STORED_FORM", stored_form)
            .with("WORD_COUNT", spec.prime_words())
            .with("LIMB_COUNT", self.field.resting().limbs.len() / spec.dimension())
            .with("FUNCTIONS", wgsl::print(module, ..self.prime_len))
            .with("INVERSE_EXPONENT", exponent_words.join(", "))
            .with("INVERSE_BITS", format_args!("{}u", exponent.bits()))
            .render()
    }
}

/// The limb code of the public functions, but for the prime field's inverse, whose loop is in the
/// skeleton.
pub fn functions(spec: &FieldSpec, flavour: Flavour, names: &Names) -> Result<Module, limb::Error> {
    let mut b = Builder::new(flavour);
    Library::define(&mut b, spec, names);
    b.finish()
}

/// A field's public functions as text.
pub fn text(spec: &FieldSpec, flavour: Flavour, names: &Names) -> Result<String, limb::Error> {
    let mut b = Builder::new(flavour);
    let library = Library::define(&mut b, spec, names);
    Ok(library.render(&b.finish()?))
}

/// A parameter of a field's opaque type.
pub(super) fn opaque_slot(name: &'static str, field: &dyn Arithmetic, names: &Names) -> Slot {
    Slot::new(name, Shape::Struct(names.element().to_owned()), field.resting().limbs)
}

/// The limbs of x in the opaque type.
pub(super) fn at_rest(b: &mut Builder, field: &dyn Arithmetic, x: &Value) -> Vec<Word> {
    let settled = field.settle(b, x);
    field.resting().limbs_of(b, &settled)
}

fn define_inverse(b: &mut Builder, field: &Extension, names: &Names) {
    let (prime, x) = (field.prime(), opaque_slot("x", field, names));
    let slot = opaque_slot("x", prime, &names.coordinate());
    let invert = names.coordinate().function("inverse");
    let invert = b.import(&invert, Import::Pure, vec![slot.clone()], slot);
    let signature = Signature {
        name: names.function("inverse"),
        summary: "1 / x through the norm, and so zero for zero.".to_owned(),
        result: x.shape.clone(),
        parameters: vec![x],
    };
    b.function(signature, |b, limbs| {
        let Adjugate { numerator, norm } = field.adjugate(b, &field.resting().value(&limbs[0]));
        let norm = at_rest(b, prime, &norm);
        let factor = prime.resting().value(&b.call(invert, &[&norm]));
        let inverse = field.mul(b, &numerator, &factor);
        at_rest(b, field, &inverse)
    });
}

/// Any integer of a coordinate's size, as an element of the prime field.
fn from_integer(b: &mut Builder, field: &dyn Arithmetic, words: &[Word]) -> Value {
    let spec = field.spec();
    let times_power = |b: &mut Builder, x: Value, bits: u32| match bits {
        0 => x,
        _ => {
            let power = field.constant(b, &((BigUint::ONE << bits) % spec.modulus()));
            field.mul(b, &x, &power)
        }
    };
    // So many words are below p, and can be loaded as they are.
    let low = (spec.modulus().bits() as usize - 1) / 32;
    let mut terms = Vec::new();
    if low > 0 {
        let padded: Vec<Word> = (0..words.len())
            .map(|index| if index < low { words[index] } else { b.u32(0) })
            .collect();
        let x = field.unpack(b, &padded, (BigUint::ONE << (32 * low)) - 1u32);
        terms.push(times_power(b, x, spec.radix_bits()));
    }
    for (index, &word) in words.iter().enumerate().skip(low) {
        let x = field.reduce_u32(b, word);
        terms.push(times_power(b, x, 32 * index as u32));
    }
    terms.into_iter().reduce(|sum, term| field.add(b, &sum, &term)).expect("an element has a word")
}

fn define_operations(b: &mut Builder, field: &dyn Arithmetic, names: &Names) {
    let resting = field.resting();
    let opaque = Shape::Struct(names.element().to_owned());
    let stored = Shape::Alias(names.words());
    let element = |name| opaque_slot(name, field, names);
    let signature = |operation, summary: &str, parameters, result: &Shape| Signature {
        name: names.function(operation),
        summary: summary.to_owned(),
        parameters,
        result: result.clone(),
    };

    let words = Slot::words("words", stored.clone(), field.spec().words());
    b.function(
        signature("load", "The element that these words store.", vec![words], &opaque),
        |b, words| {
            let x = field.load(b, &words[0]);
            at_rest(b, field, &x)
        },
    );
    b.function(
        signature("store", "The words that store x.", vec![element("x")], &stored),
        |b, limbs| field.store(b, &resting.value(&limbs[0])),
    );
    let integer = Slot::words("x", Shape::Word, 1);
    b.function(signature("from_u32", "x modulo p.", vec![integer], &opaque), |b, words| {
        let x = field.reduce_u32(b, words[0][0]);
        at_rest(b, field, &x)
    });

    let mut operation = |name, summary, operands: &[&'static str], program: Program| {
        let parameters = operands.iter().map(|&operand| element(operand)).collect();
        b.function(signature(name, summary, parameters, &opaque), |b, limbs| {
            let inputs: Vec<Value> = limbs.iter().map(|limbs| resting.value(limbs)).collect();
            let output = program.lower(b, field, &inputs).remove(0);
            at_rest(b, field, &output)
        });
    };
    operation("zero", "0.", &[], Program::new(|_, []| Step::Constant(BigUint::ZERO)));
    operation("one", "1.", &[], Program::new(|_, []| Step::Constant(BigUint::ONE)));
    operation("add", "x + y.", &["x", "y"], Program::new(|_, [x, y]| Step::Add(x, y)));
    operation("double", "x + x.", &["x"], Program::new(|_, [x]| Step::Add(x, x)));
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
    let integer = Slot::words("words", stored.clone(), field.spec().words());
    b.function(
        signature(
            "from_canonical",
            "The integer with these words, modulo p.",
            vec![integer],
            &opaque,
        ),
        |b, words| {
            let len = field.spec().prime_words();
            let mut coordinates: Vec<Value> =
                words[0].chunks(len).map(|words| from_integer(b, field, words)).collect();
            if coordinates.len() > 1 {
                let stored: Vec<Word> =
                    coordinates.iter().flat_map(|x| field.store(b, x)[..len].to_vec()).collect();
                coordinates[0] = field.load(b, &stored);
            }
            at_rest(b, field, &coordinates[0])
        },
    );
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
