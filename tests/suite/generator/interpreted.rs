//! Generated arithmetic, run by the interpreter, against num-bigint.

use fastrand::Rng;
use gpu_field::BigUint;
use gpu_field_templates::arith::{self, Arithmetic};
use gpu_field_templates::kernel::field::functions;
use gpu_field_templates::limb::{self, Builder, Module, Shape, Signature, Slot, interpret};
use gpu_field_templates::modulus;
use gpu_field_templates::program::{Graph, Program, Step};
use gpu_field_templates::spec::{FieldSpec, Flavour, StoredForm};
use gpu_field_templates::wgsl::{Names, print};
use rayon::prelude::*;

use crate::support::{extremes, random_below, random_bits};

const FLAVOURS: [Flavour; 2] = [Flavour::Wide, Flavour::Portable];

/// Moduli with special reductions, no spare bit, one bit in the top limb, or long runs of equal bits.
const AWKWARD: [&str; 14] = [
    "3",
    "65537",
    "2^31 - 1",
    "15 * 2^27 + 1",
    "2^31 + 11",
    "2^32 - 5",
    "2^32 + 15",
    "2^64 - 2^32 + 1",
    "2^64 - 59",
    "2^64 + 13",
    "2^251 + 17 * 2^192 + 1",
    "2^256 - 2^32 - 977",
    "2^521 - 1",
    "2^1024 - 105",
];

fn seeded_prime(bits: u64) -> BigUint {
    let mut rng = Rng::with_seed(bits);
    // One gcd sifts out most composites, which keeps a thousand searches quick.
    let small_primes: BigUint =
        (3..5000u32).filter(|&n| (2..n).take_while(|d| d * d <= n).all(|d| n % d != 0)).product();
    let candidates = std::iter::repeat_with(|| {
        random_bits(&mut rng, bits) | (BigUint::ONE << (bits - 1)) | BigUint::ONE
    });
    let mut sifted = candidates.filter(|n| {
        bits <= 64 || num_integer::Integer::gcd(&(&small_primes % n), n) == BigUint::ONE
    });
    sifted.find_map(|candidate| modulus::check(candidate.into()).ok()).unwrap()
}

/// Every form that can store the field. Only the small fields get a spare word, to save time.
fn specs(p: &BigUint) -> Vec<FieldSpec> {
    let words = p.bits().div_ceil(64) as usize;
    let spare = (p.bits() <= 256).then_some(StoredForm::Montgomery64 { words: words + 1 });
    let forms =
        [StoredForm::Canonical, StoredForm::Montgomery32, StoredForm::Montgomery64 { words }]
            .into_iter()
            .chain(spare);
    forms.filter_map(|form| FieldSpec::new(p.clone()).with_form(form).ok()).collect()
}

/// An element's stored integer, computed apart from the generator.
struct Oracle<'a> {
    spec: &'a FieldSpec,
    radix: BigUint,
    radix_inverse: BigUint,
}

impl<'a> Oracle<'a> {
    fn new(spec: &'a FieldSpec) -> Self {
        let bits = match spec.form() {
            StoredForm::Canonical => 0,
            StoredForm::Montgomery32 => 32,
            StoredForm::Montgomery64 { words } => 64 * words,
        };
        let radix = BigUint::ONE << bits;
        Self { spec, radix_inverse: radix.modinv(spec.modulus()).unwrap(), radix }
    }

    fn product(&self, x: &BigUint, y: &BigUint) -> BigUint {
        x * y * &self.radix_inverse % self.spec.modulus()
    }
}

fn run(module: &Module, name: &str, arguments: &[&[u32]], spec: &FieldSpec) -> Vec<u32> {
    interpret(module, module.find(name).unwrap(), arguments)
        .unwrap_or_else(|violation| panic!("{violation} for {spec:?}"))
}

