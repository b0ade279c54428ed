//! Texts and calls that are refused, and what their errors say.

use gpu_field::Result;
use gpu_field::fields::{BabyBear, Bn254Fq, Bn254Fr, Goldilocks, KoalaBear};
use gpu_field::prelude::*;

use crate::support::{CPU, PORTABLE, WIDE, assert_refused, mistake};

const IDENTITY: &str = "fn f(x: Fp) -> Fp { return x; }";

fn code(text: &str) -> Wgsl {
    Wgsl::new(text).field::<BabyBear>("Fp")
}

fn run(device: &Device, code: &Wgsl) -> Result<Column<BabyBear>> {
    device.call(code, "f").input(&device.zeros::<BabyBear>(3)?).run()
}

#[test]
fn an_error_has_the_users_own_line_and_column() {
    let lines = ["// π", "fn f(x: Fp) -> Fp {", "\t/* é */ return fp_mull(x, x);", "}"];
    for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let code = code(&format!("{mark}{}", lines.join(line_end))).file_name("ladder.wgsl");
        assert_eq!(
            mistake(run(&WIDE, &code)),
            "bad WGSL: line 3, column 17 of ladder.wgsl: no definition in scope for identifier: `fp_mull`\n   \
             /* é */ return fp_mull(x, x);\n                  ^"
        );
    }
    assert_refused(
        WIDE.eval::<BabyBear>("baby_bear_add(baby_bear_one(), two)"),
        "line 1, column 32:",
    );
    assert_refused(WIDE.eval::<BabyBear>("baby_bear_neg(\n  baby_bear_one("), "line 2, column 17:");
    assert_refused(WIDE.eval::<BabyBear>(""), "line 1, column 1:");
}

#[test]
fn wrong_and_forbidden_texts() {
    for (declaration, place, words) in [
        ("fn g() -> u32 { return true; }", "line 2", "bool"),
        ("fn g(x: Fp) -> Fp { return fp_add(x); }", "line 2", "2"),
        ("fn g(x: Fp) -> u32 { return x.limbs[0]; }", "line 2, column 31", "limbs"),
        ("fn g() -> u32 { loop { return 1u; } }", "line 2", "even after a loop that never breaks"),
        ("fn g() { g(); }", "line 2", "recursive"),
        ("fn g() {", "line 2, column 9", "expected"),
        ("/* open", "line 2, column 1", "comment"),
        (
            "@group(0) @binding(7) var<storage> s: u32;",
            "line 2, column 1",
            "a binding is not allowed",
        ),
        (
            "@ /**/ compute @workgroup_size(1) fn g() {}",
            "line 2, column 1",
            "an entry point is not allowed",
        ),
        ("override n: u32 = 1;", "line 2, column 1", "an override is not allowed"),
        ("var<workgroup> n: u32;", "line 2, column 1", "only a `var<private>`"),
        ("fn g() { workgroupBarrier(); }", "line 2, column 10", "a barrier is not allowed"),
        ("fn min(a: u32, b: u32) -> u32 { return a; }", "line 2, column 4", "`min` would replace"),
        ("const select = 1;", "line 2, column 7", "`select` would replace"),
        ("alias vec4u = u32;", "line 2, column 7", "`vec4u` would replace"),
        ("var<private> array: u32;", "line 2, column 14", "`array` would replace"),
        ("fn fp_cube() {}", "line 2, column 4", "starts with `fp_`"),
        ("struct FpPair { a: Fp }", "line 2, column 8", "starts with `Fp`"),
        ("fn g() { gpu_field_faults = 0u; }", "line 2, column 10", "starts with `gpu_field_`"),
    ] {
        let message = mistake(run(&WIDE, &code(&format!("{IDENTITY}\n{declaration}"))));
        assert!(message.contains(place) && message.contains(words), "{declaration}: {message}");
    }
}

#[test]
fn a_local_may_have_any_name_and_u64_needs_the_wide_flavour() {
    let code = code(
        "fn f(x: Fp) -> Fp { let min = u64(5); let fp_x = x; return fp_add(fp_x, fp_from_u32(u32(min))); }",
    );
    assert_eq!(run(&WIDE, &code).unwrap().to_vec().unwrap(), [BabyBear::from(5); 3]);
    assert_refused(run(&PORTABLE, &code), "column 31: 64-bit integers need the wide flavour");
    let cast = Wgsl::new("fn f(x: u32) -> u32 { return u32(u64(x) >> 1u); }");
    let outcome = PORTABLE.call(&cast, "f").constant(1u32).rows(1).run::<Column<u32>>();
    assert_refused(outcome, "64-bit integers need the wide flavour");
}

