//! Moduli as people write them, and default generators.

use fastrand::Rng;
use gpu_field::BigUint;
use gpu_field_templates::modulus::{ModulusError, ParseError, Roots, evaluate, is_prime, parse};

use crate::support::random_bits;

#[test]
fn every_spelling_gives_the_same_prime() {
    for text in [
        "2013265921",
        "2_013_265_921",
        "2,013,265,921",
        "2 013 265 921",
        "2\u{202f}013\u{a0}265\u{2009}921",
        "\u{feff} 20132\r\n   65921\n",
        "02013265921",
        "0x78000001",
        "0X7800_0001",
        "0x7800 0001",
        "0b1111000000000000000000000000001",
        "2013265921u64",
        "0x78000001_u32",
        "15*2^27+1",
        "2**31 - 2**27 + 1",
        "(1 << 31) - (1 << 27) + 1",
        "2^{31} − 2^{27} + 1",
        "15·2^27 + 1",
        "15 × 2²⁷ + 1",
        "15 \\cdot 2^{27} + 1",
        "15 * 2^3^3 + 1",
        "-2^27 + 2^31 + 1",
        "(30 * 2^27 + 2) / 2",
    ] {
        assert_eq!(parse(text), Ok(BigUint::from(2_013_265_921u32)), "{text:?}");
    }
    assert_eq!(parse("78000001"), Ok(BigUint::from(78_000_001u32)));
}

#[test]
fn bad_text_names_its_cause() {
    use ParseError::*;
    let deep = format!("{}7{}", "(".repeat(1000), ")".repeat(1000));
    for (text, error) in [
        ("1 << 31 - 1", AmbiguousShift),
        ("1 + 1 << 31", AmbiguousShift),
        ("ffffffff00000001", HexWithoutPrefix("ffffffff00000001".into())),
        ("7fff_ffff", HexWithoutPrefix("7fffffff".into())),
        ("MODULUS", Name("MODULUS".into())),
        ("15x2^27+1", Digits("15x2".into())),
        ("0x", Digits("0x".into())),
        ("17,19", Comma("17,19".into())),
        ("2.5", Character('.')),
        ("3(5)", ExpectedOperator("(".into())),
        ("(7", Unclosed(')')),
        ("2^{7)", Unclosed('}')),
        ("7)", Unopened(')')),
        ("", ExpectedNumber("where the text ends".into())),
        ("7 * * 3", ExpectedNumber("before `*`".into())),
        ("2^-1", NegativeExponent),
        ("7 / 2", InexactDivision),
        ("7 / 0", InexactDivision),
        ("9^9^9^9", TooLarge),
        ("1 << 99999999999", TooLarge),
        (&deep, TooLong),
        (&"-".repeat(1000), TooLong),
        (&"1".repeat(1 << 20), TooLong),
    ] {
        assert_eq!(parse(text), Err(ModulusError::Parse(error)), "{text:.40}");
    }
}

#[test]
fn only_odd_primes_of_up_to_1024_bits_pass() {
    for n in 0..3000u32 {
        assert_eq!(parse(&n.to_string()).is_ok(), n > 2 && (2..n).all(|d| n % d != 0), "{n}");
    }
    assert!(matches!(parse("-7"), Err(ModulusError::TooSmall(_))));
    assert_eq!(parse("2^1024 + 643"), Err(ModulusError::TooLarge(1025)));
    // Strong pseudoprimes to base 2, and to every prime base up to 37, with no small factor.
    for text in ["1093^2", "2^128 + 1", "2^67 - 1", "318665857834031151167461"] {
        assert!(matches!(parse(text), Err(ModulusError::Composite(_))), "{text}");
    }
}

/// These include every pseudoprime to either half of the test, such as 2047 and 989.
#[test]
fn the_primes_below_a_million_are_a_sieves() {
    let mut sieve = vec![true; 1_000_000];
    sieve[..2].fill(false);
    for n in 0..sieve.len() {
        assert_eq!(is_prime(&n.into()), sieve[n], "{n}");
        if sieve[n] {
            sieve.iter_mut().step_by(n).skip(2).for_each(|multiple| *multiple = false);
        }
    }
}

