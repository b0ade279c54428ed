//! Integers, constants and lifts in a user's text, and joined texts.

use gpu_field::fields::{BabyBear, BabyBear4, Bn254Fr, Goldilocks};
use gpu_field::prelude::*;

use crate::support::{PORTABLE, WIDE, assert_refused, assert_same, element, full, random};

#[gpu_field(modulus = "2^89 - 1")]
struct Bits89;

fn integers_and_powers<F: PrimeField, const N: usize>() {
    let text = "struct R { x: Fp, y: Fp } fn f(words: FpWords, e: u32) -> R { let x = fp_from_canonical(words); return R(x, fp_double(fp_pow(x, e))); }";
    let code = Wgsl::new(text.replace("FpWords", &format!("array<u32, {N}>"))).field::<F>("Fp");
    let mut rng = fastrand::Rng::with_seed(1);
    let words: Vec<[u32; N]> = [[0; N], [u32::MAX; N]]
        .into_iter()
        .chain((0..60).map(|_| [(); N].map(|()| rng.u32(..))))
        .collect();
    let exponents: Vec<u32> =
        (0..words.len() as u32).map(|i| rng.u32(..).unbounded_shr(32 - i % 33)).collect();
    let (p, integer) = (F::modulus(), |words: &[u32; N]| BigUint::from_slice(words));
    let xs: Vec<F> = words.iter().map(|words| element(&(integer(words) % &p))).collect();
    let ys: Vec<F> = words
        .iter()
        .zip(&exponents)
        .map(|(words, &e)| element(&(integer(words).modpow(&e.into(), &p) * 2u32 % &p)))
        .collect();
    for device in [&WIDE, &PORTABLE] {
        let (words, exponents) =
            (device.upload(&words).unwrap(), device.upload(&exponents).unwrap());
        let found: [Column<F>; 2] =
            device.call(&code, "f").input(&words).input(&exponents).run().unwrap();
        assert_eq!(device.read(&found).unwrap(), [xs.clone(), ys.clone()]);
    }
}

#[test]
fn any_integer_becomes_an_element() {
    integers_and_powers::<BabyBear, 1>();
    integers_and_powers::<Goldilocks, 2>();
    integers_and_powers::<full::Bits64, 2>();
    integers_and_powers::<Bits89, 4>();
    integers_and_powers::<Bn254Fr, 8>();
}