fn check_public_functions(spec: &FieldSpec, flavour: Flavour, pairs: &[[BigUint; 2]]) {
    let (p, oracle) = (spec.modulus(), Oracle::new(spec));
    let module = functions(spec, flavour, &Names::default())
        .unwrap_or_else(|error| panic!("{error} for {spec:?}"));
    let call =
        |name: &str, arguments: &[&[u32]]| run(&module, &format!("felt_{name}"), arguments, spec);
    let expect = |name: &str, arguments: &[&[u32]], stored: BigUint| {
        let result = call(name, arguments);
        assert_eq!(
            BigUint::new(call("store", &[&result])),
            stored % p,
            "{name} of {arguments:?} in {spec:?}, {flavour:?}"
        );
        result
    };

    expect("zero", &[], BigUint::ZERO);
    expect("one", &[], oracle.radix.clone());
    for integer in [0, 1, 0x7fff_ffff, 0x8000_0000, u32::MAX] {
        expect("from_u32", &[&[integer]], &oracle.radix * integer);
    }
    for [x, y] in pairs {
        let [a, b] = [x, y].map(|stored| expect("load", &[&spec.split(stored)], stored.clone()));
        let sum = expect("add", &[&a, &b], x + y);
        let difference = expect("sub", &[&a, &b], x + p - y);
        expect("neg", &[&sum], p * 2u32 - x - y);
        // These operands are results, and so are not fully reduced.
        expect("mul", &[&sum, &difference], oracle.product(&(x + y), &(x + p - y)));
        expect("mul", &[&a, &b], oracle.product(x, y));
        expect("square", &[&sum], oracle.product(&(x + y), &(x + y)));
        expect("select", &[&a, &b, &[0]], x.clone());
        expect("select", &[&a, &b, &[1]], y.clone());
        assert_eq!(call("eq", &[&a, &b]), [u32::from(x == y)]);
        assert_eq!(call("eq", &[&expect("sub", &[&sum, &b], x.clone()), &a]), [1]);
        assert_eq!(
            BigUint::new(call("to_canonical", &[&sum])),
            oracle.product(&(x + y), &BigUint::ONE)
        );
    }
}

#[test]
fn a_prime_of_every_width_in_every_form() {
    let is_taken =
        |bits: &u64| *bits <= 400 || bits.is_multiple_of(8) || crate::support::is_thorough();
    (2..=modulus::MAX_BITS).into_par_iter().filter(is_taken).for_each(|bits| {
        let (p, mut rng) = (seeded_prime(bits), Rng::with_seed(bits));
        let ones = (BigUint::ONE << (bits - 1)) - 1u32;
        let random = [(); 2].map(|()| random_below(&mut rng, &p));
        let pairs =
            [[&p - 1u32, &p - 1u32], [BigUint::ZERO, &p - 1u32], [ones.clone(), ones], random];
        for spec in specs(&p) {
            FLAVOURS.into_iter().for_each(|flavour| check_public_functions(&spec, flavour, &pairs));
        }
    });
}

#[test]
fn awkward_primes_on_every_pair_of_extremes() {
    AWKWARD.par_iter().for_each(|text| {
        let p = modulus::parse(text).unwrap();
        let values = extremes(&p);
        let pairs: Vec<_> =
            values.iter().flat_map(|x| values.iter().map(|y| [x.clone(), y.clone()])).collect();
        for spec in specs(&p) {
            FLAVOURS.into_iter().for_each(|flavour| check_public_functions(&spec, flavour, &pairs));
        }
    });
}

/// Its carries hang on single words, and an unreduced operand may be any `u64`.
#[test]
fn goldilocks_on_every_pair_of_extreme_words() {
    let spec = FieldSpec::new(modulus::parse("2^64 - 2^32 + 1").unwrap());
    let words = [0, 1, 2, 1 << 16, (1 << 31) - 1, 1 << 31, u32::MAX - 1, u32::MAX];
    let values = words.map(|low| words.map(|high| [low, high])).concat();
    for flavour in FLAVOURS {
        let (module, p) = (functions(&spec, flavour, &Names::default()).unwrap(), spec.modulus());
        for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
            let [x, y] = [a, b].map(|words| BigUint::from_slice(words));
            for (name, expected) in
                [("add", &x + &y), ("sub", &x + p * 2u32 - &y), ("mul", &x * &y)]
            {
                let found = BigUint::new(run(&module, &format!("felt_{name}"), &[a, b], &spec));
                assert_eq!(found % p, expected % p, "{name} of {x} and {y}, {flavour:?}");
            }
        }
    }
}

