//! Texts and calls that are refused, and what their errors say.

use gpu_field::Result;
use gpu_field::fields::{BabyBear, Goldilocks, KoalaBear};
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
    assert_refused(run(&PORTABLE, &code), "SHADER_INT64");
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
    refused(
        (0..7).fold(call(), |call, _| call.input(&column)),
        "8 columns and values, and this device binds 7",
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