#[test]
fn wrong_signatures() {
    for (text, words) in [
        ("fn g() {}", "there is no function \"f\"; the text has [\"g\"]"),
        ("fn f(x: Fp, y: Fp) -> Fp { return x; }", "`f` has 2 parameters, and the call gives it 1"),
        (
            "fn f(x: u32) -> Fp { return fp_one(); }",
            "`f` takes `x` in a type that does not match the call's; write `Fp`",
        ),
        ("fn f(x: Fp) {}", "`f` returns nothing"),
        ("fn f(x: Fp) -> bool { return true; }", "`f` returns its result in a type"),
        (
            "struct S { a: Fp, b: Fp } fn f(x: Fp) -> S { return S(x, x); }",
            "has 2 results, and the call asks for 1",
        ),
    ] {
        assert_refused(run(&WIDE, &code(text)), words);
    }
    assert_refused(
        run(&WIDE, &Wgsl::new(IDENTITY).field::<KoalaBear>("Fp")),
        "0x78000001, which was given no name",
    );
    let swapped = Wgsl::new(IDENTITY).field::<KoalaBear>("Fp").field::<BabyBear>("Other");
    assert_refused(run(&WIDE, &swapped), "write `Other`");
    let (code, words) = (code(IDENTITY), WIDE.zeros::<[u64; 2]>(1).unwrap());
    assert_refused(
        WIDE.call(&code, "f").input(&words).run::<Column<BabyBear>>(),
        "`array<vec2<u32>, 2>`",
    );
    assert_refused(
        WIDE.call(&code, "fp_neg").constant(BabyBear::ONE).rows(1).run::<Column<BabyBear>>(),
        "no function",
    );
}

#[test]
fn wrong_calls() {
    let (plain, column) = (code(IDENTITY), PORTABLE.zeros::<BabyBear>(3).unwrap());
    let call = || PORTABLE.call(&plain, "f");
    let refused =
        |call: gpu_field::Call, words| assert_refused(call.run::<Column<BabyBear>>(), words);
    refused(call().input(&column).rows(4), "expected 4, found 3");
    refused(call().constant(BabyBear::ONE), "without `rows`");
    refused(call().input(&WIDE.zeros::<BabyBear>(3).unwrap()), "two devices");
    refused(
        call().constant(CPU.zeros::<BabyBear>(3).unwrap().sum().unwrap()).rows(1),
        "two devices",
    );
    refused(call().constant([0u32; 2000]).rows(1), "an element has 1 to 1024");
    refused(call().row_index().rows(1 << 33), "no `u32` index");
    assert_refused(
        run(&WIDE, &plain.clone().field::<Goldilocks>("fp")),
        "two fields are named `Fp`",
    );
    assert_refused(
        run(&WIDE, &plain.clone().field::<Goldilocks>("a() {} fn b")),
        "cannot name a field",
    );
    assert_refused(run(&CPU, &plain), "needs an adapter");
    assert_refused(CPU.eval::<BabyBear>("baby_bear_one()"), "needs an adapter");
}

#[test]
fn a_mistake_with_an_element_is_shown_where_it_is_with_what_to_write() {
    for (body, guilty, words) in [
        ("return x * x;", "* x", "`*` does not work on `Fp`; write `fp_mul(x, y)`"),
        ("let k = n * n; return fp_add(x, x + x * x);", "* x", "`fp_mul(x, y)`"),
        ("return x * 2;", "* 2", "`fp_mul(x, y)`"),
        ("var y = x; y += x; return y;", "+=", "`fp_add(x, y)`"),
        ("if n == 1u || x == x { return x; } return x;", "== x", "`fp_eq(x, y)`"),
        ("return -x;", "-x", "`fp_neg(x)`"),
        ("return Fp(3u);", "Fp(3u)", "`fp_from_u32(n)`"),
        ("return fp_from_u32(x[n]);", "x[n]", "`fp_to_canonical(x)`"),
        ("return fp_from_u32(x[0][0]);", "x[0]", "expected `u32`"),
        (
            "let k = n + 1u; return fp_mul(x, k);",
            "k);",
            "argument 2 of `fp_mul`: expected `Fp`, found `u32`",
        ),
        ("return fp_mul(fp_add(x, x), n);", "n);", "argument 2 of `fp_mul`"),
        ("return fp_mul(x);", "fp_mul", "`fp_mul` has 2 parameters, and is given 1"),
        ("var y = x; y = n; return y;", "y = n", "does not have the type"),
        ("return fp_from_u32(n + 1i);", "n + 1i", "does not take `u32` and `i32`"),
    ] {
        let message = mistake(run(
            &WIDE,
            &code(&format!("{IDENTITY} fn g(x: Fp, n: u32) -> Fp {{\n{body} }}")),
        ));
        let place = format!("line 2, column {}:", body.find(guilty).unwrap() + 1);
        assert!(message.contains(&place) && message.contains(words), "{body}: {message}");
        assert!(
            !["idden", "gpu_field", "Struct", "naga"].iter().any(|name| message.contains(name)),
            "{message}"
        );
    }
}