#[test]
fn constants_of_any_size() {
    let code = wgsl!(Fp = Bn254Fr, "
        const KS = array(fp_constant(-2), fp_constant(
            1234567890123456789012345678901234567890123456789012345678901234567890), fp_constant(0xFFFF_ffff_0000_0001));
        fn f(i: u32) -> Fp { return fp_add(KS[i], fp_constant(7u)); }
    ");
    let expected = [
        "5",
        "1234567890123456789012345678901234567890123456789012345678901234567897",
        "0xffffffff00000008",
    ];
    for device in [&WIDE, &PORTABLE] {
        let found: Column<Bn254Fr> = device.call(&code, "f").row_index().rows(3).run().unwrap();
        assert_eq!(found.to_vec().unwrap(), expected.map(|text| text.parse::<Bn254Fr>().unwrap()));
    }
    for (argument, words) in [
        ("2013265921", "not below the modulus"),
        ("1, 2", "has 2 coordinates"),
        ("1 + 2", "takes an integer"),
        ("", "takes an integer"),
    ] {
        assert_refused(WIDE.eval::<BabyBear>(&format!("baby_bear_constant({argument})")), words);
    }
}

#[test]
fn an_extension_meets_its_prime_field() {
    let code = wgsl!(Ext = BabyBear4, Other = Goldilocks, Fp = BabyBear, "
        fn f(x: Ext, y: Fp) -> Ext {
            let c = ext_coordinates(ext_from_canonical(ext_to_canonical(x)));
            let turned = ext_from_coordinates(array(c[3], c[0], c[1], c[2]));
            return ext_add(ext_add(ext_mul_prime(ext_pow(turned, 3u), y), ext_lift(fp_square(y))), ext_constant(0, -1));
        }
    ");
    let (coordinates, ys) = (random::<BabyBear>(400, 1), random::<BabyBear>(100, 2));
    let (xs, zero) = (coordinates.as_chunks::<4>().0, BabyBear::ZERO);
    let each = |(&[a, b, c, d], &y): (&[_; 4], &BabyBear)| {
        BabyBear4::from_const([d, a, b, c]).pow(&[3]) * y
            + BabyBear4::from_const([y * y, -BabyBear::ONE, zero, zero])
    };
    for device in [&WIDE, &PORTABLE] {
        let (x, y) = (
            device
                .upload(&xs.iter().map(|&x| BabyBear4::from_const(x)).collect::<Vec<_>>())
                .unwrap(),
            device.upload(&ys).unwrap(),
        );
        let found: Column<BabyBear4> = device.call(&code, "f").input(&x).input(&y).run().unwrap();
        assert_same(
            &found.to_vec().unwrap(),
            &xs.iter().zip(&ys).map(each).collect::<Vec<_>>(),
            "f",
        );
    }
    assert_refused(
        WIDE.eval::<BabyBear4>("baby_bear4_lift(1u)"),
        "its prime field to have a name too",
    );
}

#[test]
fn an_integer_is_not_taken_for_stored_words() {
    let run = |body: &str, result: &str| {
        let text = format!(
            "fn same(x: Fp) -> FpWords {{ return fp_to_canonical(x); }}\nfn f(x: Fp) -> {result} {{ {body} }}"
        );
        WIDE.call(&Wgsl::new(text).field::<BabyBear>("Fp"), "f")
            .input(&WIDE.upload(&[BabyBear::ONE])?)
            .run::<Column<BabyBear>>()?
            .to_vec()
    };
    for body in [
        "return fp_load(fp_to_canonical(x));",
        "let w = same(x); return fp_load(w);",
        "var w = fp_to_canonical(x); w[0] >>= 1u; return fp_load(w);",
        "return fp_load(array(fp_to_canonical(x)[0]));",
    ] {
        assert_refused(run(body, "Fp"), "write `fp_from_canonical`");
    }
    assert_refused(run("return fp_from_canonical(fp_store(x));", "Fp"), "write `fp_load`");
    assert_refused(run("return same(x);", "FpWords"), "as an integer's words");
    assert_eq!(
        run("var w = same(x); w = fp_store(fp_from_canonical(w)); return fp_load(w);", "Fp")
            .unwrap(),
        [BabyBear::ONE]
    );
    // This field stores the integer itself.
    assert_eq!(
        WIDE.eval::<Goldilocks>("goldilocks_load(goldilocks_to_canonical(goldilocks_one()))")
            .unwrap(),
        Goldilocks::ONE
    );
}

#[test]
fn errors_name_the_right_one_of_joined_texts() {
    let helper = wgsl!(
        Fp = BabyBear,
        "const T = array(3u, 4u);\nfn pick(i: u32) -> Fp { return fp_from_u32(T[i]); }"
    )
    .file_name("helper.wgsl");
    let main = |body: &str| {
        Wgsl::new(format!(
            "diagnostic(off, derivative_uniformity);\n\nfn f(i: u32) -> Fp {{ {body} }}"
        ))
        .field::<BabyBear>("Fp")
    };
    let run = |code: Wgsl, rows| {
        WIDE.call(&code, "f").row_index().rows(rows).run::<Column<BabyBear>>()?.to_vec()
    };
    assert_eq!(
        run(helper.clone().join(&main("return pick(i);")), 2).unwrap(),
        [3, 4].map(BabyBear::from)
    );
    assert_refused(run(main("return pick(i);").join(&helper), 3), "line 2 of helper.wgsl");
    assert_refused(
        run(helper.clone().join(&main("return pick(T[i] - 3u);")), 3),
        "line 3 of text 2",
    );
    assert_refused(run(helper.join(&main("return pic(i);")), 2), "line 3, column 29 of text 2");
    let both = wgsl!(
        Fp = BabyBear,
        "fn f(i: u32) -> Fp { return g(i); }",
        "fn g(i: u32) -> Fp { return fp_from_u32(i); }"
    );
    assert_eq!(run(both, 2).unwrap(), [0, 1].map(BabyBear::from));
}