#[test]
fn large_primes_are_those_of_crypto_primes() {
    let mut rng = Rng::with_seed(1);
    for bits in [31, 32, 33, 63, 64, 65, 127, 128, 256, 521] {
        let (start, mut primes) = (random_bits(&mut rng, bits) | BigUint::ONE, 0);
        for n in (0u32..).map(|step| &start + 2 * step) {
            let theirs = crypto_bigint::BoxedUint::from_be_slice_vartime(&n.to_bytes_be());
            let expected = crypto_primes::is_prime(crypto_primes::Flavor::Any, &theirs);
            assert_eq!(is_prime(&n), expected, "{n}");
            primes += u32::from(expected);
            if primes == 1024 / bits as u32 {
                break;
            }
        }
    }
    // For a prime exponent all of these are strong probable primes to base 2, so Lucas's half decides.
    for exponent in (2..1024u32).filter(|&exponent| is_prime(&exponent.into())) {
        let known = [2, 3, 5, 7, 13, 17, 19, 31, 61, 89, 107, 127, 521, 607].contains(&exponent);
        assert_eq!(is_prime(&((BigUint::ONE << exponent) - 1u32)), known, "{exponent}");
    }
}

#[test]
fn random_text_is_refused_or_equals_itself_in_brackets() {
    let pieces = [
        "0", "1", "9", "4095", "0x", "f", "u8", "^", "*", "/", "+", "-", "<<", ">>", "(", ")", "{",
        "²", " ", ",", "_", "é",
    ];
    let mut rng = Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..50_000 {
        let text: String = (0..rng.usize(..9)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        if let Ok(value) = evaluate(&text) {
            assert_eq!(evaluate(&format!("({text})")), Ok(value), "{text}");
            accepted += 1;
        }
    }
    assert!(accepted > 1000);
}

#[test]
fn default_generators_are_the_usual_ones() {
    for (text, generator) in [
        ("0x30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001", 5u32),
        ("0x73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001", 7),
        ("0x12ab655e9a2ca55660b44d1e5c37b00159aa76fed00000010a11800000000001", 22),
        ("0x40000000000000000000000000000000224698fc094cf91b992d30ed00000001", 5),
        ("15 * 2^27 + 1", 31),
        ("2^31 - 2^24 + 1", 3),
        ("2^64 - 2^32 + 1", 7),
    ] {
        assert_eq!(Roots::new(&parse(text).unwrap()).generator, generator.into(), "{text}");
    }
}

#[test]
fn a_small_primes_generator_is_its_least_primitive_root() {
    for p in (3..1000u32).filter(|n| (2..*n).all(|d| n % d != 0)) {
        let order = |g: u32| {
            std::iter::successors(Some(g), |x| Some(x * g % p)).position(|x| x == 1).unwrap() as u32
                + 1
        };
        assert_eq!(
            Roots::new(&p.into()).generator,
            (2..).find(|&g| order(g) == p - 1).unwrap().into(),
            "{p}"
        );
    }
}

#[test]
fn a_default_generator_is_primitive_where_p_minus_one_has_large_factors() {
    // Two factors above 2^16; two of 31 bits; and a square beside another prime, past 64 bits.
    let cases: [(u128, &[u128]); 3] = [
        (6_878_914_517_249, &[2, 65_537, 410_009]),
        (9_219_506_941_565_795_723, &[2, 2_146_483_657, 2_147_583_773]),
        (87_963_569_150_980_307_718_239, &[2, 200_003, 1_099_511_628_791]),
    ];
    for (p, factors) in cases {
        let rest = factors.iter().fold(p - 1, |mut rest, q| {
            while rest % q == 0 {
                rest /= q;
            }
            rest
        });
        let (modulus, mut candidates) =
            (parse(&p.to_string()).unwrap(), (2u32..).map(BigUint::from));
        let is_primitive = |g: &BigUint| {
            factors.iter().all(|q| g.modpow(&((p - 1) / q).into(), &modulus) != BigUint::ONE)
        };
        assert_eq!(
            (rest, Some(Roots::new(&modulus).generator)),
            (1, candidates.find(is_primitive)),
            "{p}"
        );
        // A power of it misses just the greatest factor.
        let (greatest, generator) = (factors[factors.len() - 1], Roots::new(&modulus).generator);
        let weak =
            Roots::with_generator(&modulus, generator.modpow(&greatest.into(), &modulus).into())
                .unwrap();
        assert!(
            weak.check_primitive(&modulus)
                .unwrap_err()
                .to_string()
                .contains(&format!("/ {greatest};"))
        );
    }
}