#[test]
fn operators_that_chrome_would_not_mix_get_their_parentheses() {
    let run = |expression: &str| {
        let text = format!(
            "fn f(x: u32) -> u32 {{ let a = x > 1u; let b = !a; return u32({expression}); }}"
        );
        WIDE.call(&Wgsl::new(text), "f").constant(6u32).rows(1).run::<Column<u32>>()?.to_vec()
    };
    for (mixed, grouped, value) in [
        ("x >> 1u & 1u", "(x >> 1u) & 1u", 1),
        ("x * 3u ^ 2u", "(x * 3u) ^ 2u", 16),
        ("a && b || a", "(a && b) || a", 1),
        ("x & 1u == 0u", "(x & 1u) == 0u", 1),
        ("x + x >> 2u << 1u", "((x + x) >> 2u) << 1u", 6),
        ("array<u32, 1>(x)[0] | ~x & 9u", "array<u32, 1>(x)[0] | (~x & 9u)", 15),
        ("x < 7u == a", "(x < 7u) == a", 1),
    ] {
        assert_refused(run(mixed), &format!("without parentheses; write `{grouped}`"));
        assert_eq!(run(grouped), Ok(vec![value]));
    }
    assert_eq!(
        run("x << 1u < x + 2u * x && x >= 1u && (x & x & 2u) != bitcast<u32>(-1 - -1)"),
        Ok(vec![1])
    );
}

#[test]
fn pointer_arguments_are_whole_variables_that_a_writer_reaches_once() {
    let helpers = "var<private> total: u32; var<private> other: u32; struct Pair { a: u32, b: u32 }
        fn sum(p: ptr<function, u32>, q: ptr<function, u32>) -> u32 { return *p + *q; }
        fn add(p: ptr<function, u32>, q: ptr<function, u32>) { *p += 1u; *p += *q; }
        fn pass_on(p: ptr<function, u32>, q: ptr<function, u32>) { add(q, p); }
        fn first(p: ptr<function, u32>, unused: ptr<function, u32>) { *p = 1u; }
        fn with_value(p: ptr<function, u32>, v: u32, w: u32) { *p += v + w; }
        fn peek(p: ptr<private, u32>) -> u32 { return *p + total; }
        fn put(p: ptr<private, u32>) { *p = 7u; }
        fn load_total(p: ptr<private, u32>) { *p = total + 1u; }
        fn reset_total(p: ptr<private, u32>) -> u32 { put(&total); return *p; }";
    let run = |body: &str| {
        let text =
            format!("fn f(x: u32) -> u32 {{ var a = x; var b = x;\n{body} return a; }}\n{helpers}");
        WIDE.call(&Wgsl::new(text), "f").constant(6u32).rows(1).run::<Column<u32>>()?.to_vec()
    };
    for (body, words) in [
        ("add(&a, &a);", "line 2, column 1: `add` reaches `a` through two of its parameters"),
        ("let p = &a; loop { pass_on(&*p, &a); break; }", "column 20: `pass_on` reaches `a`"),
        ("var s = Pair(); add(&a, &s.b);", "`add` is given a pointer to a part of `s`"),
        ("var t = array(x, x); let p = &t[x & 1u]; a = sum(p, &a);", "a part of `t`"),
        ("load_total(&total);", "reaches `total` through a parameter and by its name"),
        ("a = reset_total(&total);", "column 5: `reset_total` reaches `total`"),
    ] {
        assert_refused(run(body), words);
    }
    for (body, value) in [
        ("a = sum(&a, &a);", 12),
        ("pass_on(&b, &a);", 13),
        ("first(&a, &a);", 1),
        ("with_value(&a, x, x); with_value(&a, a, a);", 54),
        ("put(&total); a = peek(&total);", 14),
        ("load_total(&other); a = reset_total(&other) + total;", 8),
    ] {
        assert_eq!(run(body), Ok(vec![value]), "{body}");
    }
}

#[test]
fn directives_come_first() {
    let text = "// A header.\nrequires pointer_composite_access;\ndiagnostic(off, derivative_uniformity);\n";
    assert!(run(&WIDE, &code(&format!("{text}{IDENTITY}"))).is_ok());
    assert_refused(run(&WIDE, &code(&format!("{text}fn f() {{ g(); }}"))), "line 4, column 10");
    assert_refused(run(&WIDE, &code(&format!("requires magic; {IDENTITY}"))), "line 1, column 10");
}

#[test]
fn one_fields_words_are_never_taken_for_anothers() {
    let code = |text: &str| Wgsl::new(text).field::<Bn254Fr>("Fr").field::<Bn254Fq>("Fq");
    let column = WIDE.zeros::<Bn254Fr>(1).unwrap();
    for (text, words) in [
        (
            "fn f(x: FqWords) -> Fr { return fr_one(); }",
            "takes `x` as `FqWords`, and the call has `Fr`",
        ),
        (
            "alias Limbs = FqWords; fn f(x: Limbs) -> Fr { return fr_one(); }",
            "as `FqWords`, and the call has `Fr`",
        ),
        (
            "fn f(x: Fr) -> FqWords { return fq_store(fq_one()); }",
            "its result as `FqWords`, and the call has `Fr`",
        ),
        (
            "fn f(x: Fr) -> Fr { let y = fq_load(fr_store(x)); return x; }",
            "takes `FqWords`, and is given `FrWords`",
        ),
    ] {
        assert_refused(WIDE.call(&code(text), "f").input(&column).run::<Column<Bn254Fr>>(), words);
    }
}
