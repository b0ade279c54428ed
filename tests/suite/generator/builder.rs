//! The builder refuses code that could overflow, and the interpreter catches a false claim.

use gpu_field_templates::limb::{
    Builder, Error, MAX_ITERATIONS, Module, Range, Shape, Signature, Slot, Word, interpret,
};
use gpu_field_templates::spec::Flavour;

fn signature(name: &str, max: u64) -> Signature {
    let parameters = vec![Slot::new("x", Shape::Word, vec![Range::up_to(max)])];
    Signature { name: name.to_owned(), summary: String::new(), parameters, result: Shape::Word }
}

/// A function of one word, which is at most `max`.
fn build(max: u64, body: impl FnOnce(&mut Builder, Word) -> Word) -> Result<Module, Error> {
    let mut b = Builder::new(Flavour::Wide);
    b.function(signature("outer", max), |b, words| vec![body(b, words[0][0])]);
    b.finish()
}

#[test]
fn arithmetic_is_refused_exactly_where_it_could_overflow() {
    let is_overflow = |result: Result<Module, Error>| matches!(result, Err(Error::Overflow { .. }));
    assert!(build(0x7fff_ffff, |b, x| b.add(x, x)).is_ok());
    assert!(is_overflow(build(0x8000_0000, |b, x| b.add(x, x))));
    assert!(build(0xffff, |b, x| b.mul(x, x)).is_ok());
    assert!(is_overflow(build(0x1_0000, |b, x| b.mul(x, x))));

    let from_ten = |b: &mut Builder, x| {
        let ten = b.u32(10);
        b.sub(ten, x)
    };
    assert!(build(10, from_ten).is_ok());
    assert!(is_overflow(build(11, from_ten)));

    let doubled_square = |b: &mut Builder, x| {
        let square = b.mul_wide(x, x);
        let sum = b.add(square, square);
        b.high(sum)
    };
    assert!(build(3_037_000_499, doubled_square).is_ok());
    assert!(is_overflow(build(3_037_000_500, doubled_square)));
}

#[test]
fn arguments_must_fit_their_declared_ranges_and_loops_their_budget() {
    let halve = |max, times: u64| {
        build(max, |b, x| {
            let inner =
                b.function(signature("inner", 100), |b, words| vec![b.shift_right(words[0][0], 1)]);
            let once = b.call(inner, &[&[x]]);
            b.map(inner, &vec![once; times as usize])[0][0]
        })
    };
    assert!(matches!(halve(101, 1), Err(Error::OutOfRange { .. })));
    let module = halve(100, MAX_ITERATIONS).unwrap();
    assert_eq!(interpret(&module, module.find("outer").unwrap(), &[&[100]]), Ok(vec![25]));
    assert!(matches!(halve(100, MAX_ITERATIONS + 1), Err(Error::TooManyIterations { .. })));
}

#[test]
fn the_interpreter_catches_a_false_claim() {
    let module = build(100, |b, x| {
        let doubled = b.add(x, x);
        b.at_most(doubled, 150)
    });
    let module = module.unwrap();
    assert_eq!(interpret(&module, 0, &[&[75]]), Ok(vec![150]));
    assert!(interpret(&module, 0, &[&[76]]).is_err());
}
