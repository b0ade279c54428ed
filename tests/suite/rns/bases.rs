//! Bases, and the generated arithmetic for any modulus.

use fastrand::Rng;
use gpu_field::prelude::*;
use gpu_field_templates::kernel::rns::{Channel, Kernel, Width};
use gpu_field_templates::limb::interpret;
use gpu_field_templates::spec::Flavour;

use crate::support::assert_refused;

/// Users save residues, so these must never change.
#[test]
fn the_moduli_for_a_count_of_bits_are_pinned() {
    let first = [4294967291, 4294967279, 4294967231, 4294967197, 4294967189];
    for (bits, count) in [(0, 1), (31, 1), (32, 2), (63, 2), (64, 3), (128, 5)] {
        assert_eq!(RnsBasis::for_bits(bits).unwrap().moduli(), &first[..count]);
    }
    let is_prime = |n: &u64| (3..1 << 16).step_by(2).all(|d| !n.is_multiple_of(d));
    let primes: Vec<u64> = (0..1 << 32).rev().step_by(2).filter(is_prime).take(65).collect();
    assert_eq!(RnsBasis::for_bits(2048).unwrap().moduli(), primes);

    let largest = RnsBasis::for_bits(131_071).unwrap();
    assert_eq!((largest.moduli().len(), largest.product().bits()), (4096, 131_072));
}

#[test]
fn bad_bases_are_refused() {
    assert_refused(RnsBasis::new(&[]), "is empty");
    assert_refused(RnsBasis::new(&[3, 1]), "index 1 is 1");
    assert_refused(RnsBasis::new(&[0]), "index 0 is 0");
    assert_refused(RnsBasis::new(&[7, 15, 4, 33]), "15 and 33 have the common factor 3");
    assert_refused(RnsBasis::new(&[5, 5]), "5 and 5");
    assert_refused(RnsBasis::new(&[3; 4097]), "4097 moduli, and the limit is 4096");
    assert_refused(RnsBasis::for_bits(131_072), "the limit is 131071");
    assert_refused(RnsBasis::for_bits(usize::MAX), "the limit is 131071");
}

fn check_modulus(module: &gpu_field_templates::limb::Module, width: Width, m: u64, rng: &mut Rng) {
    let channel = Channel { modulus: m, reciprocal: u128::MAX / u128::from(m), constant: 0 };
    let channel: Vec<u32> = channel.words(width).collect();
    let (n, top) = (width.words(), u64::MAX >> (64 - 32 * width.words()));
    let call = |name: &str, operands: &[u64]| {
        let words: Vec<[u32; 2]> = operands.iter().map(|&x| [x as u32, (x >> 32) as u32]).collect();
        let arguments: Vec<&[u32]> = words.iter().map(|x| &x[..n]).chain([&channel[..]]).collect();
        let result = interpret(module, module.find(name).unwrap(), &arguments).unwrap();
        u128::try_from(BigUint::new(result)).unwrap()
    };
    let (reduced, any) = ([0, 1, m - 1, m / 2, rng.u64(..m)], [0, m - 1, m, top, rng.u64(..=top)]);
    for (x, (y, wide)) in
        reduced.into_iter().flat_map(|x| reduced.into_iter().zip(any).map(move |pair| (x, pair)))
    {
        let [a, b, c, p] = [x, y, wide, m].map(u128::from);
        assert_eq!(
            [call("add", &[x, y]), call("sub", &[x, y])],
            [(a + b) % p, (a + p - b) % p],
            "{x}, {y} modulo {m}"
        );
        assert_eq!(call("mul_add", &[x, y, 0]), a * b % p, "{x} * {y} modulo {m}");
        assert_eq!(call("mul_add", &[x, wide, wide]), (a * c + c) % p, "{x} * {wide} modulo {m}");
    }
}

#[test]
fn generated_arithmetic_for_moduli_of_every_width() {
    let mut rng = Rng::with_seed(1);
    for (width, flavour) in [Width::Narrow, Width::Wide]
        .into_iter()
        .flat_map(|w| [(w, Flavour::Wide), (w, Flavour::Portable)])
    {
        let module = Kernel::Horner.functions(width, flavour).unwrap();
        for bits in 2..=32 * width.words() {
            let (least, greatest) = (1 << (bits - 1), u64::MAX >> (64 - bits));
            for m in [least, least + 1, greatest, rng.u64(least..=greatest)] {
                check_modulus(&module, width, m, &mut rng);
            }
        }
    }
}