/// A program that builds on its latest values, so that unreduced ones grow until a bound steps in.
fn check_random_program(spec: &FieldSpec, flavour: Flavour, seed: u64) {
    let (p, oracle, mut rng) = (spec.modulus(), Oracle::new(spec), Rng::with_seed(seed));
    let field = arith::for_field(spec, flavour, "felt");
    let entry = if rng.bool() { p - 1u32 } else { random_below(&mut rng, p) };
    let unscaled = &entry * field.prescale().modinv(p).unwrap();

    let inputs = [entry, p - 1u32, random_below(&mut rng, p), rng.choice(extremes(p)).unwrap()];
    let mut graph = Graph::default();
    let mut terms: Vec<_> =
        (0..inputs.len()).map(|position| graph.push(Step::Input(position))).collect();
    let prepared = graph.push(Step::Input(inputs.len()));
    let mut values = inputs.to_vec();
    let kinds = if seed.is_multiple_of(2) { 14 } else { 60 };
    for _ in 0..120 {
        let [i, j] = [(); 2].map(|()| terms.len() - 1 - rng.usize(..3));
        let (x, y) = (&values[i], &values[j]);
        let (step, value) = match rng.u32(..kinds) {
            0 | 1 => (Step::Mul(terms[i], terms[j]), oracle.product(x, y)),
            2 => (Step::Square(terms[i]), oracle.product(x, x)),
            3 => (Step::Neg(terms[i]), p - x),
            4 => {
                let constant = random_below(&mut rng, p);
                (
                    Step::Add(terms[i], graph.push(Step::Constant(constant.clone()))),
                    x + constant * &oracle.radix,
                )
            }
            5 => (Step::MulPrescaled(terms[i], terms[0]), oracle.product(x, &unscaled)),
            6 => (Step::MulPrepared(terms[i], prepared), oracle.product(x, &unscaled)),
            kind if kind % 3 == 0 && i != j => (Step::Sub(terms[i], terms[j]), x + p - y),
            _ => (Step::Add(terms[i], terms[j]), x + y),
        };
        terms.push(graph.push(step));
        values.push(value % p);
    }

    // A sum that is no output may be regrouped.
    let stride = if seed % 4 < 2 { 1 } else { 10 };
    let program = graph.finish(terms.into_iter().step_by(stride).collect());
    let module = lowered(&program, &*field, flavour, inputs.len())
        .unwrap_or_else(|error| panic!("{error} for {spec:?}, {flavour:?}, seed {seed}"));
    let words = inputs.map(|input| spec.split(&input));
    let found = run(&module, "program", &words.each_ref().map(Vec::as_slice), spec);
    let found: Vec<BigUint> = found.chunks(spec.words()).map(BigUint::from_slice).collect();
    let expected: Vec<BigUint> = values.into_iter().step_by(stride).collect();
    assert_eq!(found, expected, "{spec:?}, {flavour:?}, seed {seed}");
}

/// The program has one more input than the function has parameters: the first of them, prepared.
fn lowered(
    program: &Program,
    field: &dyn Arithmetic,
    flavour: Flavour,
    parameters: usize,
) -> Result<Module, limb::Error> {
    let signature = Signature {
        name: "program".to_owned(),
        summary: String::new(),
        parameters: vec![Slot::words("x", Shape::Array, field.spec().words()); parameters],
        result: Shape::Array,
    };
    let mut b = Builder::new(flavour);
    b.function(signature, |b, words| {
        let mut inputs: Vec<_> = words.iter().map(|words| field.load(b, words)).collect();
        inputs.push(field.prepare(b, &inputs[0]));
        program.lower(b, field, &inputs).iter().flat_map(|output| field.store(b, output)).collect()
    });
    b.finish()
}

#[test]
fn a_sums_products_share_one_reduction_wherever_its_other_term_stands() {
    const PRODUCTS: usize = 9;
    let spec = FieldSpec::new(modulus::parse("15 * 2^27 + 1").unwrap());
    let field = arith::for_field(&spec, Flavour::Wide, "felt");
    let text = |place: usize| {
        let mut graph = Graph::default();
        let inputs: Vec<_> = (0..=PRODUCTS).map(|index| graph.push(Step::Input(index))).collect();
        let mut terms: Vec<_> =
            inputs.windows(2).map(|pair| graph.push(Step::Mul(pair[0], pair[1]))).collect();
        terms.insert(place, inputs[0]);
        let sum = terms[1..].iter().fold(terms[0], |sum, &term| graph.push(Step::Add(sum, term)));
        print(&lowered(&graph.finish(vec![sum]), &*field, Flavour::Wide, inputs.len()).unwrap(), ..)
    };
    let last = text(PRODUCTS);
    assert_eq!(last.matches("0x77ffffffu").count(), 1, "-1 / p is a reduction's factor: {last}");
    (0..PRODUCTS).for_each(|place| assert_eq!(text(place), last));
}

#[test]
fn long_programs_reduce_lazily_and_rightly() {
    let awkward = AWKWARD.map(|text| modulus::parse(text).unwrap());
    let primes: Vec<BigUint> =
        (2..200).step_by(3).chain([254, 255, 381]).map(seeded_prime).chain(awkward).collect();
    primes.par_iter().flat_map(specs).for_each(|spec| {
        for seed in 0..4 {
            FLAVOURS.into_iter().for_each(|flavour| {
                check_random_program(&spec, flavour, seed + spec.modulus().bits())
            });
        }
    });
}
